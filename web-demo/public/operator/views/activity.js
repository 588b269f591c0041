/** @import { Api } from "../api.js" */
/** @import { Actives, OnlineSeries, Reach, Reaches, View } from "../types.js" */
import { el, setText } from "../../shared/dom.js";
import { asApiError } from "../api.js";
import { sparkline } from "../parts/bars.js";
import { daySpans } from "../parts/form.js";
import { DAY_MS, formatCount, formatMoment, plural } from "../parts/format.js";
import { aside } from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { plot } from "../parts/plot.js";
import { list } from "../parts/rows.js";
import { activesCharts } from "./actives.js";

/** The figures move slowly, and reading a year of them asks every shard. */
const RELOAD_MS = 30_000;
const YEAR_DAYS = 366;
const NAMES = 20;

/**
 * @param {Api} api
 * @returns {View}
 */
export function activityView(api) {
  let [days, onlineDays] = [30, 1];
  let [asked, reloadAt] = [0, 0];
  let step = "minute";

  const online = plot({
    title: "Players online",
    caption: (at) => (at === null ? `peak this ${step}` : `peak at ${formatMoment(at)}`),
    tone: "violet",
    format: formatCount,
  });
  const onlineSpans = daySpans("Time shown", [1, 7, 30, 90], onlineDays, (chosen) => {
    onlineDays = chosen;
    load();
  });
  online.root.classList.add("wide");
  online.root.append(el("div", { class: "corner" }, onlineSpans));
  const shownDays = daySpans("Days shown", [7, 30, 90], days, (chosen) => {
    days = chosen;
    load();
  });
  const actives = activesCharts();
  const buckets = reachPanel(
    "Players by bucket",
    blank("rooms", "No seats taken", "A bucket shows once a player takes a seat in it."),
  );
  const events = reachPanel(
    "Players by event",
    blank("notice", "No events", "The backend names them, with POST /activity/events/{event}."),
  );

  const note = "Days and times are those of UTC. A pale bar is still being counted.";
  const figures = el(
    "div",
    { class: "stack activity", hidden: true },
    online.root,
    el("div", { class: "toolbar" }, el("p", { class: "faint" }, note), shownDays),
    ...actives.roots,
    el("div", { class: "halves" }, buckets.root, events.root),
  );
  const standIn = el("div", { class: "panel" }, el("p", { class: "blank" }, "Loading…"));

  /** @param {HTMLElement | null} instead */
  function showInstead(instead) {
    [figures.hidden, standIn.hidden] = [Boolean(instead), !instead];
    if (instead && instead.textContent !== standIn.textContent) standIn.replaceChildren(instead);
  }

  async function load() {
    const request = ++asked;
    try {
      /** @type {[OnlineSeries, Actives, Reaches, Reaches]} */
      const [series, counts, ofBuckets, ofEvents] = await Promise.all([
        api.get("/activity/online", { hours: 24 * onlineDays }),
        api.get("/activity/actives", { days: YEAR_DAYS }),
        api.get("/activity/buckets", { days, limit: NAMES }),
        api.get("/activity/events", { days, limit: NAMES }),
      ]);
      if (request < asked) return;
      if (!counts.months.some(({ active }) => active) && !ofEvents.names.length) {
        const text = "The figures start with the first player who connects.";
        return showInstead(blank("activity", "Nobody has played yet", text));
      }
      reloadAt = performance.now() + RELOAD_MS;
      showInstead(null);
      const points = series.points.map((peak) => ({ at: peak.ts, value: peak.online }));
      step = series.step_ms > 60_000 ? "hour" : "minute";
      online.show(points, onlineDays * DAY_MS, series.step_ms);
      actives.show(counts, days);
      buckets.show(ofBuckets);
      events.show(ofEvents);
    } catch (error) {
      const { code, message, uncertain } = asApiError(error);
      if (request < asked) return;
      reloadAt = 0;
      if (code === "not_found") {
        const text = "Set activity.enabled on every node. Counting starts from then.";
        showInstead(blank("activity", "Activity figures are off", text));
      } else if (figures.hidden || !uncertain) {
        showInstead(blank("trouble", "Could not load this", message));
      }
    }
  }

  return {
    root: el("div", {}, figures, standIn),
    open() {
      reloadAt = 0;
    },
    refresh: async () => performance.now() < reloadAt || load(),
  };
}

/**
 * @param {string} title
 * @param {HTMLElement} empty
 */
function reachPanel(title, empty) {
  const note = el("p", { class: "aside padded" });
  const rows = list("reaches", (/** @type {Reach} */ { name }) => name, reachRow);
  return {
    root: panel(title, note, rows.root, empty).root,
    /** @param {Reaches} reaches */
    show({ dates, names }) {
      const some = names.length < NAMES ? "" : `, in the ${NAMES} busiest`;
      setText(note, `Estimated distinct players over ${plural(dates.length, "day")}${some}.`);
      rows.show(names);
      rows.root.hidden = note.hidden = !names.length;
      empty.hidden = names.length > 0;
    },
  };
}

/** @param {Reach} reach */
function reachRow({ name, players, daily }) {
  return [
    el("div", {}, el("b", {}, name), aside(`${formatCount(daily.at(-1))} today`)),
    sparkline(daily),
    el("b", { class: "total" }, formatCount(players)),
  ];
}
