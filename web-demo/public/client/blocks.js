/** @import { Connection } from "./connection.js" */
import { PagedList } from "./paged-list.js";
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

/** The users whom the player has blocked. */
export class Blocks {
  changed = new Signal();
  /** @type {Signal<string>} A user who is newly blocked. */
  added = new Signal();
  /** Somebody is no longer blocked. */
  lifted = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  #subscription;
  /** @type {Set<string>} */
  #ids = new Set();
  #list = new PagedList(async (cursor) => {
    const { users, next } = await this.#connection.request("user.blocks", { cursor, limit: 200 });
    return { items: users, next };
  });

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    this.#subscription = new Subscription(
      connection,
      () => this.#list.showAll(),
      (error) => this.failed.emit(error),
    );
    this.#list.changed.listen(() => this.#compare());
  }

  get users() {
    return this.#list.items ?? [];
  }

  /** @param {string} user */
  has(user) {
    return this.#ids.has(user);
  }

  /** @param {string} user */
  async block(user) {
    await this.#connection.perform("user.block", { user });
    await this.refresh();
  }

  /** @param {string} user */
  async unblock(user) {
    await this.#connection.perform("user.unblock", { user });
    await this.refresh();
  }

  /** No event tells of a change made on another device. */
  refresh() {
    return this.#subscription.renew();
  }

  #compare() {
    const before = this.#ids;
    this.#ids = new Set(this.users.map(({ id }) => id));
    for (const id of this.#ids) if (!before.has(id)) this.added.emit(id);
    if ([...before].some((id) => !this.#ids.has(id))) this.lifted.emit();
    this.changed.emit();
  }
}
