// The game's rules. Each player names a number, and the team with the highest sum wins.

/** @typedef {import("./lobbyd.js").Match} Match */

export class Game {
  /** @type {Map<string, number>} */
  #numbers = new Map();
  #seats;

  /** @param {Match} match */
  constructor(match) {
    /** The latest that lobbyd has said of it. */
    this.match = match;
    this.#seats = match.roster.length;
  }

  /** @param {string} player */
  isSeated(player) {
    return this.match.room.members.some((member) => member.id === player);
  }

  /**
   * @param {string} player
   * @param {number} number
   */
  play(player, number) {
    if (!this.#numbers.has(player)) this.#numbers.set(player, number);
  }

  /** Whether every seat has been played. A seat that somebody has left waits for a substitute. */
  isDecided() {
    const { members } = this.match.room;
    const played = members.filter((member) => this.#numbers.has(member.id));
    return members.length === 0 || played.length >= this.#seats;
  }

  /** The sides are the teams or, if there is only one, its players. */
  outcome() {
    const { room, roster } = this.match;
    const teams = Object.keys(room.teams);
    const isFreeForAll = teams.length === 1;
    const sides = isFreeForAll ? roster.map((player) => player.id) : teams;
    const sums = new Map(sides.map((side) => [side, 0]));
    for (const { id, team } of room.members) {
      const side = isFreeForAll ? id : String(team);
      sums.set(side, (sums.get(side) ?? 0) + (this.#numbers.get(id) ?? 0));
    }
    /** @param {number} sum */
    const place = (sum) => 1 + [...sums.values()].filter((other) => other > sum).length;
    return {
      ranks: Object.fromEntries([...sums].map(([side, sum]) => [side, place(sum)])),
      result: { sums: Object.fromEntries(sums) },
    };
  }
}
