/** @import { Client } from "../lobbyd.js" */
/** @import { Board } from "./board.js" */
import { ignoreRefusal, isRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

/** @typedef {{ level?: number, title?: string }} Career */

const GATHER_MS = 50;
/** Half of what a request takes, so that large cards fit the reply. */
const MOST_ASKED = 50;
const MOST_KEPT = 1000;
const FRESH_MS = 60_000;

/** Players' levels, from their cards, and titles, from their profiles. Neither has an event. */
export class Careers {
  changed = new Signal();

  #client;
  #hasProfiles = true;
  /** @type {Map<string, Career>} */
  #known = new Map();
  /** @type {Map<string, number>} When each was last asked for, earliest first. */
  #asked = new Map();
  /** @type {Set<string>} */
  #wanted = new Set();

  /**
   * @param {Client} client
   * @param {Board} board
   */
  constructor(client, board) {
    this.#client = client;
    // A level is likeliest to have changed with a score, or at the end of a match.
    /** @type {Map<string, number>} */
    let scores = new Map();
    board.changed.listen(() => {
      const before = scores;
      scores = new Map(board.top?.rows.map(({ user, score }) => [user, score]));
      for (const [user, score] of scores) if (before.get(user) !== score) this.#want(user);
    });
    /** @type {string[]} */
    let playing = [];
    client.seat.on("change", () => {
      const { room } = client.seat;
      if (room?.state === "playing") playing = room.members.map(({ id }) => id);
      else for (const user of playing.splice(0)) this.#want(user);
    });
  }

  /**
   * What is known now. If that is nothing or is old, `changed` follows.
   *
   * @param {string} user
   * @returns {Career}
   */
  of(user) {
    if (Date.now() - (this.#asked.get(user) ?? 0) > FRESH_MS) this.#want(user);
    return this.#known.get(user) ?? {};
  }

  /** @param {string} user */
  #want(user) {
    if (this.#wanted.size === 0) setTimeout(() => this.#readWanted(), GATHER_MS);
    this.#wanted.add(user);
    this.#asked.delete(user);
    this.#asked.set(user, Date.now());
    const [oldest] = this.#asked.keys();
    if (oldest === undefined || this.#asked.size <= MOST_KEPT) return;
    this.#asked.delete(oldest);
    this.#known.delete(oldest);
  }

  #readWanted() {
    const wanted = [...this.#wanted];
    this.#wanted.clear();
    while (wanted.length > 0) this.#read(wanted.splice(0, MOST_ASKED));
  }

  /** @param {string[]} users */
  #read(users) {
    this.#client.card
      .get({ users })
      .then(
        ({ cards }) => this.#learn(users, (user) => ({ level: cards[user]?.level })),
        ignoreRefusal,
      );
    if (!this.#hasProfiles) return;
    this.#client.profile.get({ users }).then(
      ({ profiles }) =>
        this.#learn(users, (user) => {
          const title = profiles[user]?.title;
          return { title: typeof title === "string" ? title : undefined };
        }),
      (error) => {
        if (isRefusal(error, "not_found")) this.#hasProfiles = false;
        ignoreRefusal(error);
      },
    );
  }

  /**
   * @param {string[]} users
   * @param {(user: string) => Career} about
   */
  #learn(users, about) {
    for (const user of users) this.#known.set(user, { ...this.#known.get(user), ...about(user) });
    this.changed.emit();
  }
}
