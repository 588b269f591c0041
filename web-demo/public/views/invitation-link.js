/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { LINK_PREFIX } from "../state/join-code.js";
import { company } from "../state/own-party.js";
import { hasReason, isRefusal } from "../state/refusals.js";
import { ask } from "./ask.js";
import { find } from "./dom.js";
import { askToJoin } from "./join-form.js";
import { explain, toast } from "./toast.js";

/** @param {string} code */
export function linkTo(code) {
  return new URL(LINK_PREFIX + code, location.href).href;
}

export function invitedCode() {
  return location.hash.startsWith(LINK_PREFIX) ? location.hash.slice(LINK_PREFIX.length) : "";
}

/**
 * Takes the player to the room that the page's address names.
 *
 * @param {Lobby} lobby
 */
export function followInvitationLinks({ client, seat }) {
  /**
   * Ends when the player is in the room, gives up, or finds that there is no such room.
   *
   * @param {string} code
   * @param {string} [password]
   */
  async function join(code, password) {
    try {
      await client.room.join({ code, password, ...company(client) });
    } catch (error) {
      if (isRefusal(error, "wrong_password")) {
        const typed = await askForPassword(code);
        if (typed !== undefined) await join(code, typed);
      } else if (isRefusal(error, "not_found") || isRefusal(error, "bad_request")) {
        toast("That invitation leads to no room any more.");
      } else if (await askToGoOn(error)) await join(code, password);
    }
  }

  /**
   * @param {string} code
   * @returns The password, if the player must leave their own room or queue before it lets them in.
   */
  async function askForPassword(code) {
    /** @type {string | undefined} */
    let typed;
    askToJoin(client, { code }, (password) => (typed = password));
    await closing("join-dialog");
    return typed;
  }

  /** @param {unknown} error */
  function askToGoOn(error) {
    // The server gives the other room's own refusals first, so nobody leaves theirs in vain.
    if (seat.room && hasReason(error, "in_room")) {
      const leave = () => seat.room && client.room.leave();
      return agrees("You would leave the room that you are in.", "Leave and join", leave);
    }
    if (client.entry && hasReason(error, "in_queue")) {
      const leave = () => client.entry && client.queue.leave({ queue: client.entry.queue });
      return agrees("You would leave the queue that you are in.", "Leave and join", leave);
    }
    return agrees(explain(error), "Try again", () => {});
  }

  async function follow() {
    const code = invitedCode();
    if (!code) return;
    // Until this ends the link stays in the address, so that a reload takes it up again.
    if (code.toUpperCase() !== seat.room?.code) await join(code);
    if (invitedCode() === code) history.replaceState(null, "", location.pathname + location.search);
  }

  addEventListener("hashchange", follow);
  follow();
}

/**
 * @param {string} text
 * @param {string} verb
 * @param {() => unknown} prepare
 */
async function agrees(text, verb, prepare) {
  let agreed = false;
  async function act() {
    await prepare();
    agreed = true;
  }
  ask({ title: ["Follow the invitation?"], fields: [el("p", {}, text)], verb, act });
  await closing("ask-dialog");
  return agreed;
}

/** @param {string} id */
function closing(id) {
  const dialog = find(id, HTMLDialogElement);
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
