/** @import { RatingChange } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { isTyping } from "../shared/focus.js";
import { Rows } from "../shared/rows.js";
import { queueOf, resultOf } from "../state/game.js";
import { action } from "./controls.js";
import { find, icon } from "./dom.js";
import { queueAgain } from "./find-match.js";
import { asTitle } from "./format.js";
import { drawMember } from "./member.js";
import { describeChange, drawChange } from "./rating-change.js";
import { redrawOn } from "./redraw.js";
import { teamsOf } from "./teams.js";
import { toast } from "./toast.js";

/**
 * How a queue's match ended, in the place of the room's seats.
 *
 * @param {Lobby} lobby
 */
export function mountResult(lobby) {
  const { client, seat, party, queues, ratings, board, careers } = lobby;
  const panel = find("result", HTMLElement);
  const title = find("result-title", HTMLElement);
  const again = find("queue-again", HTMLButtonElement);
  /** @type {ReturnType<typeof drawTeam>[]} */
  let columns = [];
  let boardChosenFor = "";

  /**
   * @param {string} team
   * @param {boolean} won
   */
  function drawTeam(team, won) {
    const list = el("ul", { "aria-label": `Result of team ${team}` });
    const mark = won && el("span", { class: "note career" }, icon("trophy"), "Winners");
    const header = el("header", {}, el("h3", { class: "grow" }, team), mark);
    const element = el("div", { class: "team" }, header, list);
    element.dataset.team = team;
    return { team, element, rows: new Rows(list, drawRow) };
  }

  /**
   * @param {{ id: string, name: string, role: string, points: number }} player
   * @param {RatingChange | undefined} change
   */
  function toRow({ id, name, role, points }, change) {
    const [tags, character] = [[id === client.me?.id && "you"], asTitle(role)];
    return { key: id, user: { id, name }, career: careers.of(id), tags, character, points, change };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ points, change, ...member }) {
    const gain = change ? drawChange(change) : el("strong", { class: "score" }, `+${points}`);
    return drawMember(member, gain);
  }

  find("result-leave", HTMLElement).onclick = action(() => client.room.leave());
  again.onclick = action(() => {
    const { room } = seat;
    const queue = room && queues.get(queueOf(room));
    return room && queue && queueAgain(lobby, queue, room);
  });
  client.on("match.result", ({ reason }) => {
    if (reason === "server_lost") toast("The game server was lost, so the match does not count.");
  });

  const sources = [party, queues, ratings, board, careers].map(({ changed }) => changed);
  redrawOn([seat, ...sources], () => {
    const { room } = seat;
    const result = resultOf(room);
    const isNew = panel.hidden;
    panel.hidden = !result;
    find("teams", HTMLElement).hidden = find("room-footer", HTMLElement).hidden = !panel.hidden;
    if (!room || !result) return;

    const { match, winner, players } = result;
    const rating = queues.get(queueOf(room))?.rating;
    const changes = rating ? ratings.changesIn(match) : undefined;
    if (isNew) {
      columns = teamsOf(room).map((team) => drawTeam(team, team === winner));
      find("result-teams", HTMLElement).replaceChildren(...columns.map(({ element }) => element));
    }
    for (const { team, rows } of columns) {
      const members = players.filter((player) => player.team === team);
      rows.show(members.map((player) => toRow(player, changes?.get(player.id))));
    }
    const own = players.find(({ id }) => id === client.me?.id);
    const change = own && changes?.get(own.id);
    panel.classList.toggle("won", own?.team === winner);
    title.textContent = own ? (own.team === winner ? "Victory" : "Defeat") : "Match over";
    find("result-gain", HTMLElement).textContent = [
      change && `Rating ${describeChange(change)}`,
      own && `+${own.points} points`,
      board.own && `rank ${board.own.rank} on the leaderboard`,
    ]
      .filter(Boolean)
      .join(" · ");
    again.hidden = party.follows;
    const hint = party.follows ? "Your leader can queue again, and takes you along." : "";
    find("result-hint", HTMLElement).textContent = hint;
    if (isNew && !isTyping()) title.focus();
    if (rating && match !== boardChosenFor) {
      boardChosenFor = match;
      board.follow(rating);
    }
  });
}
