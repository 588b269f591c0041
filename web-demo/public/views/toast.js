import { LobbydError } from "../lobbyd.js";
import { find } from "./dom.js";
import { duration } from "./format.js";

const SHOW_MS = 6000;

/** @type {Record<string, string | undefined>} Words for players, where the code says it all. */
const EXPLANATIONS = {
  disconnected: "The server could not be reached.",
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
  if (!(error instanceof LobbydError)) throw error;
  const wait = `Try again in ${duration(error.retry_after_ms ?? 0)}.`;
  if (error.code === "rate_limited") return `Too fast. ${wait}`;
  const explanation = EXPLANATIONS[error.code] ?? asSentence(error.message);
  return error.retry_after_ms ? `${explanation} ${wait}` : explanation;
}

/** @param {string} text */
export function asSentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}

/** @param {unknown} error */
export function showError(error) {
  toast(explain(error));
}
