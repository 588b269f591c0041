// The game's items, which every view of items and rewards needs first.
/** @import { Api, Cursor } from "../api.js" */
/** @import { IconName } from "../parts/icons.js" */
/** @import { CatalogItem, View } from "../types.js" */
import { el } from "../../shared/dom.js";
import { asApiError } from "../api.js";
import { blank } from "../parts/panel.js";

const OFF =
  "Add an item to the settings of every node, such as [items.gold], and set database.url.";

/**
 * @param {Api} api
 * @returns {Promise<string[]>} Those with the highest maximum first, since they are the currencies.
 */
export async function readItemNames(api) {
  /** @type {[CatalogItem[], Cursor]} */
  const [items] = await api.search("/items", "items", { cursor: null, limit: 1000 });
  return items.sort((a, b) => b.max - a.max).map(({ item }) => item);
}

/**
 * A view that is built once the items are known. Until then it says what is missing.
 *
 * @param {Api} api
 * @param {IconName} picture
 * @param {(api: Api, items: string[]) => View} build
 * @returns {View}
 */
export function viewWithItems(api, picture, build) {
  /** @type {View | undefined} */
  let view;
  /** @type {Parameters<NonNullable<View["open"]>>} */
  let address = ["", new URLSearchParams()];
  const standIn = el("div", { class: "panel" }, el("p", { class: "blank" }, "Loading…"));
  const root = el("div", {}, standIn);

  async function start() {
    try {
      const items = await readItemNames(api);
      if (view) return;
      view = build(api, items);
      root.replaceChildren(view.root);
      view.open?.(...address);
    } catch (error) {
      const { reason, message } = asApiError(error);
      const instead =
        reason === "feature_off"
          ? blank(picture, "Items are off", OFF)
          : blank("trouble", "Could not load this", message);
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
