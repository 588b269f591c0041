import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Inventory, ServerEvent } from "./wire.js";

/** The player's items, kept from `item.list` and the `item.update`s around it. */
export class LiveInventory extends Emitter<{ change: void }> {
  /** Counts by item, without zeros. */
  items: Readonly<Record<string, number>> = {};

  #context: Context;
  #isCurrent: () => boolean;
  #end: () => void;
  #counts = new Map<string, number>();
  /** By item, the version of its last update on this socket. An update may overtake a list. */
  #updated = new Map<string, number>();
  /** The version of this socket's last list. */
  #listed = 0;

  /** @internal */
  constructor(context: Context, isCurrent: () => boolean, end: () => void) {
    super(context.report);
    this.#context = context;
    this.#isCurrent = isCurrent;
    this.#end = end;
  }

  /** 0 for an item that the player does not have. */
  count(item: string): number {
    return this.#counts.get(item) ?? 0;
  }

  /** Stops following the player's items. `items` stays as it is. */
  close(): void {
    if (!this.#isCurrent()) return;
    this.#end();
    this.#context.requests.forget("items");
  }

  /** @internal Lists the items, now and on each new socket. */
  async watch(): Promise<this> {
    const { requests } = this.#context;
    await requests.add({
      op: "item.list",
      topic: "items",
      fields: () => ({}),
      accepted: (list) => (this.#isCurrent() ? this.#replace(list) : requests.forget("items")),
    });
    return this;
  }

  /** @internal Versions start again after an erasure, so they count only within one socket. */
  welcome(userChanged: boolean): void {
    this.#listed = 0;
    this.#updated.clear();
    if (userChanged) this.#replace({ items: {}, version: 0 });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev !== "item.update" || event.version <= this.#listed) return;
    for (const [item, count] of Object.entries(event.items)) {
      if (this.#isNewer(item, event.version)) continue;
      this.#updated.set(item, event.version);
      this.#counts.set(item, count);
    }
    this.#show();
  }

  #isNewer(item: string, version: number) {
    return (this.#updated.get(item) ?? 0) > version;
  }

  #replace({ items, version }: Inventory) {
    const newer = [...this.#counts].filter(([item]) => this.#isNewer(item, version));
    this.#counts = new Map([...Object.entries(items), ...newer]);
    this.#listed = version;
    this.#show();
  }

  #show() {
    this.items = Object.fromEntries([...this.#counts].filter(([, count]) => count));
    this.emit("change");
  }
}
