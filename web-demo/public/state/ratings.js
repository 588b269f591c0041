/** @import { Client, RatingChange } from "../lobbyd.js" */
/** @import { Queues } from "./queues.js" */
import { readWhenOnline } from "./poll.js";
import { ignoreRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

/** The player's own ratings, and how the latest match moved everybody's. */
export class Ratings {
  /** @type {Map<string, number>} By the rating's name. */
  own = new Map();
  changed = new Signal();

  #client;
  /** @type {{ match: string, changes: Map<string, RatingChange> } | undefined} */
  #latest;

  /**
   * @param {Client} client
   * @param {Queues} queues
   */
  constructor(client, queues) {
    this.#client = client;
    const names = () => new Set(queues.all.flatMap(({ rating }) => rating ?? []));
    const read = readWhenOnline(client, () => Promise.all([...names()].map(this.#readOwn, this)));
    queues.changed.listen(() => this.own.size < names().size && read());
    client.on("match.result", ({ match, ratings }) => {
      if (!ratings) return;
      this.#latest = { match, changes: new Map(Object.entries(ratings)) };
      this.changed.emit();
      read();
    });
  }

  /**
   * By user, as far as it is known now. If more becomes known, `changed` follows.
   *
   * @param {string} match A rated one.
   */
  changesIn(match) {
    if (this.#latest?.match !== match) {
      this.#latest = { match, changes: new Map() };
      this.#lookUp(this.#latest).catch(ignoreRefusal);
    }
    return this.#latest.changes;
  }

  /** @param {string} rating */
  async #readOwn(rating) {
    const user = this.#client.me?.id ?? "";
    const { ratings } = await this.#client.rating.get({ rating, users: [user] });
    const own = ratings[user];
    if (own) this.own.set(rating, own.rating);
    this.changed.emit();
  }

  /**
   * After a reload, `match.result` does not come again.
   *
   * @param {{ match: string, changes: Map<string, RatingChange> }} latest
   */
  async #lookUp({ match, changes }) {
    const { matches } = await this.#client.match.history({ limit: 1 });
    for (const { id, rating } of matches.find((past) => past.match === match)?.players ?? []) {
      if (rating) changes.set(id, rating);
    }
    this.changed.emit();
  }
}
