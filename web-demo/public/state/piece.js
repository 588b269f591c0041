/** @import { Point } from "./rules.js" */
import { distance, onField, SPEED } from "./rules.js";

/** A tab that was asleep must not jump across the field. */
const LONGEST_STEP_MS = 250;

/** The player's own piece, which moves at once and waits for no server. */
export class Piece {
  /** @type {Point} From the keys. It outranks `destination`. */
  heading = { x: 0, y: 0 };
  /** @type {Point | null} From a finger or the mouse. */
  destination = null;

  #movedAt = performance.now();

  /** @param {Point} point */
  constructor(point) {
    this.point = point;
  }

  /** @param {number} now */
  advance(now) {
    const { point, heading } = this;
    const step = (SPEED * Math.min(now - this.#movedAt, LONGEST_STEP_MS)) / 1000;
    this.#movedAt = now;
    if (heading.x || heading.y) this.destination = null;
    const goal = this.destination ?? {
      x: point.x + heading.x * step,
      y: point.y + heading.y * step,
    };
    const length = distance(point, goal);
    if (length === 0) return;
    const share = Math.min(step / length, 1);
    this.point = onField({
      x: point.x + (goal.x - point.x) * share,
      y: point.y + (goal.y - point.y) * share,
    });
  }
}
