/** @import { Filter, Listing, ServerEvent } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

/** The live first page of one bucket: a snapshot, then deltas. */
export class RoomList {
  /** @type {Listing[] | null} Best first; null until the snapshot arrives. */
  rooms = null;
  /** @type {Filter} */
  filter = {};
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  #subscription;

  /**
   * @param {Connection} connection
   * @param {string} bucket
   */
  constructor(connection, bucket) {
    this.bucket = bucket;
    this.#connection = connection;
    connection.events.listen((event) => this.#receive(event));
    this.#subscription = new Subscription(
      connection,
      () => connection.request("lobby.watch", { bucket: this.bucket, filter: this.filter }),
      (error) => this.failed.emit(error),
    );
    this.#subscription.renew();
  }

  /**
   * @param {string} bucket
   * @param {Filter} filter
   */
  watch(bucket, filter) {
    if (bucket !== this.bucket) {
      // If this fails, the watch has ended with its socket.
      this.#connection.request("lobby.unwatch", { bucket: this.bucket }).catch(() => {});
      this.bucket = bucket;
      this.rooms = null;
      this.changed.emit();
    }
    this.filter = filter;
    this.#subscription.renew();
  }

  /** The room in which the server now holds a seat for this player, if it found one. */
  async holdRecommended() {
    const { bucket, filter } = this;
    const request = { bucket, filter, limit: 1, hold: true };
    const { rooms, held } = await this.#connection.perform("lobby.recommend", request);
    return rooms.find(({ id }) => id === held);
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (!("bucket" in event) || event.bucket !== this.bucket) return;
    if (event.ev === "lobby.snapshot") {
      this.rooms = event.rooms;
    } else if (event.ev === "lobby.delta" && this.rooms) {
      const stale = new Set([...event.remove, ...event.upsert.map(({ id }) => id)]);
      this.rooms = [...this.rooms.filter(({ id }) => !stale.has(id)), ...event.upsert].sort(byRank);
    }
    this.changed.emit();
  }
}

/**
 * The server's order: score, then id, both descending.
 *
 * @param {Listing} a
 * @param {Listing} b
 */
function byRank(a, b) {
  return b.score - a.score || (a.id < b.id ? 1 : -1);
}
