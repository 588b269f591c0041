/** @import { Page } from "@playwright/test" */
/** @import { Result } from "axe-core" */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "@playwright/test";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
// As text, since Playwright is slow to copy a large object out of a page.
const FIND_VIOLATIONS = `axe.run({ resultTypes: ["violations"] })
  .then(({ violations }) => JSON.stringify(violations))`;

/**
 * Checks the screen on show: axe finds nothing serious, and nothing sticks out sideways.
 *
 * @param {Page} page
 */
export async function audit(page) {
  // Loading axe costs more than running it, so a page keeps it.
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(`${AXE};null`);
  /** @type {Result[]} */
  const violations = JSON.parse(await page.evaluate(FIND_VIOLATIONS));
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`),
    );
  expect(findings).toEqual([]);
  await expectToFit(page);
}

/** @param {Page} page */
export async function expectToFit(page) {
  const tooWide = await page
    .locator("html, main, #desk, #social, .panel, dialog, #chat-log")
    .evaluateAll((boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.id || box.tagName),
    );
  expect(tooWide).toEqual([]);
}
