/** @import { Lobby } from "../state/lobby.js" */
import { find } from "./dom.js";
import { asTitle } from "./format.js";
import { redrawOn } from "./redraw.js";
import { showError, toast } from "./toast.js";

const TICK_MS = 100;

/**
 * The dialog in which a match is on offer.
 *
 * @param {Lobby} lobby
 */
export function mountAccept({ client, queues }) {
  const dialog = find("accept-dialog", HTMLDialogElement);
  const accept = find("accept-match", HTMLButtonElement);
  const bar = find("accept-bar", HTMLProgressElement);
  const note = find("accept-note", HTMLElement);

  /** @param {"accept" | "leave"} op */
  function answer(op) {
    if (client.entry) client.queue[op]({ queue: client.entry.queue }).catch(showError);
  }

  function showTimeLeft() {
    const { entry } = client;
    if (!entry?.accept_by) return;
    bar.max = queues.get(entry.queue)?.accept_ms || 1;
    bar.value = entry.accept_by - queues.now;
    find("accept-time", HTMLElement).textContent = `${Math.ceil(bar.value / 1000)} s`;
  }

  accept.onclick = () => accept.ariaDisabled !== "true" && answer("accept");
  find("decline-match", HTMLElement).onclick = () => answer("leave");
  dialog.oncancel = (event) => {
    event.preventDefault();
    answer("leave");
  };
  setInterval(showTimeLeft, TICK_MS);

  redrawOn([queues.changed], () => {
    const { entry, me } = client;
    if (!entry?.accept_by) {
      if (entry && dialog.open) toast("Somebody did not accept. You keep your place in the queue.");
      return dialog.close();
    }
    const accepted = entry.members.some((one) => one.accepted && one.id === me?.id);
    const words = accepted ? "Waiting for the others:" : "Everybody must accept within";
    // Writing the same words again would have a screen reader repeat them.
    if (note.textContent !== words) note.textContent = words;
    find("accept-queue", HTMLElement).textContent = asTitle(entry.queue);
    accept.textContent = accepted ? "Accepted" : "Accept";
    accept.ariaDisabled = String(accepted);
    showTimeLeft();
    if (!dialog.open) dialog.showModal();
  });
}
