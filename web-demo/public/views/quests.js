/** @import { QuestStatus } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAmounts } from "./amounts.js";
import { drawClaim, drawDone } from "./claim.js";
import { find } from "./dom.js";
import { asTitle, duration } from "./format.js";
import { redrawOn } from "./redraw.js";

/** How to cause the events that lobbyd counts by itself. */
const HINTS = new Map([
  ["friend", "Pick any name, then Add friend"],
  ["match", "Use Find match"],
  ["win", "Use Find match"],
]);

/** @param {Lobby} lobby */
export function mountQuests({ client, rewards }) {
  const rows = new Rows(find("quests", HTMLElement), drawRow, ({ quest }) => quest);

  /** @param {QuestStatus} status */
  function toRow(status) {
    const { event, progress, count, ends } = status;
    const notes = [
      progress < count && HINTS.get(event),
      ends && `Renews in ${duration(ends - Date.now())}`,
    ];
    return { ...status, note: notes.filter(Boolean).join(" · ") };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ quest, progress, count, claimed, reward, note }) {
    const title = asTitle(quest);
    const button = { class: "small primary", "aria-label": `Claim: ${title}` };
    return el(
      "li",
      {},
      el("div", { class: "grow lines" }, el("strong", {}, title), drawAmounts(reward)),
      claimed && drawDone("Claimed"),
      !claimed &&
        (progress < count
          ? el("span", { class: "score" }, `${progress} / ${count}`)
          : drawClaim("Claim", button, () => client.quest.claim({ quest }))),
      el("progress", { class: "whole", value: progress, max: count, "aria-label": title }),
      note && el("p", { class: "whole note" }, note),
    );
  }

  redrawOn([rewards.changed], () => rows.show((rewards.quests.items ?? []).map(toRow)));
}
