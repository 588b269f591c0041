// The rules of Coin Rush, the game that the demo's rooms play. The bots have them too, in
// src/dev/bots/coin_rush.rs.
//
// No server checks the game. Whatever comes from another player may have any shape, and so goes
// through one of the `read` functions here.

/** @typedef {{ x: number, y: number }} Point */

/** A room's `meta.game`, by which the bots know that they may play. */
export const GAME = "coin-rush";
export const MOST_PLAYERS = 8;
export const FIELD = { width: 100, height: 70, margin: 4 };
export const COUNTDOWN_MS = 3000;
export const ROUND_MS = 45_000;
/** A second. */
export const SPEED = 42;
/** A piece takes a coin from this near. */
export const REACH = 5;

/** In the shared state, beside `match`, `ends` and the scores. Each holds `[x, y]`. */
export const COIN_KEYS = ["coin:0", "coin:1", "coin:2", "coin:3", "coin:4"];

/** @param {string} user */
export const scoreKey = (user) => `score:${user}`;

/**
 * @param {Point} a
 * @param {Point} b
 */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {Point} point */
export function onField({ x, y }) {
  const { width, height, margin } = FIELD;
  return {
    x: Math.min(Math.max(x, margin), width - margin),
    y: Math.min(Math.max(y, margin), height - margin),
  };
}

/**
 * The pieces start on a ring.
 *
 * @param {number} index Among the room's members.
 */
export function startingPoint(index) {
  const angle = (index * 3 * 2 * Math.PI) / MOST_PLAYERS;
  return { x: FIELD.width / 2 - 30 * Math.cos(angle), y: FIELD.height / 2 - 22 * Math.sin(angle) };
}

export function newCoin() {
  const { width, height, margin } = FIELD;
  return [width, height].map((size) => Math.round(margin + Math.random() * (size - 2 * margin)));
}

/** @param {unknown} value A coin or a move. */
export function readPoint(value) {
  const [x, y] = Array.isArray(value) ? value : [];
  return Number.isFinite(x) && Number.isFinite(y) ? onField({ x, y }) : null;
}

/** @param {unknown} value */
export function readScore(value) {
  return typeof value === "number" ? Math.min(Math.max(Math.floor(value), 0), 999) : 0;
}
