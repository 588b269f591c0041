// The game's items, which every view of items and rewards needs first.
/** @import { Api, Cursor } from "../api.js" */
/** @import { IconName } from "../parts/icons.js" */
/** @import { CatalogItem, View } from "../types.js" */
import { featureView } from "../parts/feature.js";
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
 * A view that is built once the items are known.
 *
 * @param {Api} api
 * @param {IconName} picture
 * @param {(api: Api, items: string[]) => View} build
 * @returns {View}
 */
export function viewWithItems(api, picture, build) {
  const read = () => readItemNames(api);
  return featureView(blank(picture, "Items are off", OFF), read, (items) => build(api, items));
}
