// Plays examples/party-game, which is started with its README's commands.

/** @import { Page } from "@playwright/test" */
import { expect } from "@playwright/test";
import { button, test } from "./support/example.js";

const players = (/** @type {Page} */ page) => page.locator("#players li");
const headline = (/** @type {Page} */ page) => page.locator("#headline");

test("the party game outlasts a reload and two hosts", async ({ example }) => {
  await example.start("party-game");

  /**
   * @param {string} name
   * @param {string} [invitation]
   */
  async function arrive(name, invitation) {
    const page = await example.open(invitation);
    await page.getByLabel("Your name").fill(name);
    await button(page, "Play").click();
    await button(page, invitation ? "Join" : "Start a new party").click();
    await expect(players(page).last()).toContainText(name);
    return page;
  }

  const ana = await arrive("Ana");
  const invitation = (await ana.locator("#invite").getAttribute("href")) ?? "";
  const bo = await arrive("Bo", invitation);
  await button(ana, "Start").click();
  await expect(ana.getByRole("alert")).toHaveText("the room needs 3 players");
  const cy = await arrive("<i>Cy", invitation);
  // A page gets ready a moment after it joins. Only a refusal is followed by another click, since
  // the same button goes on to end the round.
  const question = headline(ana).filter({ hasText: /^1\/3: Who/ });
  const refusal = ana.getByRole("alert").filter({ hasText: /./ });
  await expect(async () => {
    await button(ana, "Start").click();
    await expect(question.or(refusal)).toBeVisible();
    expect(await question.isVisible()).toBe(true);
  }).toPass();

  // Bo's vote outlasts his reload, and the last vote ends the round.
  await button(bo, "Ana").click();
  await expect(players(ana).nth(1)).toHaveText("Bo: 0 · voted");
  await bo.reload();
  await expect(button(bo, "Ana")).toHaveAttribute("aria-pressed", "true");
  await button(ana, "Bo").click();
  await button(cy, "Ana").click();
  await expect(bo.locator("#tally li")).toHaveText([
    "Ana, chosen by Bo, <i>Cy",
    "Bo, chosen by Ana",
  ]);
  await expect(players(cy)).toHaveText(["Ana: 0 · host", "Bo: 1", "<i>Cy: 1"]);

  // Di joins late, and Ana leaves in the middle of a round.
  await button(ana, "Next question").click();
  const di = await arrive("Di", invitation);
  await expect(headline(di)).toHaveText(/^2\/3/);
  // Di's arrival replaces Cy's buttons, which would lose a click.
  await expect(button(cy, "Di")).toBeVisible();
  for (const page of [cy, di]) await button(page, "Bo").click();
  await button(ana, "Leave").click();
  await expect(players(bo).first()).toHaveText("Bo: 1 · host");
  await button(bo, "Di").click();
  await expect(players(di)).toHaveText(["Bo: 1 · host", "<i>Cy: 2", "Di: 1"]);

  // Bo closes his tab, so Cy becomes the host and goes on without Bo's vote.
  await button(bo, "Next question").click();
  await expect(headline(cy)).toHaveText(/^3\/3/);
  await bo.close();
  for (const page of [cy, di]) await button(page, "Di").click();
  await expect(players(cy)).toHaveText([
    "Bo: 1 · away",
    "<i>Cy: 2 · host · voted",
    "Di: 1 · voted",
  ]);
  await button(cy, "Show the votes").click();
  await button(cy, "Finish").click();
  for (const page of [cy, di]) await expect(headline(page)).toHaveText("<i>Cy won!");
});
