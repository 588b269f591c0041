// Amounts by item, to read and to enter.
/** @import { Amounts } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { select, setOptions } from "./form.js";
import { formatChange, formatCount } from "./format.js";
import { icon } from "./icons.js";
import { tag } from "./labels.js";

/** The API's limit for one grant. */
const MAX_ROWS = 100;

/** @param {Amounts} amounts */
export function drawAmounts(amounts) {
  const tags = Object.entries(amounts).map(([item, count]) =>
    tag(`${formatCount(count)} ${item}`, "accent"),
  );
  return el("div", { class: "tags amounts" }, ...tags);
}

/** @param {Amounts} changes */
export function drawChanges(changes) {
  const tags = Object.entries(changes).map(([item, change]) =>
    tag(`${formatChange(change)} ${item}`, change > 0 ? "good" : change < 0 ? "bad" : ""),
  );
  return el("div", { class: "tags amounts" }, ...tags);
}

/**
 * Rows of an item and its amount.
 *
 * @param {string} label
 * @param {string[]} items
 * @param {{ optional?: boolean }} options An optional field starts with no row.
 */
export function amountsField(label, items, { optional = false } = {}) {
  /** @type {Set<{ item: HTMLSelectElement, amount: HTMLInputElement, remove: HTMLElement }>} */
  const rows = new Set();
  const more = button("Add an item", () => addRow().focus());
  const root = el("fieldset", { class: "field amount-rows" }, el("legend", {}, label), more);

  function updateButtons() {
    more.hidden = rows.size >= Math.min(items.length, MAX_ROWS);
    for (const { remove } of rows) remove.hidden = !optional && rows.size === 1;
  }

  function addRow() {
    const item = select(items.map((name) => [name, name]));
    const taken = [...rows].map((row) => row.item.value);
    item.value = items.find((name) => !taken.includes(name)) ?? "";
    item.ariaLabel = "Item";
    const range = { type: "number", required: true, min: 1, max: Number.MAX_SAFE_INTEGER };
    const amount = el("input", { ...range, placeholder: "Amount", "aria-label": "Amount" });
    const removeRow = () => {
      rows.delete(row);
      line.remove();
      updateButtons();
      more.focus();
    };
    const remove = button([icon("remove")], removeRow, { class: "quiet", "aria-label": "Remove" });
    const [row, line] = [{ item, amount, remove }, el("div", {}, item, amount, remove)];
    rows.add(row);
    more.before(line);
    updateButtons();
    return item;
  }

  function reset() {
    for (const { item } of rows) item.parentElement?.remove();
    rows.clear();
    if (optional) updateButtons();
    else addRow();
  }

  reset();
  return {
    root,
    reset,
    /** After a change to `items`. A row keeps an item that has gone, so that no other is sent unseen. */
    showItems() {
      for (const { item } of rows) setOptions(item, [...new Set([...items, item.value])]);
      updateButtons();
    },
    /**
     * @param {1 | -1} sign
     * @returns {Amounts} Rows of one item add up.
     */
    read(sign = 1) {
      const sums = new Map();
      for (const { item, amount } of rows) {
        sums.set(item.value, (sums.get(item.value) ?? 0) + sign * amount.valueAsNumber);
      }
      return Object.fromEntries(sums);
    },
  };
}
