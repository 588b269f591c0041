// The leaderboards, the boards of each pattern, and one board's entries.
/** @import { Api, Cursor } from "../api.js" */
/** @import { BoardEntry, BoardSummary } from "../../lobbyd.js" */
/** @import { View } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { path } from "../api.js";
import { ask } from "../parts/ask.js";
import { formatCount } from "../parts/format.js";
import { aside, code, hashOf, relativeTime, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { searchForm } from "../parts/search.js";

/** @typedef {{ board: string, entries: number }} PatternBoard */

const PATTERN_END = "@*";

/** @param {string} board */
const boardLink = (board) => el("a", { href: hashOf("boards", board) }, code(board));

/**
 * @param {Api} api
 * @returns {View}
 */
export function boardsView(api) {
  const search = searchForm("Board’s name", "Open", (name) => hashOf("boards", name));
  const stage = el("div");
  let shown = allBoards(api);

  return {
    root: el("div", { class: "stack" }, search.root, stage),
    open(name) {
      search.input.value = name;
      if (!name) shown = allBoards(api);
      else shown = name.endsWith(PATTERN_END) ? patternBoards(api, name) : entries(api, name);
      stage.replaceChildren(shown.root);
      return name ? shown.heading : undefined;
    },
    refresh: () => shown.refresh(),
  };
}

/** @param {Api} api */
function allBoards(api) {
  return pagedPanel({
    title: "Boards and patterns",
    rows: table((/** @type {BoardSummary} */ { board }) => board, {
      Board: ({ board }) => boardLink(board),
      Ranks: ({ keep, order, ties }) => [
        `The ${keep}, ${order} first`,
        ties === "shared" && aside("Ties share a rank"),
      ],
      "Scores from": ({ rating, submit }) => (rating ? `The rating ${rating}` : `The ${submit}`),
      "Period ends": ({ period }) => (period.ends === null ? "Never" : relativeTime(period.ends)),
    }),
    empty: blank("boards", "No boards", "The settings define none."),
    async load() {
      /** @type {{ boards: BoardSummary[], patterns: BoardSummary[] }} */
      const { boards, patterns } = await api.get("/boards");
      return [[...boards, ...patterns], null];
    },
  });
}

/**
 * @param {Api} api
 * @param {string} pattern
 */
function patternBoards(api, pattern) {
  const route = path`/board-patterns/${pattern.slice(0, -PATTERN_END.length)}`;
  return pagedPanel({
    title: `Boards of ${pattern}`,
    rows: table((/** @type {PatternBoard} */ { board }) => board, {
      Board: ({ board }) => boardLink(board),
      Entries: (board) => formatCount(board.entries),
    }),
    empty: blank("boards", "No boards in this period", "A board appears with its first score."),
    async load(cursor) {
      /** @type {{ boards: PatternBoard[], next: Cursor }} */
      const page = await api.get(route, { cursor, limit: 20 });
      return [page.boards, page.next];
    },
  });
}

/**
 * @param {Api} api
 * @param {string} board
 */
function entries(api, board) {
  let period = "";
  const list = pagedPanel({
    title: `Ranks of ${board}`,
    rows: table((/** @type {BoardEntry} */ { user }) => user, {
      Rank: ({ rank }) => formatCount(rank),
      Player: ({ user, name }) => [userLink({ id: user, name }), aside(code(user))],
      Score: ({ score }) => formatCount(score),
      Actions: (entry) => button("Remove", () => remove(entry), needs("scores")),
    }),
    empty: blank("boards", "No scores in this period", "Banned players are not shown."),
    async load(cursor) {
      /** @type {{ period: string, entries: BoardEntry[], next: Cursor }} */
      const page = await api.get(path`/boards/${board}/scores`, { cursor, limit: 20 });
      period = page.period;
      return [page.entries, page.next];
    },
  });

  /**
   * @param {BoardEntry} entry
   * @returns {Promise<void>}
   */
  async function remove({ user, name }) {
    const write = api.writer();
    // The period may end while the dialog is open.
    const route = path`/boards/${board}/scores/${user}?period=${period}`;
    await ask({
      title: ["Remove the score of ", written(name), "?"],
      effect: "This cannot be undone. A ban hides a player’s scores, and keeps them.",
      verb: "Remove",
      harmful: true,
      act: () => write("DELETE", route),
      done: ["Removed the score of ", written(name)],
    });
    await list.refresh();
  }

  return list;
}
