// The audit trail of writes and exports.
/** @import { Api } from "../api.js" */
/** @import { AuditEntry, View } from "../types.js" */
import { el } from "../../shared/dom.js";
import { actions, field, select } from "../parts/form.js";
import { spellOutControls } from "../parts/format.js";
import { aside, code, hashOf, relativeTime, tag, userLink } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { goTo } from "../parts/search.js";

/** @type {Record<AuditEntry["outcome"], Parameters<typeof tag>>} */
const OUTCOMES = {
  ok: ["Done", "good"],
  refused: ["Refused", "bad"],
  unknown: ["Unknown", "warn"],
};
const TIMES = ["since", "until"];

/**
 * @param {Api} api
 * @returns {View}
 */
export function auditView(api) {
  /** @type {Record<string, string>} */
  let filter = {};
  const search = filterForm();
  const entries = pagedPanel({
    title: "Writes and exports, newest first",
    rows: table((/** @type {AuditEntry} */ { id }) => id, {
      Request: drawRequest,
      By: ({ key }) => code(key),
      Player: ({ user }) => user && userLink({ id: user }),
      Outcome: drawOutcome,
      When: ({ ts }) => relativeTime(ts),
    }),
    empty: blank("audit", "No such entry", "Each write and export through the API is listed here."),
    load: (cursor) => api.search("/audit", "entries", { ...filter, cursor, limit: 25 }),
  });

  return {
    root: el("div", { class: "stack" }, search.root, entries.root),
    open(_, query) {
      filter = search.fill(query);
      entries.reset();
      return query.size ? entries.heading : undefined;
    },
    refresh: () => (Object.keys(filter).length ? entries.refreshSeldom() : entries.refresh()),
  };
}

/** Its values live in the URL, so that a search survives a reload and can be passed on. */
function filterForm() {
  const text = () => el("input", { autocapitalize: "off", spellcheck: "false" });
  const time = () => el("input", { type: "datetime-local", max: "9999-12-31T23:59" });
  /** @type {[string, string][]} */
  const outcomes = Object.entries(OUTCOMES).map(([value, [label]]) => [label, value]);
  /** @type {[name: string, label: string, control: HTMLInputElement | HTMLSelectElement][]} */
  const controls = [
    ["text", "Text", text()],
    ["key", "Key or operator", text()],
    ["user", "User id", text()],
    ["operation", "Operation", text()],
    ["outcome", "Outcome", select([["Any", ""], ...outcomes])],
    ["since", "From", time()],
    ["until", "Until", time()],
  ];
  const root = el(
    "form",
    { class: "filters", role: "search" },
    ...controls.map(([, label, control]) => field(label, control)),
    actions(el("button", { class: "primary" }, "Search")),
  );
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = controls.map(([name, , { value }]) => [
      name,
      value && TIMES.includes(name) ? String(new Date(value).getTime()) : value.trim(),
    ]);
    goTo(hashOf("audit", "", Object.fromEntries(values)));
  });
  return {
    root,
    /**
     * @param {URLSearchParams} query
     * @returns {Record<string, string>} The parts of it that are filters.
     */
    fill(query) {
      /** @type {Record<string, string>} */
      const filter = {};
      for (const [name, , control] of controls) {
        const value = query.get(name) ?? "";
        control.value = value && TIMES.includes(name) ? localTime(Number(value)) : value;
        if (value) filter[name] = value;
      }
      return filter;
    },
  };
}

/** @param {number} ms Gives it as a `datetime-local` input takes it, or "" if it is no time. */
function localTime(ms) {
  const shifted = new Date(ms - new Date(ms).getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 16) ?? "";
}

/** @param {AuditEntry} entry */
function drawRequest({ operation, method, path, fields }) {
  const json = spellOutControls(JSON.stringify(fields));
  return [
    el("b", {}, operation),
    aside(code(`${method} ${path.replace("/api/v1", "")}`)),
    json !== "{}" && aside(code(json)),
  ];
}

/** @param {AuditEntry} entry */
function drawOutcome({ outcome, status, reason, replayed }) {
  const cause = outcome !== "ok" && (reason ?? status);
  return [
    tag(...OUTCOMES[outcome]),
    cause ? aside(String(cause)) : null,
    replayed && aside("A repeat"),
  ];
}
