import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { LobbydError } from "./error.js";
import type { Fields, Listing, Reply, ServerEvent } from "./wire.js";

export type WatchOptions = Omit<Fields<"lobby.watch">, "bucket">;

/** The live first page of one bucket. */
export class RoomList extends Emitter<{ change: void }> {
  /** Best first. */
  rooms: readonly Listing[] = [];
  /** Whether a snapshot has arrived, which tells an empty list from one still loading. */
  loaded = false;
  /** Why the last watch was refused. */
  error: LobbydError | null = null;

  #context: Context;
  #isCurrent: () => boolean;
  #accepted = false;

  /** @internal */
  constructor(
    context: Context,
    readonly bucket: string,
    isCurrent: () => boolean,
  ) {
    super(context.report);
    this.#context = context;
    this.#isCurrent = isCurrent;
  }

  stop(): void {
    if (!this.#isCurrent()) return;
    this.#context.call("lobby.unwatch", { bucket: this.bucket }).catch(this.#context.report);
  }

  /** @internal */
  watch(fields: Fields<"lobby.watch">): Promise<Reply<"lobby.watch">> {
    return this.#context.requests.add({
      op: "lobby.watch",
      topic: `lobby ${this.bucket}`,
      fields: () => fields,
      accepted: () => {
        this.#accepted = true;
        this.error = null;
      },
      refused: (error) => {
        this.error = error;
        this.emit("change");
      },
    });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    // Until the watch is answered, events are those of an earlier one.
    if (!this.#accepted) return;
    if (event.ev === "lobby.snapshot") {
      this.rooms = event.rooms;
      this.loaded = true;
    } else if (event.ev === "lobby.delta") {
      const stale = new Set([...event.remove, ...event.upsert.map(({ id }) => id)]);
      this.rooms = [...this.rooms.filter(({ id }) => !stale.has(id)), ...event.upsert].sort(byRank);
    } else {
      return;
    }
    this.emit("change");
  }
}

/** The server's order: score, then id, both descending. */
function byRank(a: Listing, b: Listing) {
  return b.score - a.score || (a.id < b.id ? 1 : -1);
}
