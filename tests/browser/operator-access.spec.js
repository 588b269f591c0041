/** @import { AddressInfo } from "node:net" */
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, signIn, test } from "./support/operator.js";

/** The studio's identity provider. */
async function startProvider() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const keys = JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] });
  const server = createServer((_, response) => response.end(keys)).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`,
    /** @param {number} seconds How long it lasts. */
    token(seconds) {
      const exp = Date.now() / 1000 + seconds;
      const claims = { iss: "studio", aud: "staff", sub: "mo", roles: ["support"], exp };
      const parts = [{ alg: "EdDSA" }, claims].map((part) => Buffer.from(JSON.stringify(part)));
      const message = parts.map((part) => part.toString("base64url")).join(".");
      return `${message}.${sign(null, Buffer.from(message), privateKey).toString("base64url")}`;
    },
  };
}

test("an operator sees what their role allows, and the audit trail names them", async ({
  page,
  site,
}) => {
  const provider = await startProvider();
  const node = await site.startNodeWithDatabase({
    LOBBYD_API__OPERATORS__JWKS_URL: provider.url,
    LOBBYD_API__OPERATORS__ISSUER: "studio",
    LOBBYD_API__OPERATORS__AUDIENCE: "staff",
    LOBBYD_API__OPERATORS__ROLES__SUPPORT: "read, moderate",
    LOBBYD_API__KEYS__ARENA__KEY: "a game server's key",
    LOBBYD_API__KEYS__ARENA__SCOPES: "matches",
    LOBBYD_ITEMS__COINS__TRADABLE: "false",
  });
  const operator = new Operator(page, site, node);
  const { id } = await guest(node, "Ana");
  await operator.api(`/users/${id}/items`, { add: { coins: 99_999 } });
  const alert = page.getByRole("alert");
  const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });
  const rows = operator.region("Writes and exports").locator("tbody tr");

  await test.step("signing in", async () => {
    await page.goto(`${operator.origin}/operator/#players/${encodeURIComponent(id)}`);
    await signIn(page, "a game server's key");
    await expect(alert).toHaveText("This page needs the scope read, which arena lacks.");
    await signIn(page, provider.token(-1));
    await expect(alert).toContainText("Your token has expired");
    await signIn(page, provider.token(3600));
    await expect(page.getByText("Signed in as operator:mo")).toContainText("read, moderate");
  });

  await test.step("support can mute, and cannot grant", async () => {
    await expect(operator.region("Items")).toContainText("99,999");
    await expect(button("Grant")).toBeHidden();
    await expect(page.getByRole("link", { name: "Codes" })).toBeHidden();
    await operator.confirm(page.getByRole("main"), "Mute");
  });

  await test.step("searching the trail", async () => {
    await operator.visit("Audit");
    await expect(rows).toHaveText([/mute_user.*operator:mo.*Done/, /"coins":99999.*api\.key/]);
    await expectSound(page);
    await page.getByLabel("Text").fill("99999");
    await page.getByLabel("From").fill("2020-01-02T03:04");
    await button("Search").click();
    await page.reload();
    await expect(rows).toHaveText([/change_items/]);
    await expect(page.getByLabel("From")).toHaveValue("2020-01-02T03:04");
    await page.getByLabel("Outcome").selectOption("Refused");
    await button("Search").click();
    await expect(page.getByText("No such entry")).toBeVisible();
  });

  await test.step("a token expires while the page is open", async () => {
    const headers = { authorization: `Bearer ${provider.token(-1)}` };
    await page.route("**/api/v1/**", (route) => route.continue({ headers }));
    await expect(alert).toContainText("Your token has expired");
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });
});
