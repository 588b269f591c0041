/** @import { Client } from "../lobbyd.js" */
/** @import { Chats } from "./chats.js" */
import { PagedList } from "./paged-list.js";
import { poll } from "./poll.js";
import { ignoreRefusal } from "./refusals.js";

const READ_EVERY_MS = 2000;

/** Who is in the selected chat. */
export class ChannelMembers {
  /** @type {number | null} Of all pages. */
  count = null;
  list = new PagedList((cursor) => this.#readPage(cursor));

  #client;
  #channel;

  /**
   * @param {Client} client
   * @param {Chats} chats
   */
  constructor(client, chats) {
    this.#client = client;
    this.#channel = chats.selected.channel.name;
    chats.changed.listen(() => this.#watch(chats.selected.channel.name));
    poll(client, READ_EVERY_MS, () => this.list.refresh());
  }

  /** @param {string} channel */
  #watch(channel) {
    if (channel === this.#channel) return;
    this.#channel = channel;
    this.count = null;
    this.list.clear();
    this.list.refresh().catch(ignoreRefusal);
  }

  /** @param {string | undefined} cursor */
  async #readPage(cursor) {
    const channel = this.#channel;
    const reply = await this.#client.chat.members({ channel, cursor });
    if (channel === this.#channel) this.count = reply.count;
    return { items: reply.members, next: reply.next };
  }
}
