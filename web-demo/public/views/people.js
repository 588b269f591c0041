/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { find } from "./dom.js";
import { drawAvatar, drawName } from "./player.js";
import { oncePerFrame, redrawOn } from "./redraw.js";

/**
 * Who is online.
 *
 * @param {Lobby} lobby
 */
export function mountPeople({ presence }) {
  const count = find("online-count", HTMLElement);
  const rows = new Rows(find("people", HTMLElement), drawRow);

  function render() {
    count.textContent = presence.count === null ? "" : `${presence.count} online`;
    rows.show(presence.people.map((person) => ({ key: person.id, ...person })));
  }

  redrawOn([presence.changed], oncePerFrame(render));
}

/** @param {{ key: string, id: string, name: string, online: boolean }} person */
function drawRow(person) {
  const state = person.online ? "online" : "offline";
  return el("li", { class: state }, drawAvatar(person, state), drawName(person));
}
