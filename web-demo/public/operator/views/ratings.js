// One player's ratings.
/** @import { Api } from "../api.js" */
/** @import { PlayerRating, Queue } from "../types.js" */
import { asApiError, path } from "../api.js";
import { formatCount } from "../parts/format.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/**
 * Hidden if no queue has a rating.
 *
 * @param {Api} api
 * @param {string} id
 */
export function ratingsPanel(api, id) {
  const rows = table((/** @type {PlayerRating & { name: string }} */ { name }) => name, {
    Name: ({ name }) => name,
    Rating: ({ rating }) => String(rating),
    Deviation: ({ deviation }) => String(deviation),
    Matches: ({ matches }) => formatCount(matches),
  });
  rows.root.classList.add("figures");
  const { root } = panel("Ratings", rows.root);
  root.hidden = true;

  /** @param {string} name */
  async function read(name) {
    /** @type {PlayerRating} */
    const rating = await api.get(path`/ratings/${name}/users/${id}`);
    return { name, ...rating };
  }

  async function refresh() {
    try {
      /** @type {{ queues: Queue[] }} */
      const { queues } = await api.get("/queues");
      const names = new Set(queues.flatMap(({ rating }) => rating ?? []));
      rows.show(await Promise.all([...names].map(read)));
      root.hidden = names.size === 0;
    } catch (error) {
      // The player's own panel says what is wrong.
      asApiError(error);
    }
  }

  return { root, refresh };
}
