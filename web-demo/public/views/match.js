/** @import { Room } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { MOST_PLAYERS } from "../state/rules.js";
import { action } from "./controls.js";
import { find } from "./dom.js";
import { redrawOn } from "./redraw.js";
import { showError } from "./toast.js";

/**
 * From getting ready to the start, and back for a rematch. A match on a game server shows its ticket.
 *
 * @param {Lobby} lobby
 */
export function mountMatch({ client, seat }) {
  const character = find("character", HTMLSelectElement);
  const ready = find("ready", HTMLButtonElement);
  const startForm = find("start-form", HTMLFormElement);
  const start = find("start", HTMLButtonElement);
  const inMatch = find("in-match", HTMLElement);
  const kind = find("match-kind", HTMLSelectElement);
  const address = find("address", HTMLInputElement);
  const hintLine = find("match-hint", HTMLElement);
  const finish = find("finish", HTMLButtonElement);
  /** The room that `kind` was chosen for. */
  let chosenIn = "";

  character.onchange = () =>
    client.room.setMember({ data: { character: character.value } }).catch(showError);
  ready.onclick = action(() => client.room.setMember({ ready: !seat.me?.ready }));
  startForm.onsubmit = action(
    () =>
      start.ariaDisabled === "true" ||
      client.room.start(
        kind.value === "relay" ? { relay: true } : { address: address.value.trim() || undefined },
      ),
  );
  const offerAddress = () => (address.hidden = kind.value === "relay");
  kind.onchange = offerAddress;
  finish.onclick = action(() => client.room.finish());
  find("renew-ticket", HTMLElement).onclick = action(() => client.room.get());

  redrawOn([seat], () => {
    const { room, me, isHost, ticket } = seat;
    if (!room) return;
    const obstacle = obstacleToStarting(room);
    const outlook =
      obstacle ?? (isHost ? "All set. Start when you like." : "All set. The host can start.");
    const hint = me ? outlook : `You are watching. ${outlook}`;
    // Writing the same words again would have a screen reader repeat them.
    if (hintLine.textContent !== hint) hintLine.textContent = hint;

    find("before-match", HTMLElement).hidden = !me || room.state !== "waiting";
    character.value = String(Object(me?.data).character ?? "");
    ready.hidden = isHost;
    ready.ariaPressed = String(me?.ready ?? false);
    startForm.hidden = !isHost;
    const isTooLarge = room.capacity > MOST_PLAYERS;
    find("kind-relay", HTMLOptionElement).disabled = isTooLarge;
    if (isTooLarge) kind.value = "server";
    else if (room.id !== chosenIn) kind.value = "relay";
    chosenIn = room.id;
    offerAddress();
    // Not `disabled`, so that it keeps the focus while the host waits.
    start.ariaDisabled = String(obstacle !== null);

    const isOnServer = room.state === "playing" && !room.relay;
    const begins = inMatch.hidden && isOnServer;
    inMatch.hidden = !isOnServer;
    if (begins) inMatch.scrollIntoView({ block: "center" });
    find("match-address", HTMLElement).textContent = ticket?.address ?? "…";
    find("match-ticket", HTMLElement).textContent = ticket
      ? (ticket.ticket ?? "None: this server has no rooms.ticket_secret.")
      : "…";
    // The backend ends the matches that it gave a server.
    finish.hidden = !isHost || !room.player_hosted;
  });
}

/** @param {Room} room */
function obstacleToStarting({ state, members, host, min_players }) {
  if (state === "starting") return "Waiting for a game server.";
  if (state === "playing") return "The match is on. Your seat is kept, even through a reload.";
  if (members.length < min_players) return `Waiting for ${min_players} players.`;
  if (members.some(({ connected }) => !connected)) return "Waiting for everybody to reconnect.";
  if (members.some(({ id, ready }) => !ready && id !== host))
    return "Waiting for everybody to be ready.";
  return null;
}
