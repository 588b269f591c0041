/** @import { Api, Cursor } from "../api.js" */
/** @import { Child } from "../../shared/dom.js" */
/** @import { Place } from "../parts/place.js" */
/** @import { Sanction, View } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { aside, code, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { drawPlace, placeOf } from "../parts/place.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { askToLift } from "./moderate.js";

/** @typedef {Sanction & { kind: "mute" | "ban", place: Place | null }} SanctionRow */

const KINDS = {
  mute: { title: "Mutes", empty: "Nobody is muted" },
  ban: { title: "Bans", empty: "Nobody is banned" },
};

/**
 * @param {Api} api
 * @returns {View}
 */
export function sanctionsView(api) {
  const panels = [sanctionList(api, "mute"), sanctionList(api, "ban")];
  return {
    root: el("div", { class: "stack sanction-lists" }, ...panels.map(({ root }) => root)),
    refresh: () => Promise.all(panels.map(({ refresh }) => refresh())),
  };
}

/**
 * @param {Api} api
 * @param {keyof typeof KINDS} kind
 */
function sanctionList(api, kind) {
  const { title, empty } = KINDS[kind];
  const inForce = pagedPanel({
    title,
    rows: sanctionTable(api, refresh, {
      Player: ({ user }) => [el("b", {}, userLink(user)), aside(code(user.id))],
    }),
    empty: blank("done", empty, `To ${kind} a player, open their report or their page.`),
    async load(cursor) {
      /** @type {{ sanctions: Sanction[], next: Cursor }} */
      const page = await api.get(`/mod/${kind}s`, { cursor, limit: 20 });
      return [await sanctionRows(api, kind, page.sanctions), page.next];
    },
  });

  /** @returns {Promise<void>} */
  function refresh() {
    return inForce.refresh();
  }

  return inForce;
}

/**
 * @param {Api} api
 * @param {SanctionRow["kind"]} kind
 * @param {Sanction[]} sanctions
 * @returns {Promise<SanctionRow[]>}
 */
export function sanctionRows(api, kind, sanctions) {
  return Promise.all(
    sanctions.map(async (each) => ({ ...each, kind, place: await placeOf(api, each.channel) })),
  );
}

/**
 * @param {Api} api
 * @param {() => Promise<unknown>} refresh
 * @param {Record<string, (row: SanctionRow) => Child | Child[]>} firstColumn
 */
export function sanctionTable(api, refresh, firstColumn) {
  const keyOf = (/** @type {SanctionRow} */ row) => [row.kind, row.user.id, row.channel].join("\n");
  return table(keyOf, {
    ...firstColumn,
    Covers: coverage,
    Reason: ({ reason }) =>
      reason ? written(reason) : el("span", { class: "faint" }, "None given"),
    By: ({ by, since }) => [userLink(by), aside(relativeTime(since))],
    Ends: ({ until }) => (until === null ? tag("Never", "bad") : relativeTime(until)),
    Actions: (row) =>
      button("Lift", () => askToLift(api, row.kind, row).then(refresh), needs("moderate")),
  });
}

/** @param {SanctionRow} row */
function coverage({ kind, place, address }) {
  if (kind === "ban") return address ? "Player and address" : "Player";
  return place ? ["Only ", ...drawPlace(place)] : "Everywhere";
}
