// What a player is told when they are refused, and that they are offered nothing that cannot work.

import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

test("a refused form is answered in the page's own words", async ({ arrive, east }) => {
  const ana = await arrive("Ana", east);
  const refusal = ana.dialog.getByRole("alert");
  await ana.button("New room").click();

  await ana.page.getByLabel("Room name").fill("\u3164");
  await ana.button("Create").click();
  await expect(refusal).toHaveText("The name cannot be blank.");

  await ana.page.getByLabel("Room name").fill("Dunes");
  await ana.dialog.getByLabel("Seats").fill("2");
  await ana.page.locator("#room-form-min").fill("3");
  await ana.button("Create").click();
  await expect(refusal).toHaveText("The room needs at least as many seats as players to start.");

  await ana.page.keyboard.press("Escape");
  await ana.enterCode("TYPO");
  await expect(refusal).toHaveText("No room has that code. Check it, or ask for a new one.");
});

test("a muted or banned player reads why and until when", async ({ arrive, cluster, east }) => {
  const ana = await arrive({ token: cluster.token({ sub: "ana", name: "Ana" }) }, east);
  const mute = { user: "ana", reason: "<b>Spam</b>", duration_ms: 600_000 };

  await cluster.post(east, "/mod/mute", mute);
  await expect(ana.toast).toHaveText(/^You are muted until .*\d:\d\d.*Reason: .<b>Spam<\/b>/);
  await cluster.post(east, "/mod/unmute", { user: "ana" });
  await expect(ana.toast).toHaveText("Your mute has ended.");

  await cluster.post(east, "/mod/ban", { user: "ana", reason: "Cheating" });
  await expect(ana.page.locator("#login-refusal")).toHaveText(
    /^You are banned until a moderator lifts it\. Reason: .Cheating/,
  );
  await audit(ana.page);
});

test("an invitation that cannot work does not seem to", async ({ arrive, east }) => {
  const [ana, bo] = await Promise.all([arrive("Ana", east), arrive("Bo", east)]);
  await bo.say("hello");
  await ana.createRoom("Dunes");
  await bo.joinRoom("Dunes");
  await ana.member("Bo").hover();
  await ana.page.getByRole("button", { name: "Kick Bo" }).click();
  await expect(ana.members).toHaveCount(1);

  await ana.page.locator("#invite").click();
  await ana.button("Invite Bo").click();
  await expect(ana.dialog.getByRole("alert")).toContainText("was removed from this room");
  await ana.page.keyboard.press("Escape");

  await test.step("one to a locked room says so, and one to an ended room goes", async () => {
    await ana.page.locator("#leave-room").click();
    await expect(ana.room).toBeHidden();
    await ana.createRoom("Reef");
    await ana.page.locator("#lock-room").click();
    await expect(ana.room).toContainText("locked");
    await ana.page.locator("#invite").click();
    await expect(ana.dialog).toContainText("Nobody can join until the room is unlocked.");
    await ana.button("Invite Bo").click();
    await expect(ana.button("Invited Bo")).toBeVisible();
    await ana.page.keyboard.press("Escape");
    await ana.page.locator("#leave-room").click();
    await expect(ana.members).toHaveCount(0);

    await bo.goTo("Social", "Inbox");
    await bo.button("Join room").click();
    await expect(bo.toast).toHaveText("That room has ended, or is not open to you.");
    await expect(bo.button("Join room")).toBeHidden();
  });
});

test("a stranger can answer a friends-only player's whisper", async ({ arrive, east }) => {
  const [ana, bo] = await Promise.all([arrive("Ana", east), arrive("Bo", east)]);
  await bo.say("hello");
  await ana.setStatus({ "Whispers from": "friends" });
  await ana.startWhisper("Bo");
  await ana.say("good game");

  await bo.goTo("Social", "Whispers");
  await bo.page.getByRole("tabpanel").getByText("good game").click();
  await expect(bo.messages).toHaveText(["good game"]);
  await bo.say("thanks");

  await expect(ana.messages).toHaveText(["good game", "thanks"]);
});

test("only a match that the host runs can be finished", async ({ arrive, cluster, east }) => {
  const [ana, bo] = await Promise.all([arrive("Ana", east), guest(east, "Bo")]);
  await ana.createRoom("Dunes");
  await ana.chooseGameServer();
  await ana.page.locator("#address").fill("192.0.2.1:7777");
  await ana.page.locator("#start").click();
  await expect(ana.ticket).toBeVisible();
  await ana.button("Finish match").click();
  const code = await ana.page.locator("#room-code").innerText();
  await expect(ana.ticket).toBeHidden();
  await bo.call("room.join", { code });
  await bo.call("room.set_member", { ready: true });

  await ana.page.locator("#address").fill("");
  await ana.page.locator("#start").click();
  await expect(ana.room).toContainText("Waiting for a game server.");
  const { room } = await bo.call("room.get", {});
  await cluster.post(east, `/rooms/${room.id}/assign`, {
    match: room.match,
    address: "192.0.2.2:7777",
  });

  await expect(ana.ticket).toBeVisible();
  await expect(ana.button("Finish match")).toBeHidden();
});

test("a party's member goes into a room or a queue alone", async ({ arrive, cluster }) => {
  const node = await cluster.startNode(
    "parties.enabled = true\nqueues.duel.teams = { red = 1, blue = 1 }",
  );
  const [ana, bo] = await Promise.all([arrive("Ana", node), arrive("Bo", node)]);
  await bo.say("hello");
  await ana.goTo("Queues");
  await ana.button("Create a party").click();
  await ana.button("Invite Bo").click();
  await ana.page.keyboard.press("Escape");
  await bo.goTo("Social", "Inbox");
  await bo.button("Join party").click();
  await expect(bo.page.locator("#party")).toContainText("you go alone");

  await bo.goTo("Queues");
  await bo.button("Queue alone: Duel").click();
  await expect(bo.page.locator("#searching")).toBeVisible();
  await ana.goTo("Play");
  await ana.button("Quick join").click();
  await expect(ana.toast).toHaveText(/Bo. must cancel their search first/);
  await bo.page.locator("#cancel-search").click();
  await expect(bo.page.locator("#searching")).toBeHidden();
  await bo.createRoom("Dunes");

  await expect(bo.members).toHaveCount(1);
  await expect(bo.toast).toContainText("You went alone");
  await expect(ana.rowsOf("Party members")).toHaveCount(2);
  await audit(bo.page);
});
