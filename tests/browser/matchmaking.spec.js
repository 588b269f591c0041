import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const MARKUP = "<i>Bo</i>";

test("a party is matched with bots, and its result moves the board", async ({
  arrive,
  cluster,
}) => {
  const node = await cluster.startDev("--bots", "12");
  try {
    const [ana, bo] = await Promise.all([arrive("Ana", node), arrive(MARKUP, node)]);
    await ana.goTo("Queues");
    await ana.button("Create a party").click();
    await ana.button(`Invite ${MARKUP}`).click();
    await ana.page.keyboard.press("Escape");
    await bo.goTo("Social", "Inbox");
    await bo.button("Join party").click();
    await expect(ana.rowsOf("Party members")).toContainText([/Ana.*leader.*Lv 1Newcomer/, MARKUP]);
    await Promise.all([ana.openChat("Party"), bo.openChat("Party")]);
    await bo.say("Ready when you are");
    await expect(ana.messages).toHaveText(["Ready when you are"]);
    await ana.goTo("Ranks");
    await expect(ana.rowsOf("Your rank")).toContainText("Unranked");
    await bo.goTo("Queues");
    await expect(bo.button("Queue alone: Doubles")).toBeEnabled();
    await ana.goTo("Queues");
    await expect(ana.button("Find match: Duel")).toBeDisabled();

    await ana.button("Find match: Doubles").click();

    for (const { page, room } of [ana, bo]) {
      const result = room.locator("#result");
      await expect(result.getByRole("heading").first()).toHaveText(/Victory|Defeat/);
      const ownTeam = result.getByRole("list").filter({ hasText: "Ana" });
      await expect(ownTeam).toContainText(MARKUP);
      await expect(result.getByText("bot", { exact: true })).toHaveCount(2);
      const mine = result.locator(".member", { has: page.locator(".tag.you") });
      const won = await result.getByText("Victory").isVisible();
      await expect(mine).toContainText(won ? "Lv 2Contender" : "Lv 1Newcomer");
      const points = (await mine.locator(".score").innerText()).replace("+", "");
      await expect(page.locator("#board-own .score")).toHaveText(points);
      await expect(page.locator("#board-own .rank")).toHaveText(/^\d+$/);
    }
    await expect(bo.button("Queue again")).toBeHidden();
    await bo.button("Back to the lobby").click();

    await ana.button(`Make ${MARKUP} the leader`).click();
    await expect(bo.button("Remove Ana from the party")).toBeVisible();
    // So that no row changes under the audit.
    await ana.loseConnection();
    await audit(ana.page);
    await bo.button("Remove Ana from the party").click();
    await expect(bo.rowsOf("Party members")).toHaveCount(1);
    await bo.button("Leave the party").click();
    await expect(bo.rowsOf("Channels")).toHaveText(["World"]);
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});

test("a match on offer is declined, and then accepted", async ({ arrive, cluster }) => {
  const node = await cluster.startNode(`
    boards.wins = { keep = "sum" }
    queues.duel = { teams = { red = 1, blue = 1 }, accept_ms = 60000, attributes = ["region"] }
  `);
  const [ana, bo] = await Promise.all([arrive("Ana", node, PHONE), arrive("Bo", node)]);
  /** @param {typeof ana} player */
  async function findMatch(player) {
    const { page, dialog } = player;
    await player.goTo("Queues");
    await page.getByRole("button", { name: "Find match: Duel" }).click();
    await dialog.getByLabel("Region").fill("eu");
    await page.keyboard.press("Enter");
  }

  await findMatch(ana);
  await expect(ana.page.getByRole("timer", { name: "Waiting time" })).toHaveText(/0:0[1-9]/);
  await expect(ana.page.getByRole("region", { name: "Party" })).toBeHidden();
  await findMatch(bo);
  await ana.button("Accept").click();
  await expect(ana.dialog).toContainText("Waiting for the others");
  await audit(ana.page);
  await bo.pressByKeyboard("Decline");
  await expect(ana.toast).toContainText("You keep your place");

  await ana.button("Cancel the search").click();
  await expect(ana.button("Cancel the search")).toBeHidden();
  await Promise.all([findMatch(ana), findMatch(bo)]);
  for (const player of [ana, bo]) await player.pressByKeyboard("Accept");
  await Promise.all([ana.expectRoom("Duel"), bo.expectRoom("Duel")]);

  await ana.goTo("Ranks");
  await expect(ana.page.getByText("Nobody has a score yet.")).toBeVisible();
  await cluster.post(node, "/boards/wins/scores", { user: "cy", name: MARKUP, score: 7 });
  await expect(ana.rowsOf("Top players")).toHaveText([`1${MARKUP}7`]);
});
