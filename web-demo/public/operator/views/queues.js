// Each queue's waits, by role and region.
/** @import { Api } from "../api.js" */
/** @import { Queue, Wait } from "../types.js" */
import { el, setChildren, setText } from "../../shared/dom.js";
import { asApiError, path } from "../api.js";
import { formatCount, formatSpan, plural } from "../parts/format.js";
import { blank, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/** @param {number | null} ms */
const formatWait = (ms) => (ms === null ? "–" : formatSpan(ms));

/** @param {Api} api */
export function queuePanels(api) {
  /** @type {Map<string, ReturnType<typeof queuePanel>>} */
  let panels = new Map();
  const warning = el("p", { class: "banner" });
  const none = panel("Queues", blank("matches", "No queues", "The settings define none."));
  none.root.hidden = true;
  const list = el("div", { class: "halves", hidden: true });

  async function refresh() {
    try {
      /** @type {{ queues: Queue[] }} */
      const { queues } = await api.get("/queues");
      const names = queues.map(({ name }) => name);
      if (names.join() !== [...panels.keys()].join()) {
        panels = new Map(names.map((name) => [name, queuePanel(api, name)]));
        setChildren(list, ...[...panels.values()].map(({ root }) => root));
      }
      list.hidden = names.length === 0;
      none.root.hidden = !list.hidden;
      await Promise.all(queues.map((queue) => panels.get(queue.name)?.show(queue)));
      setText(warning, "");
    } catch (error) {
      setText(warning, asApiError(error).message);
    }
  }

  return { root: el("div", { class: "stack" }, warning, none.root, list), refresh };
}

/**
 * @param {Api} api
 * @param {string} name
 */
function queuePanel(api, name) {
  const summary = el("p", { class: "faint padded" });
  const rows = table((/** @type {Wait} */ { role, region }) => `${role} ${region}`, {
    Role: ({ role }) => role ?? "Any",
    Region: ({ region }) => region ?? "Any",
    Waiting: ({ players }) => formatCount(players),
    Longest: ({ longest_wait_ms }) => formatWait(longest_wait_ms),
    Lately: ({ recent_wait_ms }) => formatWait(recent_wait_ms),
  });
  rows.root.hidden = true;
  rows.root.classList.add("figures");

  /** @param {Queue} queue */
  async function show({ players, estimated_wait_ms }) {
    /** @type {{ waits: Wait[] }} */
    const { waits } = await api.get(path`/queues/${name}/waits`);
    const estimate =
      estimated_wait_ms === null
        ? "No match in the last hour."
        : `Players are told to expect ${formatSpan(estimated_wait_ms)}.`;
    setText(summary, `${plural(players, "player")} waiting. ${estimate}`);
    // Roles times regions can make hundreds of rows.
    const used = waits.filter((wait) => wait.players > 0 || wait.recent_wait_ms !== null);
    rows.show(used);
    rows.root.hidden = used.length === 0;
  }

  return { root: panel(`Queue ${name}`, summary, rows.root).root, show };
}
