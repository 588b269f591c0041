/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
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

  async "the plain join and watch methods outlive a socket, until they are undone"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    await ana.call("chat.join", { channel: "public:left" });
    await ana.call("chat.leave", { channel: "public:left" });
    await ana.call("lobby.watch", { bucket: "left" });
    await ana.call("lobby.unwatch", { bucket: "left" });
    const { cursor } = await ana.call("chat.join", { channel: CHANNEL });
    await ana.call("lobby.watch", { bucket: BUCKET, limit: 7 });
    await ana.call("presence.watch", { users: ["bo"] });
    await ana.call("friend.watch");
    await ana.call("inbox.watch");

    const before = tap.frames.entries.length;
    tap.cut();

    /** @param {string} op */
    const repeated = async (op) =>
      (await tap.frames.find(`${op} again`, ({ reply, to }) => reply && to?.op === op, before)).to;
    const join = await repeated("chat.join");
    assert.deepEqual([join.channel, join.after], [CHANNEL, cursor]);
    const watch = await repeated("lobby.watch");
    assert.deepEqual([watch.bucket, watch.limit], [BUCKET, 7]);
    assert.deepEqual((await repeated("presence.watch")).users, ["bo"]);
    await repeated("friend.watch");
    await repeated("inbox.watch");
    await ana.call("ping");
    assert.equal(tap.requests("chat.join").length, 3);
    assert.equal(tap.requests("lobby.watch").length, 3);
  },
};
