import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { pressEnter } from "./support/player.js";

test("the focus goes on to the next action", async ({ arrive, east }) => {
  const [ana, bo] = await Promise.all([arrive("Ana", east), arrive("Bo", east)]);
  await expect(ana.button("Play now")).toBeFocused();
  await ana.createRoom("Finals");
  await expect(ana.room.getByRole("heading", { name: "Finals" })).toBeFocused();
  await bo.joinRoom("Finals");
  await bo.pressByKeyboard("Ready");
  await ana.expectReady("Bo");

  await ana.chooseGameServer();
  await expect(ana.button("Start")).toBeEnabled();
  await ana.pressByKeyboard("Start");
  await expect(ana.button("Finish match")).toBeFocused();
  await expect(bo.button("Renew ticket")).toBeFocused();

  await pressEnter(ana.page);
  await expect(ana.button("Start")).toBeFocused();
  await expect(bo.button("Ready")).toBeFocused();

  await ana.pressByKeyboard("Kick Bo");
  await expect(ana.room.locator("li:focus")).toHaveCount(1);
  await expect(bo.button("Play now")).toBeFocused();
});

test("the offer of a match leaves the keyboard alone until Tab", async ({ arrive, cluster }) => {
  const node = await cluster.startNode(
    "queues.duel = { teams = { red = 1, blue = 1 }, accept_ms = 60000 }",
  );
  const [ana, bo] = await Promise.all([arrive("Ana", node), guest(node, "Bo")]);
  const { keyboard } = ana.page;
  const offer = ana.page.getByRole("dialog", { name: "Match found" });

  await test.step("a player who is typing goes on typing", async () => {
    await expect(ana.button("Queues")).toBeVisible();
    await ana.pressByKeyboard("Queues");
    await ana.pressByKeyboard("Find match: Duel");
    await expect(ana.button("Cancel the search")).toBeFocused();
    await ana.messageBox.pressSequentially("good");
    await bo.call("queue.join", { queue: "duel" });
    await expect(offer.getByRole("alert")).toContainText("A match is on offer");
    await expect(ana.page).toHaveTitle(/^Match found/);
    await keyboard.type(" luck all\n");
    await expect(ana.messages).toHaveText(["good luck all"]);
    await audit(ana.page);
  });

  await test.step("Tab leads to it, and Escape back", async () => {
    await keyboard.press("Tab");
    await expect(offer).toBeFocused();
    await keyboard.press("Space");
    await keyboard.press("Escape");
    await expect(ana.messageBox).toBeFocused();
    await expect(ana.button("Accept")).toBeEnabled();
  });

  await test.step("after Decline, the next search is one press away", async () => {
    await ana.button("Cancel the search").focus();
    await ana.pressByKeyboard("Decline");
    await expect(ana.button("Find match: Duel")).toBeFocused();
    await expect(ana.page).not.toHaveTitle(/Match found/);
  });

  await test.step("it can be accepted over another dialog", async () => {
    await pressEnter(ana.page);
    await expect(offer).toBeVisible();
    await ana.page.getByTitle("Status and privacy").click();
    await ana.button("Accept").click();
    await bo.call("queue.accept", { queue: "duel" });
    await expect(offer).toBeHidden();
    await keyboard.press("Escape");
    await ana.expectRoom("Duel");
  });
});
