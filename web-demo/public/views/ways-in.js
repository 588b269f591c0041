/** @import { Lobby } from "../state/lobby.js" */
import { twoTeams } from "../state/game.js";
import { company } from "../state/own-party.js";
import { GAME } from "../state/rules.js";
import { action } from "./controls.js";
import { find } from "./dom.js";
import { askToJoin } from "./join-form.js";
import { redrawOn } from "./redraw.js";
import { toast } from "./toast.js";

const QUICK_SEATS = 4;
const QUICK_SPECTATORS = 4;

/**
 * The ways into a room besides the list: quick join, a recommendation and a code.
 *
 * @param {Lobby} lobby
 */
export function mountWaysIn({ client, browser, seat, queues }) {
  /** These find a seat to play in, even while the list shows matches to watch. */
  function wanted() {
    const { spectate, state, ...rest } = browser.filter;
    return { bucket: browser.list.bucket, filter: spectate ? rest : { ...rest, state } };
  }

  function quickJoin() {
    const create = {
      name: "Quick match",
      capacity: QUICK_SEATS,
      spectators: QUICK_SPECTATORS,
      late_join: true,
      teams: twoTeams(QUICK_SEATS),
      meta: { game: GAME, map: find("filter-map", HTMLSelectElement).value || "Harbour" },
    };
    return client.room.quickJoin({ ...wanted(), create, ...company(client) });
  }

  async function recommend() {
    const { rooms, held } = await client.lobby.recommend({ ...wanted(), limit: 1, hold: true });
    const offered = rooms.find(({ id }) => id === held);
    if (!offered) return toast("No room has a seat to hold. Try a quick join.");
    find("offer-name", HTMLElement).textContent = offered.name;
    find("offer-accept", HTMLElement).onclick = action(() =>
      client.room.join({ room: offered.id, ...company(client) }),
    );
    find("offer-dialog", HTMLDialogElement).showModal();
  }

  find("quick-join", HTMLElement).onclick = action(quickJoin);
  find("recommend", HTMLElement).onclick = action(recommend);
  find("enter-code", HTMLElement).onclick = () => askToJoin(client);
  redrawOn([seat, queues.changed], () => {
    find("ways-in", HTMLElement).hidden = seat.room !== null || client.entry !== null;
  });
}
