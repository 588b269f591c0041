/** @import { Friend, FriendRequest, ServerEvent } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { PagedList } from "./paged-list.js";
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

const STATUS_ORDER = ["online", "away", "offline"];

/** The player's friends, with their live status, and the requests that are pending either way. */
export class Friends {
  /** @type {FriendRequest[]} */
  incoming = [];
  /** @type {FriendRequest[]} */
  outgoing = [];
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  /** @type {Map<string, Friend>} */
  #friends = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.events.listen((event) => this.#receive(event));
    new Subscription(
      connection,
      () => this.#watch(),
      (error) => this.failed.emit(error),
    );
  }

  /** Those who can play come first. */
  get all() {
    const rank = (/** @type {Friend} */ { status }) => STATUS_ORDER.indexOf(status);
    return [...this.#friends.values()].sort(
      (a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name),
    );
  }

  /** @param {string} user */
  get(user) {
    return this.#friends.get(user);
  }

  /** @param {string} user */
  relationTo(user) {
    if (this.#friends.has(user)) return "friend";
    if (this.incoming.some(({ id }) => id === user)) return "incoming";
    return this.outgoing.some(({ id }) => id === user) ? "outgoing" : "none";
  }

  /** @param {string} user */
  async request(user) {
    await this.#connection.perform("friend.request", { user });
  }

  /** @param {string} user */
  async accept(user) {
    await this.#connection.perform("friend.accept", { user });
  }

  /** @param {string} user */
  async decline(user) {
    await this.#connection.perform("friend.decline", { user });
  }

  /** @param {string} user A friend, or somebody whom the player has asked. */
  async remove(user) {
    await this.#connection.perform("friend.remove", { user });
  }

  /** @param {string} user */
  async inCommonWith(user) {
    const common = new PagedList(async (cursor) => {
      const { friends, next } = await this.#connection.request("friend.common", { user, cursor });
      return { items: friends, next };
    });
    await common.showAll();
    return common.items ?? [];
  }

  async #watch() {
    await this.#connection.request("friend.watch", {});
    // Every friend now arrives again, but no word of one who was lost meanwhile.
    this.#friends.clear();
    this.changed.emit();
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (event.ev === "friend.update") {
      this.#friends.set(event.friend.id, event.friend);
    } else if (event.ev === "friend.removed") {
      this.#friends.delete(event.user);
    } else if (event.ev === "friend.pending") {
      this.incoming = event.incoming;
      this.outgoing = event.outgoing;
    } else {
      return;
    }
    this.changed.emit();
  }
}
