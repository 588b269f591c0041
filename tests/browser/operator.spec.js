import { Meter } from "../../web-demo/public/operator/meter.js";
import { freePort } from "./support/cluster.js";
import { guest } from "./support/guest.js";
import { expect, expectSound, signIn, test } from "./support/operator.js";

test("the key opens live plots, which outlast a node and Redis", async ({ page, site }) => {
  const [east, west] = await Promise.all([
    // Its successor needs the same port.
    site.startNode({ HOSTNAME: "east" }, await freePort()),
    site.startNode(),
  ]);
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
    await expect(page.getByText("lobbyd dev keeps it in .lobbyd/secrets.toml")).toBeVisible();
    await expectSound(page);
    await signIn(page, site.key);
    await expect(page.getByText("Live", { exact: true })).toBeVisible();
    await expect(page.getByRole("heading", { name: "Overview" })).toBeFocused();
    await page.reload();
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
  });

  await test.step("nodes, players and rates", async () => {
    await expect(reading("Nodes")).toHaveText("2");
    await expect(nodes.filter({ hasText: "east" })).toHaveCount(1);
    await expectSound(page);
    await expect(reading("Players online")).toHaveText("2");
    await ana.call("chat.join", { channel: "public:world" });
    await ana.call("room.create", { bucket: "casual", name: "Den", capacity: 2 });
    // A rate needs an earlier report, and fades in 5 s, so Ana talks until it shows.
    await expect(async () => {
      await ana.call("chat.send", { channel: "public:world", text: "gg" });
      await ana.call("relay.send", { data: [1, 2] });
      for (const name of ["Messages sent", "Deliveries", "Moves relayed"]) {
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
    return {
      id,
      host: id,
      version: "",
      connections: 0,
      messages,
      deliveries,
      relayed: 0,
      settings_version: 0,
      settings_refused: 0,
      file: {},
      ...times,
    };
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
  censuses.forEach((nodes, index) =>
    meter.record({ online: 0, nodes, disagreements: [] }, index * 1000),
  );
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
