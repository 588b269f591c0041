/** @import { Entry } from "../support/journal.js" */
/** @import { Player } from "../support/player.js" */
/** @import { Scenario, World } from "../support/world.js" */
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { ITEM_SETTINGS } from "../support/examples.js";

/** The largest count that the server allows. */
const MOST = Number.MAX_SAFE_INTEGER;

/**
 * @param {World} world
 * @param {string} user
 * @param {Entry} add
 */
function grant(world, user, add) {
  return world.cluster.post(world.node, `/users/${user}/items`, { add });
}

/**
 * Waits until the live inventory has shown exactly these counts.
 *
 * @param {Player} player
 * @param {Entry} items
 */
function shows(player, items) {
  return player.seen.find(
    `the items ${JSON.stringify(items)}`,
    (report) => report.saw === "items" && isDeepStrictEqual(report.items, items),
  );
}

/** @type {Record<string, Scenario>} */
export default {
  async "the inventory keeps the newest counts, through a reconnect and a new user"(world) {
    await world.addDatabase(ITEM_SETTINGS);
    const tap = await world.tap();
    const ana = await world.player();
    await grant(world, ana.id, { gold: MOST, potion: 2 });

    // The first list is put off, and then refused.
    const refusals = ["unavailable", "not_found"];
    tap.refuse(({ op }) => op === "item.list" && refusals.shift());
    ana.tell({ do: "watch_items" });
    await ana.sees({ saw: "items_refused", reason: "not_found" });

    // An update overtakes the list.
    let list = "";
    tap.rewrite = ({ to, event }, text) => {
      if (to?.op !== "item.list") return event?.version === 2 ? [text, list] : [text];
      list = text;
      return [];
    };
    ana.tell({ do: "watch_items" });
    await tap.frames.find("the list", () => list);
    await grant(world, ana.id, { potion: -2 });
    assert.deepEqual(await ana.sees({ saw: "items" }), {
      saw: "items",
      items: { gold: MOST },
      gold: MOST,
    });

    // An update that the list already includes comes late.
    tap.rewrite = (_, text) => [text];
    tap.send(JSON.stringify({ ev: "item.update", items: { gold: 5, potion: 2 }, version: 1 }));
    await grant(world, ana.id, { gold: -1 });
    await shows(ana, { gold: MOST - 1 });
    assert.ok(ana.all("items").every(({ items }) => items.gold > 5 && !items.potion));

    // An update is lost with its socket.
    tap.rewrite = ({ event }, text) => (event?.ev === "item.update" ? null : [text]);
    await grant(world, ana.id, { gold: 1 - MOST, potion: 1 });
    assert.equal((await shows(ana, { potion: 1 })).gold, 0);

    // The guest who replaces an erased one has other items, and versions that start again.
    tap.rewrite = (_, text) => [text];
    const back = ana.next({ state: "online" });
    world.network.cut();
    await world.cluster.erase(world.node, ana.id);
    world.network.routeTo(tap.node);
    const { user } = await back;
    await shows(ana, {});
    await grant(world, user, { gold: 7 });
    await shows(ana, { gold: 7 });

    ana.tell({ do: "close_items" });
    await ana.call("ping");
    const [reports, lists] = [ana.all("items").length, tap.requests("item.list").length];
    await grant(world, user, { gold: 1 });
    await tap.frames.find("the update", ({ event }) => event?.items?.gold === 8);
    await ana.call("ping");
    const again = ana.next({ state: "online" });
    tap.cut();
    await again;
    await ana.call("ping");
    assert.deepEqual([ana.all("items").length, tap.requests("item.list").length], [reports, lists]);

    ana.tell({ do: "watch_items" });
    await shows(ana, { gold: 8 });
  },

  async "each reward is paid once, though its first answer is `unavailable`"(world) {
    await world.addDatabase(ITEM_SETTINGS);
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([
      world.player(),
      world.peer({ token: world.token({ sub: "bo" }) }),
    ]);
    // The node has made the change by then, as when the database goes away during a commit.
    const nonces = new Set();
    tap.refuse(({ nonce }) => nonce && !nonces.has(nonce) && nonces.add(nonce) && "unavailable");
    const post = world.cluster.post.bind(world.cluster, world.node);

    const checkin = { checkin: "daily" };
    assert.deepEqual(await ana.call("checkin.claim", checkin), {
      streak: 1,
      reward: { gold: 100 },
    });
    assert.equal((await ana.call("checkin.list")).checkins[0].streak, 1);
    assert.deepEqual((await ana.call("checkin.calendar", checkin)).rewards, [{ gold: 100 }]);

    await post(`/users/${ana.id}/progress`, { event: "boss" });
    await ana.sees({ saw: "hint", ev: "quest.update" });
    assert.equal((await ana.call("quest.list")).quests[0].progress, 1);
    assert.deepEqual(await ana.call("quest.claim", { quest: "slayer" }), { reward: { gold: 50 } });

    const bought = await ana.call("shop.buy", { offer: "potion", count: 2 });
    assert.deepEqual(bought, { reward: { potion: 2 } });
    assert.deepEqual((await ana.call("shop.list")).offers[0].cost, { gold: 30 });

    const draw = { draw: "chest" };
    assert.deepEqual(await ana.call("draw.pull", draw), { reward: { potion: 1 }, rare: false });
    assert.deepEqual((await ana.call("draw.list")).draws[0].cost, { gold: 10 });
    assert.equal((await ana.call("draw.odds", draw)).prizes[0].chance.base, 1);
    assert.equal((await ana.call("draw.history", draw)).pulls.length, 1);

    const { codes } = await post("/codes", { count: 1, reward: { gold: 5 } });
    assert.deepEqual(await ana.call("code.redeem", { code: codes[0] }), { reward: { gold: 5 } });

    const { mail } = await post("/mail", { user: ana.id, text: "A gift", reward: { gold: 15 } });
    await ana.sees({ saw: "hint", ev: "mail.update" });
    assert.equal((await ana.call("mail.list")).mail[0].text, "A gift");
    assert.deepEqual(await ana.call("mail.claim", { mail }), { reward: { gold: 15 } });

    const greedy = await ana.call("trade.offer", {
      user: "bo",
      give: { potion: 1 },
      take: { gold: MOST - 100 },
    });
    await ana.sees({ saw: "hint", ev: "trade.update" });
    assert.deepEqual((await ana.call("trade.list")).trades[0].take, { gold: MOST - 100 });
    await ana.call("trade.cancel", greedy);
    await grant(world, "bo", { gold: 1 });
    const fair = await bo.call("trade.offer", {
      user: ana.id,
      give: { gold: 1 },
      take: { potion: 1 },
    });
    await ana.call("trade.accept", fair);

    assert.equal(nonces.size, 9);
    assert.deepEqual(await ana.call("item.list"), { items: { gold: 101, potion: 2 }, version: 7 });
    assert.equal((await ana.call("item.catalog")).items[0].max, MOST);
  },
};
