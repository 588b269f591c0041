/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { readSchema, subscriptionsOf } from "../../../clients/generate/lib/schema.js";
import { GUILD_SETTINGS } from "../support/examples.js";
import { sampleFields } from "../support/samples.js";
import { BUCKET, CHANNEL } from "../support/world.js";

/** @type {Record<string, Scenario>} */
export default {
  async "when its node dies, it resumes on another and misses nothing"(world) {
    const doomed = await world.cluster.startNode();
    world.network.routeTo(doomed);
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    await ana.join(CHANNEL);
    await ana.join("public:quiet");
    await bo.say(CHANNEL, "one");
    await ana.sees({ text: "one" });

    await doomed.program.stop();
    await ana.sees({ state: "reconnecting" });
    await bo.say(CHANNEL, "two", "three");
    await bo.say("public:quiet", "first here");
    const back = ana.next({ state: "online" });
    world.network.routeTo(world.node);

    assert.equal((await back).user, ana.id);
    await bo.say(CHANNEL, "four");
    await ana.sees({ text: "four" });
    await ana.sees({ channel: "public:quiet", text: "first here" });
    const messages = ana.all("message").filter(({ channel }) => channel === CHANNEL);
    assert.deepEqual(
      messages.map(({ seq, text }) => `${seq} ${text}`),
      ["1 one", "2 two", "3 three", "4 four"],
    );
    assert.deepEqual(ana.all("gap"), []);
  },

  async "it moves off a draining node with its seat and its messages"(world) {
    const draining = await world.cluster.startNode();
    world.network.routeTo(draining);
    const ana = await world.player();
    await ana.join(CHANNEL);
    const { room } = await ana.call("room.create", { bucket: BUCKET, name: "Dunes", capacity: 4 });

    world.network.routeTo(world.node);
    const back = ana.next({ state: "online" });
    const drained = draining.program.stop("SIGTERM");
    const texts = ["one", "two", "three"];
    for (const text of texts) await ana.call("chat.send", { channel: CHANNEL, text });
    await drained;

    assert.equal((await back).user, ana.id);
    await ana.call("chat.send", { channel: CHANNEL, text: "four" });
    await ana.sees({ text: "four" });
    assert.deepEqual(ana.texts, [...texts, "four"]);
    assert.equal(ana.all("room").at(-1)?.room.id, room.id);
  },

  async "it notices a dead link, and catches up"(world) {
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([
      world.player({ guest: "Ana", silence_ms: 1000 }),
      world.peer(),
    ]);
    await ana.join(CHANNEL);

    tap.freeze();
    await bo.say(CHANNEL, "anybody there?");

    await ana.sees({ text: "anybody there?" });
    assert.ok(ana.hasReconnected);
    assert.equal(ana.all("state").at(-1)?.user, ana.id);
  },

  async "it reports a gap when history is lost, and goes on"(world) {
    const ana = await world.player({ tokens: () => world.token() });
    const bo = await world.peer();
    await ana.join(CHANNEL);
    await bo.say(CHANNEL, "one", "two");
    await ana.sees({ text: "two" });

    world.network.cut();
    await world.wipeRedis();
    await bo.say(CHANNEL, "anew");
    world.network.routeTo(world.node);

    await ana.sees({ text: "anew" });
    const story = ana.seen.entries.filter(({ saw }) => saw === "message" || saw === "gap");
    assert.deepEqual(
      story.map(({ text, reason }) => text ?? reason),
      ["one", "two", "reset", "anew"],
    );
  },

  async "every join and watch outlives a socket, until it is undone"(world) {
    await world.addDatabase(GUILD_SETTINGS);
    const tap = await world.tap();
    const ana = await world.player();
    const subscriptions = subscriptionsOf(readSchema());
    const ops = subscriptions.map(({ op }) => op);
    const repeatedAfterCut = async () => {
      const before = tap.frames.entries.length;
      const back = ana.next({ state: "online" });
      tap.cut();
      await back;
      // Whatever goes out with the first is on the wire before the second.
      await ana.call("ping");
      await ana.call("ping");
      const requests = tap.frames.entries.slice(before).map(({ request }) => request);
      return requests.filter((request) => ops.includes(request?.op));
    };
    /** @type {Record<string, object>} */
    const expected = {};
    for (const op of ops) {
      const fields = { ...sampleFields(op), ...(op === "lobby.watch" && { limit: 7 }) };
      const { cursor } = await ana.call(op, fields);
      expected[op] = op === "chat.join" ? { ...fields, after: cursor } : fields;
    }

    const repeated = await repeatedAfterCut();

    assert.deepEqual(repeated.map(({ op }) => op).sort(), [...ops].sort());
    for (const request of repeated)
      assert.deepEqual(request, { ...request, ...expected[request.op] });

    for (const { undo } of subscriptions) if (undo) await ana.call(undo, sampleFields(undo));
    const lasting = subscriptions.filter(({ undo }) => !undo).map(({ op }) => op);
    assert.deepEqual((await repeatedAfterCut()).map(({ op }) => op).sort(), lasting.sort());
  },

  async "a restored watch outlasts a fault, and its refusal is reported"(world) {
    await world.addDatabase(GUILD_SETTINGS);
    const tap = await world.tap();
    const ana = await world.player();
    const ops = subscriptionsOf(readSchema()).map(({ op }) => op);
    for (const op of ops) await ana.call(op, sampleFields(op));
    const faulty = new Set(ops);
    tap.refuse(({ op }) => ops.includes(op) && (faulty.delete(op) ? "internal" : "forbidden"));

    tap.cut();

    for (const op of ops) {
      const [group] = op.split(".");
      await ana.seen.find(
        `the refusal of ${op}`,
        ({ code, message }) => code === "forbidden" && message.startsWith(group),
      );
    }
  },

  async "a failed attempt to connect is reported, with the server's reason if it gave one"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    assert.deepEqual(ana.all("error"), []);

    world.network.cut();
    await ana.sees({ saw: "error", code: "disconnected" });
    tap.refuse(({ op }) => op === "hello" && "unavailable");
    world.network.routeTo(tap.node);
    await tap.frames.find("a login", ({ to }) => to?.op === "hello", tap.frames.entries.length);
    tap.close(1013);

    await ana.sees({ saw: "error", code: "unavailable" });
  },

  async "its wait before reconnecting is random"(world) {
    const ana = await world.player();
    const timeAway = async () => {
      // Afresh, because a client that has just failed waits longer.
      ana.tell({ do: "close" });
      await ana.connect();
      const [back, start] = [ana.next({ state: "online" }), performance.now()];
      world.network.cut();
      world.network.routeTo(world.node);
      await back;
      return performance.now() - start;
    };
    // The first also loads code.
    await timeAway();

    // Waits lie between 125 and 250 ms, so 40 of them this close are less likely than 1 in 10^10.
    const waits = [await timeAway()];
    while (Math.max(...waits) - Math.min(...waits) < 60) {
      assert.ok(waits.length < 40, `it waited ${waits} ms`);
      waits.push(await timeAway());
    }
  },

  async "turned away, it waits longer each time, and stops if its login is invalid"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    const codes = [1013, 4004, 1013, 4500];
    /** @type {number[]} */
    const times = [];
    tap.rewrite = ({ to }, text) => {
      if (to?.op !== "hello") return [text];
      times.push(performance.now());
      return codes.shift() ?? [text];
    };

    const closed = ana.next({ state: "closed" });
    tap.cut();
    await closed;

    // The shortest waits that the jitter allows. A slow machine only lengthens them.
    const waits = times.slice(1).map((time, index) => time - (times[index] ?? 0));
    const longEnough = waits.map((wait, index) => wait > 240 * 2 ** index);
    assert.deepEqual(longEnough, [true, true, true], `it waited ${waits} ms`);
  },
};
