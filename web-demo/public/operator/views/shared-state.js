// One room's shared state.
/** @import { Api } from "../api.js" */
import { path } from "../api.js";
import { el, setText } from "../../shared/dom.js";
import { spellOutControls } from "../parts/format.js";
import { code } from "../parts/labels.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/**
 * Hidden for a room that has none.
 *
 * @param {Api} api
 * @param {string} id
 */
export function sharedStatePanel(api, id) {
  const rows = table((/** @type {{ key: string, json: string }} */ { key }) => key, {
    Key: ({ key }) => code(key),
    Value: ({ json }) => el("code", { class: "value" }, json),
  });
  const note = el("p", { class: "faint padded" });
  const { root } = panel("Shared state", note, rows.root);
  root.hidden = true;

  async function refresh() {
    /** @type {{ values: Record<string, unknown>, version: number }} */
    const { values, version } = await api.get(path`/rooms/${id}/shared`);
    const keys = Object.keys(values).sort();
    rows.show(keys.map((key) => ({ key, json: spellOutControls(JSON.stringify(values[key])) })));
    setText(note, `Version ${version}. The room’s members write these values.`);
    root.hidden = keys.length === 0;
  }

  return { root, refresh };
}
