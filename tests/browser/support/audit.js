/** @import { Page } from "@playwright/test" */
import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

/**
 * Checks the screen on show: axe finds nothing serious, and nothing sticks out sideways.
 *
 * @param {Page} page
 */
export async function audit(page) {
  // Legacy mode opens no second page, which only a page with frames needs.
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  const findings = (await axe.analyze()).violations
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
