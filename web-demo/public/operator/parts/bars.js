import { svg } from "../../shared/dom.js";
import { chart, footLabel, valueAxis } from "./chart.js";

const WIDEST_BAR_PX = 36;
const LABEL_PX = 64;

/**
 * @typedef {{ figure: string, caption: string }} Words
 *
 * @typedef {object} Bar
 * @property {string} name What the axis calls it.
 * @property {number} value
 * @property {{ tone: string, value: number }[]} [parts] Of the value, stacked from the floor. Each
 *   has the class that colours it.
 * @property {boolean} open Whether it is still being counted.
 * @property {Words} words
 */

/**
 * A bar for each day or month.
 *
 * @param {string} title
 * @param {string} tone The class that colours it.
 * @param {"%"} [suffix]
 */
export function barChart(title, tone, suffix) {
  /** @type {Bar[]} */
  let bars = [];
  /** @type {Words} */
  let summary = { figure: "–", caption: "" };

  const { root, draw } = chart(title, tone, (box) => {
    const { top, right, floor, left } = box;
    const { y, marks: grid } = valueAxis(box, Math.max(0, ...bars.map((bar) => bar.value)), suffix);
    const pitch = (right - left) / bars.length;
    const width = Math.min(pitch * 0.72, WIDEST_BAR_PX);
    const x = (/** @type {number} */ index) => left + (index + 0.5) * pitch;

    const columns = bars.map(({ value, parts = [], open }, index) => {
      /** @type {(from: number, to: number) => Record<string, number>} */
      const place = (from, to) => ({
        x: x(index) - width / 2,
        y: y(to),
        width,
        height: y(from) - y(to),
        rx: parts.length > 1 ? 0 : Math.min(2, width / 4),
      });
      let stacked = 0;
      const layers = parts.map((part) => {
        stacked += part.value;
        return svg("rect", { class: part.tone, ...place(stacked - part.value, stacked) });
      });
      const whole = svg("rect", place(0, value));
      return svg("g", { class: open ? "column open" : "column" }, whole, ...layers);
    });
    const stride = Math.ceil(LABEL_PX / pitch);
    const names = bars.map(({ name }, index) => {
      // The last would stick out if it stood under the middle of a thin bar.
      const middle = Math.min(x(index), right - LABEL_PX / 5);
      return (bars.length - 1 - index) % stride === 0 && footLabel(box, middle, "middle", name);
    });

    return {
      label: `${title}, from ${bars[0]?.name} to ${bars.at(-1)?.name}`,
      marks: [...grid, ...names, ...columns],
      spots: bars.map((_, index) => x(index)),
      read(spot) {
        if (spot === null) return { ...summary, marks: [] };
        const band = { x: x(spot) - pitch / 2, y: top, width: pitch, height: floor - top };
        return {
          ...(bars[spot]?.words ?? summary),
          marks: [svg("rect", { class: "band", ...band })],
        };
      },
    };
  });

  return {
    root,
    /**
     * @param {Bar[]} shown Oldest first.
     * @param {Words} [words] What to read while no bar is picked; by default, the last one.
     */
    show(shown, words = shown.at(-1)?.words) {
      [bars, summary] = [shown, words ?? summary];
      draw();
    },
  };
}

/**
 * The shape of some values, without axes.
 *
 * @param {number[]} values
 */
export function sparkline(values) {
  const peak = Math.max(1, ...values);
  const columns = values.map((value, index) => `M${index + 0.15} 1v${-value / peak}h.7V1z`);
  const size = { viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: "none" };
  const attributes = { class: "sparkline", "aria-hidden": "true", ...size };
  return svg("svg", attributes, svg("path", { d: columns.join("") }));
}
