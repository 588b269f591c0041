// One player's saves.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Save } from "../types.js" */
import { asApiError, nullIf, path } from "../api.js";
import { button, el } from "../../shared/dom.js";
import { ask, tell } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { plural, spellOutControls } from "../parts/format.js";
import { aside, code, relativeTime, tag } from "../parts/labels.js";
import { pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { toast } from "../parts/toast.js";

/** Parsing the answer would round the value's long numbers. */
const VALUE_IN_ANSWER = /^\{"value":(.*),"version":\d+\}$/s;

/**
 * Hidden on a server that has no database.
 *
 * @param {Api} api
 * @param {string} id
 */
export function savesPanel(api, id) {
  const saves = pagedPanel({
    title: "Saves",
    rows: table((/** @type {Save} */ { key }) => key, {
      Key: ({ key, bytes }) => [code(key), aside(plural(bytes, "byte"))],
      "Read by": (save) => (save.public ? tag("Everybody", "accent") : tag("The player")),
      Written: ({ updated, version }) => [relativeTime(updated), aside(`Version ${version}`)],
      Actions: (save) =>
        actions(
          button("View", () => view(save)),
          button("Delete", () => askToDelete(save), { class: "harmful", ...needs("grant") }),
        ),
    }),
    empty: el("p", { class: "faint padded" }, "This player has no saves."),
    async load(cursor) {
      /** @type {{ saves: Save[], next: Cursor } | null} */
      const page = await nullIf(
        "not_found",
        api.get(path`/users/${id}/saves`, { cursor, limit: 10 }),
      ).catch((error) => {
        saves.root.hidden = false;
        throw error;
      });
      saves.root.hidden = !page;
      return [page?.saves ?? [], page?.next ?? null];
    },
  });
  saves.root.hidden = true;

  /** @param {Save} save */
  async function view({ key }) {
    try {
      const answer = await api.getText(path`/users/${id}/saves/${key}`);
      const json = spellOutControls(answer.replace(VALUE_IN_ANSWER, "$1"));
      tell({ title: ["The save ", code(key)], body: [el("pre", { class: "json" }, json)] });
    } catch (error) {
      toast([asApiError(error).message], "trouble");
    }
  }

  /** @param {Save} save */
  async function askToDelete({ key, version }) {
    const write = api.writer();
    await ask({
      title: ["Delete the save ", code(key), "?"],
      effect: "This cannot be undone. It is refused if the player has saved again meanwhile.",
      verb: "Delete",
      harmful: true,
      act: () => write("DELETE", `${path`/users/${id}/saves/${key}`}?if_version=${version}`),
      done: ["Deleted the save ", code(key), "."],
    });
    await saves.refresh();
  }

  return saves;
}
