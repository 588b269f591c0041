/** @import { Child } from "./dom.js" */
import { el } from "./dom.js";

const FOCUSABLE = "a, button, summary";

/**
 * @template T
 * @typedef {object} Rows
 * @property {HTMLElement} root
 * @property {(items: T[]) => void} show
 */

/**
 * A table, which on a phone becomes a stack of cards.
 *
 * @template T
 * @param {(item: T) => string} keyOf
 * @param {Record<string, (item: T) => Child | Child[]>} columns By heading.
 * @returns {Rows<T>}
 */
export function table(keyOf, columns) {
  const headings = Object.keys(columns).map((name) => el("th", { "data-column": name }, name));
  const body = el("tbody");
  /** @param {T} item */
  const draw = (item) => {
    const cells = Object.entries(columns).map(([name, cell]) =>
      el("td", { "data-column": name }, ...[cell(item)].flat()),
    );
    return el("tr", {}, ...cells);
  };
  const root = el("table", {}, el("thead", {}, el("tr", {}, ...headings)), body);
  return { root, show: keepInStep(body, keyOf, draw) };
}

/**
 * @template T
 * @param {string} className
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => Child[]} draw
 * @returns {Rows<T>}
 */
export function list(className, keyOf, draw) {
  const root = el("ul", { class: className });
  return { root, show: keepInStep(root, keyOf, (item) => el("li", {}, ...draw(item))) };
}

/**
 * Redraws only the rows that changed, so that polling disturbs neither focus nor selection.
 *
 * @template T
 * @param {HTMLElement} parent
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} draw
 */
function keepInStep(parent, keyOf, draw) {
  /** @type {Map<string, { json: string, row: HTMLElement }>} */
  let drawn = new Map();
  return (/** @type {T[]} */ items) => {
    const hadFocus = parent.contains(document.activeElement);
    const before = drawn;
    drawn = new Map();
    for (const item of items) {
      const [json, old] = [JSON.stringify(item), before.get(keyOf(item))];
      const row = old?.json === json ? old.row : draw(item);
      if (old && old.row !== row) replace(old.row, row);
      drawn.set(keyOf(item), { json, row });
    }
    for (const [key, { row }] of before) if (!drawn.has(key)) row.remove();
    [...drawn.values()].forEach(({ row }, index) => {
      const occupant = parent.children[index] ?? null;
      if (occupant !== row) parent.insertBefore(row, occupant);
    });
    if (hadFocus && !parent.contains(document.activeElement)) {
      parent.closest("section")?.querySelector("h2")?.focus({ preventScroll: true });
    }
  };
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} row Takes over its focus, and stays unfolded if it was.
 */
function replace(old, row) {
  const focused = [...old.querySelectorAll(FOCUSABLE)].findIndex((each) => each.matches(":focus"));
  if (old.querySelector("details")?.open) row.querySelector("details")?.setAttribute("open", "");
  old.replaceWith(row);
  const successor = row.querySelectorAll(FOCUSABLE)[focused];
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
