/** @import { RoomList } from "../client/room-list.js" */
/** @import { Seat } from "../client/seat.js" */
import { find } from "./dom.js";
import { askToJoin } from "./join-form.js";
import { showError, toast } from "./toast.js";

const QUICK_ROOM = { name: "Quick match", capacity: 4, meta: { map: "Harbour" } };

/**
 * The ways into a room besides the list: quick join, a recommendation and a code.
 *
 * @param {RoomList} list
 * @param {Seat} seat
 */
export function mountWaysIn(list, seat) {
  async function recommend() {
    const held = await list.holdRecommended();
    if (!held) return toast("No room has a seat to hold. Try a quick join.");
    find("offer-name", HTMLElement).textContent = held.name;
    find("offer-accept", HTMLElement).onclick = () => seat.join({ room: held.id }).catch(showError);
    find("offer-dialog", HTMLDialogElement).showModal();
  }

  find("quick-join", HTMLElement).onclick = () =>
    seat.quickJoin({ bucket: list.bucket, ...QUICK_ROOM }).catch(showError);
  find("recommend", HTMLElement).onclick = () => recommend().catch(showError);
  find("enter-code", HTMLElement).onclick = () => askToJoin(seat);
  seat.changed.listen(() => (find("ways-in", HTMLElement).hidden = seat.room !== null));
}
