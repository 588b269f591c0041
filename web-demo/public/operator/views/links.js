// The guests who have signed in to one account, or the account of one guest.
/** @import { Api } from "../api.js" */
/** @import { Link } from "../types.js" */
import { asApiError, path } from "../api.js";
import { code, relativeTime, tag, userLink } from "../parts/labels.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

const KEPT = { guest: "The guest’s", token: "The account’s" };

/**
 * Hidden for a player who has none.
 *
 * @param {Api} api
 * @param {string} id
 */
export function linksPanel(api, id) {
  const rows = table((/** @type {Link} */ { guest }) => guest, {
    Guest: ({ guest }) => code(guest),
    Account: ({ user }) => (user === id ? code(user) : userLink({ id: user })),
    "Progress kept": ({ kept }) => (kept ? KEPT[kept] : "All"),
    Linked: ({ linked, done }) => [relativeTime(linked), " ", !done && tag("Moving", "warn")],
  });
  const { root } = panel("Links", rows.root);
  root.hidden = true;

  async function refresh() {
    try {
      /** @type {{ links: Link[] }} */
      const { links } = await api.get(path`/users/${id}/links`);
      rows.show(links);
      root.hidden = !links.length;
    } catch (error) {
      // There is no database, or it is away, which the saves beside this say.
      asApiError(error);
    }
  }

  return { root, refresh };
}
