/** @import { Api, Cursor } from "../api.js" */
/** @import { Connection, Presence, View, Whereabouts } from "../types.js" */
import { asApiError, path } from "../api.js";
import { button, el, setChildren, setText } from "../parts/dom.js";
import { actions, field, onSubmit } from "../parts/form.js";
import { plural } from "../parts/format.js";
import { aside, code, hashOf, relativeTime, tag, written } from "../parts/labels.js";
import { blank, pagedPanel, panel } from "../parts/panel.js";
import { list, table } from "../parts/rows.js";
import { askToBan, askToMute } from "./moderate.js";

/**
 * @param {Api} api
 * @returns {View}
 */
export function playersView(api) {
  /** @type {ReturnType<typeof player> | null} */
  let chosen = null;
  const detail = el("div", { class: "detail" });
  const hint = "Look up an id, pick one who is online, or follow a name from a room or a report.";
  const nobody = el("div", { class: "panel" }, blank("players", "Choose a player", hint));

  const input = el("input", { required: true, maxlength: 64, autocapitalize: "off" });
  input.spellcheck = false;
  const search = el("form", { class: "search", role: "search" });
  search.append(field("User id", input), el("button", { class: "primary" }, "Look up"));
  onSubmit(search, async () => (location.hash = hashOf("players", input.value.trim())));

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
      return [users.map((user) => ({ ...user, current: user.id === chosen?.id })), page.next];
    },
  });

  return {
    root: el("div", { class: "stack" }, search, el("div", { class: "split" }, online.root, detail)),
    open(id) {
      input.value = id;
      chosen = id ? player(api, id) : null;
      detail.replaceChildren(chosen?.root ?? nobody);
    },
    refresh: () => Promise.all([online.refresh(), chosen?.refresh()]),
  };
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

/** @param {{ id: string, name: string | null, current: boolean }} user */
function playerLink({ id, name, current }) {
  const attributes = { href: hashOf("players", id), "aria-current": current && "true" };
  return [el("a", attributes, name && el("b", {}, written(name)), aside(code(id)))];
}

/**
 * @param {Api} api
 * @param {string} id
 */
function player(api, id) {
  const user = { id, name: id };
  const name = written(id);
  const presence = el("span");
  const warning = el("p", { class: "banner" });
  const connections = table((/** @type {Connection & { key: string }} */ { key }) => key, {
    Address: ({ address }) => code(address),
    Node: ({ node }) => code(node),
    Room: ({ room }) => (room ? code(room) : el("span", { class: "faint" }, "None")),
    Channels: ({ channels }) =>
      channels.length
        ? el("div", { class: "names" }, ...channels.map(code))
        : el("span", { class: "faint" }, "None"),
  });
  const none = blank("players", "No connections", "No node that answered has a socket of theirs.");
  connections.root.hidden = none.hidden = true;

  const buttons = actions(
    el("a", { class: "button", href: hashOf("notice", id) }, "Send a notice"),
    button("Mute", () => askToMute(api, user)),
    button("Ban", () => askToBan(api, user).then(refresh), { class: "harmful" }),
  );
  const summary = el(
    "div",
    { class: "toolbar padded" },
    el("div", {}, presence, aside(code(id))),
    buttons,
  );
  const { root, heading } = panel("", summary, warning, connections.root, none);
  heading.append(name);

  async function refresh() {
    try {
      /** @type {[Presence, Whereabouts]} */
      const [status, found] = await Promise.all([
        api.get(path`/users/${id}`),
        api.get(path`/users/${id}/connections`),
      ]);
      user.name = found.name || id;
      setText(name, user.name);
      setChildren(presence, ...describe(status, found.connections.length));
      connections.show(found.connections.map((each, index) => ({ ...each, key: String(index) })));
      connections.root.hidden = !found.connections.length;
      none.hidden = !connections.root.hidden;
      const silent = `No answer from ${found.silent.join(", ")}. Connections there are not shown.`;
      setText(warning, found.silent.length ? silent : "");
    } catch (error) {
      setText(warning, asApiError(error).message);
    }
  }

  return { id, root, refresh };
}

/**
 * @param {Presence} presence
 * @param {number} connections
 */
function describe({ online, last_seen }, connections) {
  if (online) return [tag("Online", "good"), ` ${plural(connections, "connection")}`];
  if (last_seen === null) return [tag("Unknown", "warn"), " lobbyd has no record of this id"];
  return [tag("Offline"), " last seen ", relativeTime(last_seen)];
}
