/** @import { Lobby } from "../state/lobby.js" */
import { isTyping } from "../shared/focus.js";
import { MODES, queueOf, resultOf, settingsOf } from "../state/game.js";
import { action } from "./controls.js";
import { find, words } from "./dom.js";
import { asTitle } from "./format.js";
import { redrawOn } from "./redraw.js";

const STATES = { waiting: "Gathering", starting: "Finding a server", playing: "Match on" };

/**
 * The banner of the player's own room: its name, its facts and the way out.
 *
 * @param {Lobby} lobby
 */
export function mountRoom({ client, seat }) {
  const panel = find("room", HTMLElement);
  const name = find("room-name", HTMLElement);
  const lock = find("lock-room", HTMLButtonElement);

  lock.onclick = action(() => client.room.update({ locked: !seat.room?.locked }));
  find("leave-room", HTMLButtonElement).onclick = action(() => client.room.leave());

  redrawOn([seat], () => {
    const { room } = seat;
    const entering = panel.hidden;
    panel.hidden = room === null;
    if (!room) return;
    const { map, region, rating } = settingsOf(room);
    const [queue, isOver] = [queueOf(room), resultOf(room) !== null];
    const facts = [
      isOver ? `${room.capacity} players` : `${room.players} of ${room.capacity} players`,
      queue && region.toUpperCase(),
      rating !== null && `rated ${rating}`,
      room.visibility === "private" && !queue && "private",
      room.guild && "guild\u00a0only",
      room.has_password && "password",
      room.late_join && "late\u00a0join",
      room.locked && "locked",
    ].filter(Boolean);
    const mode = queue ? "" : `${MODES.get(room.bucket) ?? room.bucket} · `;
    name.textContent = room.name === queue ? asTitle(queue) : room.name;
    find("room-banner", HTMLElement).dataset.map = map;
    find("room-state", HTMLElement).textContent =
      mode + (isOver ? "Match over" : room.relay ? "Coin Rush" : STATES[room.state]);
    find("room-facts", HTMLElement).replaceChildren(
      ...(map ? [words("name", map), " · "] : []),
      facts.join(" · "),
    );
    find("room-code", HTMLElement).textContent = room.code;
    find("room-tools", HTMLElement).hidden = isOver;
    find("room-code-chip", HTMLElement).hidden = find("invite", HTMLElement).hidden =
      Boolean(queue) && room.state !== "waiting";
    lock.textContent = room.locked ? "Unlock" : "Lock";
    lock.hidden = find("edit-room", HTMLElement).hidden = !seat.isHost || room.state !== "waiting";
    if (!entering) return;
    panel.scrollIntoView({ block: "start" });
    if (!isTyping()) name.focus();
  });
}
