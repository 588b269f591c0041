/** @import { Point } from "./rules.js" */

/** Other players are drawn this far in the past, so that there is a move to either side. */
const DELAY_MS = 100;
/** Moves that arrive together are spread out by this much. */
const LEAST_STEP_MS = 20;
const MOST_MOVES = 8;

/** Another player's last few positions, between which their piece glides. */
export class Trail {
  /** @type {(Point & { at: number })[]} */
  #moves = [];

  /**
   * @param {Point} point
   * @param {number} now
   */
  add(point, now) {
    const last = this.#moves.at(-1);
    // After a rest or a gap, the piece sets off from where it is drawn.
    if (last && last.at < now - DELAY_MS) last.at = now - DELAY_MS;
    const at = Math.min(Math.max(now, (last?.at ?? 0) + LEAST_STEP_MS), now + DELAY_MS);
    this.#moves = [...this.#moves.slice(1 - MOST_MOVES), { ...point, at }];
  }

  /**
   * @param {number} now
   * @returns {Point | undefined}
   */
  pointAt(now) {
    const time = now - DELAY_MS;
    const next = this.#moves.findIndex(({ at }) => at > time);
    const [from, to] = [this.#moves[next - 1], this.#moves.at(next)];
    if (!from || !to) return to;
    const share = (time - from.at) / (to.at - from.at);
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  }
}
