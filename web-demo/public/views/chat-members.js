/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { mountShowMore } from "./controls.js";
import { find } from "./dom.js";
import { drawName } from "./player.js";

/**
 * How many are in the selected chat, and who.
 *
 * @param {Lobby} lobby
 */
export function mountChatMembers({ members }) {
  const toggle = find("chat-count", HTMLButtonElement);
  const drawer = find("chat-members", HTMLElement);
  const rows = new Rows(find("chat-member-list", HTMLElement), drawRow);

  toggle.onclick = () => {
    drawer.hidden = !drawer.hidden;
    toggle.ariaExpanded = String(!drawer.hidden);
  };
  mountShowMore("more-chat-members", members.list);
  members.list.changed.listen(() => {
    toggle.textContent = `${members.count ?? "…"} here`;
    const users = (members.list.items ?? []).map((user) => ({ key: user.id, user }));
    rows.show(users.sort((a, b) => a.user.name.localeCompare(b.user.name)));
  });
}

/** @param {{ key: string, user: User }} row */
function drawRow({ user }) {
  return el("li", {}, drawName(user));
}
