export interface LatencyOptions {
  /** How many round trips are timed for each region; 4 by default. */
  samples?: number;
  /** How long the whole measurement may take; 3,000 by default. */
  timeoutMs?: number;
}

/**
 * The shortest round trip to each region's HTTP URL in milliseconds, or null if it did not answer.
 * Pass the result as `latency` to `queue.join` or `party.setMember`.
 */
export async function measureLatency<Region extends string>(
  urls: Record<Region, string>,
  { samples = 4, timeoutMs = 3000 }: LatencyOptions = {},
): Promise<Record<Region, number | null>> {
  const signal = AbortSignal.timeout(timeoutMs);
  const measure = async ([region, url]: [string, string]) => {
    const trips: number[] = [];
    try {
      while (trips.length <= samples) {
        const sentAt = performance.now();
        // Nothing is read from the answer, so its server needs no CORS headers.
        const answer = await fetch(url, { mode: "no-cors", cache: "no-store", signal });
        trips.push(performance.now() - sentAt);
        // Frees the connection for the next request.
        await answer.arrayBuffer();
      }
    } catch {
      // The trips that were made still count.
    }
    // The first also set up the connection.
    trips.shift();
    return [region, trips.length ? Math.round(Math.min(...trips)) : null];
  };
  return Object.fromEntries(await Promise.all(Object.entries<string>(urls).map(measure)));
}
