/** @import { Entry } from "../support/journal.js" */
/** @import { Peer } from "../support/peer.js" */
/** @import { Scenario, World } from "../support/world.js" */
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { ARENA } from "../support/examples.js";

const queue = { queue: ARENA };
const near = { eu: 20, us: null };

/**
 * Registers a free game server, and gives the match that it gets.
 *
 * @param {World} world
 * @param {string} id
 * @returns {Promise<Entry>}
 */
async function serve(world, id) {
  const server = { pool: ARENA, region: "eu", address: `${id}:7777`, wait_ms: 25_000 };
  return (await world.cluster.call(world.node, "PUT", `/servers/${id}`, server)).match;
}

/** @param {Peer[]} peers */
function enqueue(...peers) {
  return Promise.all(peers.map((peer) => peer.call("queue.join", { ...queue, latency: near })));
}

/** @type {Record<string, Scenario>} */
export default {
  async "regions are measured together, without their first trips, and a lost one is null"(world) {
    const SET_UP_MS = 500;
    const FAR_MS = 40;
    /** @type {Promise<unknown>[]} Neither answers until both have been asked. */
    const asked = [];
    const [ana, eu, us, broken, silent] = await Promise.all([
      world.player(),
      world.region((earlier) => earlier || Promise.all([...asked, delay(SET_UP_MS)])),
      world.region((earlier) => (earlier ? delay(FAR_MS + 2) : Promise.all(asked))),
      world.region((_, request) => request.destroy()),
      world.region(() => new Promise(() => {})),
    ]);
    asked.push(eu.asked, us.asked);
    /** @type {(urls: Entry, timeout_ms: number) => Promise<Entry>} */
    const measure = async (urls, timeout_ms) =>
      (await ana.order({ do: "measure", urls, samples: 3, timeout_ms })).latency;

    const latency = await measure({ eu: eu.url, us: us.url, asia: broken.url }, 60_000);

    assert.ok(latency.eu !== null && latency.eu < SET_UP_MS, `eu is ${latency.eu} ms away`);
    assert.ok(latency.us >= FAR_MS, `us is ${latency.us} ms away`);
    assert.equal(latency.asia, null);
    assert.deepEqual(eu.paths, Array(4).fill("/ping?from=game"));
    assert.ok(eu.connections < 4, "each request had a connection of its own");
    assert.deepEqual(await measure({ asia: silent.url }, 100), { asia: null });
  },

  async "a party is rated, and queues again from the result"(world) {
    const tap = await world.tap();
    const [ana, bo, cy, di] = await Promise.all([
      world.player(),
      world.peer(),
      world.peer({ guest: "Cy" }),
      world.peer({ guest: "Di" }),
    ]);
    await ana.call("party.create");
    const { code } = (await ana.call("party.update", { code: true })).party;
    await bo.call("party.join", { code });
    await ana.call("party.set_member", { roles: ["support"], latency: near });
    await ana.seen.find("her role", ({ party }) => party?.members[0].roles?.[0] === "support");
    /**
     * Plays the match that Ana's party is waiting for, which her team wins.
     *
     * @param {string} server
     */
    const win = async (server) => {
      const from = ana.seen.entries.length;
      const [{ room, match }] = await Promise.all([serve(world, server), enqueue(cy, di)]);
      await ana.sees({ saw: "ticket", address: `${server}:7777` });
      const shown = ana.all("room").at(-1)?.room;
      const me = shown.members.find((/** @type {Entry} */ { id }) => id === ana.id);
      assert.deepEqual([me.role, shown.meta.region], ["support", "eu"]);
      const ranks = { red: 2, blue: 2, [me.team]: 1 };
      await world.cluster.post(world.node, `/rooms/${room.id}/finish`, {
        match,
        result: {},
        ranks,
      });
      return (await ana.sees({ saw: "match_result" }, from)).ratings[ana.id];
    };
    const seatAndEntry = () => [
      ana.all("room").at(-1)?.room,
      ana.all("entry").at(-1)?.entry?.queue,
    ];

    await ana.call("queue.join", queue);
    const { before, after } = await win("first");
    const { ratings } = await ana.call("rating.get", { rating: ARENA, users: [ana.id] });
    assert.ok(after > before);
    assert.equal(ratings[ana.id].rating, after);

    // The reply alone must tell her that she has left the room.
    tap.rewrite = ({ event }, text) => (event?.ev === "room.left" ? [] : [text]);
    await Promise.all([ana.next({ saw: "entry" }), ana.call("queue.join", queue)]);
    await ana.call("ping");
    assert.deepEqual(seatAndEntry(), [null, ARENA]);
    await win("second");

    // Now the reply is lost too, and the request is repeated on a new socket.
    let replies = 0;
    tap.rewrite = ({ to, event }, text) => {
      if (event?.ev === "room.left") return [];
      return to?.op === "queue.join" && replies++ === 0 ? null : [text];
    };
    await ana.call("queue.join", queue);
    assert.deepEqual(seatAndEntry(), [null, ARENA]);
    assert.equal(tap.requests("queue.join").length, 4);
    // C# does not say why a seat has ended.
    assert.match(String(ana.all("unseated").map(({ reason }) => reason)), /^(left,left)?$/);
  },

  async "a substitute joins a running match, a lost server ends it, and a penalty is not waited out"(
    world,
  ) {
    const tap = await world.tap();
    const [ana, bo, ...others] = await Promise.all([
      world.player(),
      world.peer(),
      world.peer({ guest: "Cy" }),
      world.peer({ guest: "Di" }),
      world.peer({ guest: "Ed" }),
    ]);
    const [first] = await Promise.all([serve(world, "first"), enqueue(bo, ...others)]);
    await bo.received.find("the ticket", ({ ev }) => ev === "room.ticket");
    await bo.call("room.leave");

    await ana.call("queue.join", { ...queue, roles: ["tank", "support"], latency: near });
    await ana.sees({ saw: "ticket", address: "first:7777" });
    assert.equal(ana.all("room").at(-1)?.room.match, first.match);
    assert.equal(ana.all("entry").at(-1)?.entry, null);

    await world.cluster.call(world.node, "DELETE", "/servers/first");
    await ana.sees({ saw: "match_result", reason: "server_lost" });

    await ana.call("queue.join", queue);
    await Promise.all([serve(world, "second"), enqueue(...others)]);
    await ana.sees({ saw: "ticket", address: "second:7777" });
    await ana.call("room.leave");
    const { error } = await ana.attempt("queue.join", queue);
    assert.deepEqual([error.code, error.reason], ["rate_limited", "penalized"]);
    assert.ok(error.retry_after_ms > 0);
    assert.equal(tap.requests("queue.join").length, 3);
  },
};
