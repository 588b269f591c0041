import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

test("bots fill the lobby, and only they wear the badge", async ({ arrive, cluster }) => {
  const node = await cluster.startDev("--bots", "12");
  try {
    const impostor = await arrive("Eve (bot)", node);
    const people = impostor.page.locator("#people li");
    await expect(people.filter({ has: impostor.page.locator(".tag") })).toHaveCount(12);
    await expect(people.filter({ hasText: "(bot)" })).toHaveText(["Eve (bot)"]);
    await expect(impostor.listings.first().locator(".tag").last()).toHaveText("bot");
    // So that no row changes under the audit.
    await impostor.loseConnection();
    await audit(impostor.page);
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});
