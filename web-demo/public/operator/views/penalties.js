// One player's penalties in queues.
/** @import { Api } from "../api.js" */
/** @import { Penalty } from "../types.js" */
import { button } from "../../shared/dom.js";
import { asApiError, path } from "../api.js";
import { ask } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { formatCount } from "../parts/format.js";
import { code, relativeTime, tag } from "../parts/labels.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";

/**
 * Hidden for a player who has none.
 *
 * @param {Api} api
 * @param {string} id
 */
export function penaltiesPanel(api, id) {
  const rows = table((/** @type {Penalty & { served: boolean }} */ { queue }) => queue, {
    Queue: ({ queue }) => queue,
    Offences: ({ count }) => formatCount(count),
    Ends: ({ until, served }) => (served ? tag("Served") : relativeTime(until)),
    Actions: (penalty) =>
      actions(button("Forgive", () => askToForgive(penalty), needs("moderate"))),
  });
  const { root } = panel("Penalties", rows.root);
  root.hidden = true;

  async function refresh() {
    try {
      /** @type {{ penalties: Penalty[] }} */
      const { penalties } = await api.get(path`/users/${id}/penalties`);
      rows.show(penalties.map((each) => ({ ...each, served: each.until <= Date.now() })));
      root.hidden = !penalties.length;
    } catch (error) {
      // The player's own panel says what is wrong.
      asApiError(error);
    }
  }

  /** @param {Penalty} penalty */
  async function askToForgive({ queue }) {
    const write = api.writer();
    await ask({
      title: ["Forgive the offences in ", code(queue), "?"],
      effect: "The player can queue at once, and their next offence counts as their first.",
      verb: "Forgive",
      act: () => write("DELETE", path`/queues/${queue}/penalties/${id}`),
      done: ["Forgave the offences in ", code(queue), "."],
    });
    await refresh();
  }

  return { root, refresh };
}
