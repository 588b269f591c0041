/** @import { Entry } from "../support/journal.js" */
/** @import { Tap } from "../support/tap.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { readSchema, requestsOf } from "../../../clients/generate/lib/schema.js";
import { sampleFields } from "../support/samples.js";
import { CHANNEL } from "../support/world.js";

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

  async "a join waits out a short rate limit, and a long one holds nothing up"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    const waits = [10, 3_600_000];
    tap.rewrite = ({ to }, text) => {
      if (to?.op !== "chat.join") return [text];
      const error = { code: "rate_limited", message: "", retry_after_ms: waits.shift() };
      return [JSON.stringify({ id: to.id, error })];
    };

    const { error } = await ana.attempt("chat.join", { channel: CHANNEL });

    assert.deepEqual([error.code, error.retry_after_ms], ["rate_limited", 3_600_000]);
    await ana.call("ping");
  },

  async "joins and reads that stay unavailable hold up only their own channel"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    // More than may be in flight.
    const channels = Array.from({ length: 17 }, (_, index) => `public:away-${index}`);
    const [channel = ""] = channels;
    tap.refuse((request) => channels.includes(request.channel) && "unavailable");

    const stalled = [
      ana.call("chat.history", { channel }),
      ...channels.map((each) => ana.call("chat.join", { channel: each })),
      ana.call("chat.leave", { channel: channels.at(-1) }),
    ];
    await ana.join(CHANNEL);
    await ana.call("chat.send", { channel: CHANNEL, text: "elsewhere" });

    stalled.push(ana.call("chat.send", { channel, text: "behind its join" }));
    const isRetry = (/** @type {Entry} */ { to }) =>
      to?.op === "chat.join" && to.channel === channel;
    await tap.frames.find("another try", isRetry, tap.frames.entries.length);
    assert.deepEqual([tap.requests("chat.send").length, tap.requests("chat.leave")], [1, []]);
    tap.refuse(() => false);
    await Promise.all(stalled);
  },

  async "a request that the server cannot read fails, and holds up no other"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    const error = { code: "bad_request", message: "malformed JSON" };
    // The server cannot name a request that it cannot parse.
    const unnamed = JSON.stringify({ id: null, error });
    tap.rewrite = ({ to }, text) => [to?.channel === "unreadable" ? unnamed : text];
    const send = (/** @type {object} */ fields) =>
      ana.attempt("chat.send", { channel: CHANNEL, text: "gg", ...fields });

    const results = await Promise.all([
      send({ text: "二".repeat(11_000) }),
      send({ data: JSON.parse("[".repeat(40) + "]".repeat(40)) }),
      send({ channel: "unreadable" }),
      send({}),
    ]);

    assert.deepEqual(
      results.map((result) => result.error?.code ?? result.ok.seq),
      ["too_large", "bad_request", "bad_request", 1],
    );
    assert.equal(results[2]?.error.message, error.message);
    assert.ok(!ana.hasReconnected);
  },

  async "a request past its deadline fails, and is never sent"(world) {
    const tap = await world.tap();
    const ana = await world.player({ guest: "Ana", deadline_ms: 300 });
    world.network.cut();
    await ana.sees({ state: "reconnecting" });

    const { error } = await ana.attempt("chat.send", { channel: CHANNEL, text: "late" });
    world.network.routeTo(tap.node);
    // It has no deadline, and would go behind the send.
    await ana.join(CHANNEL);

    assert.match(error.code, /^(timeout|disconnected)$/);
    assert.deepEqual(tap.requests("chat.send"), []);
  },

  async "a signal is never sent late or twice"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    const signal = (/** @type {string} */ type) =>
      ana.call("chat.signal", { channel: CHANNEL, type });

    tap.refuse(({ op }) => op === "chat.signal" && "unavailable");
    await signal("unavailable");
    tap.rewrite = ({ to }, text) => (to?.type === "unanswered" ? null : [text]);
    await signal("unanswered");
    await ana.call("ping");
    const away = ana.next({ state: "reconnecting" });
    world.network.cut();
    await away;
    await signal("offline");
    world.network.routeTo(tap.node);
    await ana.call("ping");
    await signal("online");

    assert.deepEqual(
      tap.requests("chat.signal").map(({ type }) => type),
      ["unavailable", "unanswered", "online"],
    );
  },

  async "errors have their op, code, message and time to wait"(world) {
    const ana = await world.player();

    const { error: missing } = await ana.attempt("room.leave");
    assert.deepEqual(
      [missing.op, missing.code, missing.message],
      ["room.leave", "not_found", "you are not in a room"],
    );

    await world.cluster.post(world.node, "/mod/mute", { user: ana.id, duration_ms: 600_000 });
    const { error: muted } = await ana.attempt("chat.send", { channel: CHANNEL, text: "gg" });
    assert.equal(muted.code, "forbidden");
    assert.ok(muted.retry_after_ms > 500_000 && muted.retry_after_ms <= 600_000);

    const closed = ana.next({ state: "closed" });
    ana.tell({ do: "close" });
    await closed;
    assert.equal((await ana.attempt("ping")).error?.op, "ping");
  },

  async "every op has a method, which adds a nonce if the op changes something"(world) {
    const tap = await world.tap();
    const ana = await world.player({ tokens: () => world.token() });

    for (const [op, { changes }] of requestsOf(readSchema())) {
      const fields = sampleFields(op, { token: world.token() });
      const before = tap.frames.entries.length;

      const { error } = await ana.attempt(op, fields);

      const { to, reply } = await tap.frames.find(op, (frame) => frame.to?.op === op, before);
      assert.deepEqual(to, { ...to, ...fields });
      if (changes) assert.ok(to.nonce, `${op} has no nonce`);
      assert.equal(error?.code, reply.error?.code, op);
    }
  },
};
