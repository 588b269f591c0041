// The game's rules, which know nothing of lobbyd.

export const ROUNDS = 3;

export const QUESTIONS = [
  "Who is most likely to miss a flight?",
  "Who is most likely to survive on a desert island?",
  "Who is most likely to laugh at the wrong moment?",
  "Who is most likely to become famous?",
  "Who is most likely to adopt five cats?",
  "Who is most likely to read the manual?",
  "Who is most likely to get lost in their own town?",
  "Who is most likely to eat the last slice?",
];

/**
 * @typedef {object} Game
 * @property {string} match The match that this is the state of.
 * @property {number} round From 0.
 * @property {number} firstQuestion
 * @property {Record<string, string> | null} votes Whom each player chose, once the round's votes are shown.
 * @property {Record<string, number>} scores
 */

/** @type {(match: string) => Game} */
export function newGame(match) {
  const firstQuestion = Math.floor(Math.random() * QUESTIONS.length);
  return { match, round: 0, firstQuestion, votes: null, scores: {} };
}

/**
 * Ends a round. A player scores a point for each other player who chose as they did.
 * @type {(game: Game, votes: Record<string, string>) => Game}
 */
export function showVotes(game, votes) {
  const scores = { ...game.scores };
  for (const [voter, choice] of Object.entries(votes)) {
    const agreeing = Object.values(votes).filter((other) => other === choice).length - 1;
    scores[voter] = scoreOf(game, voter) + agreeing;
  }
  return { ...game, votes, scores };
}

/** @type {(game: Game) => Game} */
export const nextRound = (game) => ({ ...game, round: game.round + 1, votes: null });

/** @type {(game: Game) => string} */
export const questionOf = (game) =>
  QUESTIONS[(game.firstQuestion + game.round) % QUESTIONS.length] ?? "";

/**
 * Any member can write anything into the shared state, so a score may not be a number.
 * @type {(game: Game | undefined, player: string) => number}
 */
export const scoreOf = (game, player) => Number(game?.scores?.[player]) || 0;
