/** @import { Api, Cursor } from "../api.js" */
/** @import { Place } from "../parts/place.js" */
/** @import { Message, Report } from "../types.js" */
import { patchChildren } from "../../shared/patch.js";
import { ask } from "../parts/ask.js";
import { button, el } from "../../shared/dom.js";
import { actions } from "../parts/form.js";
import { formatClock } from "../parts/format.js";
import { aside, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { drawPlace, placeOf } from "../parts/place.js";
import { list } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { askToBan, askToMute, readStanding, reasonField } from "./moderate.js";

/** @typedef {Report & { place: Place | null }} Case */

/**
 * Every open report, or those about one player.
 *
 * @param {Api} api
 * @param {(count: string) => void} onCount
 */
export function reportsView(api, onCount) {
  let subject = "";

  const all = pagedPanel({
    title: "Open reports, oldest first",
    rows: list("reports", ({ id }) => id, drawReport),
    empty: blank(
      "done",
      "No open reports",
      "What players report shows here, with the chat around it.",
    ),
    onCount,
    load: (cursor) => load(null, cursor),
  });

  const theirs = pagedPanel({
    title: "",
    tools: el("a", { class: "button", href: "#reports" }, "All reports"),
    rows: list("reports", ({ id }) => id, drawReport),
    empty: blank("done", "No open reports about this player"),
    async load(cursor) {
      const id = subject;
      const [page, { user }] = await Promise.all([load(id, cursor), readStanding(api, id)]);
      if (id === subject) entitle(user);
      return page;
    },
  });

  /** @param {{ id: string, name?: string }} user */
  function entitle(user) {
    patchChildren(theirs.heading, [new Text("Open reports about "), userLink(user)]);
  }

  /**
   * @param {string | null} user
   * @param {Cursor} cursor
   * @returns {Promise<[Case[], Cursor]>}
   */
  async function load(user, cursor) {
    /** @type {[Report[], Cursor]} */
    const [reports, next] = await api.search("/mod/reports", "reports", {
      user,
      cursor,
      limit: 20,
    });
    const cases = reports.map(async (report) => ({
      ...report,
      place: await placeOf(api, report.channel, [report.by, report.user]),
    }));
    return [await Promise.all(cases), next];
  }

  const reload = () => Promise.all([all.refresh(), subject && theirs.refresh()]);

  /** @param {Case} report */
  function drawReport(report) {
    const { user, by, place, reason, messages, target } = report;
    const where = place ? [" in ", ...drawPlace(place)] : [];
    const lines = messages.map((message) => drawMessage(message, message.cursor === target));
    return [
      el(
        "div",
        { class: "charge" },
        el("h3", {}, userLink(user)),
        aside("Reported by ", userLink(by), " ", relativeTime(report.ts), ...where),
        reason && el("p", { class: "quote" }, written(reason)),
        actions(
          button("Mute", () => askToMute(api, user, place), needs("moderate")),
          button("Ban", () => askToBan(api, user), { class: "harmful", ...needs("moderate") }),
          button("Resolve", () => askToResolve(report), { class: "primary", ...needs("moderate") }),
        ),
      ),
      lines.length
        ? el("ol", { class: "transcript" }, ...lines)
        : el("p", { class: "transcript blank" }, "This report is about the player, not a message."),
    ];
  }

  /**
   * @param {Message} message
   * @param {boolean} isTarget
   */
  function drawMessage(message, isTarget) {
    const { from, text, ts } = message;
    const gone = message.deleted || text === undefined;
    return el(
      "li",
      { class: isTarget && "target" },
      el(
        "div",
        {},
        aside(
          el("b", {}, from.id ? userLink(from) : written(from.name)),
          " ",
          formatClock(ts),
          " ",
          isTarget && tag("Reported", "bad"),
        ),
        text !== undefined && el(gone ? "del" : "p", {}, written(text)),
      ),
      gone
        ? tag("Deleted")
        : button("Delete", () => askToDelete(message), { class: "quiet", ...needs("moderate") }),
    );
  }

  /** @param {Message} message */
  async function askToDelete(message) {
    const [write, reason] = [api.writer(), reasonField()];
    const { channel, cursor: target, from, text = "" } = message;
    await ask({
      title: ["Delete this message by ", written(from.name), "?"],
      effect:
        "It disappears for every reader, and cannot be brought back. The report keeps its copy.",
      body: [el("p", { class: "quote" }, written(text)), reason.root],
      verb: "Delete",
      harmful: true,
      act: () => write("POST", "/mod/delete", { channel, target, reason: reason.read() }),
      done: ["Message deleted"],
    });
    await reload();
  }

  /** @param {Case} report */
  async function askToResolve({ id, user }) {
    const [write, reason] = [api.writer(), reasonField()];
    await ask({
      title: ["Resolve the report on ", written(user.name), "?"],
      effect: "It leaves the list, with its copy of the messages. Nothing happens to the player.",
      body: [reason.root],
      verb: "Resolve",
      act: () => write("POST", "/mod/resolve", { report: id, reason: reason.read() }),
      done: ["Report resolved"],
    });
    await reload();
  }

  return {
    root: el("div", {}, all.root, theirs.root),
    open(/** @type {string} */ id) {
      subject = id;
      theirs.root.hidden = !id;
      all.root.hidden = !theirs.root.hidden;
      entitle({ id });
      theirs.reset();
      return id ? theirs.heading : undefined;
    },
    refresh: () => (subject ? theirs.refreshSeldom() : all.refresh()),
    count: all.refresh,
  };
}
