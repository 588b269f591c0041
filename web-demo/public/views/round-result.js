/** @import { Standing } from "../state/coin-rush.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { find, words } from "./dom.js";
import { drawAvatar, shortName } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * How the last round of Coin Rush ended, above the seats while the room gathers again.
 *
 * @param {Lobby} lobby
 */
export function mountRoundResult({ client, seat, game }) {
  const panel = find("round-result", HTMLElement);
  const rows = new Rows(find("round-standings", HTMLElement), drawRow);

  /** @param {{ key: string, name: string, points: number, share: number }} row */
  function drawRow({ key: id, name, points, share }) {
    const bar = el("i", {});
    bar.style.width = `${share * 100}%`;
    return el(
      "li",
      {},
      drawAvatar({ id, name }),
      words("name", shortName({ id, name })),
      el("span", { class: "grow" }, bar),
      el("strong", {}, String(points)),
    );
  }

  redrawOn([game.changed], () => {
    const standings = (seat.room?.state === "waiting" && game.result?.standings) || [];
    const best = standings[0]?.points || 1;
    const winners = winnersOf(standings);
    const won = winners.some(({ id }) => id === client.me?.id);
    const [first] = winners;
    const name = first && `\u2068${first.team ? `Team ${first.team}` : shortName(first)}\u2069`;
    const verdict = !first ? "A draw" : won ? "You win!" : `${name} wins`;
    panel.hidden = standings.length === 0;
    panel.classList.toggle("won", won);
    setText(find("round-verdict", HTMLElement), verdict);
    setText(find("round-outcome", HTMLElement), panel.hidden ? "" : `Round over. ${verdict}`);
    rows.show(
      standings.map(({ member, points }) => ({
        key: member.id,
        name: member.name,
        points,
        share: points / best,
      })),
    );
  });
}

/**
 * The player or the team with the most coins. Nobody, in a draw.
 *
 * @param {Standing[]} standings
 */
function winnersOf(standings) {
  const sideOf = (/** @type {Standing} */ { member }) => member.team ?? member.id;
  const sides = [...new Set(standings.map(sideOf))].map((side) => {
    const own = standings.filter((standing) => sideOf(standing) === side);
    return { own, total: own.reduce((sum, { points }) => sum + points, 0) };
  });
  const [first, second] = sides.sort((a, b) => b.total - a.total);
  return first && first.total > (second?.total ?? 0) ? first.own.map(({ member }) => member) : [];
}
