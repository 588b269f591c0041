/** @import { Game } from "../support/game.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { example, examples, script } from "./project.js";
import {
  FOUNDED,
  GUILD_SETTINGS,
  ITEM_SETTINGS,
  NEARBY_SETTINGS,
  SEARCHED,
  SHOPPED,
  WAITING,
} from "../support/examples.js";
import { socketUrl } from "../support/peer.js";
import { BUCKET, CHANNEL } from "../support/world.js";

/**
 * All of the output, so that a script error or a leak at exit fails the test too.
 *
 * @param {Game} game
 * @param {string[]} lines
 */
async function assertPrintsOnly(game, lines) {
  await game.prints(lines.at(-1) ?? "");
  await game.ended;
  assert.deepEqual(String(game).split("\n"), lines);
}

/** @type {Record<string, Scenario>} */
export default {
  async "the lobby scene shows players' text as it is, fits its window, and its controls work"(
    world,
  ) {
    const name = "Dunes[b]\u202e".padEnd(64, "W");
    const text = "[b]well met[/b]\u202e".padEnd(2000, "W");
    const bo = await world.peer();
    await bo.call("room.create", { bucket: BUCKET, name, capacity: 4 });
    await bo.say(CHANNEL, text);

    const game = world.launch(script("visit", [`--url=${socketUrl(world.node)}`, "--name=Ana"]));

    await assertPrintsOnly(game, [
      `Rooms: 1/4  ${name}`,
      `RoomTitle: ${name}`,
      "Members: Bo (host) | Ana (ready)",
      `Chat: Bo: ${text} | Ana: hello`,
      `Rooms: 1/4  ${name}`,
      "RoomTitle: Ana's room",
    ]);
  },

  async "the coins scene is played by keys, joined late and won by touch"(world) {
    const url = `--url=${socketUrl(world.node)}`;
    const ana = world.launch(script("play", [url, "--name=Ana"]));
    // Bo only makes up the number for the start.
    const bo = await world.peer();
    await bo.call("lobby.watch", { bucket: "godot-coins" });
    await bo.received.find("Ana's room", ({ rooms, upsert }) => (rooms ?? upsert)?.length);
    await bo.call("room.quick_join", { bucket: "godot-coins" });
    await bo.call("room.set_member", { ready: true });
    await ana.prints("a coin is taken");
    await bo.call("room.leave");

    const cy = world.launch(script("play", [url, "--name=Cy", "--touch"]));

    // Coins may fall on Ana where she stands.
    const { line: last } = await cy.prints(" wins.");
    assert.match(last, /^(Cy|Ana) wins\. Press a key or tap to play again\.$/);
    await assertPrintsOnly(ana, ["a coin is taken", "the other moves", last]);
    await assertPrintsOnly(cy, ["a coin is taken", "the other moves", last]);
  },

  async "integers, long catch-ups, deadlines, sessions and refusals"(world) {
    // 1.6 MB, which is more than the socket's buffer.
    for (const text of [...Array(199).fill("🎲".repeat(2000)), "last"]) {
      await world.cluster.post(world.node, "/channels/public:backlog/messages", { text });
    }

    const game = world.launch(script("edges", [socketUrl(world.node)]));

    await assertPrintsOnly(game, [
      "unanswered: timeout",
      "integers: same",
      "floats: same",
      "texts: same",
      "seq: int",
      "backlog: 200",
      "overflowed backlog: 200",
      "reconnected: true",
      "oversized: too_large",
      "rejoined: again",
      "not a member: forbidden",
      "same guest: true",
      "replaced",
      "same guest: false",
      "failed: no_token",
      "bad token: unauthorized",
    ]);
  },

  async "the README's examples play a match, queue, shop, found a guild and search nearby"(world) {
    await world.addDatabase(ITEM_SETTINGS + GUILD_SETTINGS + NEARBY_SETTINGS);
    const [quickStart, ...later] = examples;
    const code = quickStart + later.join("await lobby.room_leave()\n").replace(/^(?=.)/gm, "\t");

    const game = world.launch(example("request", code, socketUrl(world.node)));

    assert.match((await game.prints("Invite with")).line, /^Invite with \w{10}$/);
    await game.prints("The flag: Ana");
    await game.prints('The result: { "winner": "Ana" }');
    await game.prints(WAITING);
    await game.prints(SHOPPED);
    await game.prints(FOUNDED);
    await game.prints(SEARCHED);
  },
};
