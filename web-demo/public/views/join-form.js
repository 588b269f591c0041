/** @import { Client } from "../lobbyd.js" */
import { onSubmit } from "../shared/presses.js";
import { codeIn } from "../state/join-code.js";
import { company } from "../state/own-party.js";
import { hasReason, isRefusal } from "../state/refusals.js";
import { find } from "./dom.js";
import { explain, toast } from "./toast.js";

const UNKNOWN_CODE = "No room has that code. Check it, or ask for a new one.";

const dialog = find("join-dialog", HTMLDialogElement);
const form = find("join-form", HTMLFormElement);
const code = find("join-code", HTMLInputElement);
const password = find("join-password", HTMLInputElement);
const refusal = find("join-refusal", HTMLElement);

/** @typedef {{ room: string, spectate?: boolean } | { code: string }} Target */

/**
 * Joins a room without knowing whether it has a password.
 *
 * @param {Client} client
 * @param {Target} target
 */
export async function joinOrAsk(client, target) {
  try {
    await client.room.join({ ...target, ...company(client) });
  } catch (error) {
    if (!isRefusal(error, "wrong_password")) throw error;
    askToJoin(client, target);
  }
}

/**
 * Asks for a room's password and, without a target, for its code too.
 *
 * @param {Client} client
 * @param {Target} [target]
 * @param {(password: string) => void} [onBusy] Takes over if only the player's own room or queue is in the way.
 */
export function askToJoin(client, target, onBusy) {
  form.reset();
  refusal.textContent = "";
  code.disabled = find("join-code-row", HTMLElement).hidden = target !== undefined;
  find("join-cancel", HTMLButtonElement).onclick = () => dialog.close();
  onSubmit(form, async () => {
    try {
      const room = target ?? { code: codeIn(code.value) };
      await client.room.join({ ...room, password: password.value, ...company(client) });
      dialog.close();
    } catch (error) {
      if (onBusy && (hasReason(error, "in_room") || hasReason(error, "in_queue"))) {
        onBusy(password.value);
        return dialog.close();
      }
      const text = !target && isRefusal(error, "not_found") ? UNKNOWN_CODE : explain(error);
      if (dialog.open) refusal.textContent = text;
      else toast(text);
    }
  });
  dialog.showModal();
}
