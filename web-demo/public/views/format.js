/** @import { Message } from "../lobbyd.js" */
import { el } from "../shared/dom.js";
import { words } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {[unit: string, ms: number][]} */
const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
];

export const GUILD_ROLES = { leader: "the leader", officer: "an officer", member: "a member" };

/** @param {number} ts */
export function moment(ts) {
  const today = new Date(ts).toDateString() === new Date().toDateString();
  return (today ? clock : calendar).format(ts);
}

/** @param {number} ts */
export function drawTime(ts) {
  return el("time", { datetime: new Date(ts).toISOString() }, moment(ts));
}

/** @param {number} ms */
export function duration(ms) {
  const [unit, size] = UNITS.find(([, unitMs]) => ms >= unitMs) ?? ["s", 1000];
  return `${Math.ceil(ms / size) || 1} ${unit}`;
}

/** @param {number} ms */
export function stopwatch(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {string} name Of a queue or a board, as the settings have it. */
export function asTitle(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");
}

/** @param {string} channel */
export function channelTitle(channel) {
  const [kind, ...name] = channel.split(":");
  if (kind === "dm") return "a whisper";
  if (["room", "team", "party", "guild"].includes(kind ?? "")) return `a ${kind}'s chat`;
  return `#${name.join(":")}`;
}

/** @param {Message} message */
export function drawText({ text, deleted, hidden }) {
  if (deleted) return el("span", { class: "absent" }, "Message removed");
  if (hidden) return el("span", { class: "absent" }, "Hidden: you blocked this player");
  return words("text", text ?? "");
}
