/** @import { Message } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawTool } from "./controls.js";
import { find, icon } from "./dom.js";
import { drawText, drawTime } from "./format.js";
import { redrawOn } from "./redraw.js";

/**
 * The operator's latest notice, across the top of the page until the player dismisses it.
 *
 * @param {Lobby} lobby
 */
export function mountNotices({ notices, chats }) {
  const banner = find("notices", HTMLElement);
  const rows = new Rows(banner, drawNotice);

  /** @param {{ key: string, message: Message, earlier: number }} row */
  function drawNotice({ message, earlier }) {
    const onclick = () => {
      chats.select(chats.notices);
      notices.dismiss();
    };
    return el(
      "div",
      {},
      icon("alert"),
      // A long notice scrolls.
      el("p", { tabindex: 0 }, el("strong", {}, "Notice"), " ", drawText(message)),
      drawTime(message.ts),
      earlier > 0 && el("button", { class: "small", onclick }, `${earlier} more`),
      drawTool("close", "Dismiss the notice", () => notices.dismiss()),
    );
  }

  redrawOn([notices.changed], () => {
    const { pending } = notices;
    const message = pending.at(-1);
    rows.show(message ? [{ key: message.cursor, message, earlier: pending.length - 1 }] : []);
  });
}
