/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { pressEnter } from "./support/player.js";

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };

/** @param {Player} player */
function rewardsOf(player) {
  const { page } = player;
  return {
    opener: player.partButton("Rewards"),
    panel: page.getByRole("region", { name: "Rewards" }),
    wallet: player.rowsOf("Wallet"),
    outcome: page.locator("#rewards-outcome"),
  };
}

test("a visitor earns and spends what lobbyd dev gives", async ({ arrive, cluster }) => {
  let node = await cluster.startDev("--bots", "1");
  try {
    const ana = await arrive("Ana", node);
    const { page } = ana;
    const rewards = rewardsOf(ana);
    const { opener, wallet, outcome } = rewards;
    const bot = page.locator("#people").getByRole("button", { name: "Ember" });
    /** @param {string} code */
    async function redeem(code) {
      await page.getByLabel("Gift code").fill(code);
      await pressEnter(page);
    }

    await test.step("the check-in and the welcome mail are claimed by keyboard", async () => {
      await expect(opener).toHaveText("Rewards 2");
      await opener.focus();
      await pressEnter(page);
      await ana.pressByKeyboard("Check in");
      await expect(outcome).toHaveText("You got 50 gold.");
      await expect(rewards.panel).toContainText("1 day in a row");
      await expect(rewards.panel.getByRole("cell", { name: "checked in" })).toHaveCount(1);
      await audit(page);

      await ana.tab("Daily").press("ArrowLeft");
      await page.keyboard.press("ArrowLeft");
      await ana.pressByKeyboard("Claim");
      await expect(wallet).toHaveText(["250 gold", "0 gems", "2 potions", "0 crowns"]);
    });

    await test.step("the code of the hint works once", async () => {
      await expect(rewards.panel.getByText("New here? Try WELCOME.")).toBeVisible();
      await redeem("well-done");
      await expect(outcome).toHaveText("There is no such code. Check it, and try again.");
      await redeem("wel-come");
      await expect(outcome).toHaveText("You got 5 gems and 100 gold.");
      await redeem("WELCOME");
      await expect(outcome).toHaveText("You have claimed that already.");
    });

    await test.step("the shop counts a purchase, and refuses one that is too dear", async () => {
      await ana.tab("Shop").click();
      await ana.button("Buy for 5 gems: Pouch of gold").click();
      await expect(ana.rowsOf("Offers").nth(1)).toContainText("1 of 3 bought");
      await ana.button("Buy for 25 gems: Royal crown").click();
      await expect(outcome).toHaveText("You do not have enough for that.");
      await expect(wallet).toHaveText(["470 gold", "0 gems", "2 potions", "0 crowns"]);
    });

    await test.step("a new friend finishes a quest", async () => {
      await ana.goTo("Social");
      await bot.click();
      await ana.button("Add friend").click();
      await ana.goTo("Rewards", "Quests");
      await ana.button("Claim: Make a friend").click();
      await expect(outcome).toHaveText("You got 3 gems.");
      await expect(ana.rowsOf("Quests").first()).toContainText("Claimed");
    });

    await test.step("a bot declines a poor offer, and takes a fair one", async () => {
      for (const [gold, answer] of Object.entries({ 29: "declined", 30: "accepted" })) {
        await ana.goTo("Social");
        await bot.click();
        await ana.button("Trade").click();
        await ana.answer("Offer", { "You give": gold, "Item to get": "potion" });
        await ana.goTo("Rewards", "Trades");
        await expect(ana.rowsOf("Trades").first()).toContainText(answer);
      }
      await ana.goTo("Rewards", "Chest");
      await expect(wallet).toHaveText(["440 gold", "3 gems", "3 potions", "0 crowns"]);
    });

    await test.step("the chest shows its odds, and one of five prizes is rare", async () => {
      const odds = rewards.panel.getByRole("row", { name: "crown" }).getByRole("cell");
      for (let left = 5; left > 0; left--) {
        const promise = left > 1 ? `A rare prize within ${left} chests` : "The next prize is rare";
        await expect(rewards.panel).toContainText(promise);
        await expect(odds).toHaveText([left > 1 ? "1%" : "20%", "4.42%"]);
        await ana.pressByKeyboard("Open for 50 gold");
        await expect(outcome).toContainText("You got");
        if ((await outcome.innerText()).includes("rare")) break;
      }
      await expect(outcome).toHaveText(/^A rare prize! You got (5 gems|1 crown)\.$/);
      await expect(rewards.panel).toContainText("A rare prize within 5 chests");
    });

    await test.step("a restart sends no second mail, and makes no second code", async () => {
      await node.program.stop("SIGTERM");
      node = await cluster.startDev("--bots", "1");
      await ana.reconnectTo(node);
      // A bot plays only once the gifts have been seen to.
      const bo = await guest(node, "Bo");
      await bo.call("friend.request", { user: "bot:0" });
      await expect.poll(async () => (await bo.call("friend.list", {})).friends).toHaveLength(1);
      expect((await bo.call("mail.list", {})).mail).toHaveLength(1);
      await ana.tab("Gifts").click();
      await redeem("WELCOME");
      await expect(outcome).toHaveText("You have claimed that already.");
    });
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});

test("a phone has rewards only if the game has items", async ({ arrive, cluster, east }) => {
  const ana = await arrive({ token: cluster.token({ sub: "ana", name: "Ana" }) }, east, PHONE);
  const rewards = rewardsOf(ana);
  await ana.goTo("Wire");
  await ana.page.getByLabel("Moves and polls").check();
  await ana.loseConnection();
  await ana.reconnectTo(east);
  await expect(ana.frames).toContainText("feature_off");
  await expect(rewards.opener).toHaveJSProperty("hidden", true);
  // Nor has this game guilds or locations.
  await expect(ana.page.locator("#to-guild[hidden], #to-nearby[hidden]")).toHaveCount(2);

  const node = await cluster.startNode(`
    database.url = "sqlite://lobbyd.db"
    items.shells = { tradable = true, max = 10 }
  `);
  await ana.loseConnection();
  await ana.reconnectTo(node);
  await ana.goTo("Rewards", "Gifts");
  await expect(rewards.panel.getByText("New here?")).toBeHidden();

  await test.step("mail stays text, and waits for room", async () => {
    await cluster.post(node, "/users/ana/items", { add: { shells: 8 } });
    await cluster.post(node, "/mail", { user: "ana", text: "<b>Hi</b>", reward: { shells: 5 } });
    await expect(ana.rowsOf("Mail")).toContainText("<b>Hi</b>");
    await ana.button("Claim").tap();
    await expect(rewards.outcome).toContainText("You have no room for that.");
    await expect(rewards.outcome).toBeInViewport({ ratio: 1 });
    await expect(rewards.wallet).toHaveText(["8 shells"]);
    await audit(ana.page);
  });

  await test.step("another player's offer is accepted", async () => {
    const bo = await guest(node, "Bo");
    await bo.call("trade.offer", { user: "ana", take: { shells: 3 } });
    await ana.tab("Trades 1").tap();
    await expect(ana.rowsOf("Trades")).toContainText(/From Bo.*You give 3 shells.*You get nothing/);
    await ana.button("Accept").tap();
    await expect(rewards.wallet).toHaveText(["5 shells"]);
    expect((await bo.call("item.list", {})).items).toEqual({ shells: 3 });
  });
});
