import { el, setChildren, setText, svg } from "./dom.js";
import { formatClock, formatSpan, formatTick } from "./format.js";
import { panel } from "./panel.js";

const MARGIN = { top: 10, right: 8, bottom: 24, left: 40 };
/** A longer wait between two points, as in a sleeping tab, is drawn as a gap. */
const GAP_MS = 10_000;
/** A narrower plot labels only the ends of its time axis. */
const NARROW_PX = 320;

/** @typedef {{ at: number, value: number | undefined }} Point */
/** @typedef {{ at: number, value: number }} Known */

/**
 * A live plot under its current value. Pointing at it reads an earlier one.
 *
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.unit
 * @param {string} options.tone The class that colours it.
 * @param {(value: number | undefined) => string} options.format
 * @param {boolean} [options.stepped] For a count that never lies between two values.
 */
export function plot({ title, unit, tone, format, stepped }) {
  const figure = el("b");
  const caption = el("span", { class: "faint" }, unit);
  const chart = svg("svg", { role: "img" });
  const frame = el("div", { class: "chart" }, chart);
  const { root } = panel(title, el("p", { class: "reading" }, figure, " ", caption), frame);
  root.classList.add("plot", tone);

  /** @type {Point[]} */
  let points = [];
  let spanMs = 1;
  /** @type {number | null} */
  let pointerX = null;

  function draw() {
    const { clientWidth: width, clientHeight: height } = frame;
    const now = points.at(-1);
    if (!width || !now) return;
    const runs = unbrokenRuns(points.filter(({ at }) => now.at - at <= spanMs));
    const known = runs.flat();
    const peak = Math.max(0, ...known.map(({ value }) => value));
    const ticks = ticksUpTo(peak);
    const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = (/** @type {number} */ at) =>
      right - ((now.at - at) / spanMs) * (right - MARGIN.left);
    const y = (/** @type {number} */ value) =>
      floor - (value / Math.max(...ticks)) * (floor - MARGIN.top);

    const valueAxis = ticks.flatMap((tick) => [
      svg("path", { class: "grid", d: `M${MARGIN.left} ${Math.round(y(tick)) + 0.5}H${right}` }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, formatTick(tick)),
    ]);
    const timeAxis = timeTicks(spanMs, width).map((ago) => {
      const anchor = ago === 0 ? "end" : ago === spanMs ? "start" : "middle";
      const place = { x: x(now.at - ago), y: height - 5, "text-anchor": anchor };
      return svg("text", place, ago ? `−${formatSpan(ago)}` : "now");
    });
    const curves = runs.flatMap((run) => {
      const start = x(run[0].at);
      const steps = run.map(
        ({ at, value }) => `${stepped ? "H" : "L"}${x(at)}${stepped ? "V" : " "}${y(value)}`,
      );
      const line = `M${start} ${y(run[0].value)}${steps.join("")}`;
      return [
        svg("path", { class: "area", d: `${line}V${floor}H${start}Z` }),
        svg("path", { class: "line", d: line }),
      ];
    });

    const distance = (/** @type {Known} */ { at }) => Math.abs(x(at) - (pointerX ?? 0));
    const [pointed] = pointerX === null ? [] : known.sort((a, b) => distance(a) - distance(b));
    const { at, value } = pointed ?? now;
    setChildren(
      chart,
      ...valueAxis,
      ...timeAxis,
      ...curves,
      pointed && svg("path", { class: "cursor", d: `M${x(at)} ${MARGIN.top}V${floor}` }),
      value !== undefined && svg("circle", { cx: x(at), cy: y(value), r: 4 }),
    );
    chart.ariaLabel = `${title} over the last ${formatSpan(spanMs)}: at most ${format(peak)}`;
    setText(figure, format(value));
    setText(caption, pointed ? `${unit} at ${formatClock(at)}` : unit);
  }

  /** @param {PointerEvent} event */
  const point = ({ type, clientX }) => {
    pointerX = type === "pointerleave" ? null : clientX - frame.getBoundingClientRect().left;
    draw();
  };
  frame.addEventListener("pointerdown", point);
  frame.addEventListener("pointermove", point);
  frame.addEventListener("pointerleave", point);
  new ResizeObserver(draw).observe(frame);
  setText(figure, format(undefined));
  chart.ariaLabel = `${title}: nothing yet`;

  return {
    root,
    /**
     * @param {Point[]} history Oldest first.
     * @param {number} shownMs
     */
    show(history, shownMs) {
      [points, spanMs] = [history, shownMs];
      draw();
    },
  };
}

/** @param {Point[]} points */
function unbrokenRuns(points) {
  /** @type {[Known, ...Known[]][]} */
  const runs = [];
  let previousAt = -Infinity;
  for (const { at, value } of points) {
    if (value !== undefined && at - previousAt <= GAP_MS) runs.at(-1)?.push({ at, value });
    else if (value !== undefined) runs.push([{ at, value }]);
    previousAt = value === undefined ? -Infinity : at;
  }
  return runs;
}

/**
 * Round whole numbers, from 0 to just above the peak.
 *
 * @param {number} peak
 */
function ticksUpTo(peak) {
  const least = Math.max(1, peak / 3.5);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.floor(peak / step) + 2 }, (_, index) => index * step);
}

/**
 * @param {number} spanMs
 * @param {number} width
 */
function timeTicks(spanMs, width) {
  if (width < NARROW_PX) return [0, spanMs];
  const parts = spanMs % (5 * 60_000) === 0 ? 5 : 4;
  return Array.from({ length: parts + 1 }, (_, index) => (index * spanMs) / parts);
}
