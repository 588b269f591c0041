// Where one item comes from and where it goes, over all players.
/** @import { Api } from "../api.js" */
/** @import { Bar } from "../parts/bars.js" */
/** @import { Flow, ItemsView } from "../types.js" */
import { el, setText } from "../../shared/dom.js";
import { asApiError, path } from "../api.js";
import { barChart } from "../parts/bars.js";
import { daySpans, field, select, setOptions } from "../parts/form.js";
import { DAY_MS, formatChange, formatCount, formatDay } from "../parts/format.js";
import { hashOf } from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { sourceName } from "./sources.js";

/** The server sums the ledger's last minutes for each read. */
const RELOAD_MS = 15_000;

/** @typedef {"gained" | "spent"} Side */
/** @typedef {{ source: string, gained: number, spent: number }} Total */

/**
 * @param {Api} api
 * @param {string[]} items
 * @returns {ItemsView}
 */
export function economyView(api, items) {
  let days = 30;
  let [asked, reloadAt] = [0, 0];

  const item = select(items.map((name) => [name, name]));
  item.addEventListener("change", () => {
    // Setting the hash would move the focus to the heading.
    history.replaceState(null, "", hashOf("economy", item.value));
    loadAnother();
  });
  const spans = daySpans("Days shown", [7, 30, 90], days, (chosen) => {
    days = chosen;
    loadAnother();
  });
  const [sources, sinks] = [barChart("Sources", "flows"), barChart("Sinks", "flows")];
  const totals = table((/** @type {Total} */ { source }) => source, {
    Source: ({ source }) =>
      source
        ? el("span", { class: `swatch source-${source}` }, sourceName(source))
        : el("b", {}, "All"),
    Gained: ({ gained }) => formatCount(gained),
    Spent: ({ spent }) => formatCount(spent),
    Net: ({ gained, spent }) => el("b", {}, formatChange(gained - spent)),
  });
  const empty = blank("economy", "Nothing gained or spent", "Choose another item, or more days.");
  const figures = el(
    "div",
    { class: "stack", hidden: true },
    el("div", { class: "halves" }, sources.root, sinks.root),
    el("p", { class: "faint" }, "Days are those of UTC. A pale bar is still being counted."),
    panel("By source", totals.root, empty).root,
  );
  const warning = el("p", { class: "banner" });

  async function load() {
    const request = ++asked;
    try {
      /** @type {{ flows: Flow[] }} */
      const { flows } = await api.get(path`/items/${item.value}/flows`, { days });
      if (request < asked) return;
      reloadAt = performance.now() + RELOAD_MS;
      setText(warning, "");
      show(flows);
      return true;
    } catch (error) {
      const { message } = asApiError(error);
      if (request < asked) return;
      reloadAt = 0;
      setText(warning, message);
      return false;
    }
  }

  /** The old figures must not stay under the new choice if its own cannot be read. */
  async function loadAnother() {
    if ((await load()) === false) figures.hidden = true;
  }

  /** @param {Flow[]} flows */
  function show(flows) {
    const [dates, all] = [lastDates(days, flows), totalOf("", flows)];
    const caption = `${item.value} in ${days} days`;
    figures.hidden = false;
    sources.show(dayBars(dates, flows, "gained"), { figure: formatCount(all.gained), caption });
    sinks.show(dayBars(dates, flows, "spent"), { figure: formatCount(all.spent), caption });
    const bySource = [...new Set(flows.map(({ source }) => source))]
      .map((source) =>
        totalOf(
          source,
          flows.filter((flow) => flow.source === source),
        ),
      )
      .sort((a, b) => b.gained + b.spent - a.gained - a.spent);
    totals.show([...bySource, all]);
    totals.root.hidden = !flows.length;
    empty.hidden = flows.length > 0;
  }

  const choices = el("div", { class: "choosers" }, field("Item", item), spans);
  return {
    root: el("div", { class: "stack economy" }, choices, warning, figures),
    open(name) {
      if (items.includes(name)) item.value = name;
      [reloadAt, figures.hidden] = [0, true];
    },
    refresh: async () => performance.now() < reloadAt || load(),
    showItems() {
      setOptions(item, items);
      reloadAt = 0;
    },
  };
}

/**
 * @param {string} source
 * @param {Flow[]} flows
 * @returns {Total}
 */
const totalOf = (source, flows) => ({
  source,
  gained: flows.reduce((sum, { gained }) => sum + gained, 0),
  spent: flows.reduce((sum, { spent }) => sum + spent, 0),
});

/**
 * @param {number} days
 * @param {Flow[]} flows Their last day is today, if the browser's clock is behind.
 */
function lastDates(days, flows) {
  const today = Math.max(Date.now(), ...flows.slice(-1).map(({ day }) => Date.parse(day)));
  return Array.from({ length: days }, (_, index) =>
    new Date(today - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

/**
 * @param {string[]} dates
 * @param {Flow[]} flows
 * @param {Side} side
 * @returns {Bar[]}
 */
function dayBars(dates, flows, side) {
  return dates.map((date, index) => {
    const own = flows.filter((flow) => flow.day === date && flow[side] > 0);
    const [name, open] = [formatDay(date), index === dates.length - 1];
    const value = totalOf("", own)[side];
    const shares = [...own]
      .sort((a, b) => b[side] - a[side])
      .map((flow) => `${sourceName(flow.source)}\u00a0${formatCount(flow[side])}`);
    const caption = [open ? "so far today" : `on ${name}`, ...shares].join(" · ");
    const parts = own.map((flow) => ({ tone: `source-${flow.source}`, value: flow[side] }));
    return { name, value, parts, open, words: { figure: formatCount(value), caption } };
  });
}
