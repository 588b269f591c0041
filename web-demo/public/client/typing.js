/** @import { ServerEvent, User } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";
import { Signal } from "./signal.js";

const ANNOUNCE_EVERY_MS = 3000;
const SHOW_FOR_MS = 5000;

/** Who else is typing in one channel. */
export class Typing {
  changed = new Signal();

  #connection;
  #channel;
  /** @type {Map<string, { user: User, timer: ReturnType<typeof setTimeout> }>} */
  #typists = new Map();
  #announcedAt = -Infinity;

  /**
   * @param {Connection} connection
   * @param {string} channel
   */
  constructor(connection, channel) {
    this.#connection = connection;
    this.#channel = channel;
  }

  get users() {
    return [...this.#typists.values()].map(({ user }) => user);
  }

  /** Call on each keystroke. */
  announce() {
    if (performance.now() - this.#announcedAt < ANNOUNCE_EVERY_MS) return;
    this.#announcedAt = performance.now();
    const signal = { channel: this.#channel, type: "typing" };
    this.#connection.request("chat.signal", signal).catch(ignoreRefusal);
  }

  /** A message ends the others' display, so the next keystroke must be announced. */
  finish() {
    this.#announcedAt = -Infinity;
  }

  /** @param {ServerEvent} event One of this channel's. */
  receive(event) {
    if (event.ev === "chat.message" && event.from) this.#remove(event.from.id);
    if (event.ev !== "chat.signal" || event.type !== "typing") return;
    const user = event.from;
    if (user.id === this.#connection.user?.id) return;
    clearTimeout(this.#typists.get(user.id)?.timer);
    const timer = setTimeout(() => this.#remove(user.id), SHOW_FOR_MS);
    this.#typists.set(user.id, { user, timer });
    this.changed.emit();
  }

  stop() {
    for (const id of this.#typists.keys()) this.#remove(id);
  }

  /** @param {string} id */
  #remove(id) {
    clearTimeout(this.#typists.get(id)?.timer);
    if (this.#typists.delete(id)) this.changed.emit();
  }
}
