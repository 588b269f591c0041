// The entries of the settings that can change live, one table at a time.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Database, View } from "../types.js" */
/** @import { Setting } from "./setting-tables.js" */
import { button, el } from "../../shared/dom.js";
import { path } from "../api.js";
import { ask } from "../parts/ask.js";
import { featureView } from "../parts/feature.js";
import { actions } from "../parts/form.js";
import { aside, code, hashOf, tag } from "../parts/labels.js";
import { blank, pagedPanel, panel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { editSetting } from "./setting-editor.js";
import { historyPanel } from "./setting-history.js";
import { TABLES, drawAuthor, drawValues, entryName, tableNamed } from "./setting-tables.js";

const NO_DATABASE =
  "Live changes are kept in a database. Set database.url on every node to change these entries here.";

/** @param {Api} api */
export function settingsView(api) {
  /** @type {() => Promise<{ database: Database | null }>} */
  const read = () => api.get("/database");
  const off = blank("settings", "Settings cannot change", NO_DATABASE);
  return featureView(off, read, ({ database }) => settingsPage(api, database !== null));
}

/**
 * @param {Api} api
 * @param {boolean} hasDatabase
 * @returns {View}
 */
function settingsPage(api, hasDatabase) {
  let chosen = tableNamed("");
  const tables = list(
    "choices",
    (/** @type {{ name: string, title: string, current: boolean }} */ { name }) => name,
    ({ name, title, current }) => [
      el("a", { href: hashOf("settings", name), "aria-current": current && "true" }, title),
    ],
  );
  const add = button("Add an entry", () => editSetting(api, chosen).then(refresh), {
    class: "primary",
    ...needs("settings"),
  });
  const entries = pagedPanel({
    title: "",
    tools: hasDatabase ? add : undefined,
    rows: list("notices", ({ name }) => name, drawEntry),
    empty: blank("settings", "No entries", "Neither the file nor a live change gives one."),
    async load(cursor) {
      /** @type {{ settings: Setting[], next: Cursor }} */
      const page = await api.get("/settings", { table: chosen.name, cursor, limit: 20 });
      return [page.settings, page.next];
    },
  });
  const history = hasDatabase ? historyPanel(api, refresh) : null;

  /** @returns {Promise<void>} */
  async function refresh() {
    await Promise.all([entries.refresh(), history?.refresh()]);
  }

  /** @param {Setting} setting */
  function drawEntry(setting) {
    const { table, name, source, value, file, change, refused } = setting;
    const ofEntry = hashOf("settings", table, { history: name });
    const title = el(
      "div",
      {},
      el("div", { class: "tags" }, el("h3", {}, code(name)), ...drawSource(setting)),
      change && aside(...drawAuthor(change), ". ", el("a", { href: ofEntry }, "History")),
    );
    return [
      el("div", { class: "toolbar" }, title, hasDatabase && drawControls(setting)),
      refused && el("p", { class: "problem" }, `The live change does not fit the file: ${refused}`),
      drawValues([
        value && ["In force", value],
        file && source !== "file" && ["In the file", file],
        refused !== null && change?.value && ["Refused", change.value],
      ]),
    ];
  }

  /** @param {Setting} setting */
  function drawControls(setting) {
    const { table, value, file, change } = setting;
    const edit = () => editSetting(api, tableNamed(table), setting).then(refresh);
    const controls = actions(
      button("Edit", edit),
      change && button(file ? "Use the file’s" : "Delete", () => askToDelete(setting)),
      value && button("Disable", () => askToDisable(setting), { class: "harmful" }),
    );
    return el("div", needs("settings"), controls);
  }

  /** @param {Setting} setting */
  async function askToDelete(setting) {
    const { table, name, file } = setting;
    const write = api.writer();
    await ask({
      title: [file ? "Go back to the file for " : "Delete ", entryName(setting), "?"],
      effect: file
        ? "The live change ends, and the file’s entry is in force on every node."
        : "The file has no such entry, so it goes from every node. The history keeps it.",
      body: [file && drawValues([["In the file", file]])],
      verb: file ? "Use the file’s" : "Delete",
      harmful: !file,
      act: () => write("DELETE", path`/settings/${table}/${name}`),
      done: [entryName(setting), file ? " follows the file" : " is deleted"],
    });
    await refresh();
  }

  /** @param {Setting} setting */
  async function askToDisable(setting) {
    const write = api.writer();
    await ask({
      title: ["Disable ", entryName(setting), "?"],
      effect: `It is off on every node, whatever the file says. ${tableNamed(setting.table).ifOff}`,
      verb: "Disable",
      harmful: true,
      act: () => write("POST", path`/settings/${setting.table}/${setting.name}/disable`),
      done: [entryName(setting), " is disabled"],
    });
    await refresh();
  }

  const lists = el("div", { class: "stack" }, entries.root, history?.root);
  return {
    root: el(
      "div",
      { class: "stack settings" },
      !hasDatabase && el("p", { class: "banner" }, NO_DATABASE),
      el("div", { class: "split" }, panel("Tables", tables.root).root, lists),
    ),
    open(table, query) {
      chosen = tableNamed(table);
      tables.show(
        TABLES.map(({ name, title }) => ({ name, title, current: name === chosen.name })),
      );
      entries.heading.textContent = chosen.title;
      entries.reset();
      const name = query.get("history");
      history?.show(name ? { table: chosen.name, name } : null);
      return name ? history?.heading : table ? entries.heading : undefined;
    },
    refresh,
  };
}

/** @param {Setting} setting */
function drawSource({ source, refused }) {
  const marks = {
    file: tag("File"),
    live: tag("Live", "accent"),
    disabled: tag("Disabled", "warn"),
  };
  if (refused === null) return [marks[source]];
  // Without an entry in the file, nothing is in force, although nobody has disabled it.
  return [source === "file" && marks.file, tag("Refused", "bad")];
}
