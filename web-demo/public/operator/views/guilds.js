// The guilds, all of them or those that a search finds.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Guild, View } from "../types.js" */
import { el, setChildren } from "../../shared/dom.js";
import { featureView } from "../parts/feature.js";
import { aside, code, hashOf, relativeTime, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { searchForm } from "../parts/search.js";
import { drawJoinRule, drawSize, guildPage, guildTitle } from "./guild.js";

const OFF = "Set guilds.enabled = true and database.url in the settings of every node.";

/** @param {Api} api */
export function guildsView(api) {
  const off = blank("guilds", "Guilds are off", OFF);
  const read = () => api.get("/guilds", { limit: 1 });
  return featureView(off, read, () => guildList(api));
}

/**
 * @param {Api} api
 * @returns {View}
 */
function guildList(api) {
  /** @type {ReturnType<typeof guildPage> | null} */
  let chosen = null;
  let wanted = "";
  const search = searchForm("Name, tag or id", "Search", (name) => hashOf("guilds", "", { name }));
  const empty = el("div");
  const guilds = pagedPanel({
    title: "",
    rows: table((/** @type {Guild} */ { id }) => id, {
      Guild: (guild) => [guildTitle(guild), aside(code(guild.id))],
      Size: drawSize,
      Joining: drawJoinRule,
      Leader: ({ leader }) => userLink({ id: leader }),
      Created: ({ created }) => relativeTime(created),
    }),
    empty,
    async load(cursor) {
      /** @type {{ guilds: Guild[], next: Cursor }} */
      const page = await api.get("/guilds", { name: wanted || null, cursor, limit: 20 });
      return [page.guilds, page.next];
    },
  });
  const list = el("div", { class: "stack" }, search.root, guilds.root);
  const root = el("div", { class: "guilds" });

  return {
    root,
    open(id, query) {
      chosen = id ? guildPage(api, id) : null;
      search.input.value = wanted = query.get("name")?.trim() ?? "";
      if (wanted) {
        setChildren(guilds.heading, "Guilds that match ", written(`“${wanted}”`));
        const advice = "Try a part of its name, or its whole tag.";
        setChildren(empty, blank("guilds", "No guild matches", advice));
      } else {
        setChildren(guilds.heading, "All guilds");
        setChildren(
          empty,
          blank("guilds", "No guilds yet", "Players or your backend create them."),
        );
      }
      guilds.reset();
      root.replaceChildren(chosen?.root ?? list);
      return chosen?.heading ?? (wanted ? guilds.heading : undefined);
    },
    refresh: () => chosen?.refresh() ?? (wanted ? guilds.refreshSeldom() : guilds.refresh()),
  };
}
