/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions } from "./controls.js";
import { find } from "./dom.js";
import { drawAvatar, drawName } from "./player.js";

/**
 * The block list.
 *
 * @param {Lobby} lobby
 */
export function mountBlocks({ blocks }) {
  const rows = new Rows(find("blocks", HTMLElement), drawRow);

  /** @param {{ key: string, user: User }} row */
  function drawRow({ user }) {
    const unblock = drawAction("Unblock", () => blocks.unblock(user.id), {
      "aria-label": `Unblock ${user.name}`,
    });
    return el(
      "li",
      {},
      drawAvatar(user),
      el("div", { class: "grow" }, drawName(user)),
      drawActions(unblock),
    );
  }

  blocks.changed.listen(() => rows.show(blocks.users.map((user) => ({ key: user.id, user }))));
}
