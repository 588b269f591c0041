/** @import { Entry } from "../support/journal.js" */
/** @import { Player } from "../support/player.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { GUILD_SETTINGS } from "../support/examples.js";

/**
 * Does something, and waits until the live roster shows the result.
 *
 * @param {Player} player
 * @param {() => unknown} act
 * @param {string | null} guild Its name.
 * @param {string[]} members Each one's name and role, in order.
 */
async function rosterAfter(player, act, guild, members) {
  const from = player.seen.entries.length;
  await act();
  const shown = (/** @type {Entry} */ report) => [
    report.guild?.name ?? null,
    report.members.map((/** @type {Entry} */ { name, role }) => `${name} ${role}`),
  ];
  return player.seen.find(
    `the roster of ${guild}: ${members}`,
    (report) => report.saw === "roster" && isDeepStrictEqual(shown(report), [guild, members]),
    from,
  );
}

/** @type {Record<string, Scenario>} */
export default {
  async "the roster follows the player from guild to guild, through a reconnect and a new user"(
    world,
  ) {
    await world.addDatabase(GUILD_SETTINGS);
    const tap = await world.tap();
    const [ana, bo, cy] = await Promise.all([
      world.player(),
      world.peer({ token: world.token({ sub: "bo", name: "Bo" }) }),
      world.peer({ token: world.token({ sub: "cy", name: "Cy" }) }),
    ]);
    const after = rosterAfter.bind(null, ana);
    const watch = () => ana.tell({ do: "watch_guild" });
    /** @param {() => Promise<unknown>} act */
    const whileAway = (act) => async () => {
      world.network.cut();
      await act();
      world.network.routeTo(tap.node);
    };

    tap.refuse(({ op }) => op === "guild.watch" && "not_found");
    watch();
    await ana.sees({ saw: "roster_refused", reason: "not_found" });
    tap.refuse(() => false);
    await after(watch, null, []);

    const { id: guild } = (await bo.call("guild.create", { name: "Owls", join: "invite" })).guild;
    await ana.call("inbox.watch");
    await bo.call("guild.invite", { user: ana.id });
    await ana.sees({ saw: "invited", guild, name: "Owls" });
    await after(() => ana.call("guild.join", { guild }), "Owls", ["Bo leader", "Ana member"]);
    await ana.sees({ saw: "guild", guild });
    const channel = `guild:${guild}`;
    await ana.join(channel);

    // Deltas bring members, roles and the guild itself.
    await bo.call("guild.invite", { user: "cy" });
    await cy.call("guild.join", { guild });
    const promote = () => bo.call("guild.set_role", { user: "cy", role: "officer" });
    await after(promote, "Owls", ["Bo leader", "Cy officer", "Ana member"]);
    const rename = () => bo.call("guild.edit", { name: "Larks" });
    await after(rename, "Larks", ["Bo leader", "Cy officer", "Ana member"]);
    await after(() => cy.call("guild.leave"), "Larks", ["Bo leader", "Ana member"]);

    const handOver = async () => {
      await bo.say(channel, "yours now");
      await bo.call("guild.set_role", { user: ana.id, role: "leader" });
    };
    await after(whileAway(handOver), "Larks", ["Ana leader", "Bo officer"]);
    await ana.sees({ saw: "message", channel, text: "yours now" });

    await after(() => ana.call("guild.leave"), null, []);
    await ana.sees({ saw: "channel_left", channel });

    // A closed roster hears nothing more, also on the next socket. The guild's id still changes.
    ana.tell({ do: "close_guild" });
    await tap.frames.find("the unwatch", ({ to }) => to?.op === "guild.unwatch");
    const counts = () => [ana.all("roster").length, tap.requests("guild.watch").length];
    const before = counts();
    const { id: other } = (await cy.call("guild.create", { name: "Crows", join: "apply" })).guild;
    assert.deepEqual(await ana.call("guild.join", { guild: other }), { state: "applied" });
    await whileAway(() => cy.call("guild.accept", { user: ana.id }))();
    await ana.sees({ saw: "guild", guild: other });
    await ana.call("ping");
    assert.deepEqual(counts(), before);
    await after(watch, "Crows", ["Cy leader", "Ana member"]);

    // The guest who replaces an erased one does not wait for a snapshot to lose the roster.
    tap.rewrite = ({ event }, text) => (event?.ev === "guild.snapshot" ? [] : [text]);
    const erase = () => world.cluster.erase(world.node, ana.id);
    await after(whileAway(erase), null, []);
    await ana.call("ping");
    assert.deepEqual(
      ana.all("guild").map((report) => report.guild),
      [guild, null, other, null],
    );
  },

  async "a roster that does not fit one message arrives whole and in order"(world) {
    await world.addDatabase(`${GUILD_SETTINGS}\nmax_members = 500`);
    const tap = await world.tap();
    const ana = await world.player();
    const { id: guild } = (await ana.call("guild.create", { name: "Owls" })).guild;
    // Long ids fill a message with fewer members: about 255.
    const ids = Array.from({ length: 270 }, (_, index) => String(1000 + index).padEnd(64, "x"));
    for (const id of ids) {
      const role = id === ids.at(-1) ? "officer" : "member";
      await world.cluster.call(world.node, "PUT", `/guilds/${guild}/members/${id}`, { role });
    }

    ana.tell({ do: "watch_guild" });

    const { members } = await ana.seen.find(
      "the whole roster",
      (report) => report.saw === "roster" && report.members.length > ids.length,
    );
    const { event } = await tap.frames.find(
      "the snapshot",
      (frame) => frame.event?.ev === "guild.snapshot",
    );
    assert.ok(event.members.length < members.length, "the snapshot held the whole roster");
    // The node's reading of Redis's clock may step back a little between two joins.
    const joined = (/** @type {string} */ id) =>
      members.find((/** @type {Entry} */ member) => member.id === id).joined;
    const bySeniority = ids.slice(0, -1).sort((one, other) => joined(one) - joined(other));
    assert.deepEqual(
      members.map((/** @type {Entry} */ { id }) => id),
      [ana.id, ids.at(-1), ...bySeniority],
    );
  },
};
