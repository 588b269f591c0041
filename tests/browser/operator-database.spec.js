import { createHmac, randomBytes } from "node:crypto";
import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_TEXT, test } from "./support/operator.js";

test("an offline player is found by name, with their saves", async ({ page, site }) => {
  const node = await site.startNodeWithDatabase();
  const operator = new Operator(page, site, node);
  const { dialog, region, press } = operator;
  const eve = await guest(node, "Evelyn");
  await eve.call("save.put", { key: "base", value: { motto: RUDE_TEXT }, public: true });
  await page.request.put(`${operator.origin}/api/v1/users/${eve.id}/saves/progress`, {
    headers: { authorization: `Bearer ${site.key}` },
    data: Buffer.from('{"value":{"seed":9007199254740993,"note":"$1 $&"}}'),
    failOnStatusCode: true,
  });
  await eve.close();
  await expect.poll(() => operator.api(`/users/${eve.id}`)).toMatchObject({ online: false });
  await expect.poll(() => operator.api("/users?name=eve")).toMatchObject({ users: [{}] });

  await operator.open("#players?find=eve");

  await expect(region("Evelyn")).toContainText("Offline");
  await expect(region("Matches for")).not.toContainText("only players who are online");
  const base = region("Saves").getByRole("row", { name: "base" });
  const progress = region("Saves").getByRole("row", { name: "progress" });
  await expect(base).toContainText("Everybody");
  await expect(progress).toContainText(/40 bytes.*The player.*Version 1/);
  await expectSound(page);

  await press(progress, "View");
  await expect(dialog.locator("pre")).toHaveText('{"seed":9007199254740993,"note":"$1 $&"}');
  await press(dialog, "Close");
  await press(base, "View");
  await expect(dialog.locator("pre")).toContainText(String.raw`onerror=alert(1)>\u2069\u202eWWW`);
  await expectSound(page);
  await page.keyboard.press("Escape");

  await operator.confirm(base, "Delete");
  await expect(base).toBeHidden();
  expect(await operator.api(`/users/${eve.id}/saves`)).toMatchObject({
    saves: [{ key: "progress" }],
  });
});

test("a linked guest's id leads to their account", async ({ page, site }) => {
  const secret = randomBytes(32).toString("hex");
  const node = await site.startNodeWithDatabase({ LOBBYD_AUTH__JWT_SECRET: secret });
  const operator = new Operator(page, site, node);
  const claims = { sub: "eve", name: "Eve", exp: Math.floor(Date.now() / 1000) + 3600 };
  const signed = [{ alg: "HS256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const token = `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
  const eve = await guest(node, "Eve");
  await eve.call("save.put", { key: "progress", value: 1 });
  await eve.call("account.link", { token });

  await operator.open(`#players/${eve.id}`);
  await operator.region("Links").getByRole("link", { name: "eve" }).press("Enter");

  await expect(operator.region("Saves")).toContainText("progress");
  await expect(operator.region("Links")).toContainText(eve.id);
  await expectSound(page);
});

test("the overview shows the database's state", async ({ page, site }) => {
  const operator = new Operator(page, site, await site.startNodeWithDatabase());
  const database = operator.region("Database");
  await operator.open("#overview");
  await expect(database).toContainText(/SQLite.*Up.*0 changes/);
  await expect(database.locator(".banner")).toBeHidden();

  await test.step("in trouble", async () => {
    const { database: real } = await operator.api("/database");
    const trouble = { up: false, backlog: 1234, lag_ms: 180_000, loading: 3, full: 1, copying: 2 };
    const json = { database: { ...real, ...trouble } };
    await page.route("**/api/v1/database", (route) => route.fulfill({ json }));
    await expect(database).toContainText(/Down.*1,234 changes.*3 min.*3 loading.*2 being copied/);
    await expect(database).toContainText("does not answer");
    await expectSound(page);
  });
});

test("without a database, the page says what is missing", async ({ page, site }) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  await guest(node, "Eve");
  await operator.open("#overview");
  await expect(operator.region("Database")).toContainText("Set database.url");

  const listed = page.waitForResponse(/\/saves\?/);
  await page.goto(`${operator.origin}/operator/#players?find=eve`);
  await listed;

  await expect(operator.region("Matches for")).toContainText("only players who are online");
  await expect(operator.region("Saves")).toBeHidden();
});
