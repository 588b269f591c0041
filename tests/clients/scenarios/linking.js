/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { withExpiry } from "../support/tap.js";
import { CHANNEL } from "../support/world.js";

/** @type {Record<string, Scenario>} */
export default {
  async "after a link it carries on as the account, until the one token expires"(world) {
    await world.addDatabase();
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    await ana.join(CHANNEL);
    await ana.call("status.set", { text: "Mine" });
    // Only the account's sockets go through it.
    const tap = await world.tap();

    const [linked] = await Promise.all([
      ana.call("account.link", { token: world.token() }),
      ana.call("chat.send", { channel: CHANNEL, text: "straight after" }),
    ]);

    assert.equal(linked.user.id, "ana");
    const { messages } = await ana.call("chat.history", { channel: CHANNEL });
    assert.equal(messages[0].from.id, "ana");
    assert.equal((await ana.call("status.get")).text, "Mine");
    await bo.say(CHANNEL, "welcome back");
    await ana.sees({ text: "welcome back" });
    assert.deepEqual(ana.all("error"), []);

    // As a node does once the token has expired.
    const closed = ana.next({ state: "closed" });
    tap.rewrite = ({ to }, text) => (to?.op === "hello" ? 4003 : [text]);
    tap.close(4003);
    await closed;
    const online = ana.all("state").filter(({ state }) => state === "online");
    assert.deepEqual(
      online.map(({ user }) => user),
      [ana.id, "ana"],
    );
  },

  async "a link whose reply is lost ends well, and later tokens come from the callback"(world) {
    await world.addDatabase();
    const tap = await world.tap();
    let losses = 1;
    tap.rewrite = ({ to, reply }, text) => {
      if (to?.op === "hello" && to.token && reply.ok) return [withExpiry(reply, 0)];
      return to?.op === "account.link" && losses-- > 0 ? null : [text];
    };
    const ana = await world.player({ guest: "Ana", tokens: () => world.token() });

    ana.tell({ do: "link", id: 0, token: world.token() });

    assert.equal((await ana.sees({ saw: "result", id: 0 })).ok.user.id, "ana");
    assert.equal(ana.all("state").at(-1)?.user, "ana");
    await tap.frames.find("a refresh", ({ to, reply }) => to?.op === "auth.refresh" && reply.ok);
    assert.equal(tap.requests("hello").filter(({ guest }) => guest).length, 1);
  },

  async "after a refused link it stays a guest"(world) {
    await world.addDatabase();
    const tap = await world.tap();
    const ana = await world.player();
    tap.refuse(({ op }) => op === "account.link" && "conflict");

    const refused = await ana.attempt("account.link", { token: "not a token" });
    const back = ana.next({ state: "online" });
    tap.close(4003);

    assert.equal(refused.error.code, "conflict");
    assert.match((await back).user, /^guest:/);
  },
};
