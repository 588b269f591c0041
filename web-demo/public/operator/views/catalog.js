// The game's items, which every view of items and rewards needs first.
/** @import { Api, Cursor } from "../api.js" */
/** @import { IconName } from "../parts/icons.js" */
/** @import { CatalogItem, ItemsView, View } from "../types.js" */
import { asApiError } from "../api.js";
import { featureView } from "../parts/feature.js";
import { blank } from "../parts/panel.js";

const OFF =
  "Add an item, such as [items.gold], under Settings or to every node’s file, and set database.url.";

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
 * A view that is built once the items are known. Their list is then changed in place, since
 * building the view again would lose what has been typed.
 *
 * @param {Api} api
 * @param {IconName} picture
 * @param {(api: Api, items: string[]) => ItemsView} build
 * @returns {View}
 */
export function viewWithItems(api, picture, build) {
  const read = () => readItemNames(api);
  return featureView(blank(picture, "Items are off", OFF), read, (items) => {
    const view = build(api, items);
    async function followItems() {
      // The view itself says what is wrong.
      const now = await read().catch((error) => asApiError(error) && items);
      if (now.join() === items.join()) return;
      items.splice(0, items.length, ...now);
      view.showItems?.();
    }
    return { ...view, refresh: () => followItems().then(() => view.refresh?.()) };
  });
}
