import { randomBytes } from "node:crypto";
import { TABLES } from "../../web-demo/public/operator/views/setting-tables.js";
import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_TEXT, signIn, test } from "./support/operator.js";

const READER = randomBytes(32).toString("hex");
const GOLD = { LOBBYD_ITEMS__GOLD__MAX: "1000" };
const FILE = {
  ...GOLD,
  LOBBYD_ITEMS__POTION__MAX: "9",
  LOBBYD_SHOP__POTION__COST__GOLD: "30",
  LOBBYD_SHOP__POTION__REWARD__POTION: "1",
  LOBBYD_API__KEYS__SUPPORT__KEY: READER,
  LOBBYD_API__KEYS__SUPPORT__SCOPES: "read",
};

test("an operator runs a sale, filters words, rolls back, and sees nodes that differ", async ({
  page,
  site,
}) => {
  const node = await site.startNodeWithDatabase({ ...FILE, HOSTNAME: "alpha" });
  const operator = new Operator(page, site, node);
  const { dialog, region, press, confirm, visit } = operator;
  const eve = await guest(node, "Eve");
  const prices = async () =>
    (await eve.call("shop.list", {})).offers.map((/** @type {any} */ { cost }) => cost.gold);
  const [offer, json] = [region("Shop").getByRole("listitem"), dialog.getByLabel("Entry, as JSON")];
  const changes = region("History").getByRole("listitem");
  const choose = (/** @type {string} */ name) =>
    region("Tables").getByRole("link", { name }).press("Enter");
  const sale = { cost: { gold: 15 }, reward: { potion: 1 } };
  await operator.open("#economy");
  await expect(page.getByLabel("Item").getByRole("option")).toHaveText(["gold", "potion"]);

  await test.step("a refusal keeps the text, and the mended price reaches a player", async () => {
    await visit("Settings");
    await choose("Shop");
    await expect(offer).toContainText(/^potionFile.*In force.*30/s);
    await press(offer, "Edit");
    await expect(json).toHaveValue(/"gold": "?30/);
    for (const { text, refusal } of [
      { text: '{"cost":', refusal: "this is not JSON" },
      { text: '{"cost":{"gem":1},"reward":{}}', refusal: "the settings have no [items.gem]" },
    ]) {
      await json.fill(text);
      await press(dialog, "Save");
      await expect(dialog.getByRole("alert")).toContainText(refusal);
      await expect(json).toHaveValue(text);
    }
    await expectSound(page);
    await json.fill(JSON.stringify(sale));
    await press(dialog, "Save");

    await expect(offer).toContainText(/LiveVersion 1, by api\.key.*In force.*15.*In the file.*30/s);
    await expect(changes).toContainText([/shop\.potionSet.*Before.*30.*After.*15/s]);
    expect(await prices()).toEqual([15]);
  });

  await test.step("the offer is disabled, left to the file, and rolled back to the sale", async () => {
    await confirm(offer, "Disable");
    await expect(offer).toContainText(/^potionDisabledVersion 2/);
    expect(await prices()).toEqual([]);
    await confirm(offer, "Use the file’s");
    await expect(offer).toContainText(/^potionFile/);
    expect(await prices()).toEqual([30]);
    await confirm(changes.filter({ hasText: "Version 2," }), "Roll back entry");
    await expect(changes.first()).toContainText("Rollback to version 1");
    expect(await prices()).toEqual([15]);
    await expectSound(page);
  });

  await test.step("a word list is typed as lines", async () => {
    await choose("Word lists");
    await press(region("Word lists"), "Add an entry");
    await dialog.getByLabel("Name").fill("scams");
    await dialog.getByLabel("Denied").fill(` free gold \n\n${RUDE_TEXT.slice(0, 40)}\n`);
    await press(dialog, "Save");
    await expect(region("Word lists")).toContainText(/scamsLive.*free gold.*<img src=x/s);
    const deny = ["free gold", RUDE_TEXT.slice(0, 40)];
    expect(await operator.api("/settings/words/scams")).toEqual({ deny, allow: [] });
  });

  await test.step("a taken name is not replaced unasked, and other views get a new item", async () => {
    await choose("Items");
    await press(region("Items"), "Add an entry");
    await dialog.getByLabel("Name").fill("gold");
    await press(dialog, "Save");
    await expect(dialog.getByRole("alert")).toContainText("gold exists already");
    await dialog.getByLabel("Name").fill("gem");
    await press(dialog, "Save");
    await expect(dialog).toBeHidden();
    await visit("Economy");
    await expect(page.getByLabel("Item").getByRole("option")).toHaveText(["gem", "gold", "potion"]);
  });

  await test.step("a node whose file has no potion shows on the overview, and says why", async () => {
    const other = await site.startNodeWithDatabase({ ...GOLD, HOSTNAME: "beta" });
    await visit("Overview");
    await expect(region("Settings that differ").getByRole("listitem")).toHaveText([
      /^Files differ In items, shop\..*alpha.*beta/,
      /^Refused The file does not fit 1 live change\. The log says why\.beta \S+$/,
    ]);
    await expectSound(page);
    await new Operator(page, site, other).open("#settings/shop");
    await expect(offer).toContainText(/^potionRefused.*the settings have no \[items\.potion\]/);
    await other.program.stop();
  });

  await test.step("a node without the database is behind, and says what it needs", async () => {
    const other = await site.startNode({ HOSTNAME: "gamma", LOBBYD_QUEUES__DUEL__TEAMS__ALL: "2" });
    await new Operator(page, site, other).open("#settings");
    await expect(region("Queues").getByRole("listitem")).toContainText(/^duelFile/);
    await expect(page.getByRole("main")).toContainText("Set database.url on every node");
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
    await page.goto(`${operator.origin}/operator/`);
    await expect(region("Settings that differ")).toContainText(/Behind Version 0 .* not 6\.gamma/);
    await other.program.stop();
  });

  await test.step("everything is rolled back, and a reader sees that but no controls", async () => {
    await visit("Settings");
    await confirm(changes.filter({ hasText: "Version 1," }), "Roll back all");
    await expect(changes).toHaveCount(9);
    expect(await prices()).toEqual([30]);

    await press(page.getByRole("banner"), "Sign out");
    await signIn(page, READER);
    await choose("Shop");
    await expect(offer).toContainText(/^potionFile/);
    await changes.getByRole("link", { name: "words.scams" }).first().press("Enter");
    await expect(changes).toHaveText([/Left to the fileRollback to version 0/, /SetVersion 5/]);
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  });

  await test.step("the server takes the example of every table", async () => {
    for (const { name, example } of TABLES) {
      const response = await page.request.put(`${operator.origin}/api/v1/settings/${name}/sample`, {
        headers: { authorization: `Bearer ${site.key}` },
        data: example("gold"),
      });
      expect(await response.json(), name).toHaveProperty("version");
    }
  });
});
