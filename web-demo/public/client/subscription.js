/** @import { Connection } from "./connection.js" */
import { backoffMs } from "./backoff.js";
import { RequestError } from "./link.js";

/** Keeps a join or a watch in force, by making it again on each new socket and after an outage. */
export class Subscription {
  #connection;
  #subscribe;
  #onRefused;
  #stopListening;
  /** Rises with each attempt, so that an overtaken attempt does not retry. */
  #attempt = 0;

  /**
   * @param {Connection} connection
   * @param {() => Promise<unknown>} subscribe Makes the request, from the state at that time.
   * @param {(error: RequestError) => void} onRefused
   */
  constructor(connection, subscribe, onRefused) {
    this.#connection = connection;
    this.#subscribe = subscribe;
    this.#onRefused = onRefused;
    this.#stopListening = connection.welcomed.listen(() => this.renew());
  }

  async renew(failures = 0) {
    const attempt = ++this.#attempt;
    if (this.#connection.status !== "online") return;
    try {
      await this.#subscribe();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (attempt !== this.#attempt) return;
      if (!error.outcomeUnknown && error.code !== "rate_limited") return this.#onRefused(error);
      const retry = () => attempt === this.#attempt && this.renew(failures + 1);
      setTimeout(retry, error.retryAfterMs + backoffMs(failures));
    }
  }

  stop() {
    this.#attempt++;
    this.#stopListening();
  }
}
