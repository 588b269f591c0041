import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_NAME, test } from "./support/operator.js";

const SETTINGS = {
  LOBBYD_RATINGS__SKILL__INITIAL: "1500",
  LOBBYD_QUEUES__DUEL__TEAMS__RED: "1",
  LOBBYD_QUEUES__DUEL__TEAMS__BLUE: "1",
  LOBBYD_QUEUES__DUEL__ROLES__TANK: "1",
  LOBBYD_QUEUES__DUEL__REGIONS: "eu,us",
  LOBBYD_QUEUES__DUEL__RATING: "skill",
  LOBBYD_QUEUES__DUEL__PENALTY_MS: "36000000",
  LOBBYD_QUEUES__DUEL__SERVERS: "arenas",
};

test("a match is followed from its queue to its ratings and a penalty", async ({ page, site }) => {
  const node = await site.startNodeWithDatabase(SETTINGS);
  const operator = new Operator(page, site, node);
  const { region, dialog } = operator;
  const [ana, eve] = await Promise.all([guest(node, "Ana"), guest(node, RUDE_NAME)]);
  const entry = { queue: "duel", roles: ["tank"], latency: { eu: 20, us: 90 } };
  /** @param {number} wait_ms */
  async function offerServer(wait_ms) {
    const response = await page.request.put(`${operator.origin}/api/v1/servers/arena-1`, {
      headers: { authorization: `Bearer ${site.key}` },
      data: { pool: "arenas", region: "eu", address: "arena.invalid:1", ttl_ms: 90_000, wait_ms },
      failOnStatusCode: true,
    });
    return (await response.json()).match;
  }

  await offerServer(0);
  await ana.call("queue.join", entry);
  await eve.call("queue.join", entry);
  const { room, match, roster } = await offerServer(15_000);
  await eve.call("room.leave", {});
  const winner = roster.find((/** @type {{ id: string }} */ { id }) => id === ana.id).team;
  const ranks = { red: 2, blue: 2, [winner]: 1 };
  await operator.api(`/rooms/${room.id}/finish`, { match, ranks, result: { goals: 3 } });
  await ana.call("queue.join", entry);
  await expect.poll(() => operator.api("/matches")).toMatchObject({ matches: [{}] });

  await operator.open("#matches");
  await expect(region("Queue duel")).toContainText("1 player waiting");
  await expect(region("Queue duel").getByRole("row", { name: "tank eu 1" })).toBeVisible();
  await expect(region("Pools").getByRole("row", { name: "arenas eu None free 1" })).toBeVisible();
  await expect(region("Game servers").getByRole("row", { name: "arena-1" })).toContainText("Busy");
  const past = region("Past matches").getByRole("row", { name: match });
  await expect(past).toContainText(/Place 1Ana.*tank · 1500 → 1[6-9].*<b>Eve<\/b>.*Deserted/);
  await expectSound(page);
  await operator.press(past, "Result");
  await expect(dialog).toContainText('"goals": 3');
  await operator.press(dialog, "Close");

  await past.getByRole("link", { name: "Eve" }).press("Enter");
  await expect(
    region("Ratings").getByRole("row", { name: /skill 1[0-4]\d\d \d+ 1/ }),
  ).toBeVisible();
  await expect(past).toContainText("2 players");
  await expect(region("Penalties")).toContainText("in 10 h");
  await expectSound(page);
  await operator.confirm(region("Penalties"), "Forgive");
  await expect(region("Penalties")).toBeHidden();
  await eve.call("queue.join", entry);
});
