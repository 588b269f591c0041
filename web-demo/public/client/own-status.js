/** @import { Status } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

/** How the player appears to others, and who may approach them. */
export class OwnStatus {
  /** @type {Status | null} */
  current = null;
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    new Subscription(
      connection,
      () => this.refresh(),
      (error) => this.failed.emit(error),
    );
  }

  /** No event tells of a change made on another device. */
  async refresh() {
    return this.#keep(await this.#connection.request("status.get", {}));
  }

  /** @param {Partial<Status>} change */
  async set(change) {
    this.#keep(await this.#connection.perform("status.set", change));
  }

  /** @param {Status} status */
  #keep(status) {
    this.current = status;
    this.changed.emit();
    return status;
  }
}
