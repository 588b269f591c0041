/** @import { Client } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
/** @import { Frame, Wire } from "../state/wire.js" */
import { el } from "../shared/dom.js";
import { find, icon } from "./dom.js";
import { oncePerFrame, redrawOn } from "./redraw.js";
import { Tail } from "./tail.js";

const MOST_LINES = 200;
const LONGEST_PREVIEW = 240;
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/**
 * The log of frames. It starts before the login, to show that too.
 *
 * @param {Client} client
 * @param {Wire} wire
 */
export function mountFrames(client, wire) {
  const log = find("frames", HTMLElement);
  const list = find("frame-list", HTMLElement);
  const routine = find("wire-routine", HTMLInputElement);
  const tail = new Tail(log, "summary");
  /** @type {{ ts: number, what: Frame | string }[]} Yet to be drawn. */
  let waiting = [];

  const renderSoon = oncePerFrame(() => {
    find("wire-totals", HTMLElement).textContent = `↑ ${wire.totals.out}  ↓ ${wire.totals.in}`;
    if (!tail.isVisible) return;
    tail.update(() => {
      list.append(...waiting.map(({ ts, what }) => drawLine(ts, what)));
      // A reader who has scrolled back gets longer before their line goes.
      const most = tail.following ? MOST_LINES : MOST_LINES * 5;
      while (list.childElementCount > most) list.firstElementChild?.remove();
    });
    waiting = [];
  });

  /** @param {Frame | string} what */
  function add(what) {
    if (typeof what === "string" || !what.routine || routine.checked)
      waiting = [...waiting.slice(1 - MOST_LINES), { ts: Date.now(), what }];
    renderSoon();
  }

  list.replaceChildren();
  wire.passed.listen(add);
  client.on("state", (state) => state === "reconnecting" && add("The socket is gone."));
  new ResizeObserver(renderSoon).observe(log);
}

/**
 * The buttons that fold the log away and cut the connection.
 *
 * @param {Lobby} lobby
 */
export function mountWireControls({ outage }) {
  const toggle = find("wire-toggle", HTMLButtonElement);
  const log = find("frames", HTMLElement);
  const cut = find("cut", HTMLButtonElement);

  /** @param {boolean} open */
  function unfold(open) {
    log.hidden = !open;
    toggle.ariaExpanded = String(open);
  }

  unfold(false);
  find("to-wire", HTMLElement).addEventListener("click", () => unfold(true));
  toggle.onclick = () => unfold(log.hidden);
  cut.onclick = () => {
    unfold(true);
    if (outage.isOffline) outage.mend();
    else outage.cut();
  };
  redrawOn([outage.changed], () => {
    if (outage.isOffline) cut.replaceChildren(icon("link"), "Mend the connection");
    else cut.replaceChildren(icon("cut"), "Cut the connection");
  });
}

/**
 * @param {number} ts
 * @param {Frame | string} what
 */
function drawLine(ts, what) {
  if (typeof what === "string") return el("li", { class: "link" }, what);
  const { kind, name, body } = what;
  const { op, ev, ...rest } = body;
  const summary = el(
    "summary",
    { tabindex: -1 },
    el("time", {}, clock.format(ts)),
    el("b", {}, `${op ? "↑" : "↓"} ${ev ?? name}`),
    el("span", {}, asJson(rest).slice(0, LONGEST_PREVIEW)),
  );
  const whole = el("pre", {});
  const ontoggle = () => (whole.textContent ||= asJson(body, 2));
  return el("li", { class: kind }, el("details", { ontoggle }, summary, whole));
}

/**
 * With invisible characters spelt out, so that none can reorder the line.
 *
 * @param {unknown} value
 * @param {number} [indent]
 */
function asJson(value, indent) {
  return JSON.stringify(value, null, indent).replace(
    /[\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
