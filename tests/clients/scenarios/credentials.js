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
