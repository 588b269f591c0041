import { expect, test } from "./support/fixtures.js";

test("players find a busy channel, see each other type, whisper and block", async ({
  arrive,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", west);

  await test.step("a channel and a mode trend", async () => {
    await ana.button("Join a channel").click();
    await ana.answer("Join", { "Channel name": "trade" });
    await ana.say("selling boots");
    await ana.createRoom("Market");
    await expect(bo.rowsOf("Game modes")).toHaveText([/Casual1/, "Ranked"]);
    await bo.rowsOf("Trending channels").getByText("#trade").click();
    await expect(bo.messages).toHaveText(["selling boots"]);
  });

  await test.step("typing shows until the message comes, and members are listed", async () => {
    await bo.messageBox.fill("how");
    await expect(ana.page.locator("#typing")).toHaveText("Bo is typing…");
    await bo.say("how much?");
    await expect(ana.page.locator("#typing")).toBeEmpty();
    await ana.button("2 here").click();
    await expect(ana.rowsOf("In this channel")).toHaveText(["Ana", "Bo"]);
  });

  await test.step("whispers wait for somebody who is offline, and stay read", async () => {
    await bo.loseConnection();
    await ana.actOn("Bo", "Whisper");
    await expect(ana.messages).toHaveCount(0);
    await ana.say("ten gold");
    await ana.say("nine, then");
    await bo.reconnectTo(west);
    await bo.goTo("Social", "Whispers 2");
    await bo.rowsOf("Conversations").getByText("nine, then").click();
    await expect(bo.chatLines).toHaveText([/^New.*ten gold/, /nine, then/]);
    await expect(bo.tab("Whispers")).toHaveText("Whispers");

    await bo.page.reload();
    await bo.goTo("Social", "Whispers");
    await expect(bo.rowsOf("Conversations")).toHaveText([/Ana.*nine, then/]);
    await expect(bo.tab("Whispers")).toHaveText("Whispers");
  });

  await test.step("a block, made by keyboard, hides and refuses until it is lifted", async () => {
    await ana.openChat("World");
    await ana.say("before");
    await expect(bo.messages).toHaveText(["before"]);
    await bo.page.getByRole("log").press("ArrowUp");
    await bo.page.keyboard.press("Enter");
    await bo.pressByKeyboard("Block");
    await expect(bo.chatLines).toHaveText([/Hidden/]);
    await ana.say("during");
    await expect(bo.chatLines).toHaveText([/Hidden/, /Hidden/]);
    await ana.goTo("Social");
    await ana.page.locator("#people").getByRole("button", { name: "Bo" }).click();
    await ana.button("Add friend").click();
    await expect(ana.toast).toHaveText(/^(?!Request sent)./);

    await bo.goTo("Social", "Blocked");
    await bo.button("Unblock Ana").click();
    await expect(bo.messages).toHaveText(["before", "during"]);
  });
});

test("players become friends, follow each other's status and meet in rooms", async ({
  arrive,
  cluster,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive({ token: cluster.token({ sub: "bo", name: "Bo" }) }, west);
  const cy = await arrive("Cy", east);
  for (const player of [ana, bo, cy]) await player.goTo("Social");
  await bo.say("anyone?");
  await ana.say("me");

  await test.step("requests are declined and accepted", async () => {
    await ana.actOn("Bo", "Add friend");
    await expect(ana.rowsOf("Pending requests")).toHaveText([/Bo.*Request sent/]);
    await bo.button("Decline Ana").click();
    await expect(ana.rowsOf("Pending requests")).toHaveCount(0);
    await expect(bo.button("Decline Ana")).toBeHidden();
    await bo.actOn("Ana", "Add friend");
    await ana.button("Accept Bo").click();
    await cy.actOn("Bo", "Add friend");
    await bo.button("Accept Cy").click();
    await expect(bo.rowsOf("Friends")).toHaveText([/Ana.*Online/, /Cy.*Online/]);
    await cy.openCard("Ana");
    await expect(cy.dialog).toContainText("Friends in common: Bo");
    await cy.button("Close").click();
  });

  await test.step("status reaches friends, also over a new socket, and privacy stops others", async () => {
    await bo.loseConnection();
    bo.network.routeTo(west);
    await ana.setStatus({
      "Appear as": "Away",
      "Status text": "<b>tea</b>",
      "Friend requests from": "Nobody",
    });
    await expect(bo.rowsOf("Friends")).toHaveText([/Cy/, /Ana.*Away<b>tea<\/b>/]);
    await cy.actOn("Ana", "Add friend");
    await expect(cy.toast).toHaveText(/^(?!Request sent)./);
    await expect(cy.rowsOf("Pending requests")).toHaveCount(0);
  });

  await test.step("a friend's room can be joined, and a private one by invitation", async () => {
    await bo.createRoom("Open house");
    await cy.button("Join Bo's room").click();
    await cy.expectRoom("Open house");
    await bo.leaveRoom();
    await bo.createRoom("Hideout", { password: "swordfish", ticked: ["Private"] });
    await bo.actOn("Ana", "Invite to room");
    await ana.goTo("Social", "Inbox");
    await ana.button("Join room").click();
    await ana.expectRoom("Hideout");
  });

  await test.step("a notice stays in the inbox until it is dismissed", async () => {
    await cluster.post(east, "/users/bo/inbox", { text: "Season two is here" });
    await bo.page.reload();
    await bo.goTo("Social", "Inbox");
    await expect(bo.rowsOf("Inbox").first()).toContainText("Season two is here");
    await bo.button("Dismiss all").click();
    await bo.say("so that the dismissal has arrived");
    await bo.page.reload();
    await cluster.post(east, "/users/bo/inbox", { text: "Double points" });
    await bo.goTo("Social", "Inbox");
    await expect(bo.rowsOf("Inbox")).toHaveText([/Double points/]);
  });

  await test.step("a friendship ends on both sides", async () => {
    await cy.actOn("Bo", "Remove friend");
    await bo.goTo("Social", "Friends");
    await expect(bo.rowsOf("Friends")).toHaveText([/Ana/]);
    await cy.goTo("Social", "Friends");
    await expect(cy.rowsOf("Friends")).toHaveCount(0);
  });
});
