// Runs the examples of docs/how-to/relay.md in two pages, whose `game` only keeps a log.

/** @import { Page } from "@playwright/test" */
import { expect, test } from "./support/fixtures.js";
import { codeBlocks } from "./support/manual.js";

test("the relay's how-to works, up to a WebRTC channel", async ({ east, context }) => {
  const examples = codeBlocks("how-to/relay.md", "js", east);
  expect(examples).toHaveLength(6);
  const [audiences, bytes, gaps, succession, result, webRtc] = examples;
  // Without it, Chromium hides its addresses behind mDNS, and leaves out the loopback one.
  await context.grantPermissions(["microphone"]);

  /**
   * @param {Page} page
   * @param {string | undefined} code
   */
  const run = (page, code) => page.evaluate(`(async () => { ${code} })()`);
  /**
   * @param {Page} page
   * @param {unknown[]} call
   */
  const expectCall = (page, ...call) =>
    expect.poll(() => page.evaluate("log")).toContainEqual(call);

  /** @param {string} name */
  async function enter(name) {
    const page = await context.newPage();
    await page.goto(`http://127.0.0.1:${east.port}/healthz`);
    const id = await run(
      page,
      `const { Client } = await import("/lobbyd.js");
      globalThis.client = new Client("ws://" + location.host + "/ws", { guest: "${name}" });
      globalThis.log = [];
      globalThis.game = new Proxy({}, { get: (_, call) => (...args) => log.push([call, ...args]) && call });
      const create = { name: "Den", capacity: 2, teams: { all: 2 } };
      await client.room.quickJoin({ bucket: "casual", create });
      await client.room.setMember({ ready: true });
      return client.me.id;`,
    );
    return { page, id };
  }

  const { page: ana, id: anaId } = await enter("Ana");
  const { page: bo, id: boId } = await enter("Bo");
  await run(ana, "await client.room.start({ relay: true })");

  await test.step("audiences and bytes", async () => {
    for (const page of [ana, bo]) await run(page, `${audiences}${bytes}`);
    const sent = [{ at: [12, 40] }, { input: "jump" }, { plan: "go left" }, { card: "ace" }];
    for (const data of [...sent, [1, 12, 40]]) await expectCall(ana, "receive", boId, data);
  });

  await test.step("a new host takes over the saved world", async () => {
    for (const page of [ana, bo]) await run(page, succession);
    await run(ana, "await client.shared().set({ world: 7 })");
    await expect.poll(() => bo.evaluate("client.shared().values.world")).toBe(7);
    await run(ana, "await client.room.leave()");
    await expectCall(bo, "setSimulating", true, 7);
  });

  await test.step("a player who comes back asks for the whole", async () => {
    await run(bo, "await client.room.finish()");
    await run(
      ana,
      `await client.room.quickJoin({ bucket: "casual" }); await client.room.setMember({ ready: true })`,
    );
    await run(bo, "await client.room.start({ relay: true })");
    for (const page of [ana, bo]) await run(page, gaps);
    await run(ana, "client.drop(0)");
    await expectCall(ana, "receive", boId, { whole: "snapshot" });
  });

  await test.step("the result", async () => {
    for (const page of [ana, bo]) await run(page, result);
    for (const page of [ana, bo]) await expectCall(page, "showResult", { winner: "red" });
  });

  await test.step("WebRTC, over the loopback interface alone", async () => {
    const connect = (/** @type {unknown} */ peer) => `
      const { addIceCandidate } = RTCPeerConnection.prototype;
      RTCPeerConnection.prototype.addIceCandidate = async function (ice) {
        if (ice.candidate.includes(" 127.0.0.1 ")) await addIceCandidate.call(this, ice);
      };
      ${webRtc}
      globalThis.channel = connectTo("${peer}");
      channel.onmessage = ({ data }) => game.direct(data);`;
    await run(ana, connect(boId));
    await run(bo, connect(anaId));
    // The channel does not send a lost message again.
    await expect(async () => {
      await run(ana, `channel.send("hello")`);
      expect(await bo.evaluate("log")).toContainEqual(["direct", "hello"]);
    }).toPass({ timeout: 15_000 });
  });
});
