/** @import { Listing } from "../../protocol.js" */
/** @import { Presence } from "../client/presence.js" */
/** @import { RoomList } from "../client/room-list.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, make, words } from "./dom.js";
import { askToJoin } from "./join-form.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/**
 * The live room list.
 *
 * @param {RoomList} list
 * @param {Seat} seat
 * @param {Presence} presence
 */
export function mountLobby(list, seat, presence) {
  const bucket = find("bucket", HTMLSelectElement);
  const search = find("search", HTMLInputElement);
  const empty = find("rooms-empty", HTMLElement);
  const rows = new Rows(find("rooms", HTMLElement), drawRow);

  /** @param {Listing} room */
  function toRow(room) {
    return {
      key: room.id,
      name: room.name,
      players: room.players,
      capacity: room.capacity,
      guarded: room.has_password,
      notes: [
        typeof room.meta.map === "string" && room.meta.map,
        room.has_password && "password",
        room.host && presence.people.get(room.host)?.online === false && "host away",
        room.id === seat.room?.id && "your room",
      ].filter(Boolean),
      seated: seat.room !== null,
    };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ key, name, players, capacity, guarded, notes, seated }) {
    const onclick = () =>
      guarded ? askToJoin(seat, key) : seat.join({ room: key }).catch(showError);
    return make(
      "li",
      {},
      make("div", { className: "grow" }, words("name", name), words("note", notes.join(" · "))),
      make("progress", { value: players, max: capacity, ariaHidden: "true" }),
      make("span", { className: "seats" }, `${players}/${capacity}`),
      make("button", { onclick, disabled: seated, ariaLabel: `Join ${name}` }, "Join"),
    );
  }

  function render() {
    rows.show((list.rooms ?? []).map(toRow));
    empty.hidden = Boolean(list.rooms?.length);
    if (!list.rooms) empty.textContent = "Loading…";
    else if (list.filter.name) empty.textContent = "No open room has that name.";
    else empty.textContent = "No open rooms. A new one shows here at once.";
  }

  const watch = () => list.watch(bucket.value, search.value ? { name: search.value } : {});
  bucket.onchange = watch;
  search.oninput = watch;
  list.failed.listen(showError);
  for (const { changed } of [list, seat, presence]) changed.listen(render);
  render();
}
