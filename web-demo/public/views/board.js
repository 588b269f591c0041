/** @import { BoardEntry, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { find } from "./dom.js";
import { asTitle, duration } from "./format.js";
import { drawMember } from "./member.js";
import { MovingRows } from "./moving-rows.js";
import { redrawOn } from "./redraw.js";
import { explain } from "./toast.js";

/**
 * The live top of a leaderboard, and the player's own rank below it.
 *
 * @param {Lobby} lobby
 */
export function mountBoard({ client, board, careers }) {
  const choice = find("board-choice", HTMLSelectElement);
  const empty = find("board-empty", HTMLElement);
  const top = new MovingRows(find("board-top", HTMLElement), drawRow, ({ score }) => score);
  const own = new MovingRows(find("board-own", HTMLElement), drawRow, ({ score }) => score);

  /**
   * @param {User} user
   * @param {BoardEntry} [entry]
   */
  function toRow({ id, name }, entry) {
    const { rank, score } = entry ?? {};
    const mine = id === client.me?.id;
    return { key: id, user: { id, name }, career: careers.of(id), mine, rank, score };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ user, career, mine, rank, score }) {
    const element = drawMember(
      { user, career, tags: [mine && "you"] },
      score === undefined
        ? el("span", { class: "note" }, "Unranked")
        : el("strong", { class: "score" }, score.toLocaleString()),
    );
    element.prepend(el("span", { class: `rank rank-${rank ?? "none"}` }, `${rank ?? "–"}`));
    element.classList.toggle("mine", mine);
    return element;
  }

  function offerBoards() {
    const names = board.all.map((summary) => summary.board);
    choice.hidden = names.length < 2;
    if (names.join() !== [...choice.options].map(({ value }) => value).join()) {
      choice.replaceChildren(...names.map((value) => el("option", { value }, asTitle(value))));
    }
    if (choice.value !== board.top?.board) choice.value = board.top?.board ?? "";
  }

  choice.onchange = () => board.show(choice.value);

  redrawOn([board.changed, careers.changed], () => {
    find("board", HTMLElement).hidden = !board.top;
    if (!board.top || !client.me) return;
    const { rows, loaded, error, period } = board.top;
    offerBoards();
    find("board-period", HTMLElement).textContent = period?.ends
      ? `Ends in ${duration(period.ends - Date.now())}`
      : "";
    empty.hidden = rows.length > 0;
    empty.textContent = error ? explain(error) : loaded ? "Nobody has a score yet." : "…";
    top.show(rows.map((entry) => toRow({ id: entry.user, name: entry.name }, entry)));
    own.show([toRow(client.me, board.own)]);
  });
}
