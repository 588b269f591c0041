// Plays examples/mobile-game, which is started with its README's commands.

/** @import { Page } from "@playwright/test" */
import { expect } from "@playwright/test";
import { button, test } from "./support/example.js";

const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

const bag = (/** @type {Page} */ page) => page.locator("#bag");

test("a guest of the mobile game takes their catch and guild to a new phone", async ({
  example,
}) => {
  // No day or week ends during the test.
  const turn = `${String((new Date().getUTCHours() + 12) % 24).padStart(2, "0")}:00`;
  await example.start("mobile-game", {
    LOBBYD_CHECKINS__DAILY__TURN_AT: turn,
    LOBBYD_BOARDS__CATCHES__TURN_AT: turn,
  });
  const token = example.runNext();

  async function openPhone() {
    const page = await example.open("", PHONE);
    page.on("dialog", (dialog) => dialog.accept(token));
    return page;
  }

  /** @param {string} name */
  async function beginAsGuest(name) {
    const page = await openPhone();
    await page.getByLabel("Your name").fill(name);
    await button(page, "Play").tap();
    await button(page, "Daily reward: 5 bait").tap();
    await expect(bag(page)).toHaveText("Your bag: 5 bait");
    return page;
  }

  // Pity puts a koi among any five casts.
  const gil = await beginAsGuest("Gil");
  for (let cast = 0; cast < 5; cast++) await button(gil, "Cast a line").tap();
  await expect(button(gil, "Cast a line")).toBeDisabled();
  await button(gil, "1 koi → 20 coin").tap();
  await button(gil, "10 coin → 2 bait").tap();
  await expect(bag(gil)).toHaveText(/^Your bag: (?=.*\b2 bait)(?=.*\b10 coin)/);
  const items = (await bag(gil).textContent()) ?? "";

  await gil.getByLabel("Guild's name").fill("Night Owls");
  await button(gil, "Found").tap();
  await expect(gil.locator("#ranking li")).toHaveText(["Night Owls: 5"]);
  const bo = await beginAsGuest("Bo");
  await button(bo, "Join Night Owls (1/30)").tap();
  await bo.getByLabel("Message").fill("<b>Hello</b>");
  await button(bo, "Send").tap();
  await expect(gil.locator("#messages li")).toHaveText(["Bo: <b>Hello</b>"]);

  /** @param {Page} page */
  async function expectAnasGame(page) {
    await expect(page.locator("#me")).toHaveText("Ana");
    await expect(bag(page)).toHaveText(items);
    await expect(button(page, "Tomorrow: 7 bait")).toBeDisabled();
    await expect(page.locator("#members")).toHaveText("Ana, Bo");
    await expect(page.locator("#messages li").first()).toHaveText("Bo: <b>Hello</b>");
  }

  await button(gil, "Keep my progress").tap();
  await expectAnasGame(gil);
  await gil.getByLabel("Message").fill("Signed in");
  await button(gil, "Send").tap();
  for (const page of [gil, bo])
    await expect(page.locator("#messages li")).toHaveText([/^Bo/, "Ana: Signed in"]);
  await gil.reload();
  await expectAnasGame(gil);

  // On a new phone she plays as a guest first, and cannot keep both rewards.
  const newPhone = await beginAsGuest("Again");
  await button(newPhone, "Keep my progress").tap();
  await button(newPhone, "Keep the account's").tap();
  await expectAnasGame(newPhone);

  const tablet = await openPhone();
  await button(tablet, "Sign in").tap();
  await expectAnasGame(tablet);

  await button(bo, "Leave the guild").tap();
  await expect(tablet.locator("#members")).toHaveText("Ana");
  await button(bo, "Join Night Owls (1/30)").tap();
  await expect(bo.locator("#messages li")).toHaveCount(2);
});
