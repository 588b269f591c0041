const ROOT = new URL("../api/v1", import.meta.url).href;
/** A node answers within 5 s, even while Redis is away. */
const TIMEOUT_MS = 8000;
/** A CSV file can have a million rows. */
const FILE_TIMEOUT_MS = 300_000;
/** Of one search, before the person is asked whether to go on. */
const MAX_SEARCH_PAGES = 20;

/** @typedef {string | number | null} Cursor */
/** @typedef {(method: "POST" | "PUT" | "PATCH" | "DELETE", route: string, body?: object) => Promise<any>} Write */

export class ApiError extends Error {
  /** @type {string | undefined} The API's name for the cause. */
  reason;

  /**
   * @param {string} code The API's, or `unreachable` if the answer was not lobbyd's.
   * @param {string} message
   * @param {boolean} uncertain Whether a write may have taken effect all the same.
   */
  constructor(code, message, uncertain = false) {
    super(message);
    this.code = code;
    this.uncertain = uncertain;
  }
}

/**
 * A template tag that makes each value one segment of the route.
 *
 * @param {TemplateStringsArray} parts
 * @param {string[]} segments
 */
export function path(parts, ...segments) {
  // Browsers resolve these however they are escaped, which would call another route.
  if (segments.some((segment) => segment === "." || segment === "..")) {
    throw new ApiError("bad_request", "A browser cannot ask for an id that is only dots.");
  }
  return String.raw(parts, ...segments.map(encodeURIComponent));
}

export class Api {
  #key;
  /** @type {(reason: string | undefined) => void} */
  onKeyRefused = () => {};

  /** @param {string} key An API key, or an operator's token. */
  constructor(key) {
    this.#key = key;
  }

  /**
   * @template T
   * @param {string} route
   * @param {Record<string, string | number | null>} query Nulls are left out.
   * @returns {Promise<T>}
   */
  async get(route, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== null);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    return (await this.#call("GET", given.length ? `${route}?${search}` : route)).answer;
  }

  /**
   * The answer's JSON, unparsed.
   *
   * @param {string} route
   */
  async getText(route) {
    return (await this.#call("GET", route)).text;
  }

  /**
   * An answer that is not JSON. A link to it could not carry the key.
   *
   * @param {string} route
   */
  async getFile(route) {
    const response = await this.#send(route, { signal: AbortSignal.timeout(FILE_TIMEOUT_MS) });
    return response.blob().catch(() => Promise.reject(unreachable()));
  }

  /**
   * Reads a filtered list, whose pages can be short or empty before its end.
   *
   * @template T
   * @param {string} route
   * @param {string} list The field of the answer that has the items.
   * @param {{ cursor: Cursor, limit: number } & Record<string, string | number | null>} query
   * @returns {Promise<[items: T[], next: Cursor]>}
   */
  async search(route, list, query) {
    /** @type {T[]} */
    const items = [];
    let { cursor } = query;
    for (let pages = 0; pages < MAX_SEARCH_PAGES; pages++) {
      /** @type {Record<string, T[]> & { next: Cursor }} */
      const page = await this.get(route, { ...query, cursor });
      items.push(...(page[list] ?? []));
      cursor = page.next;
      if (cursor === null || items.length >= query.limit) break;
    }
    return [items, cursor];
  }

  /**
   * For one form or button. While a write's outcome is unknown, repeating it reuses its
   * Idempotency-Key, so that it happens once.
   *
   * @returns {Write}
   */
  writer() {
    /** @type {{ request: string, key: string } | null} */
    let unsettled = null;
    return async (method, route, body) => {
      const request = JSON.stringify([method, route, body]);
      if (unsettled?.request !== request) unsettled = { request, key: randomKey() };
      try {
        const headers = { "idempotency-key": unsettled.key };
        const { answer } = await this.#call(method, route, headers, body);
        unsettled = null;
        return answer;
      } catch (error) {
        if (!(error instanceof ApiError && error.uncertain)) unsettled = null;
        throw error;
      }
    };
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {Record<string, string>} [headers]
   * @param {object} [body]
   */
  async #call(method, route, headers, body) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const request = { method, headers, body: body && JSON.stringify(body), signal };
    const response = await this.#send(route, request);
    try {
      const text = await response.text();
      return { answer: JSON.parse(text), text };
    } catch {
      throw unreachable();
    }
  }

  /**
   * Throws unless the status is a success.
   *
   * @param {string} route
   * @param {RequestInit & { headers?: Record<string, string> }} request
   */
  async #send(route, request) {
    let response, answer;
    try {
      const headers = { ...request.headers, authorization: `Bearer ${this.#key}` };
      response = await fetch(ROOT + route, { ...request, headers, cache: "no-store" });
      if (response.ok) return response;
      answer = await response.json();
    } catch {
      throw unreachable();
    }
    if (typeof answer?.error?.code !== "string") throw unreachable();
    const { code, message, reason } = answer.error;
    if (code === "unauthorized") this.onKeyRefused(reason);
    const inProgress = response.status === 409 && response.headers.has("retry-after");
    const service = /^the (database|identity provider)/.exec(message)?.[1];
    const away = service ? `The ${service} is away.` : "Redis is away.";
    const cause = code === "unavailable" ? away : message;
    throw Object.assign(new ApiError(code, cause, inProgress || response.status >= 500), {
      reason,
    });
  }
}

function unreachable() {
  return new ApiError("unreachable", "lobbyd does not answer.", true);
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function randomKey() {
  return `operator-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

/**
 * Passes on the API's errors, and throws the page's own.
 *
 * @param {unknown} error
 */
export function asApiError(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

/**
 * @template T
 * @param {string} code
 * @param {Promise<T>} answer
 * @returns {Promise<T | null>} Null if the answer is an error with that code.
 */
export async function nullIf(code, answer) {
  try {
    return await answer;
  } catch (error) {
    if (asApiError(error).code === code) return null;
    throw error;
  }
}

/** @param {unknown} error Of a write. */
export function explainFailedWrite(error) {
  const { message, uncertain } = asApiError(error);
  if (!uncertain) return `Refused: ${message}`;
  return `${message} This may or may not have been done. Try again: it will not be done twice.`;
}
