/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

/** @param {Player} player */
const unsentRows = ({ page }) => page.locator("#unsent li");

test("lines written offline go once and in order, past two minutes and the rate limit", async ({
  arrive,
  cluster,
  openTab,
}) => {
  const east = await cluster.startNode("chat.rate_window_ms = 2000");
  const bo = await arrive("Bo", east);
  const ana = await arrive("Ana", east);
  await ana.page.context().clock.install();
  await ana.page.reload();
  // Or the new tab could take her over without asking.
  await expect(ana.status).toHaveText("Connected");
  const tab = await openTab(ana);
  await tab.continueAs("Ana");
  const lines = Array.from({ length: 13 }, (_, n) => `line ${n}`);

  await ana.loseConnection();
  await expect(ana.outage).toContainText("waits in the chat");
  for (const text of lines.slice(0, -1)) await ana.type(text);
  await expect(tab.unsent).toHaveCount(12);
  await tab.type("line 12");
  await ana.page.clock.fastForward("10:00");
  await expect(ana.unsent).toHaveText(lines);

  await ana.reconnectTo(east);
  await tab.reconnectTo(east);
  await expect(bo.messages).toHaveText(lines);
  for (const { unsent } of [ana, tab]) await expect(unsent).toHaveCount(0);
  await tab.say("last");
  await expect(bo.messages).toHaveText([...lines, "last"]);
});

test("a line whose reply was lost is not sent twice", async ({ arrive, east }) => {
  const bo = await arrive("Bo", east);
  const ana = await arrive("Ana", east);

  await test.step("after a reload, since it keeps its nonce", async () => {
    ana.network.dropRepliesFrom(/"seq":1\b/);
    await ana.type("first");
    await expect(bo.messages).toHaveText(["first"]);
    await ana.loseConnection();
    await ana.type("second");
    await ana.page.goto("about:blank");
    ana.network.routeTo(east);
    await ana.page.goto(`http://${ana.network.host}/`);
    await expect(bo.messages).toHaveText(["first", "second"]);
    await expect(ana.messages).toHaveText(["first", "second"]);
    await expect(ana.unsent).toHaveCount(0);
  });

  await test.step("nor once the server may have forgotten the nonce", async () => {
    ana.network.dropRepliesFrom(/"seq":3\b/);
    await ana.type("third");
    await expect(bo.messages).toHaveCount(3);
    await ana.loseConnection();
    await ana.page.clock.setFixedTime(Date.now() + 360_000);
    await ana.reconnectTo(east);
    await expect(unsentRows(ana)).toHaveText([/third.*may have arrived/]);
    await ana.button("Discard").click();
    await expect(ana.unsent).toHaveCount(0);
  });
});

test("a refused line stays until it is retried or discarded", async ({ arrive, cluster, east }) => {
  const ana = await arrive({ token: cluster.token({ sub: "ana", name: "Ana" }) }, east);

  await test.step("after a mute, and over a reload", async () => {
    await ana.loseConnection();
    await ana.type("one");
    await ana.type("two");
    await cluster.post(east, "/mod/mute", { user: "ana" });
    await ana.reconnectTo(east);
    await expect(ana.button("Retry")).toHaveCount(2);
    await ana.page.reload();
    await expect(unsentRows(ana)).toHaveText([/one.*Not sent.*muted/, /two.*Not sent.*muted/]);
    await audit(ana.page);

    await cluster.post(east, "/mod/unmute", { user: "ana" });
    await ana.button("Discard").first().click();
    await expect(ana.button("Retry")).toHaveCount(1);
    await ana.pressByKeyboard("Retry");
    await expect(ana.messages).toHaveText(["two"]);
    await expect(ana.unsent).toHaveCount(0);
    await expect(ana.page.getByRole("log")).toBeFocused();
  });

  await test.step("when its room has ended meanwhile", async () => {
    await ana.createRoom("Den");
    await ana.openChat("Room");
    await ana.loseConnection();
    await ana.type("anybody?");
    const { rooms } = await cluster.call(east, "GET", "/rooms?bucket=casual");
    await cluster.call(east, "DELETE", `/rooms/${rooms[0].id}`);
    await ana.reconnectTo(east);
    await expect(ana.rowsOf("Channels")).toHaveText(["World"]);
    await expect(unsentRows(ana)).toHaveText([/To a room's chat.*anybody\?.*Not sent/]);
  });
});
