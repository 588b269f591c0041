// Follows docs/tutorial.md step by step, with the page's own commands and code.

/** @import { Page } from "@playwright/test" */
import { appendFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "./support/fixtures.js";
import { codeBlocks, test } from "./support/manual.js";

/**
 * @param {Page} page
 * @param {string} name
 */
function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function say(page, text) {
  await page.getByLabel("Message").fill(text);
  await press(page, "Send");
}

test("each step of the tutorial shows what it says, up to a rematch", async ({
  east,
  context,
  serveFolder,
}) => {
  const blocks = (/** @type {string} */ language) => codeBlocks("tutorial.md", language, east);
  const [start, setUp = ""] = blocks("sh");
  expect(start).toMatch(/^lobbyd dev$/m);
  const { folder, site } = await serveFolder(setUp);
  writeFileSync(path.join(folder, "index.html"), blocks("html").join(""));

  const [ana, bo] = [await context.newPage(), await context.newPage()];
  /** @type {Error[]} */
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error()));
  // Turns the cache off. The server dates files to the second, and the steps come faster than that.
  await context.route("**/main.js", (route) => route.continue());
  const steps = blocks("js");

  async function nextStep() {
    appendFileSync(path.join(folder, "main.js"), steps.shift() ?? "");
    for (const [name, page] of Object.entries({ Ana: ana, Bo: bo })) {
      await page.goto(`${site}?name=${name}`);
      await expect(page.getByText(`${name} is online`)).toBeVisible();
    }
  }

  /** @param {string} text */
  async function bothShow(text) {
    for (const page of [ana, bo]) await expect(page.getByText(text)).toBeVisible();
  }

  await nextStep();

  await nextStep();
  await press(ana, "Create a room");
  await bothShow("Ana's room (1/4)");
  await press(bo, "Join");
  await bothShow("Ana's room (2/4)");

  await nextStep();
  await bothShow("Ana: host");
  await press(bo, "Ready");
  await bothShow("Bo: ready");
  await press(bo, "Ready");
  await bothShow("Bo: not ready");

  await nextStep();
  await say(bo, "<b>one</b> moment");
  await bothShow("Bo: <b>one</b> moment");

  await nextStep();
  expect(steps).toEqual([]);
  await bothShow("Bo: <b>one</b> moment");
  await bothShow("Bo: not ready");
  await press(ana, "Start");
  await expect(ana.getByRole("alert")).toHaveText("Bo is not ready");
  for (let match = 0; match < 2; match++) {
    await press(bo, "Ready");
    await bothShow("Bo: ready");
    await press(ana, "Start");
    await bothShow("Playing at 192.0.2.1:7777");
    await press(ana, "Finish");
    await bothShow("Bo: not ready");
    await expect(bo.getByText("Playing at")).toBeHidden();
  }

  await press(bo, "Leave");
  await expect(bo.getByText("Ana's room (1/4)")).toBeVisible();
  await say(bo, "anybody here?");
  await expect(bo.locator("#messages li")).toHaveText(["Bo: anybody here?"]);
  await expect(bo.getByRole("alert")).toBeHidden();
  expect(faults).toEqual([]);
});
