/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";
import { PagedList } from "./paged-list.js";
import { poll } from "./poll.js";

const READ_EVERY_MS = 2000;

/** Who is in one channel. */
export class ChannelMembers {
  /** @type {number | null} Of all pages. */
  count = null;
  list = new PagedList((cursor) => this.#readPage(cursor));

  #connection;
  #channel;

  /**
   * @param {Connection} connection
   * @param {string} channel
   */
  constructor(connection, channel) {
    this.#connection = connection;
    this.#channel = channel;
    poll(connection, READ_EVERY_MS, () => this.list.refresh());
  }

  /** @param {string} channel */
  watch(channel) {
    if (channel === this.#channel) return;
    this.#channel = channel;
    this.count = null;
    this.list.clear();
    this.list.refresh().catch(ignoreRefusal);
  }

  /** @param {string | undefined} cursor */
  async #readPage(cursor) {
    const channel = this.#channel;
    const reply = await this.#connection.request("chat.members", { channel, cursor });
    if (channel === this.#channel) this.count = reply.count;
    return { items: reply.members, next: reply.next };
  }
}
