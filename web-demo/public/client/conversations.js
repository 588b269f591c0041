/** @import { Conversation, ServerEvent } from "../../protocol.js" */
/** @import { Blocks } from "./blocks.js" */
/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";
import { PagedList } from "./paged-list.js";
import { Signal } from "./signal.js";
import { Subscription } from "./subscription.js";

/** The player's whispers, with the read markers and unread counts that all their devices share. */
export class Conversations {
  changed = new Signal();
  /** @type {Signal<Error>} */
  failed = new Signal();

  #connection;
  #subscription;
  #listed = new PagedList(async (cursor) => {
    const { conversations, next } = await this.#connection.request("dm.list", { cursor });
    return { items: conversations, next };
  });
  /** @type {Map<string, Conversation>} By channel. */
  #known = new Map();
  /** @type {Set<string>} Channels pushed since the list was asked for, and so no older than it. */
  #pushed = new Set();
  /** @type {Map<string, string>} The marker last sent for each channel. */
  #marked = new Map();

  /**
   * @param {Connection} connection
   * @param {Blocks} blocks
   */
  constructor(connection, blocks) {
    this.#connection = connection;
    this.#subscription = new Subscription(
      connection,
      () => this.#read(() => this.#listed.refresh()),
      (error) => this.failed.emit(error),
    );
    connection.events.listen((event) => this.#receive(event));
    connection.userReplaced.listen(() => {
      this.#known.clear();
      this.#marked.clear();
      this.changed.emit();
    });
    this.#listed.changed.listen(() => this.#merge());
    // A block changes what the last message shows.
    blocks.added.listen(() => this.#subscription.renew());
    blocks.lifted.listen(() => this.#subscription.renew());
  }

  /** Latest first. */
  get all() {
    return [...this.#known.values()].sort((a, b) => (b.last?.ts ?? 0) - (a.last?.ts ?? 0));
  }

  get more() {
    return this.#listed.more;
  }

  get unread() {
    return [...this.#known.values()].reduce((sum, { unread }) => sum + unread, 0);
  }

  /** @param {string} channel */
  get(channel) {
    return this.#known.get(channel);
  }

  showMore() {
    return this.#read(() => this.#listed.showMore());
  }

  /**
   * Cheap enough to call whenever the message is drawn.
   *
   * @param {string} channel
   * @param {string} cursor
   */
  markRead(channel, cursor) {
    if (!this.get(channel)?.unread || this.#marked.get(channel) === cursor) return;
    this.#marked.set(channel, cursor);
    this.#connection.perform("dm.read", { channel, cursor }).catch((error) => {
      this.#marked.delete(channel);
      ignoreRefusal(error);
    });
  }

  /** @param {() => Promise<void>} readPages */
  #read(readPages) {
    this.#pushed.clear();
    return readPages();
  }

  #merge() {
    const fresh = [...this.#known].filter(([channel]) => this.#pushed.has(channel));
    // Unread ones are pushed after each `hello`, wherever they are in the list.
    const beyond = this.more ? [...this.#known].filter(([, { unread }]) => unread > 0) : [];
    this.#known = new Map(beyond);
    for (const listed of this.#listed.items ?? []) this.#known.set(listed.channel, listed);
    for (const [channel, conversation] of fresh) this.#known.set(channel, conversation);
    this.changed.emit();
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (event.ev === "dm.update") {
      this.#known.set(event.conversation.channel, event.conversation);
      this.#pushed.add(event.conversation.channel);
      this.changed.emit();
    } else if (event.ev === "chat.deleted" || event.ev === "chat.erased") {
      if (this.#known.has(event.channel)) this.#subscription.renew();
    }
  }
}
