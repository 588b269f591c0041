import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, test } from "./support/operator.js";

test("Look up finds by name or id, and invents nobody", async ({ page, site }) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  const { region } = operator;
  const [eve] = await Promise.all(["Eve", "Evelyn", "Bo"].map((name) => guest(node, name)));
  await operator.open("#players");
  /** @param {string} text */
  async function lookUp(text) {
    await page.getByLabel("Name or id").fill(text);
    await page.keyboard.press("Enter");
    await expect(region(`Matches for “${text}”`)).toBeVisible();
  }

  for (const text of ["Zed", "a/b?c#d%&", "..", "W".repeat(300)]) {
    await lookUp(text);
    await expect(region("Matches for")).toContainText("Nobody found");
    await expect(page.getByRole("button", { name: "Ban" })).toBeHidden();
  }
  await expectSound(page);

  await lookUp("eve");
  await expect(region("Matches for").locator("a b")).toHaveText(["Eve", "Evelyn"]);
  await lookUp("bo");
  await expect(page.getByRole("heading", { name: "Bo", exact: true })).toBeFocused();
  await page.goBack();
  await expect(region("Matches for").locator("a b")).toHaveText(["Eve", "Evelyn"]);
  await lookUp(eve?.id ?? "");
  await expect(page.getByRole("heading", { name: "Eve", exact: true })).toBeFocused();

  await test.step("a name in the place of an id", async () => {
    await page.goto(`${operator.origin}/operator/#players/Eve`);
    await expect(page.getByText("No such player")).toBeVisible();
    await expect(page.getByRole("button", { name: "Ban" })).toBeHidden();
    await page.goto(`${operator.origin}/operator/#notice/Eve`);
    await page.getByLabel("Text").fill("Hello");
    await operator.press(region("Send a notice"), "Send notice");
    await expect(page.getByRole("status")).toContainText("no record of Eve");
  });
});

test("a guest who is banned with the defaults stays out until it is lifted", async ({
  page,
  site,
}) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  const { dialog, region, press, confirm } = operator;
  const eve = await guest(node, "Eve");
  await operator.open("#players?find=Eve");
  const player = page.locator(".detail");

  await press(player, "Ban");
  await expect(dialog).toContainText("Nobody there can become a new guest");
  await expect(dialog.getByLabel("Reason")).toHaveAccessibleDescription(/player is shown/);
  await press(dialog, "Ban");
  expect(await eve.closeCode).toBe(4501);
  await expect(player.getByRole("button", { name: "Ban" })).toBeFocused();
  await expect(guest(node, "Eve")).rejects.toThrow("unauthorized");

  await page.reload();
  await expect(player.getByRole("heading")).toHaveText("Eve");
  await expect(player.getByRole("row", { name: "Banned" })).toContainText("Player and address");
  await expectSound(page);
  await confirm(player, "Lift");
  await expect(player.getByRole("heading")).toBeFocused();
  await guest(node, "Eve");
  await expect(region("Matches for").getByRole("link")).toHaveCount(1);
});

test("a mute shortens a longer one only with consent", async ({ page, site }) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  const { dialog, press } = operator;
  const eve = await guest(node, "Eve");
  await operator.open(`#players/${eve.id}`);
  const player = page.locator(".detail");
  const mute = player.getByRole("row", { name: "Muted" });
  const shorten = dialog.getByLabel("Shorten it");

  await test.step("one that is imposed while the dialog is open", async () => {
    await press(player, "Mute");
    await expect(dialog).toBeVisible();
    await operator.api("/mod/mute", { user: eve.id, reason: "Slurs" });
    await press(dialog, "Mute");
    await expect(dialog.getByRole("alert")).toContainText("has just imposed a longer mute");
    await expect(shorten).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(mute).toContainText(/Everywhere.*Slurs.*Never/);
  });

  await press(player, "Mute");
  await expect(dialog).toContainText("They are already muted for good.");
  await press(dialog, "Mute");
  await expect(shorten).toBeFocused();
  await expectSound(page);
  await shorten.check();
  await press(dialog, "Mute");
  await expect(mute).toContainText(/in (1 h|\d+ min)/);
});
