export const DAY_MS = 86_400_000;

const UNITS = /** @type {const} */ ([
  ["d", DAY_MS],
  ["h", 3_600_000],
  ["min", 60_000],
]);

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const tenths = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const monthName = new Intl.DateTimeFormat("en", { month: "short", timeZone: "UTC" });

/** @param {number | undefined} value */
export const formatCount = (value) => (value === undefined ? "–" : whole.format(value));

/** @param {number} value */
export const formatChange = (value) =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${whole.format(Math.abs(value))}`;

/** @param {number | undefined} value */
export const formatRate = (value) =>
  value !== undefined && value < 100 ? tenths.format(value) : formatCount(value);

/** @param {number} value */
export const formatTick = (value) => compact.format(value);

/**
 * @param {number} part
 * @param {number} all
 */
export const formatShare = (part, all) => (all ? `${tenths.format((100 * part) / all)}%` : "–");

/** @param {number} ms */
export function formatSpan(ms) {
  const [unit, size] = UNITS.find(([, each]) => ms >= each * 0.995) ?? ["s", 1000];
  return `${Math.round(ms / size)} ${unit}`;
}

/** @param {number} ts */
export const formatClock = (ts) => new Date(ts).toLocaleTimeString("en-GB");

/** @param {string} date Such as 2027-01, or a day in it. */
export const formatMonth = (date) => monthName.format(new Date(date));

/** @param {string} date Such as 2027-01-31. */
export const formatDay = (date) => `${new Date(date).getUTCDate()} ${formatMonth(date)}`;

/** @param {number} ts Given in UTC. */
export function formatMoment(ts) {
  const moment = new Date(ts).toISOString();
  return `${moment.slice(11, 16)} on ${formatDay(moment)}`;
}

/** @param {number} ts */
export function formatRelative(ts) {
  const ahead = ts - Date.now();
  if (Math.abs(ahead) < 5000) return "just now";
  return ahead > 0 ? `in ${formatSpan(ahead)}` : `${formatSpan(-ahead)} ago`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} json A player's. A direction mark in it would reverse what follows. */
export function spellOutControls(json) {
  const escaped = (/** @type {string} */ control) =>
    `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/\p{Bidi_Control}/gu, escaped);
}
