/** @import { Bar } from "../parts/bars.js" */
/** @import { Actives, DailyActives } from "../types.js" */
import { el } from "../../shared/dom.js";
import { barChart } from "../parts/bars.js";
import { formatCount, formatDay, formatMonth, formatShare, plural } from "../parts/format.js";

const MONTHS = 12;
const RETURNS = /** @type {const} */ ([1, 7, 30]);

/** The charts of daily and monthly actives, and of retention. */
export function activesCharts() {
  const daily = barChart("Daily actives", "blue");
  const monthly = barChart("Monthly actives", "violet");
  const retention = RETURNS.map((later) => ({
    later,
    ...barChart(`Day ${later} retention`, "green", "%"),
  }));
  const keys = [el("span", {}, "Returning"), el("span", { class: "part" }, "New")];
  daily.root.append(el("p", { class: "corner legend", "aria-hidden": "true" }, ...keys));

  return {
    roots: [
      el("div", { class: "charts two" }, daily.root, monthly.root),
      el("div", { class: "charts three" }, ...retention.map(({ root }) => root)),
    ],
    /**
     * @param {Actives} actives
     * @param {number} span In days.
     */
    show({ days, months }, span) {
      daily.show(days.slice(-span).map(dayBar));
      monthly.show(months.slice(-MONTHS).map(monthBar));
      for (const { later, show } of retention) {
        const cohorts = days.flatMap((day) => cohortOf(day, later)).slice(-span);
        show(cohorts.map(cohortBar), pooled(cohorts.slice(0, -1), later));
      }
    },
  };
}

/** @type {(day: DailyActives, index: number, all: unknown[]) => Bar} */
function dayBar({ date, active, new: newcomers }, index, all) {
  const [name, open] = [formatDay(date), index === all.length - 1];
  const caption = `${open ? "so far today" : `on ${name}`}, ${formatCount(newcomers)} new`;
  const words = { figure: formatCount(active), caption };
  return { name, value: active, parts: [{ tone: "part", value: newcomers }], open, words };
}

/** @type {(month: Actives["months"][0], index: number, all: unknown[]) => Bar} */
function monthBar({ month, active }, index, all) {
  const open = index === all.length - 1;
  const caption = `${open ? "so far in" : "in"} ${formatMonth(month)} ${month.slice(0, 4)}`;
  const words = { figure: formatCount(active), caption };
  return { name: formatMonth(month), value: active, open, words };
}

/** @typedef {{ date: string, size: number, back: number }} Cohort A day's new players. */

/**
 * @param {DailyActives} day
 * @param {(typeof RETURNS)[number]} later
 * @returns {Cohort[]} None until that later day begins.
 */
function cohortOf(day, later) {
  const back = day.retained[`day_${later}`];
  return back === null ? [] : [{ date: day.date, size: day.new, back }];
}

/** @type {(cohort: Cohort, index: number, all: unknown[]) => Bar} */
function cohortBar({ date, size, back }, index, all) {
  const [name, open] = [formatDay(date), index === all.length - 1];
  const caption = `${open ? "so far, " : ""}of ${formatCount(size)} new on ${name}`;
  const words = { figure: formatShare(back, size), caption };
  return { name, value: size && (100 * back) / size, open, words };
}

/**
 * @param {Cohort[]} cohorts Without the one whose day is today, which would pull the share down.
 * @param {number} later
 */
function pooled(cohorts, later) {
  const total = (/** @type {"size" | "back"} */ name) =>
    cohorts.reduce((sum, cohort) => sum + cohort[name], 0);
  const size = total("size");
  const caption = size ? `of ${plural(size, "new player")}` : `once a day ${later} has ended`;
  return { figure: formatShare(total("back"), size), caption };
}
