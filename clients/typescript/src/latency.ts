/** A longer timer fires at once, or is refused. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface LatencyOptions {
  /** How many round trips are timed for each region; 4 by default. */
  samples?: number;
  /** How long the whole measurement may take; 3,000 by default. */
  timeoutMs?: number;
}

/**
 * The shortest round trip to each region's HTTP URL in milliseconds, or null if it did not answer.
 * Pass the result as `latency` to `queue.join` or `party.setMember`. Rejects only for bad input.
 */
export async function measureLatency<Region extends string>(
  urls: Record<Region, string>,
  { samples = 4, timeoutMs = 3000 }: LatencyOptions = {},
): Promise<Record<Region, number | null>> {
  for (const [region, url] of Object.entries<string>(urls)) {
    if (!isHttpUrl(url)) {
      throw new TypeError(`the URL of ${region} is not an http:// or https:// URL: ${url}`);
    }
  }
  if (!(timeoutMs >= 0)) throw new RangeError(`timeoutMs must be 0 or more, not ${timeoutMs}`);
  const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMEOUT_MS));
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

/** A browser would resolve anything else against the page, and time the page's server. */
function isHttpUrl(url: string): boolean {
  try {
    new URL(url);
  } catch {
    return false;
  }
  return /^https?:\/\//i.test(url);
}
