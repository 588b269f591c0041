/** @import { Connection } from "./connection.js" */
import { poll } from "./poll.js";
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

const MOST_WATCHED = 400;
const GATHER_MS = 100;
const COUNT_EVERY_MS = 3000;

/** @typedef {{ id: string, name?: string, online?: boolean }} Person */

/** How many players are online, and which of those that this one has come across. */
export class Presence {
  /** @type {number | null} */
  count = null;
  /** @type {Map<string, Person>} The most recently seen come last. */
  people = new Map();
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  #subscription;
  #gathering = false;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    this.#subscription = new Subscription(
      connection,
      () => this.#watch(),
      (error) => this.failed.emit(error),
    );
    connection.events.listen((event) => {
      if (event.ev !== "presence.update") return;
      this.#set(event.user, event.online);
      this.changed.emit();
    });
    poll(connection, COUNT_EVERY_MS, () => this.#recount());
  }

  /** @param {{ id: string, name?: string }} user A listing gives its host's id but no name. */
  meet({ id, name }) {
    const known = this.people.get(id);
    this.people.delete(id);
    this.people.set(id, { ...known, id, name: name ?? known?.name });
    if (name && name !== known?.name) this.changed.emit();
    if (known) return;

    const [oldest] = this.people.keys();
    if (oldest && this.people.size > MOST_WATCHED) this.people.delete(oldest);
    this.#watchSoon();
  }

  /** A replay brings many people at once, who should cost one request. */
  #watchSoon() {
    if (this.#gathering) return;
    this.#gathering = true;
    setTimeout(() => {
      this.#gathering = false;
      this.#subscription.renew();
    }, GATHER_MS);
  }

  async #watch() {
    const watched = [...this.people.keys()];
    const { users } = await this.#connection.request("presence.watch", { users: watched });
    for (const { id, online } of users) this.#set(id, online);
    this.changed.emit();
  }

  async #recount() {
    const reply = await this.#connection.request("presence.count", {}).catch(() => null);
    this.count = reply?.online ?? null;
    this.changed.emit();
  }

  /**
   * @param {string} id
   * @param {boolean} online
   */
  #set(id, online) {
    const person = this.people.get(id);
    if (person) person.online = online;
  }
}
