/** @import { Listing } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { settingsOf } from "../state/game.js";
import { company } from "../state/own-party.js";
import { drawAction, drawEmpty, drawTool } from "./controls.js";
import { find, icon, words } from "./dom.js";
import { askToJoin } from "./join-form.js";
import { drawArt } from "./map-art.js";
import { MovingRows } from "./moving-rows.js";
import { drawBotTag, isBot, shortName } from "./player.js";
import { redrawOn } from "./redraw.js";
import { explain } from "./toast.js";

const MOST_PIPS = 10;

/**
 * The live room list.
 *
 * @param {Lobby} lobby
 */
export function mountRoomList({ client, browser, seat, presence, queues }) {
  const rows = new MovingRows(find("rooms", HTMLElement), drawRow, ({ players }) => players);
  const standIn = new Rows(find("rooms-empty", HTMLElement), drawStandIn);

  /** @param {Listing} room */
  function toRow(room) {
    const { id, name, players, capacity, host } = room;
    const hostName = host && presence.nameOf(host);
    return {
      key: id,
      name,
      players,
      capacity,
      ...settingsOf(room),
      host: hostName ? shortName({ id: host, name: hostName }) : "",
      hostedByBot: isBot(host ?? ""),
      guarded: room.has_password,
      live: room.state === "playing",
      watchable: room.state === "playing" && Boolean(room.spectators_free),
      // A list of matches to watch also has those that no player can join.
      joinable: !browser.filter.spectate,
      mine: id === seat.room?.id,
      seated: seat.room !== null || client.entry !== null,
    };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow(row) {
    const { key, name, players, capacity, map, rating, guarded, mine } = row;
    const join = () =>
      guarded
        ? askToJoin(client, { room: key })
        : client.room.join({ room: key, ...company(client) });
    const watch = () =>
      guarded
        ? askToJoin(client, { room: key, spectate: true })
        : client.room.join({ room: key, spectate: true, ...company(client) });
    const watchButton = drawTool("eye", `Watch ${name}`, watch);
    Object.assign(watchButton, { className: "watch", disabled: row.seated });
    const facts = [map, rating].filter(Boolean).join(" · ");
    return el(
      "li",
      { class: mine ? "mine" : "" },
      drawArt(map),
      el(
        "div",
        { class: "grow lines" },
        words("name", name),
        el(
          "p",
          { class: "note" },
          row.live && el("span", { class: "tag live" }, "live"),
          guarded && el("span", { class: "tag titled" }, icon("lock"), "password"),
          facts !== "" && words("", facts),
          row.host !== "" && el("span", { class: "host-name" }, "by ", words("", row.host)),
          row.hostedByBot && drawBotTag(),
        ),
      ),
      drawPips(players, capacity),
      el("span", { class: "seats" }, `${players}/${capacity}`),
      row.watchable && watchButton,
      row.joinable &&
        drawAction(mine ? "Yours" : "Join", join, {
          disabled: row.seated,
          "aria-label": mine ? null : `Join ${name}`,
        }),
    );
  }

  /** What stands in for the rows, if anything. */
  function standIns() {
    const { list, filter } = browser;
    if (list.error) return [{ key: "failed", why: explain(list.error) }];
    if (!list.loaded) return [{ key: "loading" }];
    if (list.rooms.length > 0) return [];
    return [{ key: Object.keys(filter).length > 0 ? "filtered" : "empty" }];
  }

  /** @param {{ key: string, why?: string }} state */
  function drawStandIn({ key, why = "" }) {
    switch (key) {
      case "failed": {
        const retry = drawAction("Try again", () => browser.show({}));
        return drawEmpty("alert", "These rooms cannot be listed", why, retry);
      }
      case "filtered": {
        const clear = drawAction("Clear the filters", () => {
          find("filters", HTMLFormElement).reset();
          find("toggle-filters", HTMLElement).focus();
        });
        return drawEmpty("search", "No room fits", "One that does will show here at once.", clear);
      }
      case "empty":
        return drawEmpty("bolt", "No open rooms", "Make one, and everybody sees it at once.");
      default: {
        const bars = [1, 2, 3].map(() => el("div", { class: "skeleton" }));
        return el("div", { role: "img", "aria-label": "Loading rooms" }, ...bars);
      }
    }
  }

  redrawOn([browser.changed, seat, presence.changed, queues.changed], () => {
    rows.show(browser.list.error ? [] : browser.list.rooms.map(toRow));
    standIn.show(standIns());
  });
}

/**
 * A pip for each seat, or for each tenth of a large room.
 *
 * @param {number} players
 * @param {number} capacity
 */
function drawPips(players, capacity) {
  const length = Math.min(capacity, MOST_PIPS);
  const taken = Math.ceil((players * length) / capacity);
  const pips = Array.from({ length }, (_, n) => el("i", { class: n < taken ? "taken" : "" }));
  const className = capacity - players === 1 ? "pips nearly-full" : "pips";
  return el("span", { class: className, "aria-hidden": "true" }, ...pips);
}
