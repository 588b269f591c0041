import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Events, Reply, ServerEvent } from "./wire.js";

export type InboxItem = Events["inbox.item"];

export interface InboxEvents {
  change: void;
  /** Each item once, though the server repeats it on each socket until it is dismissed. */
  item: InboxItem;
  gap: Events["inbox.gap"]["reason"];
}

/** What has arrived for the player and is yet to be dismissed. */
export class Inbox extends Emitter<InboxEvents> {
  /** Newest first. */
  items: readonly InboxItem[] = [];

  #context: Context;
  /** The cursors of the unacknowledged items and gaps, oldest first. */
  #pending: string[] = [];
  #announced = new Set<string>();
  #dismissed = new Set<string>();

  /** @internal */
  constructor(context: Context) {
    super(context.report);
    this.#context = context;
  }

  /**
   * Takes items off the list. The server forgets them only from the oldest on, so one dismissed
   * out of turn comes back in a new client while an older one remains.
   */
  async dismiss(...items: { cursor: string }[]): Promise<void> {
    for (const { cursor } of items) this.#dismissed.add(cursor);
    this.#show(this.items.filter(({ cursor }) => !this.#dismissed.has(cursor)));
    const firstKept = this.#pending.findIndex((cursor) => !this.#dismissed.has(cursor));
    const cursor = this.#pending[(firstKept < 0 ? this.#pending.length : firstKept) - 1];
    if (cursor) await this.#context.call("inbox.ack", { cursor });
  }

  /** @internal */
  acknowledged(cursor: string): void {
    const done = this.#pending.splice(0, this.#pending.indexOf(cursor) + 1);
    for (const each of done) {
      this.#announced.delete(each);
      this.#dismissed.delete(each);
    }
    this.#show(this.items.filter((item) => !done.includes(item.cursor)));
  }

  /** @internal */
  watch(): Promise<Reply<"inbox.watch">> {
    return this.#context.requests.add({
      op: "inbox.watch",
      topic: "inbox",
      fields: () => ({}),
      // Whatever is still unacknowledged now arrives again.
      accepted: () => {
        this.#pending = [];
        this.#show([]);
      },
    });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev !== "inbox.item" && event.ev !== "inbox.gap") return;
    const { cursor } = event;
    const isNew = !this.#announced.has(cursor);
    this.#announced.add(cursor);
    this.#pending.push(cursor);
    if (event.ev === "inbox.gap") {
      // It goes with the next acknowledgement.
      this.#dismissed.add(cursor);
      if (isNew) this.emit("gap", event.reason);
    } else if (!this.#dismissed.has(cursor)) {
      this.#show([event, ...this.items]);
      if (isNew) this.emit("item", event);
    }
  }

  #show(items: InboxItem[]) {
    this.items = items;
    this.emit("change");
  }
}
