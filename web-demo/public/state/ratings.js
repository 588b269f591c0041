/** @import { Client, RatingChange } from "../lobbyd.js" */
/** @import { Queues } from "./queues.js" */
import { readWhenOnline } from "./poll.js";
import { ignoreRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

/** An earlier match's result can come after that of the match on show. */
const RECENT_MATCHES = 5;

/** The player's own ratings, and how the latest matches moved everybody's. */
export class Ratings {
  /** @type {Map<string, number>} By the rating's name. */
  own = new Map();
  changed = new Signal();

  #client;
  /** @type {Map<string, Map<string, RatingChange>>} By match, oldest first. */
  #recent = new Map();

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
      this.#keep(match, new Map(Object.entries(ratings)));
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
    let changes = this.#recent.get(match);
    if (!changes) {
      changes = new Map();
      this.#keep(match, changes);
      this.#lookUp(match, changes).catch(ignoreRefusal);
    }
    return changes;
  }

  /**
   * @param {string} match
   * @param {Map<string, RatingChange>} changes
   */
  #keep(match, changes) {
    this.#recent = new Map([...this.#recent.set(match, changes)].slice(-RECENT_MATCHES));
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
   * @param {string} match
   * @param {Map<string, RatingChange>} changes
   */
  async #lookUp(match, changes) {
    const { matches } = await this.#client.match.history({ limit: RECENT_MATCHES });
    for (const { id, rating } of matches.find((past) => past.match === match)?.players ?? []) {
      if (rating) changes.set(id, rating);
    }
    this.changed.emit();
  }
}
