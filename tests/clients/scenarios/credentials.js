/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { withExpiry } from "../support/tap.js";
import { CHANNEL } from "../support/world.js";

/** A library refreshes halfway through, which leaves it the other half to be late in. */
const LOGIN_MS = 14_000;

/** @type {Record<string, Scenario>} */
export default {
  async "it refreshes a token in time, on the same socket"(world) {
    const tap = await world.tap();
    let expires = 0;
    tap.rewrite = ({ to, reply }, text) => [
      to?.op === "hello" && reply.ok ? withExpiry(reply, (expires = Date.now() + LOGIN_MS)) : text,
    ];
    const ana = await world.player({ tokens: () => world.token() });

    await tap.frames.find("a refresh", ({ request }) => request?.op === "auth.refresh");
    assert.ok(Date.now() < expires, `the refresh came ${Date.now() - expires} ms late`);
    await tap.frames.find("its reply", ({ to, reply }) => to?.op === "auth.refresh" && reply.ok);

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
    const tap = await world.tap();
    tap.rewrite = ({ to, reply }, text) => [
      to?.op === "hello" && reply.ok ? withExpiry(reply, 0) : text,
    ];
    const bo = await world.peer();
    const ana = await world.player({ tokens: () => (asked++ ? late : world.token()) });
    await ana.join(CHANNEL);
    await ana.seen.find("the start of a refresh", () => ana.all("need_token").length > 1);

    tap.rewrite = (_, text) => [text];
    tap.close(4003);
    await ana.sees({ state: "reconnecting" });
    await bo.say(CHANNEL, "meanwhile");
    const fresh = world.token({ roles: ["returning"] });
    issue(fresh);

    await ana.sees({ text: "meanwhile" });
    assert.equal(ana.all("state").at(-1)?.user, "ana");
    assert.equal(tap.requests("hello").at(-1)?.token, fresh);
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
    tap.rewrite = ({ to, reply }, text) => (to?.op === "hello" ? [withExpiry(reply, 0)] : [text]);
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
