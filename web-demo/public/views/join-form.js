/** @import { Seat } from "../client/seat.js" */
import { RequestError } from "../client/link.js";
import { find } from "./dom.js";
import { explain, toast } from "./toast.js";

const dialog = find("join-dialog", HTMLDialogElement);
const form = find("join-form", HTMLFormElement);
const code = find("join-code", HTMLInputElement);
const password = find("join-password", HTMLInputElement);
const refusal = find("join-refusal", HTMLElement);

/**
 * Joins a room of which only the id is known, and so not whether it has a password.
 *
 * @param {Seat} seat
 * @param {string} room
 */
export async function joinOrAsk(seat, room) {
  try {
    await seat.join({ room });
  } catch (error) {
    if (!(error instanceof RequestError && error.code === "wrong_password")) throw error;
    askToJoin(seat, room);
  }
}

/**
 * Asks for a room's password and, without the room's id, for its code too.
 *
 * @param {Seat} seat
 * @param {string} [room]
 */
export function askToJoin(seat, room) {
  form.reset();
  refusal.textContent = "";
  code.disabled = find("join-code-row", HTMLElement).hidden = room !== undefined;
  find("join-cancel", HTMLButtonElement).onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const target = room ? { room } : { code: code.value };
    try {
      await seat.join({ ...target, password: password.value });
      dialog.close();
    } catch (error) {
      if (dialog.open) refusal.textContent = explain(error);
      else toast(explain(error));
    }
  };
  dialog.showModal();
}
