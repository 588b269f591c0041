/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test, testUnderDev } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

/**
 * @param {Player} player
 * @param {string} name
 */
async function openCard(player, name) {
  await player.goTo("Social");
  await player.button("Find a player").click();
  await player.dialog.getByLabel("Name or id").fill(name);
  await player.button("Find").click();
  await expect(player.page.locator("#card-name")).toHaveText(name);
}

/**
 * @param {Player} player
 * @param {string} name
 * @param {string} map
 */
async function chooseFavourite(player, name, map) {
  await player.goTo("Social");
  await player.page.locator("#people").getByRole("button", { name }).click();
  await player.dialog.getByLabel("Favourite map").selectOption(map);
  await expect(player.toast).toHaveText("Saved.");
  await player.button("Close").click();
}

/**
 * @param {Player} player
 * @param {string} account
 */
async function signIn(player, account) {
  await player.button("Keep progress").click();
  await player.dialog.getByLabel("Account name").fill(account);
  await audit(player.page);
  await player.button("Sign in").click();
}

/**
 * @param {Player} player
 * @param {string} account
 */
async function expectSignedIn(player, account) {
  await expect(player.toast).toHaveText("You are signed in to your account.");
  await expect(player.page.locator("#account-name")).toHaveText(account);
  await expect(player.button("Keep progress")).toBeHidden();
}

testUnderDev("a guest signs in, and is found offline with their save", async ({ arrive, east }) => {
  const [gil, bo] = await Promise.all([arrive("Gil", east), arrive("Bo", east)]);
  await chooseFavourite(gil, "Gil", "Dunes");
  await openCard(gil, "Bo");
  await gil.button("Add friend").click();
  await bo.goTo("Social");
  await expect(bo.button("Accept Gil")).toBeVisible();
  await openCard(bo, "Gil");
  await bo.button("Accept request").click();
  await expect(gil.page.locator("#friends")).toContainText("Bo");

  await signIn(gil, "Gilda");

  await expectSignedIn(gil, "Gilda");
  await expect(gil.page.locator("#friends")).toContainText("Bo");
  await gil.button("Sign out").click();
  await expect(gil.button("Enter the lobby")).toBeVisible();
  await expect(gil.page.locator("#guests")).toBeHidden();
  await expect(bo.page.locator("#friends")).toContainText(/Gilda.*(offline|seen)/is);
  // The database's directory lags, and the page searches only once.
  const cy = await guest(east, "Cy");
  await expect
    .poll(() => cy.call("user.find", { name: "Gilda" }))
    .toMatchObject({ users: [{ name: "Gilda" }] });
  await openCard(bo, "Gilda");
  await expect(bo.dialog).toContainText("Favourite map: Dunes");

  await gil.page.getByText("Sign in with a token").click();
  await gil.page.getByLabel("Account name").fill("gilda");
  await gil.button("Sign in by name").click();
  await expect(gil.page.locator("#friends")).toContainText("Bo");
});

testUnderDev("a guest chooses whose progress stays", async ({ arrive, east }) => {
  const [first, second] = await Promise.all([arrive("First", east), arrive("Second", east)]);
  await chooseFavourite(first, "First", "Dunes");
  await chooseFavourite(second, "Second", "Glacier");
  await signIn(first, "Ana");
  await expectSignedIn(first, "Ana");

  await signIn(second, "Ana");
  await second.dialog.getByLabel("Progress to keep").selectOption("This guest's");
  await audit(second.page);
  await second.button("Keep and sign in").click();

  await expectSignedIn(second, "Ana");
  await first.goTo("Social");
  await first.page.locator("#people").getByRole("button", { name: "Ana" }).click();
  await expect(first.dialog.getByLabel("Favourite map")).toHaveValue("Glacier");
});

testUnderDev("signing in can be opened before the scripts have loaded", async ({ page, east }) => {
  await page.route("**/main.js", async (route) => {
    await page.getByText("Sign in with a token").click();
    await route.continue();
  });

  await page.goto(`http://127.0.0.1:${east.port}/`);

  await expect(page.locator("#login-account")).toBeVisible();
});

test("lobbyd serve gives out no tokens", async ({ arrive, east }) => {
  const gil = await arrive("Gil", east);

  await gil.button("Keep progress").click();

  await expect(gil.dialog.getByLabel("Token")).toBeVisible();
  const url = `http://127.0.0.1:${east.port}/dev/sign-in`;
  expect((await gil.page.request.post(url, { data: { name: "Ana" } })).status()).toBe(404);
});
