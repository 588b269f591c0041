// The game's rules, which know nothing of lobbyd or of sockets.

const GOAL = 10;
const ROUND_MS = 60_000;
/** A faster pull does not count, so a script pulls no harder than a quick finger. */
const PULL_MS = 150;
/** Long enough for a reload. */
const ABSENCE_MS = 20_000;

/** Two teams pull a rope. It begins when every player has arrived or has been given up on. */
export class Tug {
  /** From -GOAL, where red wins, to GOAL, where blue does. */
  rope = 0;
  /** @type {number | null} */
  ends = null;

  /**
   * @param {{ id: string, team: string }[]} roster
   * @param {number} now
   */
  constructor(roster, now) {
    this.players = new Map(
      roster.map(({ id, team }) => [id, { team, seen: now, pulled: -Infinity }]),
    );
  }

  /**
   * @param {string} id
   * @param {number} now
   */
  pull(id, now) {
    const player = this.players.get(id);
    if (!player || this.ends === null || this.isOver(now) || now - player.pulled < PULL_MS) return;
    player.pulled = now;
    this.rope += player.team === "red" ? -1 : 1;
  }

  /**
   * Removes and returns the players who have been away for too long, and begins the round when it can.
   * @param {Set<string>} connected
   * @param {number} now
   */
  tick(connected, now) {
    const deserters = [];
    for (const [id, player] of this.players) {
      if (connected.has(id)) player.seen = now;
      else if (now - player.seen > ABSENCE_MS) deserters.push(id);
    }
    for (const id of deserters) this.players.delete(id);
    if ([...this.players.keys()].every((id) => connected.has(id))) this.ends ??= now + ROUND_MS;
    return deserters;
  }

  /** @param {number} now */
  isOver(now) {
    return Math.abs(this.rope) >= GOAL || now >= (this.ends ?? Infinity) || this.players.size === 0;
  }

  get leader() {
    if (this.rope === 0) return null;
    return this.rope < 0 ? "red" : "blue";
  }

  /** @param {number} now */
  view(now) {
    const seconds = this.ends === null ? null : Math.max(Math.ceil((this.ends - now) / 1000), 0);
    return { rope: this.rope / GOAL, seconds };
  }
}
