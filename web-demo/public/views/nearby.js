/** @import { NearbyPlace, NearbyRoom, NearbyUser } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { isUsable } from "../shared/focus.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions } from "./controls.js";
import { find, icon, words } from "./dom.js";
import { joinOrAsk } from "./join-form.js";
import { placeOf, pointOut } from "./nearby-map.js";
import { drawAvatar, drawName } from "./player.js";
import { redrawOn } from "./redraw.js";
import { explain } from "./toast.js";

const READ_EVERY_MS = 3000;

/** @typedef {{ user: NearbyUser } | { room: NearbyRoom, seated: boolean } | { place: NearbyPlace }} Thing */

/**
 * The list of what is around the player's pin.
 *
 * @param {Lobby} lobby
 */
export function mountNearby({ client, nearby, seat }) {
  const panel = find("nearby", HTMLElement);
  const opener = find("to-nearby", HTMLElement);
  const radius = find("nearby-radius", HTMLSelectElement);
  const clear = find("clear-pin", HTMLButtonElement);
  const list = find("nearby-list", HTMLElement);
  const rows = new Rows(list, drawRow);

  /** @param {Thing & { key: string, distance: number }} row */
  function drawRow(row) {
    const { key, distance } = row;
    const away = `${Math.round(distance)} m`;
    /** @type {(title: HTMLElement, kind: string) => HTMLElement} */
    const lines = (title, kind) =>
      el("div", { class: "grow lines" }, title, el("span", { class: "note" }, `${away} · ${kind}`));
    if ("user" in row) {
      return el(
        "li",
        { "data-key": key },
        drawAvatar(row.user),
        lines(drawName(row.user), "player"),
      );
    }
    if ("place" in row) {
      const { name, symbol } = placeOf(row.place);
      const sign = el("span", { class: "sign place" }, icon(symbol));
      return el("li", { "data-key": key }, sign, lines(words("name", name), "place"));
    }
    const { id, name, players, capacity } = row.room;
    return el(
      "li",
      { "data-key": key },
      el("span", { class: "sign room" }, icon("play")),
      lines(words("name", name), `room, ${players}/${capacity}`),
      drawActions(
        !row.seated &&
          drawAction("Join", () => joinOrAsk(client, { room: id }), {
            "aria-label": `Join ${name}`,
          }),
      ),
    );
  }

  function allRows() {
    const { users = [], rooms = [], places = [] } = nearby.found ?? {};
    const seated = seat.room !== null;
    return [
      ...users.map((user) => ({ key: `user ${user.id}`, distance: user.distance, user })),
      ...rooms.map((room) => ({ key: `room ${room.id}`, distance: room.distance, room, seated })),
      ...places.map((place) => ({ key: `place ${place.id}`, distance: place.distance, place })),
    ].sort((a, b) => a.distance - b.distance);
  }

  function summary() {
    const { pin, found, error } = nearby;
    if (error) return explain(error);
    if (!pin) return "Nobody can find you until you drop a pin.";
    if (!found) return "Looking around…";
    const isEmpty = Object.values(found).every(({ length }) => length === 0);
    return isEmpty
      ? "Nothing is this near. Move the pin, or look farther."
      : "Nearest to your pin:";
  }

  opener.addEventListener("click", () => nearby.refresh());
  radius.value = String(nearby.radius);
  radius.onchange = () => {
    nearby.radius = Number(radius.value);
    nearby.refresh();
  };
  clear.onclick = () => {
    nearby.place(null);
    nearby.refresh();
    find("nearby-map", HTMLElement).focus();
  };
  for (const type of ["pointerover", "focusin"]) {
    panel.addEventListener(type, ({ target }) => {
      if (target instanceof Element) pointOut(target.closest("li")?.dataset.key);
    });
  }
  setInterval(() => isUsable(panel) && !document.hidden && nearby.refresh(), READ_EVERY_MS);

  redrawOn([nearby.changed, seat], () => {
    opener.classList.toggle("pinned", nearby.pin !== null);
    clear.disabled = nearby.pin === null;
    setText(find("nearby-summary", HTMLElement), summary());
    rows.show(allRows());
  });
}
