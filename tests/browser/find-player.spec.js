import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

test("a player is found by name, and nobody is invented", async ({ arrive, east, west }) => {
  const [ana] = await Promise.all([
    arrive("Ana", east),
    guest(west, "Émile"),
    guest(west, "Twin"),
    guest(east, "twin"),
  ]);
  /** @param {string} name */
  async function search(name) {
    await ana.dialog.getByLabel("Name or id").fill(name);
    await ana.page.keyboard.press("Enter");
  }
  const card = ana.page.locator("#card");

  await ana.goTo("Social");
  await ana.button("Find a player").click();
  await search("<b>Zed</b>");
  await expect(ana.dialog).toContainText("Nobody online is called <b>Zed</b>");
  await search(" ÉMILE ");
  await expect(card).toContainText(/Émile.*guest:/s);
  await ana.button("Close").click();

  await ana.button("Find a player").click();
  await search("TWIN");
  await expect(ana.rowsOf("Players found")).toHaveCount(2);
  await audit(ana.page);
  const second = ana.rowsOf("Players found").last();
  const id = await second.locator("code").innerText();
  await second.getByRole("button").click();
  await expect(ana.dialog).toContainText(id);
  await expect(card).toBeVisible();
});
