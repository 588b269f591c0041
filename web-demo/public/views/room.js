/** @import { Seat } from "../client/seat.js" */
import { find } from "./dom.js";
import { showError, toast } from "./toast.js";

/** @type {Record<string, string | undefined>} */
const WHY_SEAT_ENDED = {
  kicked: "The host removed you from the room.",
  timeout: "You were away too long and lost your seat.",
  closed: "The room was closed.",
};

/**
 * The frame of the player's own room: its name, its facts and the way out.
 *
 * @param {Seat} seat
 */
export function mountRoom(seat) {
  const panel = find("room", HTMLElement);
  const name = find("room-name", HTMLElement);
  const lock = find("lock-room", HTMLButtonElement);

  lock.onclick = () => seat.update({ locked: !seat.room?.locked }).catch(showError);
  find("leave-room", HTMLButtonElement).onclick = () => seat.leave().catch(showError);

  seat.lost.listen((reason) => {
    const why = WHY_SEAT_ENDED[reason];
    if (why) toast(why);
  });

  seat.changed.listen(() => {
    const { room } = seat;
    const entering = panel.hidden;
    panel.hidden = room === null;
    if (!room) return;
    name.textContent = room.name;
    find("room-facts", HTMLElement).textContent = [
      `${room.players} of ${room.capacity} players`,
      typeof room.meta.map === "string" && room.meta.map,
      room.visibility === "private" && "private",
      room.has_password && "password",
      room.locked && "locked",
    ]
      .filter(Boolean)
      .join(" · ");
    find("room-code", HTMLElement).textContent = room.code;
    lock.textContent = room.locked ? "Unlock" : "Lock";
    find("host-tools", HTMLElement).hidden = !seat.isHost || room.state !== "waiting";
    // The button that led here is gone, and the keyboard's focus with it.
    if (entering) name.focus();
  });
}
