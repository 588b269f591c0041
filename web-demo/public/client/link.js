/** @import { Failure, Fields, Ok, Op, Reply, ServerEvent } from "../../protocol.js" */

/** The server answers within 5 s even without Redis, so twice that means a dead link. */
const REPLY_TIMEOUT_MS = 10_000;
const CLOSED_ABNORMALLY = 1006;

/** A refusal from the server, or `disconnected` where no answer came. */
export class RequestError extends Error {
  /** @param {Failure} failure */
  constructor({ code, message, retry_after_ms }) {
    super(message);
    this.code = code;
    this.retryAfterMs = retry_after_ms ?? 0;
  }

  static disconnected() {
    return new RequestError({ code: "disconnected", message: "The server cannot be reached." });
  }

  /** Whether the request may or may not have taken effect. */
  get outcomeUnknown() {
    return this.code === "disconnected" || this.code === "unavailable";
  }
}

/**
 * For a request that can be done without, or will be made again anyway.
 *
 * @param {unknown} error A refusal; anything else is a bug, and is thrown again.
 * @returns {undefined}
 */
export function ignoreRefusal(error) {
  if (!(error instanceof RequestError)) throw error;
}

/** One WebSocket, from open to close. It pairs requests with their replies. */
export class Link {
  #socket;
  #onClose;
  #closed = false;
  #nextId = 1;
  /** @type {Map<Reply["id"], (reply: Reply | null) => void>} */
  #waiting = new Map();
  #openTimer = setTimeout(() => this.close(), REPLY_TIMEOUT_MS);
  /** @type {number | undefined} */
  #pingTimer;

  /**
   * @param {string} url
   * @param {object} handlers
   * @param {() => void} handlers.onOpen
   * @param {(event: ServerEvent) => void} handlers.onEvent
   * @param {(code: number) => void} handlers.onClose
   */
  constructor(url, { onOpen, onEvent, onClose }) {
    this.#onClose = onClose;
    this.#socket = new WebSocket(url);
    this.#socket.onopen = () => {
      clearTimeout(this.#openTimer);
      onOpen();
    };
    this.#socket.onclose = ({ code }) => this.close(code);
    this.#socket.onmessage = ({ data }) => {
      /** @type {Reply | ServerEvent} */
      const frame = JSON.parse(data);
      if ("ev" in frame) onEvent(frame);
      else this.#waiting.get(frame.id)?.(frame);
    };
  }

  /**
   * @template {Op} O
   * @param {O} op
   * @param {Fields<O>} fields
   * @returns {Promise<Ok<O>>}
   */
  request(op, fields) {
    if (this.#closed) return Promise.reject(RequestError.disconnected());
    const id = this.#nextId++;
    this.#socket.send(JSON.stringify({ ...fields, id, op }));
    const timer = setTimeout(() => this.close(), REPLY_TIMEOUT_MS);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, (reply) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (!reply) reject(RequestError.disconnected());
        else if (reply.error) reject(new RequestError(reply.error));
        else resolve(/** @type {Ok<O>} */ (reply.ok));
      });
    });
  }

  /**
   * A page cannot see the server's pings, so it needs its own to notice a silent link.
   *
   * @param {number} intervalMs
   */
  pingEvery(intervalMs) {
    // Any answer will do, and none closes the link.
    this.#pingTimer = setInterval(() => this.request("ping", {}).catch(() => {}), intervalMs);
  }

  /** Ends the link at once: on a dead network the browser's close event can take minutes. */
  close(code = CLOSED_ABNORMALLY) {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#openTimer);
    clearInterval(this.#pingTimer);
    this.#socket.close();
    for (const settle of this.#waiting.values()) settle(null);
    this.#onClose(code);
  }
}
