import { RequestError } from "../client/link.js";
import { find } from "./dom.js";

const SHOW_MS = 6000;

/** @type {Record<string, string | undefined>} Words for players, where the code says it all. */
const EXPLANATIONS = {
  already_in_room: "Leave your room first.",
  room_full: "That room is full.",
  room_locked: "That room is locked, or its match has begun.",
  team_full: "That team is full.",
  wrong_password: "That password is wrong.",
};

const element = find("toast", HTMLElement);
/** @type {number | undefined} */
let timer;

/** @param {string} text */
export function toast(text) {
  element.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => (element.textContent = ""), SHOW_MS);
}

/** @param {unknown} error A refusal; anything else is a bug, and is thrown again. */
export function explain(error) {
  if (!(error instanceof RequestError)) throw error;
  if (error.code !== "rate_limited") return EXPLANATIONS[error.code] ?? error.message;
  return `Too fast. Try again in ${Math.ceil(error.retryAfterMs / 1000) || 1} s.`;
}

/** @param {unknown} error */
export function showError(error) {
  toast(explain(error));
}
