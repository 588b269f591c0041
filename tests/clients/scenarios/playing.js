/** @import { Entry } from "../support/journal.js" */
/** @import { Player } from "../support/player.js" */
/** @import { Scenario, World } from "../support/world.js" */
import assert from "node:assert/strict";
import { BUCKET } from "../support/world.js";

const ROOM = { bucket: BUCKET, name: "Dunes", capacity: 4 };
const HOUR_MS = 3_600_000;

/**
 * Bo's room, with Ana in it behind a tap.
 *
 * @param {World} world
 * @param {Entry} options
 */
async function together(world, options = {}) {
  const tap = await world.tap();
  const [ana, bo] = await Promise.all([world.player(), world.peer()]);
  const { room } = await bo.call("room.create", { ...ROOM, ...options });
  await ana.call("room.join", { room: room.id });
  await ana.sees({ saw: "room" });
  return { tap, ana, bo, room };
}

/**
 * @param {Player} player
 * @param {Entry} message
 */
async function relay(player, message) {
  return (await player.order({ do: "relay", ...message })).sent;
}

/**
 * Waits until the player's copy of the shared state is this.
 *
 * @param {Player} player
 * @param {Entry} values
 */
function shows(player, values, from = 0) {
  const text = (/** @type {Entry} */ state) => JSON.stringify(Object.entries(state).sort());
  const matches = (/** @type {Entry} */ report) =>
    report.saw === "shared" && text(report.values) === text(values);
  return player.seen.find(`the shared state ${text(values)}`, matches, from);
}

/** @type {Record<string, Scenario>} */
export default {
  async "JSON and bytes are relayed to each audience in one order, past a waiting request"(world) {
    const { tap, ana, bo, room } = await together(world, { teams: { red: 2, blue: 2 } });
    const cy = await world.peer({ token: world.token({ sub: "çy" }) });
    await cy.call("room.join", { room: room.id });
    const { room: seated } = await cy.call("room.set_member", { team: "blue" });
    assert.equal(seated.members[1].team, "blue");
    // The node checks a message against the room as it has told its members.
    await ana.seen.find("Cy's team", (report) => report.room?.version >= seated.version);
    tap.rewrite = ({ to }, text) => (to?.op === "status.set" ? [] : [text]);
    ana.tell({ do: "call", id: 0, op: "status.set", fields: { status: "away" } });

    for (const [index, to] of ["host", "team", ["çy", "nobody"], undefined].entries()) {
      assert.equal(await relay(ana, { data: { index }, to }), 1);
      assert.equal(await relay(ana, { bytes: `0${index}ff00`, to }), 1);
    }

    const sent = (/** @type {number} */ index) => [{ index }, `0${index}ff00`];
    assert.deepEqual(await bo.relayedUntil("03ff00"), [0, 3].flatMap(sent));
    assert.deepEqual(await cy.relayedUntil("03ff00"), [1, 2, 3].flatMap(sent));
    assert.ok(tap.requests("relay.send").every((request) => !("id" in request)));

    cy.tell({ op: "relay.send", data: [1, "two", null] });
    cy.tell(Buffer.from("ff00007bff", "hex"));
    cy.tell(Buffer.from("ff00", "hex"));
    await ana.sees({ bytes: "" });
    assert.deepEqual(ana.all("relay"), [
      { saw: "relay", from: "çy", data: [1, "two", null] },
      { saw: "relay", from: "çy", bytes: "007bff" },
      { saw: "relay", from: "çy", bytes: "" },
    ]);

    // What seven players at 60 Hz send while the game stands still for three seconds.
    const moves = Array.from({ length: 1260 }, (_, index) => String(index).padStart(128, "0"));
    const last = ana.seen.entries.length + moves.length - 1;
    for (const move of moves) tap.send(Buffer.from(`ff0178${move}`, "hex"));
    await ana.sees({ bytes: moves.at(-1) }, last);
    assert.deepEqual(
      ana.all("relay").flatMap(({ from, bytes }) => (from === "x" ? [bytes] : [])),
      moves,
    );
  },

  async "a move that cannot go at once is dropped, and the sender is told"(world) {
    const { tap, ana, bo } = await together(world);
    await ana.call("room.set_member", { ready: true });
    await bo.call("room.start", { relay: true });
    await ana.seen.find("the match", ({ room }) => room?.relay);

    assert.equal(await relay(ana, { data: "é".repeat(20_000) }), 0);
    assert.equal(await relay(ana, { bytes: "00".repeat(8193) }), 0);
    await ana.seen.find("two refusals", () => ana.all("relay_refused").length === 2);
    assert.ok(ana.all("relay_refused").every(({ code }) => code === "too_large"));

    tap.freeze();
    const times = 10_000;
    const sent = await relay(ana, { bytes: "00".repeat(8192), times });
    assert.ok(sent > 0 && sent < times, `a socket that nobody reads took ${sent} messages`);
    const lost = ana.next({ state: "reconnecting" });
    world.network.cut();
    await lost;
    assert.equal(await relay(ana, { data: "offline" }), 0);

    const back = ana.next({ state: "online" });
    world.network.routeTo(world.node);
    await back;
    await ana.sees({ saw: "relay_gap", from: null });
    assert.equal(await relay(ana, { data: "fresh" }), 1);
    assert.deepEqual(await bo.relayedUntil("fresh"), ["fresh"]);
  },

  async "the shared state shows each write, through a reconnect and a change of room"(world) {
    const { tap, ana, bo, room } = await together(world);
    await bo.call("shared.set", { values: { round: 1, coin: { at: [3, 4] } } });
    assert.equal((await shows(ana, { round: 1, coin: { at: [3, 4] } })).round, 1);

    /** @type {string[]} */
    const held = [];
    tap.rewrite = ({ event }, text) =>
      event?.ev === "shared.update" && held.push(text) ? [] : [text];
    await bo.call("shared.set", { values: { round: "last", map: "reef" } });
    // Or the server might merge the two updates.
    await tap.frames.find("his update", ({ event }) => event?.values?.map);
    const take = { do: "share", values: { coin: null, round: 2 } };
    const expect = { coin: { at: [3, 4] }, winner: null };
    const taken = await ana.order({ ...take, expect });
    assert.deepEqual(taken.values, { round: 2 });
    assert.equal((await ana.order({ ...take, expect })).error.reason, "shared_changed");
    // The updates come late, and the earlier one does not undo her write.
    await tap.frames.find("her update", ({ event }) => event?.version === taken.version);
    tap.rewrite = (_, text) => [text];
    for (const text of held) tap.send(text);
    await shows(ana, { round: 2, map: "reef" });

    const lost = ana.next({ state: "reconnecting" });
    world.network.cut();
    await lost;
    await bo.call("shared.set", { values: { map: null, round: { is: "no number" } } });
    world.network.routeTo(world.node);
    assert.equal((await shows(ana, { round: { is: "no number" } })).round, -1);
    assert.deepEqual(
      ana.all("shared").map(({ keys }) => keys.sort().join()),
      ["coin,round", "coin,round", "map", "map,round"],
    );

    await ana.call("room.leave");
    await shows(ana, {});
    await ana.call("room.create", ROOM);
    const first = await ana.order({ do: "share", values: { own: true } });
    assert.deepEqual(first.values, { own: true });
    const before = ana.seen.entries.length;
    await ana.call("room.leave");
    await ana.call("room.join", { room: room.id });
    await shows(ana, { round: { is: "no number" } }, before);
  },

  async "a spectator hears a match but cannot play, then joins late and gets one result"(world) {
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    const options = { ...ROOM, late_join: true, spectators: 1 };
    const { room } = await bo.call("room.create", options);
    await bo.call("room.start", { relay: true });
    tap.rewrite = ({ event }, text) => (event?.ev === "match.result" ? [text, text] : [text]);

    await ana.call("room.join", { room: room.id, spectate: true });
    await ana.sees({ saw: "room", spectator: true, host: false });
    await bo.received.find("the spectator", (frame) => frame.room?.spectators?.length);
    bo.tell({ op: "relay.send", data: "move" });
    await ana.sees({ saw: "relay", data: "move" });
    await relay(ana, { data: "cheer" });
    await ana.sees({ saw: "relay_refused", code: "forbidden" });

    await ana.call("room.leave");
    await ana.call("room.join", { room: room.id });
    await bo.call("room.leave");
    await ana.sees({ saw: "room", spectator: false, host: true });
    await ana.call("room.finish", { result: { winner: "Ana" } });
    await ana.sees({ saw: "match_result" });
    await ana.call("room.start", { relay: true });
    await ana.call("room.finish");
    await ana.sees({ saw: "match_result", result: null });
    await ana.call("ping");

    assert.deepEqual(
      ana.all("match_result").map(({ result }) => result),
      [{ winner: "Ana" }, null],
    );
    assert.deepEqual(ana.all("ticket"), []);
  },

  async "a player who leaves a match and comes back gets a ticket again"(world) {
    const { ana, bo, room } = await together(world, { late_join: true });
    await ana.call("room.set_member", { ready: true });
    await bo.call("room.start", { address: "here:7777" });
    await ana.sees({ saw: "ticket" });
    await ana.call("room.leave");
    await ana.sees({ saw: "room", room: null });

    const again = ana.next({ saw: "ticket", address: "here:7777" });
    await ana.call("room.join", { room: room.id });

    await again;
  },

  async "the clock is silent until used, and then follows the server's without jumping back"(
    world,
  ) {
    const tap = await world.tap();
    const ana = await world.player({ guest: "Ana", silence_ms: 600_000 });
    const slowMs = 150;
    let serverMs = Date.now() + 24 * HOUR_MS;
    let pongs = 0;
    tap.rewrite = ({ to }, text) => {
      if (to?.op !== "ping") return to?.op === "status.set" ? [] : [text];
      const pong = (/** @type {number} */ ts) => JSON.stringify({ id: to.id, ok: { ts } });
      // The first measurement's first and last answers are slow, and wrong.
      if (![1, 5].includes(++pongs)) return [pong(serverMs)];
      setTimeout(() => tap.send(pong(serverMs - HOUR_MS)), slowMs);
      return [];
    };
    await ana.call("status.get");
    assert.equal(pongs, 0);
    // Every later request waits for this one.
    ana.tell({ do: "call", id: 0, op: "status.set", fields: { status: "away" } });

    const first = await ana.order({ do: "sync" });
    // On a busy machine every answer may be slow.
    assert.ok(first.round_trip >= slowMs - 1 || Math.abs(first.now - serverMs) < HOUR_MS / 2);

    const started = performance.now();
    const second = await ana.order({ do: "sync" });
    serverMs = Math.round(second.now - 200);
    const third = await ana.order({ do: "sync" });
    // On a busy machine the correction may have grown into a large one.
    assert.ok(third.now >= second.now || performance.now() - started > 800);

    serverMs -= HOUR_MS;
    const before = tap.frames.entries.length;
    tap.cut();
    await tap.frames.find("a ping after the reconnect", ({ to }) => to?.op === "ping", before);
    const { now } = await ana.order({ do: "sync" });
    assert.ok(now >= serverMs && now < serverMs + HOUR_MS / 2);
  },
};
