/** @import { Message, ServerEvent } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";
import { Typing } from "./typing.js";

const RECENT = 50;
const MOST_ENTRIES = 500;
const LONGEST_PAGE = 200;

/** @typedef {{ key: number, message?: Message, notice?: string }} Entry */

let nextKey = 0;

/** One chat channel's messages, each once and in order, whatever happens to the socket. */
export class Channel {
  /** @type {Entry[]} */
  entries = [];
  /** @type {{ key: number, text: string }[]} Messages that the server has yet to confirm. */
  unsent = [];
  changed = new Signal();

  #connection;
  #subscription;
  #stopListening;
  /** @type {string | undefined} */
  #cursor;
  #seq = 0;
  /** @type {Promise<unknown>} */
  #lastSend = Promise.resolve();

  /**
   * @param {Connection} connection
   * @param {string} name
   */
  constructor(connection, name) {
    this.name = name;
    this.#connection = connection;
    this.typing = new Typing(connection, name);
    this.#stopListening = connection.events.listen((event) => this.#receive(event));
    this.#subscription = new Subscription(
      connection,
      () => this.#join(),
      (error) => {
        this.#append({ notice: error.message });
        this.changed.emit();
      },
    );
    this.#subscription.renew();
  }

  /** @param {string} text */
  async send(text) {
    const draft = { key: nextKey++, text };
    this.unsent.push(draft);
    this.typing.finish();
    this.changed.emit();
    // One at a time, or a later message could overtake a retry.
    const sent = this.#lastSend.then(() =>
      this.#connection.perform("chat.send", { channel: this.name, text }),
    );
    this.#lastSend = sent.catch(() => {});
    try {
      await sent;
    } finally {
      this.unsent = this.unsent.filter((other) => other !== draft);
      this.changed.emit();
    }
  }

  /** @param {string} user Just blocked: the server hides only what it has yet to send. */
  hide(user) {
    this.#blank("hidden", ({ from }) => from?.id === user);
    this.changed.emit();
  }

  /** Reads the hidden messages again, as their sender may no longer be blocked. */
  async reveal() {
    const hidden = new Map(
      this.entries
        .filter(({ message }) => message?.hidden)
        .map((entry) => [entry.message?.cursor, entry]),
    );
    /** @type {string | undefined} */
    let before;
    for (let read = 0; hidden.size > 0 && read < MOST_ENTRIES;) {
      const page = { channel: this.name, before, limit: LONGEST_PAGE };
      const reply = await this.#connection.request("chat.history", page).catch(ignoreRefusal);
      if (!reply) return;
      for (const message of reply.messages) {
        const entry = hidden.get(message.cursor);
        if (entry && !entry.message?.deleted) entry.message = message;
        hidden.delete(message.cursor);
      }
      this.changed.emit();
      if (!reply.more) return;
      before = reply.messages[0]?.cursor;
      read += reply.messages.length || LONGEST_PAGE;
    }
  }

  leave() {
    this.#subscription.stop();
    this.#stopListening();
    this.typing.stop();
    // If this fails, the socket or the access is gone already.
    this.#connection.request("chat.leave", { channel: this.name }).catch(() => {});
  }

  async #join() {
    const from = this.#cursor ? { after: this.#cursor } : { recent: RECENT };
    const { cursor } = await this.#connection.request("chat.join", { channel: this.name, ...from });
    this.#cursor ??= cursor;
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (!("channel" in event) || event.channel !== this.name) return;
    if ("seq" in event) {
      // Joining again on a live socket replays whatever was in flight.
      if (event.seq <= this.#seq) return;
      this.#seq = event.seq;
    }
    this.typing.receive(event);
    if (event.ev === "chat.signal") return;
    if ("cursor" in event) this.#cursor = event.cursor;

    switch (event.ev) {
      case "chat.message":
        this.#append({ message: event });
        break;
      case "chat.deleted":
        this.#blank("deleted", ({ cursor }) => cursor === event.target);
        break;
      case "chat.erased":
        this.#blank("deleted", ({ from }) => from?.id === event.user);
        break;
      case "chat.gap":
        this.#seq = 0;
        if (event.reason === "reset") this.entries = [];
        this.#append({ notice: "Some earlier messages are no longer available." });
        break;
      case "chat.left":
        this.#append({ notice: "You are no longer in this channel." });
        break;
    }
    this.changed.emit();
  }

  /**
   * @param {"deleted" | "hidden"} why
   * @param {(message: Message) => boolean} applies
   */
  #blank(why, applies) {
    for (const entry of this.entries) {
      if (!entry.message || !applies(entry.message)) continue;
      entry.message = { ...entry.message, text: undefined, data: undefined, [why]: true };
    }
  }

  /** @param {Omit<Entry, "key">} entry */
  #append(entry) {
    this.entries.push({ key: nextKey++, ...entry });
    if (this.entries.length > MOST_ENTRIES) this.entries.shift();
  }
}
