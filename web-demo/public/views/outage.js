/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction } from "./controls.js";
import { find, icon } from "./dom.js";
import { redrawOn } from "./redraw.js";

/**
 * The banner that says what is wrong with the connection, and what came of the catch-up.
 *
 * @param {Lobby} lobby
 */
export function mountOutage({ outage }) {
  const banner = new Rows(find("outage", HTMLElement), drawBanner);

  /** @param {{ key: string, caughtUpOn: number }} state */
  function drawBanner({ key, caughtUpOn }) {
    const now = drawAction("Reconnect now", () => outage.mend(), { class: "small" });
    switch (key) {
      case "cut":
        return draw(
          "cut",
          "Connection cut.",
          ["The lobby goes on without you. ", countdown()],
          now,
        );
      case "lost":
        return draw("alert", "Connection lost.", ["What you write waits in the chat."], now);
      case "stalled":
        return draw("alert", "The server has lost its Redis.", [
          "What you write waits in the chat.",
        ]);
      default: {
        const count = caughtUpOn === 1 ? "1 message" : `${caughtUpOn} messages`;
        return draw("check", "Back online.", [caughtUpOn ? `Caught up on ${count}.` : ""]);
      }
    }
  }

  function countdown() {
    // A screen reader should not announce every second.
    const element = el("span", { "aria-hidden": "true" });
    const timer = setInterval(() => (element.isConnected ? tick() : clearInterval(timer)), 250);
    function tick() {
      element.textContent = `Back in ${Math.ceil((outage.cutUntil - Date.now()) / 1000)} s`;
    }
    tick();
    return element;
  }

  redrawOn([outage.changed], () => {
    const { phase, caughtUpOn, isOffline } = outage;
    document.body.classList.toggle("reconnecting", isOffline);
    banner.show(phase === "none" ? [] : [{ key: phase, caughtUpOn }]);
  });
}

/**
 * @param {string} symbol
 * @param {string} title
 * @param {(Node | string)[]} detail
 * @param {HTMLElement | false} action
 */
function draw(symbol, title, detail, action = false) {
  const text = el("p", {}, el("strong", {}, title), " ", el("span", {}, ...detail));
  return el("div", { class: symbol === "check" ? "over" : "" }, icon(symbol), text, action);
}
