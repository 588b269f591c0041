// The history of live changes, and rollbacks.
/** @import { Api, Cursor } from "../api.js" */
/** @import { EntryId, SettingChange } from "./setting-tables.js" */
import { button, el } from "../../shared/dom.js";
import { ask } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { aside, hashOf, tag } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { drawAuthor, drawValues, entryName } from "./setting-tables.js";

const ACTIONS = { set: "Set", disable: "Disabled", delete: "Left to the file" };
const AFTERWARDS = { set: "", disable: "Nothing", delete: "The file’s entry, if it has one" };
const KEPT = "Players keep what they have bought or won. You can undo the rollback too.";

/**
 * @param {Api} api
 * @param {() => Promise<void>} onChange
 */
export function historyPanel(api, onChange) {
  /** @type {EntryId | null} */
  let only = null;
  const showAll = el("a", {}, "Show all changes");
  const changes = pagedPanel({
    title: "History",
    tools: showAll,
    rows: list("notices", ({ version }) => String(version), drawChange),
    empty: blank("log", "No live changes yet", "Each is kept here, with who made it."),
    async load(cursor) {
      /** @type {{ changes: SettingChange[], next: Cursor }} */
      const page = await api.get("/settings/history", { ...only, cursor, limit: 10 });
      return [page.changes, page.next];
    },
  });

  /** @param {SettingChange} change */
  function drawChange(change) {
    const { table, name, action, value, previous, rollback_to } = change;
    const link = el("a", { href: hashOf("settings", table, { history: name }) }, entryName(change));
    const rollback = rollback_to !== null && tag(`Rollback to version ${rollback_to}`, "accent");
    const title = el(
      "div",
      {},
      el("div", { class: "tags" }, link, tag(ACTIONS[action]), rollback),
      aside(...drawAuthor(change)),
    );
    const controls = actions(
      button("Roll back entry", () => askToRollBack(change, { table, name })),
      button("Roll back all", () => askToRollBack(change, null), { class: "harmful" }),
    );
    return [
      el("div", { class: "toolbar" }, title, el("div", needs("settings"), controls)),
      drawValues([
        ["Before", previous ?? "Nothing"],
        ["After", value ?? AFTERWARDS[action]],
      ]),
    ];
  }

  /**
   * @param {SettingChange} first The oldest change to undo.
   * @param {EntryId | null} entry Null for all entries.
   */
  async function askToRollBack(first, entry) {
    const write = api.writer();
    const what = () => (entry ? entryName(entry) : "all settings");
    const later = entry ? "of this entry" : "in any table";
    await ask({
      title: ["Roll back ", what(), ` to before version ${first.version}?`],
      effect: `This change is undone, and so is every later one ${later}. ${KEPT}`,
      body: [entry && drawValues([["Before this change", first.previous ?? "Nothing"]])],
      verb: entry ? "Roll back entry" : "Roll back all",
      harmful: true,
      act: () => write("POST", "/settings/rollback", { version: first.version - 1, ...entry }),
      done: ["Rolled back ", what()],
    });
    await onChange();
  }

  return {
    ...changes,
    /** @param {EntryId | null} entry Null for all entries. */
    show(entry) {
      only = entry;
      changes.heading.replaceChildren(...(entry ? ["History of ", entryName(entry)] : ["History"]));
      showAll.hidden = !entry;
      showAll.href = hashOf("settings", entry?.table ?? "");
      changes.reset();
    },
  };
}
