/** @import { Lobby } from "../state/lobby.js" */
/** @import { Line } from "../state/outbox.js" */
import { LobbydError } from "../lobbyd.js";
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions } from "./controls.js";
import { find, words } from "./dom.js";
import { channelTitle } from "./format.js";
import { explain } from "./toast.js";

const FAILURES = {
  unconfirmed: "Not confirmed. It may have arrived, so look before you retry.",
  stale: "Not sent. You wrote it over an hour ago.",
  orphaned: "Not sent. You wrote it as the guest who was lost.",
};

/**
 * The player's lines at the end of the log, which wait, are on their way or have failed.
 *
 * @param {Lobby} lobby
 * @returns A function that draws them, and gives their number.
 */
export function unsentLines({ chats, outbox, outage }) {
  const rows = new Rows(find("unsent", HTMLElement), drawRow);

  /** @param {Line} line */
  function toRow(line) {
    const { nonce, channel, partner, text, failure, triedAt } = line;
    const isHere = channel === chats.selected.channel.name;
    return {
      key: nonce,
      text,
      to: isHere ? "" : (partner?.name ?? channelTitle(channel)),
      status: statusOf(line),
      failed: failure !== undefined,
      // A line that is on its way cannot be called back.
      discardable: failure !== undefined || triedAt === undefined,
    };
  }

  /** @param {Line} line */
  function statusOf({ failure, refusal, channel }) {
    if (failure === "refused") return `Not sent. ${refusal ? explainStored(refusal) : ""}`;
    if (failure) return FAILURES[failure];
    if (outage.isOffline) return "Waiting for the connection…";
    const limited = outbox.lines.some((line) => line.channel === channel && line.notBefore);
    return limited ? "Too fast for this chat. Waiting its turn…" : "Sending…";
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ key, text, to, status, failed, discardable }) {
    const small = { class: "small" };
    return el(
      "li",
      { class: failed ? "failed" : "" },
      el(
        "div",
        { class: "grow" },
        to !== "" && el("p", { class: "note" }, "To ", words("name", to)),
        words("text", text),
        el("p", { class: "status" }, status),
      ),
      drawActions(
        failed && drawAction("Retry", () => outbox.retry(key), small),
        discardable && drawAction("Discard", () => outbox.discard(key), small),
      ),
    );
  }

  /**
   * A line whose chat has closed shows in every other, or it would be out of reach.
   *
   * @param {Line} line
   */
  function belongsHere({ channel }) {
    const own = chats.all.find((chat) => chat.channel.name === channel);
    return !own || own === chats.selected;
  }

  return () => {
    const shown = outbox.lines.filter(belongsHere).map(toRow);
    rows.show(shown);
    return shown.length;
  };
}

/** @param {NonNullable<Line["refusal"]>} refusal */
function explainStored(refusal) {
  if (refusal.code === "rate_limited") return "You have written too much for now.";
  // The wait was counted from the refusal, and would be wrong by now.
  const error = new LobbydError(refusal.code, refusal.message);
  return explain(Object.assign(error, refusal, { retry_after_ms: undefined }));
}
