/** @import { Message, User } from "../../protocol.js" */
import { Signal } from "../client/signal.js";
import { make, words } from "./dom.js";

/** @type {Signal<{ user: User, message?: Message }>} The player asked to see somebody's card. */
export const playerChosen = new Signal();

/**
 * A name that opens its player's card.
 *
 * @param {User} user
 * @param {Message} [message] One of theirs, for the card to offer actions on.
 */
export function drawName({ id, name }, message) {
  const onclick = () => playerChosen.emit({ user: { id, name }, message });
  const properties = { className: "player", ariaHasPopup: "dialog", onclick };
  return tint(make("button", properties, words("name", name)), id);
}

/**
 * @param {User} user
 * @param {string} [status]
 */
export function drawAvatar({ id, name }, status) {
  const initial = make("span", { className: "initial", ariaHidden: "true" });
  initial.dataset.letter = name.match(/[\p{L}\p{N}\p{Extended_Pictographic}]/u)?.[0] ?? "?";
  const dot = status !== undefined && drawStatusDot(status);
  return tint(make("span", { className: "avatar" }, initial, dot), id);
}

/** @param {string} status */
export function drawStatusDot(status) {
  return make("span", { className: `dot ${status}`, role: "img", ariaLabel: status });
}

/**
 * A colour of their own tells apart two players with one name.
 *
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string} id
 */
function tint(element, id) {
  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 359, 0);
  element.style.setProperty("--hue", String(hue));
  return element;
}
