// A channel in words. The names of rooms' and whispers' channels mean nothing to a reader.
/** @import { Api } from "../api.js" */
/** @import { Room, User } from "../types.js" */
/** @import { Child } from "../../shared/dom.js" */
import { el } from "../../shared/dom.js";
import { nullIf, path } from "../api.js";
import { code, hashOf, roomLink, userLink } from "./labels.js";

/**
 * @typedef {object} Place
 * @property {string} channel
 * @property {{ id: string, name: string } | null} [room] Of a room or team. Null if it has ended.
 * @property {User[]} [between] Of a whisper, where they are known.
 */

const ROOM_CHANNEL = /^room:(?<room>.+)$|^team:(?<teamRoom>.+):(?<team>[^:]+)$/;
const REMEMBER_MS = 30_000;

/** @type {Map<string, Promise<Place["room"]>>} Lists are polled, and name the same few rooms. */
const rooms = new Map();

/**
 * @param {Api} api
 * @param {string | null | undefined} channel
 * @param {User[]} [between]
 * @returns {Promise<Place | null>}
 */
export async function placeOf(api, channel, between) {
  if (!channel) return null;
  const { room, teamRoom } = channel.match(ROOM_CHANNEL)?.groups ?? {};
  const id = room ?? teamRoom;
  if (!id) return { channel, between };
  if (!rooms.has(id)) {
    rooms.set(id, readRoom(api, id));
    setTimeout(() => rooms.delete(id), REMEMBER_MS);
  }
  return { channel, room: await rooms.get(id) };
}

/**
 * @param {Api} api
 * @param {string} id
 */
async function readRoom(api, id) {
  try {
    /** @type {{ room: Room } | null} */
    const answer = await nullIf("not_found", api.get(path`/rooms/${id}`));
    return answer && { id, name: answer.room.name };
  } catch {
    // The list is worth showing without the name.
    return { id, name: id };
  }
}

/**
 * What follows "in".
 *
 * @param {Place} place
 * @returns {Child[]}
 */
export function drawPlace({ channel, room, between }) {
  if (room !== undefined) {
    const team = channel.match(ROOM_CHANNEL)?.groups?.team;
    const whole = room ? ["the room ", roomLink(room)] : ["a room that has ended"];
    return team ? [`team ${team} of `, ...whole] : whole;
  }
  if (channel.startsWith("party:")) return ["a party’s chat"];
  if (channel.startsWith("guild:")) {
    return [el("a", { href: hashOf("guilds", channel.slice("guild:".length)) }, "a guild’s chat")];
  }
  if (!channel.startsWith("dm:")) return [code(channel)];
  const [one, other] = between ?? [];
  if (!one || !other) return ["whispers with one player"];
  return ["whispers between ", userLink(one), " and ", userLink(other)];
}
