/** Far more than any step needs, so that only a real failure reaches it. */
const PATIENCE_MS = 30_000;

/** @typedef {Record<string, any>} Entry */

/** What has happened so far, in order, and a way to wait for what has not. */
export class Journal {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Set<() => void>} */
  #waiters = new Set();
  /** @type {string | undefined} */
  #ending;

  /** @param {Entry} entry */
  add(entry) {
    this.entries.push(entry);
    for (const check of this.#waiters) check();
  }

  /** @param {string} why Nothing more will come. */
  end(why) {
    this.#ending ??= why;
    for (const check of this.#waiters) check();
  }

  /**
   * The first entry that matches, past or future.
   *
   * @param {string} what Names it in a failure.
   * @param {(entry: Entry) => unknown} matches
   * @param {number} from How many entries to pass over.
   * @returns {Promise<Entry>}
   */
  find(what, matches, from = 0) {
    // Made here, so that its stack shows the step that waited.
    const failure = new Error(`waited in vain for ${what}`);
    return new Promise((resolve, reject) => {
      /** @param {Entry} [found] */
      const settle = (found) => {
        clearTimeout(timer);
        this.#waiters.delete(check);
        if (found) resolve(found);
        else reject(Object.assign(failure, { cause: this.#ending ?? "time ran out" }));
      };
      const check = () => {
        const found = this.entries.slice(from).find(matches);
        if (found || this.#ending) settle(found);
      };
      const timer = setTimeout(settle, PATIENCE_MS);
      this.#waiters.add(check);
      check();
    });
  }

  toString() {
    return this.entries.map((entry) => JSON.stringify(entry).slice(0, 400)).join("\n");
  }
}
