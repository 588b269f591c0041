import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

test("bots fill the lobby, join a visitor and alone wear a badge", async ({ arrive, cluster }) => {
  const node = await cluster.startDev("--bots", "20");
  try {
    const impostor = await arrive("Eve (bot)", node);
    await expect(impostor.listings.first().locator(".tag").last()).toHaveText("bot");
    await impostor.goTo("Social");
    const people = impostor.page.locator("#people li");
    await expect(people.filter({ has: impostor.page.locator(".tag") })).toHaveCount(20);
    await expect(people.filter({ hasText: "(bot)" })).toHaveText(["Eve (bot)"]);

    const bot = people.filter({ has: impostor.page.locator(".tag") }).first();
    const shownName = await bot.locator(".name").innerText();
    await impostor.button("Find a player").click();
    await impostor.dialog.getByLabel("Name or id").fill(shownName);
    await impostor.button("Find").click();
    await expect(impostor.page.locator("#card-id")).toContainText("bot:");
    await impostor.button("Close").click();

    await impostor.createRoom("Open house", { seats: 8 });
    await expect(impostor.members.nth(1)).toContainText("bot");
    // So that no row changes under the audit.
    await impostor.loseConnection();
    await audit(impostor.page);
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});
