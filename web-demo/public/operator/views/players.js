/** @import { Api, Cursor } from "../api.js" */
/** @import { User, View, Whereabouts } from "../types.js" */
import { asApiError, nullIf, path } from "../api.js";
import { el, setChildren, setText } from "../../shared/dom.js";
import { aside, code, hashOf, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { searchForm } from "../parts/search.js";
import { readStanding } from "./moderate.js";
import { playerPage } from "./player.js";

/** @typedef {{ id: string, name: string | null }} Named */

const ONLINE_ONLY = "Without the database, a name finds only players who are online.";

/**
 * @param {Api} api
 * @returns {View}
 */
export function playersView(api) {
  /** @type {ReturnType<typeof playerPage> | null} */
  let chosen = null;
  let wanted = "";
  /** Whether a sole match is still to be opened. */
  let isNewSearch = false;
  const detail = el("div", { class: "detail" });
  const hint = "Look one up, pick one who is online, or follow a name from a room or a report.";
  const nobody = el("div", { class: "panel" }, blank("players", "Choose a player", hint));
  const search = searchForm("Name or id", "Look up", (find) => hashOf("players", "", { find }));

  /** @param {Named[]} users */
  const choices = (users) =>
    users.map((user) => ({
      ...user,
      href: hashOf("players", user.id, { find: wanted }),
      current: user.id === chosen?.id,
    }));

  /** @type {Map<string, string | null>} Of the page on show: each costs a question to the nodes. */
  let names = new Map();
  const online = pagedPanel({
    title: "Online now",
    rows: list("choices", ({ id }) => id, playerLink),
    empty: blank("players", "Nobody is online"),
    async load(cursor) {
      /** @type {{ users: string[], next: Cursor }} */
      const page = await api.get("/presence", { cursor, limit: 10 });
      const users = await Promise.all(
        [...new Set(page.users)].map(async (id) => ({
          id,
          name: names.get(id) ?? (await nameOf(api, id)),
        })),
      );
      names = new Map(users.map(({ id, name }) => [id, name]));
      users.sort((a, b) => (a.name ?? a.id).localeCompare(b.name ?? b.id));
      return [choices(users), page.next];
    },
  });

  const found = pagedPanel({
    title: "",
    rows: list("choices", ({ id }) => id, playerLink),
    empty: blank("players", "Nobody found", "No name starts with that, and no player has that id."),
    async load(cursor) {
      const text = wanted;
      const [users, next, isOnlineOnly] = await lookUp(api, text, cursor);
      if (text === wanted) setText(onlineOnly, isOnlineOnly ? ONLINE_ONLY : "");
      const matches = choices(users);
      if (isNewSearch && text === wanted && found.root.isConnected) {
        isNewSearch = false;
        if (matches.length === 1 && matches[0] && next === null) location.replace(matches[0].href);
      }
      return [matches, next];
    },
  });
  const onlineOnly = el("p", { class: "banner" });
  found.heading.after(onlineOnly);

  const split = el("div", { class: "split" }, online.root, found.root, detail);
  return {
    root: el("div", { class: "stack" }, search.root, split),
    open(id, query) {
      const text = query.get("find")?.trim() ?? "";
      if (text !== wanted) found.reset();
      search.input.value = wanted = text;
      isNewSearch = !id;
      found.root.hidden = !wanted;
      online.root.hidden = !found.root.hidden;
      setChildren(found.heading, "Matches for ", written(`“${wanted}”`));
      chosen = id ? playerPage(api, id) : null;
      detail.replaceChildren(chosen?.root ?? nobody);
      return chosen?.heading ?? (wanted ? found.heading : undefined);
    },
    refresh: () => Promise.all([(wanted ? found : online).refresh(), chosen?.refresh()]),
  };
}

/**
 * The player with this id, and those whose names start so.
 *
 * @param {Api} api
 * @param {string} text
 * @param {Cursor} cursor
 * @returns {Promise<[User[], next: Cursor, isOnlineOnly: boolean]>}
 */
async function lookUp(api, text, cursor) {
  /** @type {Promise<{ users: User[], next: Cursor, online_only?: boolean }>} */
  const byName = api.get("/users", { name: text, cursor, limit: 10 });
  // Text that cannot be a name can still be an id, and the other way round.
  const [page, standing] = await Promise.all([
    nullIf("bad_request", byName),
    cursor === null ? nullIf("bad_request", readStanding(api, text)) : null,
  ]);
  const named = page?.users.filter(({ id }) => id !== text) ?? [];
  const users = standing?.known ? [standing.user, ...named] : named;
  return [users, page?.next ?? null, page?.online_only ?? false];
}

/**
 * @param {Api} api
 * @param {string} id
 * @returns {Promise<string | null>} Null if no node tells it.
 */
async function nameOf(api, id) {
  try {
    return /** @type {Whereabouts} */ (await api.get(path`/users/${id}/connections`)).name;
  } catch (error) {
    asApiError(error);
    return null;
  }
}

/** @param {Named & { href: string, current: boolean }} user */
function playerLink({ id, name, href, current }) {
  const attributes = { href, "aria-current": current && "true" };
  return [el("a", attributes, name && el("b", {}, written(name)), aside(code(id)))];
}
