/** @import { Api, Cursor } from "../api.js" */
/** @import { Message, Report } from "../types.js" */
import { ask } from "../parts/ask.js";
import { button, el } from "../parts/dom.js";
import { actions } from "../parts/form.js";
import { formatClock } from "../parts/format.js";
import { aside, code, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { askToBan, askToMute, reasonField } from "./moderate.js";

/** @typedef {Message & { removed: boolean }} Evidence */
/** @typedef {Omit<Report, "messages"> & { messages: Evidence[] }} Case */

/**
 * @param {Api} api
 * @param {(count: string) => void} onCount
 */
export function reportsView(api, onCount) {
  /** A report keeps its copy of a deleted message, so the page remembers what it deleted. */
  const removed = new Set();
  const keyOf = (/** @type {Message} */ { channel, cursor }) => `${channel} ${cursor}`;

  const reports = pagedPanel({
    title: "Open reports, oldest first",
    rows: list("reports", ({ id }) => id, drawReport),
    empty: blank(
      "done",
      "No open reports",
      "What players report shows here, with the chat around it.",
    ),
    onCount,
    async load(cursor) {
      /** @type {{ reports: Report[], next: Cursor }} */
      const page = await api.get("/mod/reports", { cursor, limit: 20 });
      const cases = page.reports.map((report) => ({
        ...report,
        messages: report.messages.map((each) => ({ ...each, removed: removed.has(keyOf(each)) })),
      }));
      return [cases, page.next];
    },
  });

  /** @param {Case} report */
  function drawReport(report) {
    const { user, by, channel, reason, messages, target } = report;
    const place = channel ? [" in ", code(channel)] : [];
    const lines = messages.map((message) => drawMessage(message, message.cursor === target));
    return [
      el(
        "div",
        { class: "charge" },
        el("h3", {}, userLink(user)),
        aside("Reported by ", userLink(by), " ", relativeTime(report.ts), ...place),
        reason && el("p", { class: "quote" }, written(reason)),
        actions(
          button("Mute", () => askToMute(api, user, channel)),
          button("Ban", () => askToBan(api, user), { class: "harmful" }),
          button("Resolve", () => askToResolve(report), { class: "primary" }),
        ),
      ),
      lines.length
        ? el("ol", { class: "transcript" }, ...lines)
        : el("p", { class: "transcript blank" }, "This report is about the player, not a message."),
    ];
  }

  /**
   * @param {Evidence} message
   * @param {boolean} isTarget
   */
  function drawMessage(message, isTarget) {
    const { from, text, ts } = message;
    const gone = message.removed || text === undefined;
    return el(
      "li",
      { class: isTarget && "target" },
      el(
        "div",
        {},
        aside(
          el("b", {}, written(from.name)),
          " ",
          formatClock(ts),
          " ",
          isTarget && tag("Reported", "bad"),
        ),
        text !== undefined && el(gone ? "del" : "p", {}, written(text)),
      ),
      gone ? tag("Deleted") : button("Delete", () => askToDelete(message), { class: "quiet" }),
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
      async act() {
        await write("POST", "/mod/delete", { channel, target, reason: reason.read() });
        removed.add(keyOf(message));
      },
      done: ["Message deleted"],
    });
    await reports.refresh();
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
    await reports.refresh();
  }

  return { root: reports.root, refresh: reports.refresh };
}
