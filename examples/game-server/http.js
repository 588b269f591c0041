// Calls to lobbyd and to the Agones sidecar. Either may be away for a moment.

import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 500;
const ANSWER_MS = 5000;

/** An answer that trying again would not change. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Tries until the call succeeds, is refused, or `signal` aborts it.
 * @param {string} method
 * @param {string} url
 * @param {{ body?: object, headers?: Record<string, string>, waitMs?: number, signal?: AbortSignal }} options
 * @returns {Promise<unknown>}
 */
export async function call(method, url, { body, headers, waitMs = 0, signal }) {
  for (;;) {
    try {
      const timeout = AbortSignal.timeout(waitMs + ANSWER_MS);
      const response = await fetch(url, {
        method,
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      if (response.ok) return await response.json();
      const message = await response.text();
      const mayPass = response.status >= 500 || response.headers.has("retry-after");
      throw mayPass ? new Error(message) : new Refusal(response.status, message);
    } catch (error) {
      if (error instanceof Refusal || signal?.aborted) throw error;
      console.error(`${method} ${url}: ${error}`);
      await sleep(RETRY_MS);
    }
  }
}
