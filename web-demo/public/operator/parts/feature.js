// The views of a feature that the settings may have left off.
/** @import { View } from "../types.js" */
import { el } from "../../shared/dom.js";
import { asApiError } from "../api.js";
import { blank } from "./panel.js";

/**
 * A view that is built once its feature has answered. Until then it says what is missing.
 *
 * @template T
 * @param {HTMLElement} off Says which setting to add.
 * @param {() => Promise<T>} read Any request that the feature refuses while it is off.
 * @param {(answer: T) => View} build
 * @returns {View}
 */
export function featureView(off, read, build) {
  /** @type {View | undefined} */
  let view;
  /** @type {Parameters<NonNullable<View["open"]>>} */
  let address = ["", new URLSearchParams()];
  const standIn = el("div", { class: "panel" }, el("p", { class: "blank" }, "Loading…"));
  const root = el("div", {}, standIn);

  async function start() {
    try {
      const answer = await read();
      if (view) return;
      view = build(answer);
      root.replaceChildren(view.root);
      view.open?.(...address);
    } catch (error) {
      const { reason, message } = asApiError(error);
      const instead =
        reason === "feature_off" ? off : blank("trouble", "Could not load this", message);
      if (instead.textContent !== standIn.textContent) standIn.replaceChildren(instead);
    }
  }

  return {
    root,
    open(...opened) {
      address = opened;
      return view?.open?.(...opened);
    },
    async refresh() {
      if (!view) await start();
      await view?.refresh?.();
    },
  };
}
