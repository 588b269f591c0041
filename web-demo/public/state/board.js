/** @import { BoardEntry, BoardSummary, Client, Leaderboard } from "../lobbyd.js" */
import { poll, readWhenOnline } from "./poll.js";
import { ignoreRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

const TOP = 10;
/** Below the top, a rank changes with no event. */
const READ_OWN_EVERY_MS = 3000;

/** The one leaderboard on show, and the player's place on it. */
export class Board {
  /** @type {BoardSummary[]} */
  all = [];
  /** @type {Leaderboard | undefined} None if the game has no board. */
  top;
  changed = new Signal();

  #client;
  /** @type {BoardEntry | undefined} */
  #own;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    readWhenOnline(client, async () => {
      this.all = (await client.board.list()).boards;
      if (!this.all.some(({ board }) => board === this.top?.board)) this.show(this.all[0]?.board);
    });
    poll(client, READ_OWN_EVERY_MS, () => this.#readOwn());
  }

  /** The player's entry, if they have a score. */
  get own() {
    const isMine = (/** @type {BoardEntry} */ { user }) => user === this.#client.me?.id;
    return this.top?.rows.find(isMine) ?? (this.#own && isMine(this.#own) ? this.#own : undefined);
  }

  /** @param {string | undefined} name */
  show(name) {
    this.top?.stop();
    this.#own = undefined;
    this.top = name === undefined ? undefined : this.#client.watchBoard(name, { limit: TOP });
    this.top?.on("change", () => {
      this.changed.emit();
      this.#readOwn().catch(ignoreRefusal);
    });
    this.changed.emit();
  }

  /**
   * Shows the board that follows a rating, if one does.
   *
   * @param {string} rating
   */
  follow(rating) {
    const name = this.all.find((summary) => summary.rating === rating)?.board;
    if (name !== undefined && name !== this.top?.board) this.show(name);
  }

  async #readOwn() {
    const { top } = this;
    if (!top) return;
    const { entries } = await this.#client.board.around({ board: top.board, limit: 1 });
    if (top !== this.top) return;
    this.#own = entries[0];
    this.changed.emit();
  }
}
