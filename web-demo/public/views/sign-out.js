/** @import { Client, User } from "../lobbyd.js" */
/** @import { Logins } from "../state/logins.js" */
import { el } from "../shared/dom.js";
import { isGuest } from "../state/logins.js";
import { unsentBy } from "../state/outbox.js";
import { ignoreRefusal } from "../state/refusals.js";
import { ask, labelled } from "./ask.js";
import { words } from "./dom.js";

const LEAVE_WITHIN_MS = 3000;
const FOR_GOOD =
  "A guest has no password. Once forgotten, their friends, whispers and scores are lost for good.";

/**
 * Signs out, having asked first if anything could be lost.
 *
 * @param {Client} client
 * @param {Logins} logins
 */
export async function askToSignOut(client, logins) {
  const { me } = client;
  if (!me) return;
  const forget = el("input", { type: "checkbox" });
  const warnings = warningsFor(client, me);
  const act = async () => {
    await leaveEverything(client);
    client.close();
    if (forget.checked) logins.forget(me);
    else logins.signOut(me);
    // A reload leaves nothing of one player on the page for the next.
    location.reload();
  };
  if (!isGuest(me) && warnings.length === 0) return act();

  const forGuests = [
    el("p", {}, "This browser keeps ", words("name", me.name), ", so you can continue later."),
    labelled("Forget this guest instead", forget),
    el("p", { class: "note" }, FOR_GOOD),
  ];
  ask({
    title: ["Sign out?"],
    fields: [...warnings.map((text) => el("p", {}, text)), ...(isGuest(me) ? forGuests : [])],
    verb: "Sign out",
    act,
  });
}

/**
 * @param {User} guest
 * @param {Logins} logins
 */
export function askToForget(guest, logins) {
  ask({
    title: ["Forget ", words("name", guest.name), "?"],
    fields: [el("p", {}, FOR_GOOD)],
    verb: "Forget",
    act: () => logins.forget(guest),
  });
}

/**
 * @param {Client} client
 * @param {User} me
 */
function warningsFor({ state, entry, myParty, seat }, me) {
  const unsent = unsentBy(me.id).length;
  const places = new Intl.ListFormat("en-GB").format(
    [entry && "the queue", myParty && "your party", seat.room && "your room"].flatMap((place) =>
      place ? [place] : [],
    ),
  );
  const leaving =
    state === "online"
      ? isGuest(me) && `You will leave ${places}.`
      : `You are offline, so you stay in ${places} until the server stops waiting for you.`;
  return [
    places && leaving,
    unsent > 0 && `${unsent} unsent ${unsent === 1 ? "message" : "messages"} will be discarded.`,
  ].flatMap((text) => text || []);
}

/**
 * Otherwise the others would wait for the player until each grace time ends.
 *
 * @param {Client} client
 */
async function leaveEverything(client) {
  if (client.state !== "online") return;
  async function leave() {
    // The room comes last, because the queue or the party's leader can still give the player one.
    if (client.entry) await client.queue.leave({ queue: client.entry.queue }).catch(ignoreRefusal);
    if (client.myParty) await client.party.leave().catch(ignoreRefusal);
    if (client.seat.room) await client.room.leave().catch(ignoreRefusal);
  }
  await Promise.race([leave(), new Promise((timeUp) => setTimeout(timeUp, LEAVE_WITHIN_MS))]);
}
