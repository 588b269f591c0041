/** @import { Api, Cursor } from "../api.js" */
/** @import { Bucket, Room, View } from "../types.js" */
import { el } from "../parts/dom.js";
import { formatCount, plural } from "../parts/format.js";
import {
  aside,
  code,
  gauge,
  hashOf,
  relativeTime,
  tag,
  userLink,
  written,
} from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list, table } from "../parts/rows.js";

const MEMBERS_UNFOLDED = 6;
const STATES = /** @type {const} */ ({
  waiting: ["Waiting", "good"],
  starting: ["Starting", "warn"],
  playing: ["Playing", "accent"],
});

/**
 * @param {Api} api
 * @returns {View}
 */
export function roomsView(api) {
  let chosen = "";

  const buckets = pagedPanel({
    title: "Buckets",
    rows: list("choices", ({ bucket }) => bucket, bucketLink),
    empty: blank("rooms", "No buckets", "One appears with its first room."),
    async load(cursor) {
      /** @type {{ buckets: Bucket[], next: Cursor }} */
      const page = await api.get("/buckets", { cursor, limit: 20 });
      if (!chosen && page.buckets[0]) {
        choose(page.buckets[0].bucket);
        rooms.refresh();
      }
      return [
        page.buckets.map((each) => ({ ...each, current: each.bucket === chosen })),
        page.next,
      ];
    },
  });

  const rooms = pagedPanel({
    title: "Rooms",
    rows: table((/** @type {Room} */ room) => room.id, {
      Room: (room) => [el("b", {}, written(room.name)), aside(code(room.id))],
      State: stateTags,
      Seats: ({ players, capacity }) => gauge(`${players}/${capacity}`, players / capacity),
      Members: members,
      Created: (room) => relativeTime(room.created),
    }),
    empty: blank("rooms", "No rooms", "Rooms show here while they last, joinable or not."),
    async load(cursor) {
      if (!chosen) return [[], null];
      /** @type {{ rooms: Room[], next: Cursor }} */
      const page = await api.get("/rooms", { bucket: chosen, cursor });
      return [page.rooms, page.next];
    },
  });

  /** @param {string} bucket */
  function choose(bucket) {
    chosen = bucket;
    rooms.heading.textContent = `Rooms in ${bucket}`;
    rooms.reset();
  }

  return {
    root: el("div", { class: "split" }, buckets.root, rooms.root),
    open(bucket) {
      if (bucket && bucket !== chosen) choose(bucket);
    },
    refresh: () => Promise.all([buckets.refresh(), rooms.refresh()]),
  };
}

/** @param {Bucket & { current: boolean }} bucket */
function bucketLink({ bucket, rooms, joinable, current }) {
  const counts = aside(`${plural(rooms, "room")}, ${formatCount(joinable)} joinable`);
  const attributes = { href: hashOf("rooms", bucket), "aria-current": current && "true" };
  return [el("a", attributes, el("b", {}, bucket), counts)];
}

/** @param {Room} room */
function stateTags({ state, visibility, locked, has_password }) {
  const [label, tone] = STATES[state];
  return el(
    "div",
    { class: "tags" },
    tag(label, tone),
    visibility === "private" && tag("Private"),
    locked && tag("Locked"),
    has_password && tag("Password"),
  );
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
