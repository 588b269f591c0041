import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 25_000;

/**
 * Waits until a node serves. One with a database listens before it has set up its tables.
 *
 * @param {{ port: number }} node
 */
export async function untilReady({ port }) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  while (!(await fetch(`http://127.0.0.1:${port}/readyz`, { signal })).ok) await sleep(25);
}
