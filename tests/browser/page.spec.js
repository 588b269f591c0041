/* global MutationObserver */
/** @import { Player } from "./support/player.js" */
import { audit, expectToFit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

test("the list follows rooms as they fill, empty and change", async ({
  arrive,
  cluster,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const cy = await arrive("Cy", west);
  const meta = { map: "Glacier", rating: 1700 };
  const party = {
    bucket: "casual",
    name: "Party",
    capacity: 8,
    meta,
    address: "game.example:7777",
  };
  await ana.createRoom("Duel", { seats: 2, password: "swordfish" });
  await cluster.post(east, "/rooms", party);
  await expect(cy.listings).toHaveText([/Duel.*Ana.*1\/2/, /Party.*Glacier · 1700.*0\/8/]);

  await test.step("each filter narrows it", async () => {
    const filter = (/** @type {string} */ label) => cy.page.getByRole("search").getByLabel(label);
    await cy.button("Filters").click();
    for (const narrow of [
      () => filter("name").fill("PART"),
      () => filter("map").selectOption("Glacier"),
      () => filter("rating").selectOption("1600 and up"),
      () => filter("free places").selectOption("2+ free"),
      () => filter("No password").check(),
    ]) {
      await narrow();
      await expect(cy.listings).toHaveText([/Party/]);
      await expect(cy.button("Filters 1")).toBeVisible();
      await filter("name").fill("nothing");
      await cy.button("Clear the filters").press("Enter");
      await expect(cy.listings).toHaveCount(2);
    }
    await cy.button("Ranked").click();
    await expect(cy.page.getByText("No open rooms")).toBeVisible();
    await cy.rowsOf("Game modes").getByText("Casual").click();
    await expect(cy.listings).toHaveCount(2);
  });

  await test.step("rows slide to their new places, and keep the keyboard's focus", async () => {
    await cy.page.emulateMedia({ reducedMotion: "no-preference" });
    const motions = await recordMotions(cy);
    await cy.button("Join Party").focus();
    await ana.button("Lock").click();
    await expect(cy.listings).toHaveText([/Party/]);
    expect(await motions.jsonValue()).toContainEqual(expect.stringMatching(/^move .*Party/));
    await expect(cy.button("Join Party")).toBeFocused();

    await cy.page.emulateMedia({ reducedMotion: "reduce" });
    await motions.evaluate((all) => all.splice(0));
    await ana.button("Unlock").click();
    await ana.button("Settings").click();
    await ana.answer("Save", { "Room name": "Raid", Seats: "40" });
    await expect(cy.listings).toHaveText([/Raid.*1\/40/, /Party/]);
    expect(await motions.jsonValue()).toEqual([]);
  });

  await test.step("a game server's room and the backend's notice are like any other", async () => {
    await cluster.post(east, "/channels/public:world/messages", { text: "Servers are up" });
    await expect(cy.chatLines).toHaveText([/Server.*Servers are up/]);
    await cy.page.keyboard.press("Enter");
    await expect(cy.page.getByRole("heading", { name: "Party" })).toBeFocused();
    await cy.chooseGameServer();
    await cy.page.getByLabel("Game address").clear();
    await cy.button("Start").click();
    await expect(cy.room).toContainText("connect to game.example:7777");
  });

  await test.step("the operator's notices get a tab, where nobody can write", async () => {
    await expect(ana.rowsOf("Channels")).toHaveText(["World", "Room"]);
    await cluster.post(west, "/channels/system:notices/messages", { text: "Restart at five" });
    await ana.button("Notices 1").click();
    await expect(ana.messages).toHaveText(["Restart at five"]);
    await expect(ana.messageBox).toBeHidden();
    await ana.openChat("World");
    await ana.say("noted");
  });
});

test("on a phone, bad input stays text and every screen is accessible", async ({
  arrive,
  cluster,
  east,
}) => {
  const markup = "<img src=x onerror=alert(1)>";
  const overridden = "\u202e" + "W".repeat(500);
  const phone = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };
  const ana = await arrive(markup, east, phone);
  const bo = await arrive("\u202e" + "B".repeat(31), east, phone);

  await test.step("in rooms", async () => {
    await ana.createRoom(markup + "\u202e" + "W".repeat(30), { ticked: ["Two teams"] });
    const map = markup + overridden.slice(0, 30);
    await cluster.post(east, "/rooms", {
      bucket: "casual",
      name: "Odd map",
      capacity: 2,
      meta: { map },
    });
    await expect(bo.listings).toContainText([markup, map]);
    await audit(bo.page);
    await bo.button("Quick join").click();
    await expect(ana.members).toContainText([markup, "BBB"]);
    await expect(bo.button("Ready")).toBeInViewport();
    await audit(ana.page);
  });

  await test.step("in chat", async () => {
    for (const player of [ana, bo]) await player.button("Chat").click();
    await ana.say(markup);
    await ana.say(overridden);
    await expect(bo.messages).toHaveText([markup, overridden]);
    await audit(bo.page);
  });

  await test.step("Enter sends nothing while an input method is composing", async () => {
    const inputMethod = await ana.page.context().newCDPSession(ana.page);
    const composition = { text: "にほん", selectionStart: 3, selectionEnd: 3 };
    await inputMethod.send("Input.imeSetComposition", composition);
    await ana.page.keyboard.press("Enter");
    await inputMethod.send("Input.insertText", { text: "日本" });
    await ana.page.keyboard.press("Enter");
    await expect(ana.messages).toHaveText([markup, overridden, "日本"]);
  });

  await test.step("in whispers and on the wire", async () => {
    await bo.actOn(markup, "Whisper");
    await expect(bo.messages).toHaveCount(0);
    await bo.say(markup + overridden);
    await expectToFit(bo.page);
    await expect(ana.partButton("Social")).toHaveText("Social 1");
    await ana.goTo("Social", "Whispers");
    await expect(ana.rowsOf("Conversations")).toContainText([markup]);
    await audit(ana.page);
    await ana.goTo("Wire");
    await expect(ana.frames).toContainText("\\u202eWWW");
    await audit(ana.page);
    for (const { page } of [ana, bo]) await expect(page.locator("main img")).toHaveCount(0);
  });

  await ana.signOut();
  await audit(ana.page);
  await bo.goTo("Play");
  await expect(bo.members).toHaveText([/BBB.*host/]);
});

test("chat scrolls back, counts what is unread, and catches up after a cut", async ({
  arrive,
  cluster,
}) => {
  const east = await cluster.startNode('buckets = [{ name = "casual" }]');
  /** @param {string} text */
  const announce = (text) => cluster.post(east, "/channels/public:world/messages", { text });
  const history = Array.from({ length: 60 }, (_, n) => `line ${n}`);
  for (const text of history) await announce(text);
  const token = cluster.token({ sub: "ana", name: "Ana" });
  const ana = await arrive({ token }, east);

  await test.step("older messages come without moving the reader", async () => {
    await expect(ana.messages).toHaveText(history.slice(10));
    await ana.page.getByRole("log").evaluate((log) => (log.scrollTop = 0));
    await expect(ana.messages).toHaveText(history);
    await announce("news");
    await expect(ana.button("1 new")).toBeVisible();
    await expect(ana.messages.nth(10)).toBeInViewport();
    await expect(ana.messages.first()).not.toBeInViewport();
    await ana.button("1 new").click();
    await expect(ana.messages.last()).toBeInViewport();
  });

  await test.step("a list that the server refuses says why", async () => {
    await ana.button("Ranked").click();
    await expect(ana.page.locator("#rooms-empty")).toContainText(/no such room list/);
    await expect(ana.button("Try again")).toBeVisible();
    await ana.button("Casual").click();
    await expect(ana.page.getByText("No open rooms")).toBeVisible();
  });

  await test.step("what was said during a cut is marked and counted", async () => {
    await ana.createRoom("Den", { password: "swordfish" });
    await ana.openChat("Room");
    // Its echo shows that the channel is joined, and has a cursor to go on from.
    await ana.say("brb");
    await ana.button("Cut the connection").click();
    await expect(ana.status).toHaveText("Reconnecting…");
    await announce("one");
    await announce("two");
    await expect(ana.outage).toContainText("Connection cut.");
    await ana.button("Reconnect now").click();
    await expect(ana.outage).toHaveText("Back online. Caught up on 2 messages.");
    await ana.button("World 2").click();
    await expect(ana.chatLines.filter({ hasText: "caught up" })).toHaveText([/one/, /two/]);
    await ana.openChat("Room");
    await expect(ana.rowsOf("Channels")).toHaveText(["World", "Room"]);
  });

  await test.step("the frames show the catch-up, and no secret", async () => {
    const rejoin = ana.frames.getByRole("listitem").filter({ hasText: /chat\.join.*"after"/ });
    await expect(rejoin).toHaveText([/public:world/, /system:notices/, /room:/]);
    const hellos = ana.frames.locator("summary", { hasText: "hello" });
    await expect(hellos).toHaveCount(4);
    await hellos.last().click();
    await expect(ana.frames).toContainText('"session": "•••"');
    const saved = await ana.page.evaluate(() => sessionStorage.getItem("lobbyd.login") ?? "");
    for (const secret of [token.slice(0, 30), JSON.parse(saved).session, "swordfish"])
      expect(await ana.page.content()).not.toContain(secret);
  });
});

/**
 * Each animation that the room list starts from now on, as its id and its row's text.
 *
 * @param {Player} player
 */
function recordMotions({ page }) {
  return page.locator("#rooms").evaluateHandle((list) => {
    /** @type {string[]} */
    const motions = [];
    const seen = new WeakSet(list.getAnimations({ subtree: true }));
    new MutationObserver(() => {
      for (const row of list.children)
        for (const motion of row.getAnimations()) {
          if (!seen.has(motion)) motions.push(`${motion.id} ${row.textContent}`);
          seen.add(motion);
        }
    }).observe(list, { childList: true });
    return motions;
  });
}
