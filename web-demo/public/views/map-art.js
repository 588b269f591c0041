import { el } from "../shared/dom.js";

/** @param {string} map The style sheet has a picture for each known map, and one for the rest. */
export function drawArt(map) {
  const art = el("span", { class: "art" });
  art.dataset.map = map;
  return art;
}
