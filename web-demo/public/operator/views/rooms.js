/** @import { Api, Cursor } from "../api.js" */
/** @import { Bucket, Room, View } from "../types.js" */
import { el, setChildren } from "../../shared/dom.js";
import { formatCount, plural } from "../parts/format.js";
import {
  aside,
  code,
  gauge,
  hashOf,
  relativeTime,
  roomLink,
  userLink,
  written,
} from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list, table } from "../parts/rows.js";
import { searchForm } from "../parts/search.js";
import { roomPage, stateTags } from "./room.js";

const MEMBERS_UNFOLDED = 6;

/**
 * @param {Api} api
 * @returns {View}
 */
export function roomsView(api) {
  let chosen = "";
  /** @type {ReturnType<typeof roomPage> | null} */
  let page = null;
  let wanted = "";
  const search = searchForm("Room name", "Search", (name) => hashOf("rooms", "", { name }));

  const buckets = pagedPanel({
    title: "Buckets",
    rows: list("choices", ({ bucket }) => bucket, bucketLink),
    empty: blank("rooms", "No buckets", "One appears with its first room."),
    async load(cursor) {
      /** @type {{ buckets: Bucket[], next: Cursor }} */
      const answer = await api.get("/buckets", { cursor, limit: 20 });
      if (!chosen && answer.buckets[0]) {
        choose(answer.buckets[0].bucket);
        rooms.refresh();
      }
      return [
        answer.buckets.map((each) => ({ ...each, current: each.bucket === chosen })),
        answer.next,
      ];
    },
  });

  const rooms = pagedPanel({
    title: "Rooms",
    rows: roomTable((room) => code(room.id)),
    empty: blank("rooms", "No rooms", "Rooms show here while they last, joinable or not."),
    async load(cursor) {
      if (!chosen) return [[], null];
      /** @type {{ rooms: Room[], next: Cursor }} */
      const answer = await api.get("/rooms", { bucket: chosen, cursor });
      return [answer.rooms, answer.next];
    },
  });

  const found = pagedPanel({
    title: "",
    rows: roomTable((room) => `in ${room.bucket}`),
    empty: blank(
      "rooms",
      "No room has that name",
      "Every bucket was searched, for any part of it.",
    ),
    load: (cursor) => api.search("/rooms", "rooms", { name: wanted, cursor, limit: 20 }),
  });

  /** @param {string} bucket */
  function choose(bucket) {
    chosen = bucket;
    rooms.heading.textContent = bucket ? `Rooms in ${bucket}` : "Rooms";
    rooms.reset();
  }

  const lists = el("div", { class: "split" }, buckets.root, rooms.root);
  const single = el("div");

  return {
    root: el("div", { class: "stack" }, search.root, lists, found.root, single),
    open(bucket, query) {
      const id = query.get("room");
      page = id ? roomPage(api, id) : null;
      setChildren(single, page?.root);
      search.input.value = wanted = query.get("name")?.trim() ?? "";
      lists.hidden = Boolean(page || wanted);
      found.root.hidden = Boolean(page || !wanted);
      if (bucket !== chosen) choose(bucket);
      setChildren(found.heading, "Rooms named ", written(`“${wanted}”`));
      found.reset();
      return page?.heading ?? (wanted ? found.heading : bucket ? rooms.heading : undefined);
    },
    refresh: () =>
      page?.refresh() ??
      (wanted ? found.refreshSeldom() : Promise.all([buckets.refresh(), rooms.refresh()])),
  };
}

/** @param {(room: Room) => Node | string} note What stands under its name. */
function roomTable(note) {
  return table((/** @type {Room} */ room) => room.id, {
    Room: (room) => [el("b", {}, roomLink(room)), aside(note(room))],
    State: stateTags,
    Seats: ({ players, capacity, spectators }) => [
      gauge(`${players}/${capacity}`, players / capacity),
      spectators.length > 0 && aside(`${spectators.length} watching`),
    ],
    Members: members,
    Created: (room) => relativeTime(room.created),
  });
}

/** @param {Bucket & { current: boolean }} bucket */
function bucketLink({ bucket, rooms, joinable, current }) {
  const counts = aside(`${plural(rooms, "room")}, ${formatCount(joinable)} joinable`);
  const attributes = { href: hashOf("rooms", bucket), "aria-current": current && "true" };
  return [el("a", attributes, el("b", {}, bucket), counts)];
}

/** @param {Room} room */
function members(room) {
  if (!room.members.length) return el("span", { class: "faint" }, "Nobody");
  const names = room.members.map((member) => {
    const notes = [member.id === room.host && "host", !member.connected && "away"].filter(Boolean);
    const note = notes.length > 0 && el("small", { class: "faint" }, ` ${notes.join(", ")}`);
    return el("span", {}, userLink(member), note);
  });
  const all = el("div", { class: "names" }, ...names);
  if (names.length <= MEMBERS_UNFOLDED) return all;
  return el("details", {}, el("summary", {}, plural(names.length, "member")), all);
}
