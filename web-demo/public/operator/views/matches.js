/** @import { Api } from "../api.js" */
/** @import { View } from "../types.js" */
import { el } from "../../shared/dom.js";
import { pastMatchesPanel } from "./past-matches.js";
import { queuePanels } from "./queues.js";
import { serversPanel } from "./servers.js";

/**
 * Matches from first to last: who waits for one, the servers that run them, and their results.
 *
 * @param {Api} api
 * @returns {View}
 */
export function matchesView(api) {
  const parts = [queuePanels(api), serversPanel(api), pastMatchesPanel(api, null)];
  return {
    root: el("div", { class: "stack" }, ...parts.map(({ root }) => root)),
    refresh: () => Promise.all(parts.map(({ refresh }) => refresh())),
  };
}
