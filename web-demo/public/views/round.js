/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { isTyping, topDialog } from "../shared/focus.js";
import { Rows } from "../shared/rows.js";
import { settingsOf } from "../state/game.js";
import { ROUND_MS } from "../state/rules.js";
import { action } from "./controls.js";
import { find, words } from "./dom.js";
import { drawAvatar, shortName } from "./player.js";
import { redrawOn } from "./redraw.js";

const CLOCK_EVERY_MS = 100;
const LAST_SECONDS = 10;

/**
 * What surrounds the field during a round of Coin Rush: the scores, the clock and the help.
 *
 * @param {Lobby} lobby
 */
export function mountRound({ client, seat, game }) {
  const panel = find("round", HTMLElement);
  const field = find("field", HTMLElement);
  const clock = find("round-clock", HTMLElement);
  const end = find("end-round", HTMLButtonElement);
  const scores = new Rows(find("scores", HTMLElement), drawScore);
  /** @type {number | undefined} */
  let timer;

  /** @param {{ key: string, name: string, team: string, points: number, own: boolean }} row */
  function drawScore({ key: id, name, team, points, own }) {
    const row = el(
      "li",
      { class: own ? "own" : "" },
      drawAvatar({ id, name }),
      words("name", shortName({ id, name })),
      el("strong", {}, String(points)),
    );
    row.dataset.team = team;
    return row;
  }

  function drawClock() {
    const { msLeft } = game;
    const seconds = Math.ceil(Math.min(msLeft ?? ROUND_MS, ROUND_MS) / 1000);
    const countdown = Math.ceil(((msLeft ?? 0) - ROUND_MS) / 1000);
    const call = msLeft === null ? "Get ready" : countdown > 0 ? String(countdown) : "";
    setText(clock, `0:${String(seconds).padStart(2, "0")}`);
    clock.classList.toggle("ending", seconds <= LAST_SECONDS);
    setText(find("round-call", HTMLElement), msLeft === 0 ? "Time!" : call);

    const own = game.standings.find(({ member }) => member.id === client.me?.id);
    const phase = call ? "Get ready." : seconds > LAST_SECONDS ? "Go!" : "The last seconds.";
    setText(find("round-phase", HTMLElement), phase);
    setText(find("round-own", HTMLElement), own?.points ? `Your coins: ${own.points}` : "");

    const { roundTripMs } = client.clock;
    setText(find("round-trip", HTMLElement), roundTripMs ? `${Math.ceil(roundTripMs)} ms` : "");
  }

  end.onclick = action(() => game.finish());

  redrawOn([game.changed], () => {
    const begins = panel.hidden;
    panel.hidden = !game.match;
    if (!game.match || !seat.room) {
      for (const id of ["round-phase", "round-own"]) setText(find(id, HTMLElement), "");
      return clearInterval(timer);
    }
    scores.show(
      game.standings.map(({ member: { id, name, team }, points }) => ({
        key: id,
        name,
        team: team ?? "",
        points,
        own: id === client.me?.id,
      })),
    );
    field.dataset.map = settingsOf(seat.room).map;
    panel.classList.toggle("watching", !game.piece);
    end.hidden = !seat.isHost;
    drawClock();
    if (!begins) return;
    timer = setInterval(drawClock, CLOCK_EVERY_MS);
    // After the other views, which may yet have to show the room, and give its name the focus.
    queueMicrotask(() => {
      find("room", HTMLElement).scrollIntoView({ block: "start" });
      field.scrollIntoView({ block: "nearest" });
      if (!isTyping() && !topDialog()) field.focus({ preventScroll: true });
    });
  });
}
