/** @import { Message, User } from "../lobbyd.js" */
/** @import { Career } from "../state/careers.js" */
import { el } from "../shared/dom.js";
import { Signal } from "../state/signal.js";
import { words } from "./dom.js";

export const BOT_ENDING = " (bot)";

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
  const attributes = { class: "player", "aria-haspopup": "dialog", onclick };
  return tint(
    el("button", attributes, words("name", shortName({ id, name })), isBot(id) && drawBotTag()),
    id,
  );
}

/**
 * A name that is not a button.
 *
 * @param {User} user
 */
export function drawTitle(user) {
  return el(
    "span",
    { class: "titled" },
    words("name", shortName(user)),
    isBot(user.id) && drawBotTag(),
  );
}

/** @param {string} id Anybody can pick a bot's name, but no guest can pick its id. */
export function isBot(id) {
  return id.startsWith("bot:");
}

/**
 * Without the ending that a bot's badge makes needless.
 *
 * @param {User} user
 */
export function shortName({ id, name }) {
  return isBot(id) && name.endsWith(BOT_ENDING) ? name.slice(0, -BOT_ENDING.length) : name;
}

/**
 * As `<bdi>` does, so that a name's direction does not reorder the sentence.
 *
 * @param {User} user
 */
export function isolated(user) {
  return `\u2068${shortName(user)}\u2069`;
}

/**
 * The level and the title, where the game has them.
 *
 * @param {Career} career
 */
export function drawCareer({ level, title }) {
  return [
    level !== undefined && el("span", { class: "tag level" }, `Lv ${level}`),
    title !== undefined && words("name title", title),
  ];
}

export function drawBotTag() {
  return el("span", { class: "tag" }, "bot");
}

/**
 * @param {User} user
 * @param {string} [status]
 */
export function drawAvatar({ id, name }, status) {
  const initial = el("span", { class: "initial", "aria-hidden": "true" });
  initial.dataset.letter = name.match(/[\p{L}\p{N}\p{Extended_Pictographic}]/u)?.[0] ?? "?";
  const dot = status !== undefined && drawStatusDot(status);
  return tint(el("span", { class: "avatar" }, initial, dot), id);
}

/** @param {string} status */
function drawStatusDot(status) {
  return el("span", { class: `dot ${status}`, role: "img", "aria-label": status });
}

/**
 * A colour of their own tells apart two players with one name.
 *
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string} id
 */
export function tint(element, id) {
  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 359, 0);
  element.style.setProperty("--hue", String(hue));
  return element;
}
