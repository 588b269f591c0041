// Takes a real server through every op and every event, and holds each frame against the schema.

/** @import { AddressInfo } from "node:net" */
/** @import { Client } from "../../web-demo/public/lobbyd.js" */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { it } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Ajv2020 } from "ajv/dist/2020.js";
import { readSchema } from "../../clients/generate/lib/schema.js";
import {
  ARENA,
  ARENA_SETTINGS,
  GUILD_SETTINGS,
  ITEM_SETTINGS,
  NEARBY_SETTINGS,
} from "./support/examples.js";
import { Journal } from "./support/journal.js";
import { Server, until } from "./typescript/server.js";

const schema = readSchema();

/**
 * The schema with unknown fields forbidden, in each object that lists its own.
 *
 * @param {unknown} node
 * @returns {any}
 */
function closed(node) {
  if (Array.isArray(node)) return node.map(closed);
  if (!node || typeof node !== "object") return node;
  const copy = Object.fromEntries(Object.entries(node).map(([key, part]) => [key, closed(part)]));
  const isOpen = !("additionalProperties" in copy);
  return copy.type === "object" && isOpen ? { ...copy, additionalProperties: false } : copy;
}

/** Every frame of some clients, under the JSON pointer of the schema that it must fit. */
class Wire {
  frames = new Journal();

  /** @param {Client} client */
  record(client) {
    /** @type {Map<number, string>} */
    const ops = new Map();
    client.on("error", () => {});
    client.on("frame", ({ direction, text }) => {
      const frame = JSON.parse(text);
      const { id, op, ...fields } = frame;
      if (direction === "out") {
        ops.set(id, op);
        this.frames.add({ pointer: `ops/${op}/request`, value: fields });
      } else if (frame.ev) {
        this.frames.add({ pointer: `events/${frame.ev}`, value: frame });
      } else {
        const pointer = frame.error ? "error" : `ops/${ops.get(id)}/reply`;
        this.frames.add({ pointer, value: frame.error ?? frame.ok });
      }
    });
    return client;
  }

  /** @param {string} wanted */
  carries(wanted) {
    return this.frames.find(wanted, ({ pointer }) => pointer === wanted);
  }

  misfits() {
    const ajv = new Ajv2020({ strict: false, validateFormats: false, allErrors: true });
    ajv.addSchema(closed(schema), "wire");
    return this.frames.entries.flatMap(({ pointer, value }) => {
      const fits = ajv.getSchema(`wire#/${pointer}`);
      if (fits?.(value)) return [];
      const why = fits ? ajv.errorsText(fits.errors) : "not in the schema";
      return [`${pointer}: ${why}: ${JSON.stringify(value)}`];
    });
  }
}

/** @typedef {{ server: Server, wire: Wire, ana: Client, bo: Client, mo: Client }} Cast */

const channel = "public:world";
const bucket = "casual";

/** @param {Cast} cast */
async function chat({ server, wire, ana, bo }) {
  await ana.auth.refresh({ token: server.cluster.token({ sub: "ana", name: "ana" }) });
  await ana.ping();
  await ana.presence.watch({ users: ["bo", "late"] });
  await wire.record(server.user("late")).presence.count();
  await ana.chat.join({ channel, recent: 5 });
  await bo.chat.send({ channel, text: "gg", data: { emote: 1 } });
  await server.cluster.post(server.node, `/channels/${channel}/messages`, { text: "Restart" });
  await bo.chat.signal({ channel, type: "typing", data: [1] });
  await ana.chat.members({ channel, limit: 1 });
  await ana.chat.trending({ limit: 5 });

  const dm = await bo.chat.dm({ user: "ana" });
  const { cursor } = await bo.chat.send({ ...dm, text: "psst" });
  await ana.dm.list();
  await ana.dm.read({ ...dm, cursor });
  await bo.chat.leave(dm);
}

/** @param {Cast} cast */
async function friends({ server, wire, ana, bo, mo }) {
  await Promise.all([ana.friend.watch(), ana.inbox.watch(), bo.inbox.watch()]);
  await server.cluster.post(server.node, "/users/ana/inbox", { text: "Gift", data: { gold: 5 } });
  await bo.friend.request({ user: "ana" });
  await ana.friend.requests();
  await ana.friend.accept({ user: "bo" });
  await wire.carries("events/friend.update");
  await mo.friend.request({ user: "ana" });
  await ana.friend.decline({ user: "mo" });
  await mo.friend.request({ user: "bo" });
  await bo.friend.request({ user: "mo" });
  await bo.status.set({ status: "away", text: "Tea", whispers: "friends" });
  await bo.status.get();
  await ana.friend.list();
  await ana.friend.common({ user: "mo" });
  await ana.friend.remove({ user: "bo" });
  const inbox = ana.watchInbox();
  await until(inbox, () => inbox.items.length);
  await inbox.dismiss(...inbox.items.slice(0, 1));
  await server.cluster.post(server.node, "/users/ana/inbox", { text: "More" });
  await until(inbox, () => inbox.items[0]?.text === "More");
  await ana.inbox.ack({ cursor: String(inbox.items[0]?.cursor) });

  await ana.user.block({ user: "bo" });
  await ana.user.blocks();
  await ana.user.find({ name: "ana" });
  await ana.chat.history({ channel, limit: 10 });
  await ana.user.unblock({ user: "bo" });
}

/** @param {Cast} cast */
async function rooms({ wire, ana, bo, mo }) {
  const filter = { name: "dun", min_free: 1, meta: { map: { in: ["dunes"] }, rating: { gte: 1 } } };
  const meta = { map: "dunes", rating: 1400 };
  await mo.lobby.watch({ bucket, filter, limit: 5 });
  await wire.carries("events/lobby.snapshot");
  const teams = { red: 2, blue: 2 };
  const { room } = await ana.room.create({ bucket, name: "Dunes", capacity: 4, meta, teams });
  await wire.carries("events/lobby.delta");
  await mo.lobby.unwatch({ bucket });
  await bo.lobby.list({ bucket, filter });
  await bo.lobby.recommend({ bucket, hold: true });
  await ana.room.invite({ user: "bo" });
  await bo.room.join({ code: room?.code });
  await mo.room.quickJoin({ bucket, create: { name: "Reef", capacity: 2 } });
  await mo.chat.join({ channel: `room:${room?.id}` });
  await ana.room.kick({ user: "mo" });
  await ana.room.update({ data: { mode: "duel" }, password: "sesame" });
  await bo.room.setMember({ ready: true, data: { hero: 3 } });
  await ana.room.start({ address: "here:7777" });
  await bo.room.get();
  bo.drop();
  await bo.ready();
  await ana.room.finish();
  await ana.room.transfer({ user: "bo" });
  await ana.room.leave();
  await ana.room.get();
  await ana.lobby.trending();
}

/** @param {Cast} cast */
async function playing({ server, wire }) {
  const [hal, ivy] = [wire.record(server.user("hal")), wire.record(server.user("ivy"))];
  const options = { capacity: 2, late_join: true, spectators: 1 };
  const { room } = await hal.room.create({ bucket, name: "Coins", ...options });
  await hal.room.start({ relay: true });
  await hal.shared().set({ coin: [3, 4], old: null }, { coin: null });
  await ivy.lobby.list({ bucket, filter: { state: "playing", spectate: true } });
  await ivy.room.join({ room: room?.id, spectate: true });
  await ivy.call("shared.get");
  ivy.drop();
  await ivy.ready();
  await wire.carries("events/relay.gap");
  ivy.relay.send("cheer");
  hal.relay.send({ x: 1 }, ["hal"]);
  await wire.carries("events/relay.message");
  await hal.room.finish({ result: { winner: "hal" } });
  await hal.board.submit({ board: "coins", score: 5 });
}

/** @param {Cast} cast */
async function matchmaking({ server, wire }) {
  const [ed, flo] = [wire.record(server.user("ed")), wire.record(server.user("flo"))];
  await flo.inbox.watch();
  const { party } = await ed.party.create();
  await ed.party.invite({ user: "flo" });
  await flo.party.join({ party: String(party?.id) });
  await ed.party.transfer({ user: "flo" });
  await ed.party.get();
  await flo.party.kick({ user: "ed" });

  const queue = { queue: "duel" };
  const entry = { ...queue, attributes: { region: "eu" } };
  await flo.queue.join(entry);
  flo.drop();
  await flo.ready();
  await flo.queue.list();
  await flo.queue.leave(queue);
  await flo.party.leave();
  const play = async (/** @type {Client} */ player) => {
    const offered = new Promise((resolve) =>
      player.on("entry", (now) => now?.accept_by && resolve(now)),
    );
    await player.queue.join(entry);
    await offered;
    await player.queue.accept(queue);
    await until(player.seat, () => player.seat.room);
    assert.equal(player.entry, null);
  };
  await Promise.all([play(ed), play(flo)]);
}

/** @param {Cast} cast */
async function ranked({ server, wire }) {
  const player = (/** @type {string} */ id) => wire.record(server.user(id));
  const [jo, kai, lu, max] = [player("jo"), player("kai"), player("lu"), player("max")];
  await jo.friend.request({ user: "kai" });
  await kai.friend.accept({ user: "jo" });
  await jo.party.create({ open: true });
  await kai.friend.list();
  const { party } = await jo.party.update({ code: true });
  await kai.party.join({ code: party?.code });
  await kai.party.setMember({ roles: ["tank"], latency: { eu: 20.5, us: null } });

  const entry = { queue: ARENA, roles: ["support", "tank"], latency: { eu: 30, us: null } };
  await Promise.all([jo, lu, max].map((one) => one.queue.join(entry)));
  const gameServer = { pool: ARENA, region: "eu", address: "here:7777", wait_ms: 25_000 };
  const { match } = await server.cluster.call(server.node, "PUT", "/servers/one", gameServer);
  await until(max.seat, () => max.seat.ticket);
  await max.room.leave();
  await assert.rejects(max.queue.join(entry), { reason: "penalized" });
  await max.queue.list();

  const result = new Promise((resolve) => jo.on("match.result", resolve));
  const finish = { match: match.match, result: { mvp: "jo" }, ranks: { red: 1, blue: 2 } };
  await server.cluster.post(server.node, `/rooms/${match.room.id}/finish`, finish);
  await result;
  await jo.rating.get({ rating: ARENA, users: ["jo", "ana"] });
  // The match reaches the database a moment after its result.
  while (!(await jo.match.history({ limit: 5 })).matches.length) await delay(50);
}

/** @param {Cast} cast */
async function players({ server, ana }) {
  const board = "wins";
  const top = ana.watchBoard(board, { limit: 5 });
  await until(top, () => top.loaded);
  const score = { user: "ana", score: 3, guild: "owls" };
  await server.cluster.post(server.node, `/boards/${board}/scores`, score);
  await until(top, () => top.rows.length);
  top.stop();
  await ana.board.list();
  await ana.board.top({ board, guild: "owls" });
  await ana.board.around({ board });
  await ana.board.friends({ board });
  await ana.board.count({ board, min: 1 });
  await server.cluster.post(server.node, "/users/ana/card", { set: { level: 7 } });
  await ana.card.get({ users: ["ana", "bo"] });
  await ana.profile.get({ users: ["bo"] });
  await ana.save.put({ key: "base", value: { walls: [] }, if_version: 0, public: true });
  await ana.save.get({ key: "base" });
  await ana.save.list();
  await ana.save.delete({ key: "base" });
}

/** @param {Cast} cast */
async function rewards({ server, ana, mo }) {
  const post = server.cluster.post.bind(server.cluster, server.node);
  const inventory = await ana.inventory();
  await ana.item.catalog();
  await ana.checkin.claim({ checkin: "daily" });
  await ana.checkin.list();
  await ana.checkin.calendar({ checkin: "daily" });
  await post("/users/ana/progress", { event: "boss" });
  await ana.quest.list();
  await ana.quest.claim({ quest: "slayer" });
  await ana.shop.buy({ offer: "potion", count: 2 });
  await ana.shop.list();
  await ana.draw.list();
  await ana.draw.pull({ draw: "chest" });
  await ana.draw.odds({ draw: "chest" });
  await ana.draw.history({ draw: "chest" });
  const { codes } = await post("/codes", { count: 1, reward: { gold: 5 } });
  await ana.code.redeem({ code: codes[0] });
  const { mail } = await post("/mail", { everyone: true, text: "Gift", reward: { gold: 15 } });
  await ana.mail.list();
  await ana.mail.claim({ mail });
  await ana.trade.cancel(await ana.trade.offer({ user: "mo", give: { potion: 3 } }));
  await mo.trade.accept(await ana.trade.offer({ user: "mo", give: { potion: 1 } }));
  await ana.trade.list({ closed: true });
  await until(inventory, () => inventory.count("gold") === 100 && inventory.count("potion") === 2);
  inventory.close();
}

/** @param {Cast} cast */
async function guilds({ server, wire }) {
  const player = (/** @type {string} */ id) => wire.record(server.user(id));
  const [nat, oz] = [player("nat"), player("oz")];
  const [roster, inbox] = [await nat.guildRoster(), oz.watchInbox()];
  const details = { name: "Owls", tag: "OWL", meta: { emblem: 3 } };
  const { id: guild } = (await nat.guild.create({ ...details, join: "apply" })).guild;
  await oz.guild.search({ name: "owl" });
  await oz.guild.join({ guild });
  await nat.guild.requests();
  await nat.guild.decline({ user: "oz" });
  await nat.guild.invite({ user: "oz" });
  await until(inbox, () => inbox.items[0]?.guild?.id === guild);
  await oz.guild.withdraw({ guild });
  await oz.guild.join({ guild });
  await nat.guild.accept({ user: "oz" });
  await nat.guild.setRole({ user: "oz", role: "officer" });
  await oz.guild.edit({ notice: "Raid at nine" });
  await oz.room.create({ bucket, name: "Raid", capacity: 2, guild });
  await until(roster, () => roster.members[1]?.room);
  await nat.mod.mute({ user: "oz", channel: `guild:${guild}`, duration_ms: 60_000 });
  await nat.guild.members();
  nat.drop();
  await nat.guild.get();
  await server.cluster.post(server.node, "/boards/wins/scores", { user: "oz", score: 2 });
  await nat.board.guilds({ board: "wins" });
  await nat.guild.kick({ user: "oz" });
  await nat.guild.log();
  await nat.guild.disband();
  await until(roster, () => !roster.guild);
  roster.close();
  await oz.guild.create(details);
  await oz.guild.leave();
}

/** @param {Cast} cast */
async function nearby({ server, ana, mo }) {
  const [location, radius] = [{ lat: 52.52, lon: 13.41 }, 5000];
  await Promise.all([ana, mo].map((player) => player.location.set({ location })));
  await mo.room.create({ bucket, name: "Chess", capacity: 2, location });
  await server.cluster.call(server.node, "PUT", "/places/gate", { location, meta: { boss: 1 } });
  const { users } = await ana.user.nearby({ radius });
  const { rooms: listed } = await ana.lobby.nearby({ bucket, radius });
  const { places } = await ana.place.nearby({ location, radius });
  assert.deepEqual([users.length, listed.length, places.length], [1, 1, 1]);
  await mo.room.update({ location: {} });
  await mo.location.set({ location: null });
}

/** @param {Cast} cast */
async function moderation({ server, wire, ana, bo, mo }) {
  const { cursor: target } = await bo.chat.send({ channel, text: "cheap gold" });
  const { report } = await ana.user.report({ channel, target, reason: "Spam" });
  await ana.user.report({ user: "late" });
  await mo.mod.delete({ channel, target, reason: "Spam" });
  await mo.mod.reports();
  await mo.mod.resolve({ report });
  await mo.mod.mute({ user: "bo", channel, duration_ms: 60_000, reason: "Spam" });
  await mo.mod.mutes();
  await assert.rejects(bo.chat.send({ channel, text: "more gold" }), { code: "forbidden" });
  await mo.mod.unmute({ user: "bo", channel });
  const guest = await wire.record(server.client({ guest: "Cy" })).ready();
  await mo.mod.ban({ user: guest.id, address: true });
  await mo.mod.bans();
  await mo.mod.sanctions({ user: guest.id });
  await mo.mod.unban({ user: guest.id });
  await mo.mod.slow({ channel, interval_ms: 1000, duration_ms: 1000 });
  await server.cluster.erase(server.node, "bo");
  await ana.chat.history({ channel });
  await mo.mod.log();
}

/** @param {Cast} cast */
async function gaps({ server, wire, ana }) {
  await wire.carries("events/chat.erased");
  await server.cluster.stopRedis();
  server.cluster.loseRedisData();
  await server.cluster.startRedis();
  await ana.chat.send({ channel, text: "anew" });
  // The client repeats this until her data is back from the database.
  await ana.friend.list();
  await server.cluster.post(server.node, "/users/ana/inbox", { text: "Anew" });
}

/** @param {Cast} cast */
async function linking({ server, wire }) {
  const guest = wire.record(server.client({ guest: "Gil" }));
  await guest.account.link({ token: server.cluster.token({ sub: "gil", name: "Gil" }) });
}

it("every op and event on the wire fits the schema", { timeout: 90_000 }, async (test) => {
  const studio = createServer((_, response) => response.end('{"profile":{"title":"Champion"}}'));
  await once(studio.listen(0, "127.0.0.1"), "listening");
  test.after(() => studio.close());
  const server = await Server.start(`
    database.url = "sqlite://lobbyd.db"
    parties.enabled = true
    queues.duel = { teams = { red = 1, blue = 1 }, attributes = ["region"], accept_ms = 60000 }
    boards.wins.period = "weekly"
    boards.coins.submit = "players"
    cards.level.max = 99
    profiles.url = "http://127.0.0.1:${/** @type {AddressInfo} */ (studio.address()).port}/"
    api.webhook_secret = "whsec_${randomBytes(32).toString("base64")}"
    ${ARENA_SETTINGS}
    ${ITEM_SETTINGS}
    ${GUILD_SETTINGS}
    ${NEARBY_SETTINGS}`);
  test.after(() => server.stop());
  const wire = new Wire();
  const cast = {
    server,
    wire,
    ana: wire.record(server.user("ana")),
    bo: wire.record(server.user("bo")),
    mo: wire.record(server.user("mo", ["moderator"])),
  };

  for (const act of [
    chat,
    friends,
    rooms,
    playing,
    matchmaking,
    ranked,
    players,
    rewards,
    guilds,
    nearby,
    linking,
    moderation,
    gaps,
  ])
    await act(cast);

  const expected = [
    // The library sends `relay.send` without an id, and so gets no reply.
    ...Object.keys(schema.ops).map(
      (op) => `ops/${op}/${op === "relay.send" ? "request" : "reply"}`,
    ),
    ...Object.keys(schema.events).map((event) => `events/${event}`),
  ];
  const found = await Promise.allSettled(expected.map((pointer) => wire.carries(pointer)));
  const missing = expected.filter((_, index) => found[index]?.status === "rejected");
  assert.deepEqual(missing, [], `no act here causes ${missing.join(", ")}`);
  assert.deepEqual(wire.misfits(), []);
});
