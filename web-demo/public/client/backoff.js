const FIRST_MS = 250;
const LONGEST_MS = 5000;

/**
 * How long to wait after so many failures in a row. It is random, so that the clients of a dead
 * node do not all come back at once.
 *
 * @param {number} failures
 */
export function backoffMs(failures) {
  const ceiling = Math.min(LONGEST_MS, FIRST_MS * 2 ** failures);
  return ceiling * (0.5 + Math.random() / 2);
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
