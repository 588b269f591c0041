// Takes the README's pictures of the demo: `npm run screenshots`.
import { writeFileSync } from "node:fs";
import { chromium, expect } from "@playwright/test";
import build from "./support/build.js";
import { Cluster } from "./support/cluster.js";
import { DESKTOP, PHONE } from "./support/devices.js";
import { chromiumPath } from "./support/programs.js";

/** Bots chat and make rooms at a player's pace. */
const SLOWLY = { timeout: 120_000 };
const GAP_PX = 24;

build();
const browser = await chromium.launch({ executablePath: chromiumPath() });
const cluster = new Cluster();
const node = await cluster.startDev("--bots", "20");

/**
 * As WebP, which is a third of the size of Playwright's PNG.
 *
 * @param {import("@playwright/test").Page} page
 * @param {string} name
 */
async function save(page, name) {
  const session = await page.context().newCDPSession(page);
  const { data } = await session.send("Page.captureScreenshot", { format: "webp", quality: 88 });
  writeFileSync(new URL(`../../docs/${name}.webp`, import.meta.url), data, "base64");
}

/**
 * @param {string} name
 * @param {typeof DESKTOP} device
 */
async function enter(name, device) {
  const page = await browser.newPage({ ...device, reducedMotion: "reduce" });
  await page.goto(`http://127.0.0.1:${node.port}/`);
  await page.getByLabel("Your name").fill(name);
  await page.getByText("Enter the lobby").click();
  await expect(page.locator("#messages li").nth(7)).toBeAttached(SLOWLY);
  await expect(page.locator("#rooms li").nth(4)).toBeVisible(SLOWLY);
  await page.mouse.move(0, 0);
  return page;
}

async function takeDesktop() {
  const page = await enter("Ana", DESKTOP);
  await save(page, "demo");
  await page.close();
}

async function takePhone() {
  const page = await enter("Bo", PHONE);
  const screens = [await page.screenshot()];
  await page.locator("#play-now").tap();
  await expect(page.locator("#round-clock")).toHaveText(/0:3\d/, SLOWLY);
  screens.push(await page.screenshot());
  await page.locator("#chat-preview").click();
  await expect(page.locator("#messages li").last()).toBeInViewport();
  screens.push(await page.screenshot());

  const { width, height } = PHONE.viewport;
  const sheet = await browser.newPage({
    viewport: { width: screens.length * (width + GAP_PX) - GAP_PX, height },
  });
  const images = screens.map(
    (png) => `<img src="data:image/png;base64,${png.toString("base64")}">`,
  );
  await sheet.setContent(
    `<body style="display:flex;gap:${GAP_PX}px;margin:0;background:#3a456c">${images.join("")}`,
  );
  await save(sheet, "demo-phone");
}

try {
  await takeDesktop();
  await takePhone();
} finally {
  await browser.close();
  // Gently, so that its Redis stops too.
  await node.program.stop("SIGTERM");
  await cluster.stop();
}
