/** @import { Message, Report } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions, mountShowMore, setBadge } from "./controls.js";
import { find, words } from "./dom.js";
import { channelTitle, drawText, drawTime } from "./format.js";
import { askToBan, askToDelete, askToMute } from "./moderation-forms.js";
import { drawName } from "./player.js";

/**
 * Players' open reports, each with the messages around it.
 *
 * @param {Lobby} lobby
 */
export function mountReports({ moderation }) {
  const { reports } = moderation;
  const rows = new Rows(find("reports", HTMLElement), drawReport);

  /** @param {Report & { key: string }} report */
  function drawReport({ id, ts, by, user, reason, channel, target, messages }) {
    const reported = messages.find(({ cursor }) => cursor === target);
    const danger = { class: "danger" };
    return el(
      "li",
      {},
      el(
        "div",
        { class: "whole lines" },
        el(
          "p",
          {},
          drawName(by),
          " reported ",
          drawName(user),
          channel ? ` in ${channelTitle(channel)} ` : " ",
          drawTime(ts),
        ),
        Boolean(reason) && words("note", reason ?? ""),
      ),
      messages.length > 0 &&
        el(
          "ol",
          { class: "whole context" },
          ...messages.map((message) => drawMessage(message, message === reported)),
        ),
      drawActions(
        reported !== undefined &&
          !reported.deleted &&
          drawAction("Delete message", () => askToDelete(moderation, reported), danger),
        drawAction("Mute", () => askToMute(moderation, user, channel), danger),
        drawAction("Ban", () => askToBan(moderation, user), danger),
        drawAction("Resolve", () => moderation.resolve(id), { class: "primary" }),
      ),
    );
  }

  mountShowMore("more-reports", reports);
  reports.changed.listen(() => {
    const open = reports.items ?? [];
    setBadge("reports-badge", open.length);
    setBadge("moderation-badge", open.length);
    rows.show(open.map((report) => ({ ...report, key: report.id })));
  });
}

/**
 * @param {Message} message
 * @param {boolean} isReported
 */
function drawMessage(message, isReported) {
  // The report keeps a deleted message's text as evidence.
  const isKept = Boolean(message.deleted) && message.text !== undefined;
  const text = drawText({ ...message, deleted: message.deleted && !isKept });
  return el(
    "li",
    {},
    words("name", message.from?.name ?? "Server"),
    " ",
    isReported ? el("mark", {}, text) : text,
    isKept && " ",
    isKept && el("span", { class: "tag" }, "deleted"),
  );
}
