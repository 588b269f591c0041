/** @import { Presence } from "../client/presence.js" */
import { find, make } from "./dom.js";
import { drawName, drawStatusDot } from "./player.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/**
 * Who is online.
 *
 * @param {Presence} presence
 */
export function mountPeople(presence) {
  const count = find("online-count", HTMLElement);
  const rows = new Rows(find("people", HTMLElement), drawRow);

  presence.failed.listen(showError);
  presence.changed.listen(() => {
    count.textContent = presence.count === null ? "" : `${presence.count} online`;
    const people = [...presence.people.values()].flatMap(({ id, name, online }) =>
      name && online !== undefined ? [{ key: id, name, online }] : [],
    );
    people.sort((a, b) => Number(b.online) - Number(a.online) || a.name.localeCompare(b.name));
    rows.show(people);
  });
}

/** @param {{ key: string, name: string, online: boolean }} person */
function drawRow({ key, name, online }) {
  const state = online ? "online" : "offline";
  return make("li", { className: state }, drawStatusDot(state), drawName({ id: key, name }));
}
