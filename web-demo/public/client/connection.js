/** @import { Credentials, Fields, Ok, Op, ServerEvent, User, Welcome } from "../../protocol.js" */
import { backoffMs, sleep } from "./backoff.js";
import { Link, RequestError } from "./link.js";
import { Signal } from "./signal.js";

const DRAINING = 1012;
const SESSION_ENDED = 4003;
const FIRST_FINAL_CODE = 4500;

/** Well inside the five minutes for which the server remembers a nonce. */
const RETRY_FOR_MS = 120_000;
/** A link that the server closes sooner, as for flooding, does not reset the backoff. */
const STABLE_AFTER_MS = 5000;

/** @typedef {{ guest?: string, token?: string, session?: string }} Login The session is tried first. */

/** A player's connection, which outlives its sockets: it reconnects and resumes the session. */
export class Connection {
  /** @type {"closed" | "connecting" | "online" | "reconnecting"} */
  status = "closed";
  /** @type {User | null} */
  user = null;
  moderator = false;

  changed = new Signal();
  /** @type {Signal<Welcome>} Each successful `hello`: the time to subscribe again. */
  welcomed = new Signal();
  /** The `hello` about to be announced is another user's: the time to forget the last one's. */
  userReplaced = new Signal();
  /** @type {Signal<ServerEvent>} */
  events = new Signal();
  /** @type {Signal<string>} Why the server turned this player away for good. */
  refused = new Signal();

  #url;
  /** @type {Link | null} Set only after `hello`. */
  #link = null;
  #failures = 0;
  /** @type {string | undefined} */
  #lastUserId;

  /** @param {string} url */
  constructor(url) {
    this.#url = url;
  }

  /** @param {Login} login */
  open(login) {
    if (this.status !== "closed") return;
    this.#setStatus("connecting");
    this.#dial({ ...login });
  }

  /**
   * Sends a request once.
   *
   * @template {Op} O
   * @param {O} op
   * @param {Fields<O>} fields
   * @returns {Promise<Ok<O>>}
   */
  request(op, fields) {
    return this.#link?.request(op, fields) ?? Promise.reject(RequestError.disconnected());
  }

  /**
   * Makes a change exactly once, by repeating it under one nonce until its outcome is known.
   *
   * @template {Op} O
   * @param {O} op
   * @param {Fields<O>} fields
   * @returns {Promise<Ok<O>>}
   */
  async perform(op, fields) {
    // randomUUID is missing on plain HTTP, as when a phone opens a laptop's demo.
    const nonce = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const deadline = Date.now() + RETRY_FOR_MS;
    for (let failures = 0; ; failures++) {
      try {
        return await this.request(op, { ...fields, nonce });
      } catch (error) {
        if (!(error instanceof RequestError && error.outcomeUnknown)) throw error;
        await Promise.race([sleep(backoffMs(failures)), this.#nextWelcome]);
        if (Date.now() > deadline || this.status === "closed") throw error;
      }
    }
  }

  #wakeRetries = () => {};
  #nextWelcome = this.#expectWelcome();

  /** @returns {Promise<void>} */
  #expectWelcome() {
    return new Promise((resolve) => (this.#wakeRetries = resolve));
  }

  /** @param {Login} login */
  #dial(login) {
    const credentials = credentialsOf(login);
    let welcomedAt = Infinity;
    let refusal = "The server ended this session.";
    const link = new Link(this.#url, {
      onOpen: () => {
        link.request("hello", credentials).then(
          (welcome) => {
            welcomedAt = Date.now();
            login.session = welcome.session;
            this.#adopt(link, welcome);
          },
          // The close code that follows says what to do.
          (error) => (refusal = error.message),
        );
      },
      onEvent: (event) => this.events.emit(event),
      onClose: (code) => {
        this.#link = null;
        if (Date.now() - welcomedAt > STABLE_AFTER_MS) this.#failures = 0;
        if (code === SESSION_ENDED) delete login[login.session ? "session" : "token"];
        const canRetry = login.session || login.token || login.guest;
        if (code < FIRST_FINAL_CODE && canRetry) return this.#redial(login, code);
        this.user = null;
        this.moderator = false;
        this.#setStatus("closed");
        this.refused.emit(refusal);
      },
    });
  }

  /**
   * @param {Link} link
   * @param {Welcome} welcome
   */
  #adopt(link, welcome) {
    link.pingEvery(welcome.heartbeat_ms);
    this.#link = link;
    this.user = welcome.user;
    this.moderator = welcome.moderator ?? false;
    if (this.#lastUserId && this.#lastUserId !== this.user.id) this.userReplaced.emit();
    this.#lastUserId = this.user.id;
    this.#setStatus("online");
    this.welcomed.emit(welcome);
    this.#wakeRetries();
    this.#nextWelcome = this.#expectWelcome();
  }

  /**
   * @param {Login} login
   * @param {number} closeCode
   */
  #redial(login, closeCode) {
    // A draining node has already spread its closes over time.
    const atOnce = closeCode === DRAINING && this.#failures === 0;
    setTimeout(() => this.#dial(login), atOnce ? 0 : backoffMs(this.#failures));
    this.#failures++;
    this.#setStatus("reconnecting");
  }

  /** @param {Connection["status"]} status */
  #setStatus(status) {
    this.status = status;
    this.changed.emit();
  }
}

/**
 * @param {Login} login
 * @returns {Credentials}
 */
function credentialsOf({ session, token, guest = "" }) {
  if (session) return { session };
  return token ? { token } : { guest };
}
