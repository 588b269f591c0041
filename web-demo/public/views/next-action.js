import { isUsable } from "../shared/focus.js";

const IN_ROOM = ["#result-title", "#field", "#finish", "#renew-ticket", "#start", "#ready"];
const IN_LOBBY = ["#room-name", "#play-now", "#cancel-search"];

/** @type {Record<string, string[] | undefined>} By the part that had the focus, best first. */
const NEXT_ACTIONS = {
  login: IN_LOBBY,
  welcome: ["#field", ...IN_LOBBY],
  "ways-in": IN_LOBBY,
  rooms: ["#field", "#room-name"],
  "room-footer": IN_ROOM,
  "in-match": IN_ROOM,
  round: IN_ROOM,
  room: IN_LOBBY,
  matchmaking: ["#room-name", "#cancel-search", "#queues button", "#play-now"],
  notices: ["#edit-status"],
  unsent: ["#chat-log"],
  party: ["#party-invite", "#party-create", "#party-title", ...IN_LOBBY],
};

/**
 * Where the focus goes when its control has gone.
 *
 * @param {Element[]} around
 */
export function nextAction(around) {
  return around
    .flatMap(({ id }) => NEXT_ACTIONS[id] ?? [])
    .flatMap((selector) => [...document.querySelectorAll(selector)])
    .find(isUsable);
}
