/** @import { RatingChange } from "../lobbyd.js" */
import { make } from "../shared/dom.js";

/** @param {RatingChange} change */
export function describeChange({ before, after }) {
  return `${before} → ${after}`;
}

/** @param {RatingChange} change */
export function drawChange(change) {
  const gain = change.after - change.before;
  const className = gain < 0 ? "score loss" : "score";
  return make(
    "div",
    { className: "rating-change" },
    make("strong", { className }, gain < 0 ? `−${-gain}` : `+${gain}`),
    make("span", { className: "note" }, describeChange(change)),
  );
}
