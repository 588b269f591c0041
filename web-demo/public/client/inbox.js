/** @import { InboxItem, ServerEvent } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

/** @typedef {InboxItem | { type: "gap", cursor: string }} Item */

/**
 * What has arrived for the player and is yet to be dismissed.
 *
 * An acknowledgement covers every earlier item too, so an item that is dismissed out of turn is
 * only hidden here until those before it have gone.
 */
export class Inbox {
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  /** @type {Item[]} Unacknowledged, oldest first. */
  #received = [];
  /** @type {Set<string>} Cursors. */
  #dismissed = new Set();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.events.listen((event) => this.#receive(event));
    connection.userReplaced.listen(() => this.#dismissed.clear());
    new Subscription(
      connection,
      () => this.#watch(),
      (error) => this.failed.emit(error),
    );
  }

  /** Newest first. */
  get items() {
    return this.#received.filter(({ cursor }) => !this.#dismissed.has(cursor)).reverse();
  }

  /** @param {Item[]} items */
  async dismiss(...items) {
    for (const { cursor } of items) this.#dismissed.add(cursor);
    this.changed.emit();

    const firstKept = this.#received.findIndex(({ cursor }) => !this.#dismissed.has(cursor));
    const done = firstKept < 0 ? [...this.#received] : this.#received.slice(0, firstKept);
    const last = done.at(-1);
    if (!last) return;
    await this.#connection.perform("inbox.ack", { cursor: last.cursor });
    const acknowledged = new Set(done.map(({ cursor }) => cursor));
    this.#received = this.#received.filter(({ cursor }) => !acknowledged.has(cursor));
  }

  async #watch() {
    await this.#connection.request("inbox.watch", {});
    // Whatever is still unacknowledged now arrives again.
    this.#received = [];
    this.changed.emit();
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (event.ev === "inbox.item") this.#received.push(event);
    else if (event.ev === "inbox.gap") this.#received.push({ type: "gap", cursor: event.cursor });
    else return;
    this.changed.emit();
  }
}
