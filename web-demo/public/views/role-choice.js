import { el } from "../shared/dom.js";
import { choice, labelled } from "./ask.js";
import { asTitle } from "./format.js";

const LABELS = ["First choice", "Second choice", "Third choice"];

/**
 * The fields of a form in which the player puts roles in order.
 *
 * @param {string[]} offered
 * @param {string[]} chosen
 */
export function roleChoice(offered, chosen) {
  const options = Object.fromEntries(offered.map((role) => [asTitle(role), role]));
  const boxes = LABELS.slice(0, offered.length).map((label, index) => ({
    label,
    box: choice({ [index === 0 ? "Any role" : "None"]: "", ...options }, chosen[index]),
  }));
  const [first, ...rest] = boxes.map(({ box }) => box);
  const read = () =>
    first?.value ? [...new Set(boxes.map(({ box }) => box.value).filter(Boolean))] : [];
  /** Whoever plays any role has no further choice to make. */
  function offerMore() {
    for (const box of rest) box.disabled = !first?.value;
  }
  first?.addEventListener("change", offerMore);
  offerMore();
  const hint = el("p", { class: "note" }, "The more roles you play, the shorter your wait.");
  return { fields: [...boxes.map(({ label, box }) => labelled(label, box)), hint], read };
}

/** @param {string[] | undefined} roles */
export function describeRoles(roles) {
  return roles?.length ? roles.map(asTitle).join(" or ") : "Any role";
}
