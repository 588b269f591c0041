/** @import { Entry } from "../support/journal.js" */
/** @import { Tap } from "../support/tap.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { BUCKET, CHANNEL } from "../support/world.js";

const SCHEMA = new URL("../../../clients/schema.json", import.meta.url);

/** @type {Entry} A value for each field that some op requires. */
const SAMPLES = {
  bucket: BUCKET,
  capacity: 4,
  channel: CHANNEL,
  cursor: "no such cursor",
  interval_ms: 1000,
  name: "Dunes",
  report: "no such report",
  target: "no such message",
  text: "gg",
  type: "typing",
  user: "bo",
  users: ["bo"],
};

/**
 * @param {Tap} tap
 * @param {string} text
 */
function assertRetriedWithOneNonce(tap, text) {
  const sends = tap.requests("chat.send").filter((request) => request.text === text);
  const nonces = sends.map(({ nonce }) => nonce);
  assert.ok(nonces.length > 1 && nonces[0], `"${text}" was sent with the nonces [${nonces}]`);
  assert.equal(new Set(nonces).size, 1);
}

/** @type {Record<string, Scenario>} */
export default {
  async "while Redis is away, sends are retried, and then stored once and in order"(world) {
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    await ana.join(CHANNEL);
    const send = (/** @type {string} */ text) => ana.call("chat.send", { channel: CHANNEL, text });

    await world.cluster.stopRedis();
    const recovery = async () => {
      await tap.frames.find("a refusal", ({ reply }) => reply?.error?.code === "unavailable");
      await world.cluster.startRedis();
      await send("three");
    };
    await Promise.all([send("one"), send("two"), recovery()]);

    await ana.sees({ text: "three" });
    assert.deepEqual(await bo.history(CHANNEL), ["one", "two", "three"]);
    assert.deepEqual(ana.texts, ["one", "two", "three"]);
    assertRetriedWithOneNonce(tap, "one");
    assert.ok(!ana.hasReconnected);
  },

  async "a send whose reply is lost with its socket is stored once"(world) {
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    await ana.join(CHANNEL);
    let replies = 0;
    tap.rewrite = ({ to }, text) => (to?.op === "chat.send" && replies++ === 0 ? null : [text]);

    const texts = ["one", "two", "three"];
    const results = await Promise.all(
      texts.map((text) => ana.call("chat.send", { channel: CHANNEL, text })),
    );

    assert.deepEqual(
      results.map(({ seq }) => seq),
      [1, 2, 3],
    );
    await ana.sees({ text: "three" });
    assert.deepEqual(await bo.history(CHANNEL), texts);
    assert.deepEqual(ana.texts, texts);
    assertRetriedWithOneNonce(tap, "one");
  },

  async "errors have their code, message and time to wait"(world) {
    const ana = await world.player();

    const { error: missing } = await ana.attempt("room.leave");
    assert.deepEqual([missing.code, missing.message], ["not_found", "you are not in a room"]);

    await world.cluster.post(world.node, "/mod/mute", { user: ana.id, duration_ms: 600_000 });
    const { error: muted } = await ana.attempt("chat.send", { channel: CHANNEL, text: "gg" });
    assert.equal(muted.code, "forbidden");
    assert.ok(muted.retry_after_ms > 500_000 && muted.retry_after_ms <= 600_000);

    const closed = ana.next({ state: "closed" });
    ana.tell({ do: "close" });
    await closed;
    assert.ok((await ana.attempt("ping")).error?.code);
  },

  async "every op has a method, which adds a nonce if the op changes something"(world) {
    const tap = await world.tap();
    const ana = await world.player({ tokens: () => world.token() });
    /** @type {Entry} */
    const samples = { ...SAMPLES, token: world.token() };
    /** @type {Record<string, Entry>} */
    const ops = JSON.parse(readFileSync(SCHEMA, "utf8")).ops;
    delete ops.hello;

    for (const [op, { request, changes }] of Object.entries(ops)) {
      /** @type {string[]} */
      const required = request.required ?? [];
      const fields = Object.fromEntries(required.map((name) => [name, samples[name]]));
      const before = tap.frames.entries.length;

      const { error } = await ana.attempt(op, fields);

      const { to, reply } = await tap.frames.find(op, (frame) => frame.to?.op === op, before);
      for (const name of required) {
        assert.ok(name in samples, `SAMPLES needs a value for ${name}`);
        assert.deepEqual(to[name], samples[name], `${op}'s ${name}`);
      }
      if (changes) assert.ok(to.nonce, `${op} has no nonce`);
      assert.equal(error?.code, reply.error?.code, op);
    }
  },
};
