/** @import { Lobby } from "../state/lobby.js" */
import { isRefusal } from "../state/refusals.js";
import { ask } from "./ask.js";
import { make } from "./dom.js";
import { joinOrAsk } from "./join-form.js";
import { explain, toast } from "./toast.js";

/** In the fragment, which keeps the code out of servers' and proxies' logs. */
const PREFIX = "#join=";

/** @param {string} code */
export function linkTo(code) {
  return new URL(PREFIX + code, location.href).href;
}

export function invitedCode() {
  return location.hash.startsWith(PREFIX) ? location.hash.slice(PREFIX.length) : "";
}

/**
 * Takes the player to the room that the page's address names.
 *
 * @param {Lobby} lobby
 */
export function followInvitationLinks({ client, seat }) {
  /** @param {string} code */
  async function join(code) {
    try {
      await joinOrAsk(client, { code });
    } catch (error) {
      if (isRefusal(error, "already_in_room")) askToMove(code);
      else if (isRefusal(error, "not_found")) toast("That invitation leads to no room any more.");
      else toast(explain(error));
    }
  }

  /** @param {string} code */
  function askToMove(code) {
    ask({
      title: ["Follow the invitation?"],
      fields: [make("p", {}, "You would leave the room that you are in.")],
      verb: "Leave and join",
      async act() {
        if (seat.room) await client.room.leave();
        await join(code);
      },
    });
  }

  function follow() {
    const code = invitedCode();
    if (!code) return;
    // Or a reload would join again.
    history.replaceState(null, "", location.pathname + location.search);
    join(code);
  }

  addEventListener("hashchange", follow);
  follow();
}
