/** @import { RatingChange } from "../lobbyd.js" */
import { el } from "../shared/dom.js";

/** @param {RatingChange} change */
export function describeChange({ before, after }) {
  return `${before} → ${after}`;
}

/** @param {RatingChange} change */
export function drawChange(change) {
  const gain = change.after - change.before;
  const className = gain < 0 ? "score loss" : "score";
  return el(
    "div",
    { class: "rating-change" },
    el("strong", { class: className }, gain < 0 ? `−${-gain}` : `+${gain}`),
    el("span", { class: "note" }, describeChange(change)),
  );
}
