/** @import { Client, Room, User } from "../lobbyd.js" */
/** @import { Guilds } from "../state/guilds.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { queueOf } from "../state/game.js";
import { GUILD_ROLES } from "./format.js";
import { isolated } from "./player.js";
import { toast } from "./toast.js";

/** A queue's players hear of their places this soon after their room has closed. */
const BACK_IN_QUEUE_WITHIN_MS = 5000;
const CALLED_OFF = "The match was called off";

/** @type {Record<string, string | undefined>} */
const WHY_SEAT_ENDED = {
  kicked: "The host removed you from the room.",
  timeout: "You were away too long and lost your seat.",
  away: "Your seat ended while you were away.",
  closed: "The room was closed.",
};

/**
 * Says what has happened to the player's room, party and guild, where the picture alone would not.
 *
 * @param {Lobby} lobby
 */
export function mountAnnouncements({ client, guilds }) {
  announceRoom(client);
  announceParty(client);
  announceGuild(guilds);
}

/** @param {Client} client */
function announceRoom(client) {
  const { seat } = client;
  let before = seat.room;
  let calledOffAt = -Infinity;

  function announceReturn() {
    if (!client.entry || performance.now() - calledOffAt > BACK_IN_QUEUE_WITHIN_MS) return;
    calledOffAt = -Infinity;
    toast(`${CALLED_OFF}. You are back in the queue, and keep your place.`);
  }

  seat.on("left", (reason) => {
    if (reason === "closed" && before?.state === "starting" && queueOf(before)) {
      calledOffAt = performance.now();
      toast(`${CALLED_OFF}.`);
      return announceReturn();
    }
    // The seat has ended with the membership, which has its own announcement.
    if (before?.guild && before.guild !== client.myGuild) return;
    const why = WHY_SEAT_ENDED[reason];
    if (why) toast(why);
  });
  client.on("entry", announceReturn);

  seat.on("change", () => {
    const [old, room] = [before, seat.room];
    before = room;
    if (!room || room.id !== old?.id) return;
    // Hosting a queue's match gives a player nothing to do.
    const newHost = room.host !== old.host && !queueOf(room);
    announce([
      old.state === "starting" && room.state === "waiting" && whyCalledOff(room),
      newHost && describeRole(client, room.members, room.host, "the host"),
      ...describeNewNames(old.members, room.members),
    ]);
  });
}

/** @param {Client} client */
function announceParty(client) {
  let before = client.myParty;
  client.on("party", (party) => {
    const old = before;
    before = party;
    if (!party || party.id !== old?.id) return;
    announce([
      party.leader !== old.leader &&
        describeRole(client, party.members, party.leader, "the party's leader"),
      ...describeNewNames(old.members, party.members),
    ]);
  });
}

/** @param {Guilds} guilds */
function announceGuild(guilds) {
  let { isOn, own, role } = guilds;
  guilds.changed.listen(() => {
    // The player's own row of a large roster may come after the guild.
    if (guilds.own && !guilds.role) return;
    const old = { isOn, own, role };
    ({ isOn, own, role } = guilds);
    if (!old.isOn || (own?.id === old.own?.id && role === old.role)) return;
    const name = isolated(own ?? old.own ?? { id: "", name: "" });
    toast(role ? `You are now ${GUILD_ROLES[role]} of ${name}.` : `You are no longer in ${name}.`);
  });
}

/** @param {(string | false)[]} news */
function announce(news) {
  if (news.some(Boolean)) toast(news.filter(Boolean).join(" "));
}

/** @param {Room} room */
function whyCalledOff({ members, min_players }) {
  const why = members.length < min_players ? "too few players are left" : "it got no game server";
  return `${CALLED_OFF}: ${why}.`;
}

/**
 * @param {Client} client
 * @param {readonly User[]} members
 * @param {string | null} holder
 * @param {string} role
 */
function describeRole({ me }, members, holder, role) {
  const member = members.find(({ id }) => id === holder);
  if (!member) return false;
  return holder === me?.id ? `You are now ${role}.` : `${isolated(member)} is now ${role}.`;
}

/**
 * @param {readonly User[]} before
 * @param {readonly User[]} members
 */
function describeNewNames(before, members) {
  return members.map((member) => {
    const old = before.find(({ id, name }) => id === member.id && name !== member.name);
    return old !== undefined && `${isolated(old)} is now called ${isolated(member)}.`;
  });
}
