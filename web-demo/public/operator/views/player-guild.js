// A player's guild, on their page.
/** @import { Api } from "../api.js" */
/** @import { Guild, GuildRole } from "../types.js" */
import { asApiError, path } from "../api.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { drawRole } from "./guild-members.js";
import { drawSize, guildTitle } from "./guild.js";

/** @typedef {{ guild: Guild, role: GuildRole }} Membership */

/**
 * Hidden for a player who is in none.
 *
 * @param {Api} api
 * @param {string} id
 */
export function playerGuildPanel(api, id) {
  const rows = table((/** @type {Membership} */ { guild }) => guild.id, {
    Name: ({ guild }) => guildTitle(guild),
    Role: ({ role }) => drawRole(role),
    Size: ({ guild }) => drawSize(guild),
  });
  const { root } = panel("Guild", rows.root);
  root.hidden = true;
  let isOff = false;

  async function refresh() {
    if (isOff) return;
    try {
      /** @type {Membership | { guild: null }} */
      const found = await api.get(path`/users/${id}/guild`);
      rows.show(found.guild ? [found] : []);
      root.hidden = !found.guild;
    } catch (error) {
      // Otherwise the database is away, which the saves beside this say.
      isOff = asApiError(error).reason === "feature_off";
    }
  }

  return { root, refresh };
}
