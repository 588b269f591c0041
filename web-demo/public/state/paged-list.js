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
  /** How many pages a refresh reads. It counts one that `showMore` is waiting for. */
  #pages = 1;
  #pagesShown = 0;
  /** @type {string | undefined} The cursor after the pages on show. */
  #next;
  /** Rises with each reading, so that an overtaken one is dropped. */
  #reading = 0;

  /** @param {(cursor?: string) => Promise<{ items: Item[], next: string | null }>} readPage */
  constructor(readPage) {
    this.#readPage = readPage;
  }

  /** Reads as many pages as are on show again, from the start. */
  refresh() {
    return this.#read([], 0, undefined);
  }

  /** Reads only the next page, because the server limits how many a player may read. */
  async showMore() {
    if (!this.items || !this.more) return;
    this.#pages = this.#pagesShown + 1;
    try {
      await this.#read([...this.items], this.#pagesShown, this.#next);
    } catch (error) {
      this.#pages = Math.max(1, this.#pagesShown);
      throw error;
    }
  }

  showAll() {
    this.#pages = Infinity;
    return this.refresh();
  }

  clear() {
    this.#reading++;
    this.#pages = 1;
    this.#pagesShown = 0;
    this.items = null;
    this.more = false;
    this.changed.emit();
  }

  /**
   * @param {Item[]} items Of the pages that are kept.
   * @param {number} pages How many those are.
   * @param {string | undefined} cursor Where they end.
   */
  async #read(items, pages, cursor) {
    const reading = ++this.#reading;
    do {
      const reply = await this.#readPage(cursor);
      if (reading !== this.#reading) return;
      items.push(...reply.items);
      cursor = reply.next ?? undefined;
    } while (++pages < this.#pages && cursor);
    this.items = items;
    this.more = cursor !== undefined;
    this.#pagesShown = pages;
    this.#next = cursor;
    this.changed.emit();
  }
}
