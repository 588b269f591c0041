/** @import { Entry } from "../support/journal.js" */
/** @import { Player } from "../support/player.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { BOARD, BUCKET, QUEUE } from "../support/world.js";

/** How the libraries call an end that came while they were offline. */
const AWAY = /^(away|unknown)$/;

/**
 * The next report of this kind whose value, under the same name, passes.
 *
 * @param {Player} player
 * @param {"party" | "entry" | "room"} kind
 * @param {(value: Entry) => unknown} passes
 */
async function next(player, kind, passes = () => true) {
  const matches = (/** @type {Entry} */ report) =>
    report.saw === kind && report[kind] && passes(report[kind]);
  return (await player.seen.find(`the ${kind}`, matches, player.seen.entries.length))[kind];
}

/**
 * @param {Player} player
 * @param {string} kind
 */
function reasons(player, kind) {
  return player.all(kind).map(({ reason }) => reason);
}

/** @type {Record<string, Scenario>} */
export default {
  async "the party and the queue entry stay current, across a reconnect too"(world) {
    const tap = await world.tap();
    const [ana, bo, cy, di] = await Promise.all([
      world.player({ tokens: () => world.token() }),
      world.peer(),
      world.peer({ guest: "Cy" }),
      world.peer({ guest: "Di" }),
    ]);
    const queue = { queue: QUEUE };
    const reconnect = async (meanwhile = async () => {}) => {
      const back = ana.next({ state: "online" });
      world.network.cut();
      await meanwhile();
      world.network.routeTo(tap.node);
      await back;
      // Its result follows whatever the login has caused.
      await ana.call("ping");
    };
    let leaves = 0;
    tap.rewrite = ({ to, event }, text) => {
      // The socket breaks before she hears that she has left the party.
      if (to?.op === "party.leave" && leaves++ === 0) return null;
      const kind = { "party.state": "party", "queue.state": "entry" }[String(event?.ev)];
      // Each state is followed by an older one, which must never show.
      if (!kind) return [text];
      return [text, JSON.stringify({ ...event, [kind]: { ...event[kind], version: 1 } })];
    };

    const { party } = await bo.call("party.create");
    const kick = () => bo.call("party.kick", { user: ana.id });
    const joinParty = async () => {
      await bo.call("party.invite", { user: ana.id });
      await Promise.all([next(ana, "party"), ana.call("party.join", { party: party.id })]);
      const channel = `party:${party.id}`;
      await Promise.all([ana.next({ saw: "joined", channel }), ana.join(channel)]);
    };
    await joinParty();
    await Promise.all([ana.next({ saw: "channel_left" }), ana.call("party.leave")]);
    await joinParty();
    await Promise.all([ana.next({ saw: "channel_left" }), kick()]);
    assert.deepEqual(reasons(ana, "party_left"), ["left", "kicked"]);
    await joinParty();

    const dunes = { bucket: BUCKET, name: "Dunes", capacity: 4 };
    await Promise.all([next(ana, "room"), bo.call("room.create", dunes)]);
    await Promise.all([ana.call("room.leave"), bo.call("room.leave")]);
    await Promise.all([next(ana, "entry"), bo.call("queue.join", queue)]);
    await Promise.all([ana.next({ saw: "entry", entry: null }), bo.call("queue.leave", queue)]);
    await Promise.all([next(ana, "entry"), bo.call("queue.join", queue)]);
    await reconnect();
    assert.equal(ana.all("entry").at(-1)?.entry.members.length, 2);
    assert.deepEqual(reasons(ana, "queue_left"), ["left"]);

    // She misses the news of her match.
    tap.rewrite = ({ event }, text) => (event ? [] : [text]);
    await Promise.all([cy.call("queue.join", queue), di.call("queue.join", queue)]);
    await bo.received.find("the match", ({ room }) => room?.bucket === `queue:${QUEUE}`);
    await reconnect();
    tap.rewrite = (_, text) => [text];
    assert.deepEqual(reasons(ana, "queue_left"), ["left", "matched"]);
    assert.equal(ana.all("room").at(-1)?.room.members.length, 4);

    await ana.call("room.leave");
    await Promise.all([next(ana, "entry"), ana.call("queue.join", { ...queue, solo: true })]);
    const phone = await world.peer({ token: world.token() });
    const chatEnded = ana.next({ saw: "channel_left" });
    await reconnect(async () => {
      await phone.call("queue.leave", queue);
      await kick();
    });
    await chatEnded;
    assert.match(reasons(ana, "queue_left").slice(2).join(), AWAY);
    assert.match(reasons(ana, "party_left").slice(2).join(), AWAY);
    for (const kind of ["party", "entry"]) {
      const shown = ana.all(kind).map((report) => report[kind]);
      assert.equal(shown.at(-1), null);
      assert.ok(shown.every((value) => value?.version !== 1));
    }
  },

  async "a board's top stays sorted and current, across a reconnect too"(world) {
    const ana = await world.player();
    const submit = (/** @type {string} */ user, /** @type {number} */ score) =>
      world.cluster.post(world.node, `/boards/${BOARD}/scores`, { user, score });
    const drawn = (/** @type {Entry[]} */ rows) =>
      rows.map(({ rank, user, score }) => `${rank} ${user} ${score}`).join(", ");
    const nextTop = (/** @type {string} */ top) =>
      ana.seen.find(
        `the top "${top}"`,
        ({ saw, rows }) => saw === "board" && drawn(rows) === top,
        ana.seen.entries.length,
      );

    await submit("bo", 5);
    ana.tell({ do: "watch_board", board: BOARD, limit: 2 });
    assert.equal((await nextTop("1 bo 5")).period, "first");
    await Promise.all([nextTop("1 cy 7, 2 bo 5"), submit("cy", 7)]);
    await Promise.all([nextTop("1 cy 7, 2 di 6"), submit("di", 6)]);

    world.network.cut();
    await submit("bo", 8);
    world.network.routeTo(world.node);
    await nextTop("1 bo 8, 2 cy 7");
    // Only the first row is sent, which must not end up behind the other.
    await Promise.all([nextTop("1 bo 9, 2 cy 7"), submit("bo", 9)]);
  },
};
