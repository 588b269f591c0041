/** @import { Room } from "../../protocol.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, onSubmit } from "./dom.js";
import { showError } from "./toast.js";

/**
 * From getting ready to the ticket, and back for a rematch. The host runs the game.
 *
 * @param {Seat} seat
 */
export function mountMatch(seat) {
  const character = find("character", HTMLSelectElement);
  const ready = find("ready", HTMLButtonElement);
  const startForm = find("start-form", HTMLFormElement);
  const address = find("address", HTMLInputElement);
  const finish = find("finish", HTMLButtonElement);

  character.onchange = () =>
    seat.setMember({ data: { character: character.value } }).catch(showError);
  ready.onclick = () => seat.setMember({ ready: !seat.me?.ready }).catch(showError);
  onSubmit(startForm, () => seat.start(address.value.trim()).catch(showError));
  finish.onclick = () => seat.finish().catch(showError);
  find("renew-ticket", HTMLElement).onclick = () => seat.renewTicket().catch(showError);

  seat.changed.listen(() => {
    const { room, me, isHost, ticket } = seat;
    if (!room || !me) return;
    const obstacle = obstacleToStarting(room);
    find("match-hint", HTMLElement).textContent = obstacle ?? "The host can start the match.";

    find("before-match", HTMLElement).hidden = room.state !== "waiting";
    character.value = String(me.data?.character ?? "");
    ready.hidden = isHost;
    ready.ariaPressed = String(me.ready);
    startForm.hidden = !isHost;
    find("start", HTMLButtonElement).disabled = obstacle !== null;

    find("in-match", HTMLElement).hidden = room.state !== "playing";
    find("match-address", HTMLElement).textContent = ticket?.address ?? "…";
    find("match-ticket", HTMLElement).textContent = ticket
      ? (ticket.ticket ?? "None: this server has no rooms.ticket_secret.")
      : "…";
    finish.hidden = !isHost;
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
