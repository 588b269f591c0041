// What the tests of the operator's page share.
/** @import { Fixtures, Locator, Page } from "@playwright/test" */
/** @import { Node } from "./cluster.js" */
import { test as base, expect } from "@playwright/test";
import { audit } from "./audit.js";
import { Site } from "./site.js";
import { pressEnter } from "./player.js";

const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };
export const RUDE_NAME = "<b>Eve</b>\u202eWWWWWWWWWWWWWWWWWWWWW";
export const RUDE_TEXT = `<img src=x onerror=alert(1)>\u2069\u202e${"W".repeat(150)}`;

export const test = base.extend(
  /** @type {Fixtures<{ site: Site }, {}, { page: Page }>} */ ({
    async site({ page }, use) {
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
      page.on("console", (line) => {
        if (/Content.Security.Policy/.test(line.text())) faults.push(line.text());
      });
      const site = new Site();
      page.on("request", (request) => {
        const { origin } = new URL(request.url());
        if (!request.isNavigationRequest() && origin !== new URL(page.url()).origin) {
          faults.push(`An outside request for ${request.url()}`);
        }
        if (request.url().includes(site.key)) faults.push("The key is in a URL");
      });
      try {
        await site.startRedis();
        await use(site);
      } finally {
        await site.stop();
      }
      expect(faults).toEqual([]);
    },
  }),
);

/**
 * @param {Page} page
 * @param {string} key
 */
export async function signIn(page, key) {
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
}

/**
 * Audits a phone in the dark theme, and a desktop in the light one.
 *
 * @param {Page} page
 */
export async function expectSound(page) {
  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: "dark" });
  await audit(page);
  await page.setViewportSize(DESKTOP);
  await page.emulateMedia({ colorScheme: "light" });
  await audit(page);
}

/** The page, worked by keyboard, and the API behind it. */
export class Operator {
  /**
   * @param {Page} page
   * @param {Site} site
   * @param {Node} node
   */
  constructor(page, site, node) {
    this.page = page;
    this.key = site.key;
    this.origin = `http://127.0.0.1:${node.port}`;
    this.dialog = page.getByRole("dialog");
  }

  /** @param {string} hash */
  async open(hash) {
    await this.page.goto(`${this.origin}/operator/${hash}`);
    await signIn(this.page, this.key);
  }

  /**
   * @param {string} route
   * @param {object} [data] Makes it a POST.
   */
  async api(route, data) {
    const response = await this.page.request.fetch(`${this.origin}/api/v1${route}`, {
      method: data ? "POST" : "GET",
      headers: { authorization: `Bearer ${this.key}` },
      data,
      failOnStatusCode: true,
    });
    return response.json();
  }

  region = (/** @type {string} */ name) => this.page.getByRole("region", { name });

  visit = (/** @type {string} */ name) =>
    this.page.getByRole("navigation").getByRole("link", { name }).press("Enter");

  press = async (/** @type {Locator} */ within, /** @type {string} */ name) => {
    const button = within.getByRole("button", { name, exact: true });
    // It ignores presses until the refresh after its last action has ended.
    await expect(button).not.toHaveAttribute("aria-busy");
    await button.focus();
    await pressEnter(this.page);
  };

  /** Presses a button, and the one of the same name in its dialog. */
  confirm = async (/** @type {Locator} */ within, /** @type {string} */ verb) => {
    await this.press(within, verb);
    await this.press(this.dialog, verb);
    await expect(this.dialog).toBeHidden();
  };
}

export { expect };
