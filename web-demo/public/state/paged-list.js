import { Signal } from "./signal.js";

/**
 * The first pages of a list that the server gives a page at a time.
 *
 * @template Item
 */
export class PagedList {
  /** @type {Item[] | null} Null until it has been read. */
  items = null;
  more = false;
  changed = new Signal();

  #readPage;
  #pages = 1;
  /** Rises with each reading, so that an overtaken one is dropped. */
  #reading = 0;

  /** @param {(cursor?: string) => Promise<{ items: Item[], next: string | null }>} readPage */
  constructor(readPage) {
    this.#readPage = readPage;
  }

  /** Reads as many pages as are on show again, from the start. */
  async refresh() {
    const reading = ++this.#reading;
    /** @type {Item[]} */
    const items = [];
    /** @type {string | undefined} */
    let cursor;
    for (let page = 0; page < this.#pages; page++) {
      const reply = await this.#readPage(cursor);
      if (reading !== this.#reading) return;
      items.push(...reply.items);
      cursor = reply.next ?? undefined;
      if (!cursor) break;
    }
    this.items = items;
    this.more = cursor !== undefined;
    this.changed.emit();
  }

  showMore() {
    this.#pages++;
    return this.refresh();
  }

  showAll() {
    this.#pages = Infinity;
    return this.refresh();
  }

  clear() {
    this.#reading++;
    this.#pages = 1;
    this.items = null;
    this.more = false;
    this.changed.emit();
  }
}
