// Follows docs/tutorial-game.md, with the page's own commands and code.

/** @import { Page } from "@playwright/test" */
import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { codeBlocks, test } from "./support/manual.js";

test("the tutorial's game is played, watched and ended without its first host", async ({
  east,
  context,
  serveFolder,
}) => {
  const code = (/** @type {string} */ language) =>
    codeBlocks("tutorial-game.md", language, east).join("");
  expect((code("html") + code("js")).split("\n").length).toBeLessThan(150);
  const { folder, site } = await serveFolder(code("sh"));
  writeFileSync(path.join(folder, "index.html"), code("html"));
  // So long that a slow machine does not see the round end by itself.
  writeFileSync(path.join(folder, "main.js"), code("js").replace("30_000", "300_000"));
  /** @type {Error[]} */
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error()));

  /**
   * @param {string} name
   * @param {string} button
   */
  async function enter(name, button) {
    const page = await context.newPage();
    await page.goto(`${site}?name=${name}`);
    await expect(page.getByRole("button", { name: "Start" })).toBeHidden();
    await page.getByRole("button", { name: button }).click();
    await expect(page.locator("#players")).toContainText("Ana");
    return page;
  }
  const scores = (/** @type {Page} */ page) => page.locator("#players");

  const ana = await enter("Ana", "Play");
  await ana.getByRole("button", { name: "Start" }).click();
  await expect(ana.locator("#clock")).toHaveText(/\d+ s left/);
  const [bo, cy] = [await enter("Bo", "Play"), await enter("Cy", "Watch")];
  await expect(cy.locator("#pieces text")).toHaveCount(2);

  // A member who writes the state: first a coin that only Bo goes to, and then the end.
  const di = await guest(east, "Di");
  await di.call("room.quick_join", { bucket: "coins" });
  await di.call("shared.set", { values: { coin: [90, 10], scores: {} } });
  await expect(bo.locator("#coin")).toHaveAttribute("cx", "90");
  await bo.locator("#field").hover({ position: { x: 460, y: 51 } });
  await expect(scores(cy)).toContainText(/Bo: [1-9]/);
  await bo.reload();
  await expect(scores(bo)).toContainText(/Bo: [1-9]/);

  await di.call("shared.set", { values: { coin: null, scores: { [di.id]: 99 } } });
  await ana.close();
  await di.call("shared.set", { values: { ends: 0 } });
  for (const page of [bo, cy])
    await expect(page.getByRole("alert")).toHaveText("Di won the last round");
  await expect(bo.getByRole("button", { name: "Start" })).toBeVisible();
  expect(faults).toEqual([]);
});
