const UNITS = /** @type {const} */ ([
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
]);

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const tenths = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | undefined} value */
export const formatCount = (value) => (value === undefined ? "–" : whole.format(value));

/** @param {number | undefined} value */
export const formatRate = (value) =>
  value !== undefined && value < 100 ? tenths.format(value) : formatCount(value);

/** @param {number} value */
export const formatTick = (value) => compact.format(value);

/** @param {number} ms */
export function formatSpan(ms) {
  const [unit, size] = UNITS.find(([, each]) => ms >= each * 0.995) ?? ["s", 1000];
  return `${Math.round(ms / size)} ${unit}`;
}

/** @param {number} ts */
export const formatClock = (ts) => new Date(ts).toLocaleTimeString("en-GB");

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
