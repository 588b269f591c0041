import type { Context } from "./context.js";
import { LiveList, patched } from "./live-list.js";
import type { BoardEntry, BoardPeriod, Fields, ServerEvent } from "./wire.js";

export type BoardOptions = Omit<Fields<"board.watch">, "board">;

const place = (entry: BoardEntry) => entry.position ?? entry.rank;

/** The live top of one board. */
export class Leaderboard extends LiveList<BoardEntry> {
  /** The period that `rows` are of, or null until they are loaded. */
  period: BoardPeriod | null = null;

  /** @internal */
  constructor(
    context: Context,
    readonly board: string,
    isCurrent: () => boolean,
  ) {
    super(context, "board", board, isCurrent);
  }

  /** @internal */
  protected after(event: ServerEvent): BoardEntry[] | undefined {
    if (event.ev === "board.delta") {
      return patched(this.rows, event, "user").sort((a, b) => place(a) - place(b));
    }
    if (event.ev !== "board.snapshot") return undefined;
    this.period = event.period;
    return event.entries;
  }
}
