const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 5000;

export type Timer = ReturnType<typeof setTimeout> | undefined;

/** Random, so that the clients of a dead node do not all come back at once. */
export function backoffMs(failures: number): number {
  const ceiling = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** failures);
  return ceiling * (0.5 + Math.random() / 2);
}
