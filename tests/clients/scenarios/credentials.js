/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { CHANNEL } from "../support/world.js";

/** @param {number} seconds */
const expiryIn = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

/** @type {Record<string, Scenario>} */
export default {
  async "it refreshes a token in time, on the same socket"(world) {
    let first = "";
    const ana = await world.player({
      tokens: () => (first ? world.token() : (first = world.token({ exp: expiryIn(4) }))),
    });

    const unrefreshed = await world.peer({ token: first });
    await unrefreshed.received.find("the first token's end", ({ closed }) => closed === 4003);

    await ana.call("ping");
    assert.equal(ana.all("need_token").length, 2);
    assert.ok(!ana.hasReconnected);
  },

  async "after its token has expired, it logs in with a new one and misses nothing"(world) {
    /** @type {(token: string) => void} */
    let issue = () => {};
    /** @type {Promise<string>} */
    const late = new Promise((resolve) => (issue = resolve));
    let asked = 0;
    const bo = await world.peer();
    const ana = await world.player({
      tokens: () => (asked++ ? late : world.token({ exp: expiryIn(3) })),
    });
    await ana.join(CHANNEL);

    await ana.sees({ state: "reconnecting" });
    await bo.say(CHANNEL, "meanwhile");
    issue(world.token());

    await ana.sees({ text: "meanwhile" });
    assert.equal(ana.all("state").at(-1)?.user, "ana");
  },

  async "a token callback that hangs or gives nothing is reported, and asked again"(world) {
    const answers = [new Promise(() => {}), undefined];
    const ana = await world.player({
      tokens: () => (answers.length ? answers.shift() : world.token()),
      token_ms: 500,
    });

    assert.equal(ana.id, "ana");
    const codes = ana.all("error").map(({ code }) => code);
    assert.deepEqual(codes.slice(0, 2), ["no_token", "no_token"]);
  },

  async "a refresh outlasts a callback that hangs, and each brings the token's role"(world) {
    const tap = await world.tap();
    // By this clock the first token is about to expire, and yet no slow machine can let it.
    tap.rewrite = ({ to, reply }, text) =>
      to?.op === "hello" ? [JSON.stringify({ ...reply, ok: { ...reply.ok, expires: 0 } })] : [text];
    const answers = [world.token(), new Promise(() => {})];
    const ana = await world.player({
      tokens: () => answers.shift() ?? world.token({ roles: ["émigré???>>>", "moderator"] }),
      token_ms: 1000,
    });

    await tap.frames.find("a refresh", ({ to, reply }) => to?.op === "auth.refresh" && reply.ok);
    const promoted = await ana.attempt("ping");
    await ana.call("auth.refresh", { token: world.token() });
    const demoted = await ana.attempt("ping");

    assert.deepEqual([promoted.moderator, demoted.moderator], [true, false]);
    assert.equal(ana.all("error")[0]?.code, "no_token");
    assert.ok(!ana.hasReconnected);
  },

  async "a guest whose session is gone becomes a new guest"(world) {
    const ana = await world.player();

    world.network.cut();
    await world.wipeRedis();
    const back = ana.next({ state: "online" });
    world.network.routeTo(world.node);

    const { user } = await back;
    assert.match(user, /^guest:/);
    assert.notEqual(user, ana.id);
  },

  async "a ban closes it for good"(world) {
    const ana = await world.player();

    const closed = ana.next({ state: "closed" });
    await world.cluster.post(world.node, "/mod/ban", { user: ana.id });
    await closed;

    assert.ok((await ana.attempt("ping")).error);
    assert.equal(ana.all("state").at(-1)?.state, "closed");
    assert.ok(!ana.hasReconnected);
  },
};
