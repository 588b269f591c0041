import { el } from "../shared/dom.js";
import { icon } from "./dom.js";

/** @typedef {Record<string, number>} Amounts By item. */

/** The items of `lobbyd dev --bots`. Any other shows as a star, under its name in the settings. */
export const DEMO_ITEMS = new Map([
  ["gold", { symbol: "coin", one: "gold", many: "gold" }],
  ["gems", { symbol: "gem", one: "gem", many: "gems" }],
  ["potion", { symbol: "potion", one: "potion", many: "potions" }],
  ["crown", { symbol: "crown", one: "crown", many: "crowns" }],
]);

const listFormat = new Intl.ListFormat("en");

/**
 * @param {string} item
 * @param {number} count
 */
export function nounOf(item, count) {
  return DEMO_ITEMS.get(item)?.[count === 1 ? "one" : "many"] ?? item;
}

/** @param {Amounts} amounts */
export function describeAmounts(amounts) {
  const parts = Object.entries(amounts).map(
    ([item, count]) => `${count.toLocaleString()} ${nounOf(item, count)}`,
  );
  return listFormat.format(parts) || "nothing";
}

/**
 * @param {string} item
 * @param {number} count
 */
export function drawAmount(item, count) {
  const symbol = DEMO_ITEMS.get(item)?.symbol ?? "star";
  return el(
    "span",
    { class: "amount", "data-symbol": symbol },
    icon(symbol),
    el("strong", {}, count.toLocaleString()),
    el("span", { class: "noun" }, ` ${nounOf(item, count)}`),
  );
}

/** @param {Amounts} amounts */
export function drawAmounts(amounts) {
  const drawn = Object.entries(amounts).map(([item, count]) => drawAmount(item, count));
  return el("span", { class: "amounts" }, ...drawn, drawn.length === 0 && "nothing");
}
