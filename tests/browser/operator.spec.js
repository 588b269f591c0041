/** @import { Fixtures, Locator, Page } from "@playwright/test" */
import { test as base, expect } from "@playwright/test";
import { Meter } from "../../web-demo/public/operator/meter.js";
import { audit } from "./support/audit.js";
import { guest } from "./support/guest.js";
import { Site } from "./support/site.js";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };
const RUDE_NAME = "<b>Eve</b>\u202eWWWWWWWWWWWWWWWWWWWWW";
const RUDE_TEXT = `<img src=x onerror=alert(1)>\u2069\u202e${"W".repeat(150)}`;

const test = base.extend(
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
async function signIn(page, key) {
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
}

/**
 * Audits a phone in the dark theme, and a desktop in the light one.
 *
 * @param {Page} page
 */
async function expectSound(page) {
  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: "dark" });
  await audit(page);
  await page.setViewportSize(DESKTOP);
  await page.emulateMedia({ colorScheme: "light" });
  await audit(page);
}

test("the key opens live plots, which outlast a node and Redis", async ({ page, site }) => {
  const [east, west] = await Promise.all([site.startNode({ HOSTNAME: "east" }), site.startNode()]);
  const [ana] = await Promise.all([guest(east, "Ana"), guest(west, "Bo")]);
  const response = await page.goto(`http://127.0.0.1:${east.port}/operator`);
  expect(response?.headers()["content-security-policy"]).toContain("default-src 'self'");
  const alert = page.getByRole("alert");
  const plot = (/** @type {string} */ name) => page.getByRole("region", { name });
  const reading = (/** @type {string} */ name) => plot(name).locator(".reading b");
  const nodes = plot("Each node").locator("tbody tr");

  await test.step("signing in", async () => {
    for (const wrong of ["not the key", "ключ"]) {
      await signIn(page, wrong);
      await expect(alert).toHaveText("That is not this server’s API key.");
    }
    await expectSound(page);
    await signIn(page, site.key);
    await expect(page.getByText("Live", { exact: true })).toBeVisible();
    await page.reload();
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
  });

  await test.step("nodes, players and rates", async () => {
    await expect(reading("Nodes")).toHaveText("2");
    await expect(nodes.filter({ hasText: "east" })).toHaveCount(1);
    await expectSound(page);
    await expect(reading("Players online")).toHaveText("2");
    await ana.call("chat.join", { channel: "public:world" });
    // A rate needs an earlier report, and fades in 5 s, so Ana talks until it shows.
    await expect(async () => {
      await ana.call("chat.send", { channel: "public:world", text: "gg" });
      for (const name of ["Messages sent", "Deliveries"]) {
        await expect(reading(name)).toHaveText(/[1-9]/, { timeout: 1000 });
      }
    }).toPass();
    await expect(plot("Messages sent").locator(".line").last()).toHaveAttribute("d", /L.*L/);
  });

  await test.step("a node dies, and then Redis", async () => {
    await west.program.stop();
    await expect(reading("Nodes")).toHaveText("1");
    await site.stopRedis();
    await expect(alert).toContainText("Redis is away");
    await expect(reading("Players online")).toHaveText("–");
    await site.startRedis();
    await expect(alert).toBeHidden();
  });

  await test.step("a new key, and signing out", async () => {
    await east.program.stop();
    await expect(alert).toContainText("lobbyd does not answer");
    const key = [...site.key].reverse().join("");
    await site.startNode({ LOBBYD_API__KEY: key }, east.port);
    await expect(alert).toContainText("no longer accepts the key");
    await signIn(page, key);
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByLabel("API key")).toBeFocused();
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });
});

test("an operator finds a rude player, deals with them and tidies up", async ({ page, site }) => {
  const [east, west] = await Promise.all([site.startNode(), site.startNode()]);
  const [ana, eve] = await Promise.all([guest(east, "Ana"), guest(west, RUDE_NAME)]);
  const channel = "public:world";
  await ana.call("room.create", { bucket: "ranked", name: "Dunes", capacity: 4 });
  await eve.call("room.create", { bucket: "casual", name: RUDE_TEXT.slice(0, 64), capacity: 4 });
  await ana.call("chat.join", { channel: "system:notices" });
  await eve.call("inbox.watch", {});
  for (const player of [ana, eve]) await player.call("chat.join", { channel });
  const { cursor: target } = await eve.call("chat.send", { channel, text: RUDE_TEXT });
  await ana.call("user.report", { channel, target, reason: RUDE_TEXT });

  const dialog = page.getByRole("dialog");
  const region = (/** @type {string} */ name) => page.getByRole("region", { name });
  const visit = (/** @type {string} */ name) =>
    page.getByRole("navigation").getByRole("link", { name }).press("Enter");
  /**
   * @param {Locator} within
   * @param {string} name
   */
  const press = (within, name) => within.getByRole("button", { name, exact: true }).press("Enter");
  /**
   * @param {Locator} within
   * @param {string} verb
   */
  async function confirm(within, verb) {
    await press(within, verb);
    await press(dialog, verb);
    await expect(dialog).toBeHidden();
  }
  await page.goto(`http://127.0.0.1:${east.port}/operator/#rooms/ranked`);
  await signIn(page, site.key);

  await test.step("buckets, rooms and connections", async () => {
    await expect(region("Rooms in ranked")).toContainText("Dunes");
    await page.getByRole("link", { name: "casual 1 room, 1 joinable" }).press("Enter");
    await expect(region("Rooms in casual")).toContainText(RUDE_TEXT.slice(0, 64));
    await expectSound(page);
    await page.getByRole("link", { name: "<b>Eve</b>" }).press("Enter");
    await expect(region("Online now").getByRole("link")).toHaveText([/<b>Eve<\/b>/, /Ana/]);
    await expect(region("<b>Eve</b>").getByRole("row").last()).toContainText(
      /127\.0\.0\.1.*casual\..*public:world/,
    );
    await expectSound(page);
  });

  await test.step("looking up an id", async () => {
    /** @type {[id: string, answer: string][]} */
    const lookUps = [
      ["a/b?c#d%", "no record of this id"],
      ["..", "only dots"],
      [eve.id, "1 connection"],
    ];
    for (const [id, answer] of lookUps) {
      await page.getByLabel("User id").fill(id);
      await page.keyboard.press("Enter");
      await expect(page.locator(".detail")).toContainText(answer);
    }
  });

  await test.step("a notice to an inbox, and one whose answer is lost", async () => {
    await page.getByRole("link", { name: "Send a notice" }).press("Enter");
    await page.getByLabel("Text").fill("Last warning");
    await press(region("Send a notice"), "Send notice");
    await press(dialog, "Send");
    await expect(dialog).toBeHidden();
    await expect.poll(() => JSON.stringify(eve.events)).toContain("Last warning");

    await page.getByLabel("A system channel").check();
    await page.getByLabel("Text").fill("Restart at five");
    await press(region("Send a notice"), "Send notice");
    await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await press(dialog, "Send");
    await expect(dialog.getByRole("alert")).toContainText("may or may not have been done");
    await press(dialog, "Send");
    await expect(region("Latest").getByRole("listitem")).toHaveText([/Restart at five/]);
    await expectSound(page);
    await expect
      .poll(() => ana.events.filter(({ text }) => text === "Restart at five"))
      .toHaveLength(1);
  });

  await test.step("undelivered webhooks", async () => {
    await visit("Webhooks");
    const events = region("Undelivered").getByRole("listitem");
    await expect(events).toHaveCount(2);
    await expectSound(page);
    site.backendWorks = true;
    await confirm(events.filter({ hasText: "onerror" }), "Discard");
    await press(events.filter({ hasText: "Dunes" }), "Replay");
    await expect(page.getByText("Nothing undelivered")).toBeVisible();
    await expect.poll(() => site.delivered).toEqual(["Dunes"]);
  });

  await test.step("a report", async () => {
    await visit("Reports");
    const reports = region("Open reports");
    await expect(reports.getByText(RUDE_TEXT)).toHaveCount(2);
    await expectSound(page);
    await press(reports, "Ban");
    await expectSound(page);
    await page.keyboard.press("Escape");
    await confirm(reports, "Delete");
    await expect
      .poll(() => ana.events)
      .toContainEqual(expect.objectContaining({ ev: "chat.deleted", target }));
    await confirm(reports, "Mute");
    await confirm(reports, "Ban");
    expect(await eve.closeCode).toBe(4501);
    await confirm(reports, "Resolve");
    await expect(page.getByText("No open reports")).toBeVisible();
  });

  await test.step("lifting, and the log", async () => {
    await visit("Sanctions");
    await expect(region("Mutes")).toContainText(/Everywhere.*in (1 h|\d+ min)/);
    await expect(region("Bans")).toContainText(eve.id);
    await expectSound(page);
    await confirm(region("Mutes"), "Lift");
    await confirm(region("Bans"), "Lift");
    await expect(page.getByText(/Nobody is (muted|banned)/)).toHaveCount(2);
    await visit("Log");
    await expect(page.locator("td:first-child")).toHaveText([
      "Lifted a ban",
      "Lifted a mute",
      "Resolved a report",
      "Banned",
      "Muted",
      "Deleted a message",
    ]);
    await expectSound(page);
  });

  await test.step("a list longer than its page", async () => {
    for (let index = 0; index < 21; index++) {
      await page.request.post(`http://127.0.0.1:${west.port}/api/v1/mod/mute`, {
        headers: { authorization: `Bearer ${site.key}` },
        data: { user: `spammer-${index}` },
        failOnStatusCode: true,
      });
    }
    await visit("Sanctions");
    const mutes = region("Mutes").locator("tbody tr");
    await expect(mutes).toHaveCount(20);
    await press(region("Mutes"), "Next");
    await expect(mutes).toHaveCount(1);
    await press(region("Mutes"), "Previous");
    await expect(mutes).toHaveCount(20);
  });
});

test("the activity view plots players, actives, retention and events", async ({ page, site }) => {
  const DAY_MS = 86_400_000;
  // Midnight would move every figure.
  await expect.poll(() => DAY_MS - (Date.now() % DAY_MS), { timeout: 45_000 }).toBeGreaterThan(4e4);
  const on = { LOBBYD_ACTIVITY__ENABLED: "true", LOBBYD_ACTIVITY__SAMPLE_MS: "100" };
  const [off, east, west] = await Promise.all([
    site.startNode(),
    site.startNode(on),
    site.startNode(on),
  ]);
  const region = (/** @type {string} */ name) => page.getByRole("region", { name });
  const reading = (/** @type {string} */ name) => region(name).locator(".reading");
  const api = `http://127.0.0.1:${west.port}/api/v1/activity`;
  const headers = { authorization: `Bearer ${site.key}` };

  await test.step("off, and then without players", async () => {
    await page.goto(`http://127.0.0.1:${off.port}/operator/#activity`);
    await signIn(page, site.key);
    await expect(page.getByText("Activity figures are off")).toBeVisible();
    await page.goto(`http://127.0.0.1:${east.port}/operator/#activity`);
    await signIn(page, site.key);
    await expect(page.getByText("Nobody has played yet")).toBeVisible();
    await page.getByRole("link", { name: "Overview" }).press("Enter");
  });

  await test.step("three players today, and some earlier days", async () => {
    const [ana] = await Promise.all([guest(east, "Ana"), guest(west, "Bo"), guest(west, "Cy")]);
    await ana.call("room.create", { bucket: "ranked", name: "Dunes", capacity: 4 });
    const data = { users: ["ana", "bo", "ana"] };
    await page.request.post(`${api}/events/tutorial.done`, { headers, data });
    const today = Math.floor(Date.now() / DAY_MS);
    for (const [ago, counts] of Object.entries({
      1: "active 1200 new 100 back:1 1",
      8: "active 900 new 300 back:1 150 back:7 60",
      31: "active 200 new 200 back:1 70 back:7 40 back:30 15",
    })) {
      await site.tellRedis(`HSET lobbyd:{u:0}:day:${today - Number(ago)}:counts ${counts}`);
    }
    for (const [route, told] of Object.entries({
      "actives?days=1": '"active":3,"new":3',
      online: '"online":3',
      buckets: "ranked",
    })) {
      const read = async () => (await page.request.get(`${api}/${route}`, { headers })).text();
      await expect.poll(read, { intervals: [100] }).toContain(told);
    }

    await page.getByRole("link", { name: "Activity" }).press("Enter");
    await expect(reading("Players online")).toHaveText("3 peak this minute");
    await expect(reading("Daily actives")).toHaveText("3 so far today, 3 new");
    await expect(reading("Monthly actives")).toHaveText(/^3 so far in/);
    await expect(reading("Day 1 retention")).toHaveText("50.0% of 300 new players");
    await expect(reading("Day 7 retention")).toHaveText("20.0% of 500 new players");
    await expect(reading("Day 30 retention")).toHaveText("7.5% of 200 new players");
    await expect(region("Players by bucket").getByRole("listitem")).toHaveText(["ranked1 today1"]);
    await expect(region("Players by event").locator(".total")).toHaveText(["2"]);
    await expectSound(page);
  });

  await test.step("reading a value, and other spans", async () => {
    const daily = region("Daily actives").getByRole("slider");
    await daily.press("End");
    await daily.press("ArrowLeft");
    await expect(daily).toHaveAttribute("aria-valuetext", /^1,200 on \d+ \w+, 100 new$/);
    await region("Players online")
      .getByRole("slider")
      .hover({ position: { x: 900, y: 50 } });
    await expect(reading("Players online")).toHaveText(/^\d peak at \d\d:\d\d on/);

    await page
      .getByRole("radiogroup", { name: "Days shown" })
      .getByLabel("30 d")
      .press("ArrowRight");
    await expect(daily.locator(".column")).toHaveCount(90);
    await expect(reading("Day 1 retention")).toHaveText("44.0% of 500 new players");
    await region("Players online").getByLabel("7 d").check();
    await expect(region("Players online").getByRole("slider")).toHaveAccessibleName(
      "Players online over the last 7 d: at most 3",
    );
  });
});

test("a node that joins, repeats a report, restarts or leaves makes no spike", () => {
  /**
   * A node that sends 10 messages a second.
   *
   * @param {string} id
   * @param {number} started In seconds, as is `now`.
   * @param {number} now
   */
  const report = (id, started, now) => {
    const [messages, deliveries] = [10 * (now - started), 30 * (now - started)];
    const times = { started: started * 1000, ts: now * 1000 };
    return { id, host: id, version: "", connections: 0, messages, deliveries, ...times };
  };
  const meter = new Meter();
  const censuses = [
    [report("a", 0, 900)],
    [report("a", 0, 901), report("b", 0, 901)],
    [report("a", 0, 901), report("b", 0, 902)],
    [report("a", 0, 903), report("b", 902, 903)],
    [report("a", 0, 904), report("b", 902, 904)],
    [report("a", 0, 909), report("b", 902, 904)],
    [report("a", 0, 910)],
  ];
  censuses.forEach((nodes, index) => meter.record({ online: 0, nodes }, index * 1000));
  expect(meter.samples.map(({ messages }) => messages)).toEqual([
    undefined,
    10,
    20,
    10,
    20,
    10,
    10,
  ]);
  expect(meter.samples.map(({ nodes }) => nodes)).toEqual([1, 2, 2, 2, 2, 1, 1]);
});
