import type { Context } from "./context.js";
import { LiveList, patched } from "./live-list.js";
import type { Fields, Listing, ServerEvent } from "./wire.js";

export type WatchOptions = Omit<Fields<"lobby.watch">, "bucket">;

/** The live first page of one bucket. */
export class RoomList extends LiveList<Listing> {
  /** @internal */
  constructor(
    context: Context,
    readonly bucket: string,
    isCurrent: () => boolean,
  ) {
    super(context, "lobby", bucket, isCurrent);
  }

  /** The same as `rows`. */
  get rooms(): readonly Listing[] {
    return this.rows;
  }

  /** @internal */
  protected after(event: ServerEvent): Listing[] | undefined {
    if (event.ev === "lobby.delta") return patched(this.rows, event, "id").sort(byRank);
    return event.ev === "lobby.snapshot" ? event.rooms : undefined;
  }
}

/** The server's order: score, then id, both descending. */
function byRank(a: Listing, b: Listing) {
  return b.score - a.score || (a.id < b.id ? 1 : -1);
}
