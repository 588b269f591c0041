/** @import { QueueInfo } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { action, drawAction } from "./controls.js";
import { find } from "./dom.js";
import { findMatch } from "./find-match.js";
import { asTitle, duration, stopwatch } from "./format.js";
import { redrawOn } from "./redraw.js";
import { describeRoles } from "./role-choice.js";
import { toast } from "./toast.js";

const TICK_MS = 250;

/** @type {Record<string, string | undefined>} */
const WHY_SEARCH_ENDED = {
  unaccepted: "The match was not accepted in time.",
  timeout: "The search ended, because a player was away too long.",
  away: "The search ended while you were away.",
  kicked: "The search was ended.",
  closed: "That queue has closed.",
};

/**
 * The game's queues, and the wait in one.
 *
 * @param {Lobby} lobby
 */
export function mountQueues(lobby) {
  const { client, seat, queues, party, ratings } = lobby;
  const panel = find("matchmaking", HTMLElement);
  const list = find("queues", HTMLElement);
  const searching = find("searching", HTMLElement);
  const cancel = find("cancel-search", HTMLElement);
  const rows = new Rows(list, drawRow);

  /** @param {QueueInfo} queue */
  function toRow(queue) {
    const fits = party.members.length <= Math.max(...Object.values(queue.teams));
    const obstacle = seat.room
      ? "Leave your room first"
      : !party.follows && !fits && "Party too large";
    const penaltyMs = queues.penaltyLeftMs(queue.name);
    const penalty = penaltyMs > 0 && `Penalty: ${duration(penaltyMs)} left`;
    const rating = ratings.own.get(queue.rating ?? "");
    return { key: queue.name, queue, obstacle, penalty, rating, alone: party.follows };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ queue, obstacle, penalty, rating, alone }) {
    const verb = alone ? "Queue alone" : "Find match";
    const title = asTitle(queue.name);
    const note = obstacle || penalty || describeWait(queue);
    return el(
      "li",
      {},
      el("span", { class: "format" }, formatOf(queue)),
      el(
        "div",
        { class: "grow lines" },
        el(
          "div",
          { class: "career" },
          el("strong", { class: "name" }, title),
          rating !== undefined && el("span", { class: "tag level" }, `Rating ${rating}`),
        ),
        el("span", { class: "note" }, note),
      ),
      drawAction(verb, () => findMatch(lobby, queue), {
        class: obstacle || penalty || alone ? "" : "primary",
        "aria-label": `${verb}: ${title}`,
        disabled: obstacle !== false,
      }),
    );
  }

  function showTimes() {
    rows.show(queues.all.map(toRow));
    if (!client.entry) return;
    find("searching-time", HTMLElement).textContent = stopwatch(queues.now - client.entry.since);
  }

  function render() {
    const entry = seat.room ? null : client.entry;
    panel.hidden = queues.all.length === 0;
    list.hidden = entry !== null;
    searching.hidden = entry === null;
    showTimes();
    if (!entry) return;
    const queue = queues.get(entry.queue);
    const own = entry.members.find(({ id }) => id === client.me?.id);
    const hasRoles = Object.keys(queue?.roles ?? {}).length > 0;
    const title = asTitle(entry.queue) + (hasRoles ? ` · ${describeRoles(own?.roles)}` : "");
    setText(find("searching-queue", HTMLElement), title);
    const note = entry.members.every((one) => one.connected)
      ? "Looking for players…"
      : "Waiting for your party to reconnect…";
    setText(find("searching-note", HTMLElement), note);
    // The list is read every few seconds, and may not count this entry yet.
    const players = Math.max(queue?.players ?? 0, entry.members.length);
    setText(find("searching-wait", HTMLElement), queue ? describeWait({ ...queue, players }) : "");
  }

  cancel.onclick = action(() => client.entry && client.queue.leave({ queue: client.entry.queue }));
  client.on("queueLeft", (reason) => {
    const why = WHY_SEARCH_ENDED[reason];
    if (why) toast(why);
  });
  setInterval(showTimes, TICK_MS);
  redrawOn([queues.changed, party.changed, ratings.changed, seat], render);
}

/** @param {QueueInfo} queue */
function describeWait({ players, estimated_wait_ms }) {
  const estimate = estimated_wait_ms === null ? "" : ` · about ${duration(estimated_wait_ms)}`;
  return `${players} waiting${estimate}`;
}

/** @param {QueueInfo} queue */
function formatOf({ teams }) {
  const sizes = Object.values(teams);
  return sizes.length === 2 ? sizes.join("v") : `${sizes.reduce((sum, size) => sum + size)}P`;
}
