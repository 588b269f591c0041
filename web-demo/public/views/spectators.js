/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawTool } from "./controls.js";
import { find } from "./dom.js";
import { drawName } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * Who is watching the player's room.
 *
 * @param {Lobby} lobby
 */
export function mountSpectators({ client, seat }) {
  const rows = new Rows(find("spectator-list", HTMLElement), drawRow);

  /** @param {{ key: string, name: string, manageable: boolean }} row */
  function drawRow({ key: id, name, manageable }) {
    const kick = () => client.room.kick({ user: id });
    const tool = manageable && drawTool("close", `Kick ${name}`, kick);
    return el("li", {}, drawName({ id, name }), tool);
  }

  redrawOn([seat], () => {
    const spectators = seat.room?.spectators ?? [];
    const manageable = seat.isHost;
    find("spectators", HTMLElement).hidden = spectators.length === 0;
    rows.show(spectators.map(({ id, name }) => ({ key: id, name, manageable })));
  });
}
