import { LobbydError } from "./error.js";
import { type Frame, Link } from "./link.js";
import type { Options } from "./options.js";
import { backoffMs, type Timer } from "./timing.js";
import type { OwnSanction, Reply, ServerEvent } from "./wire.js";

const DRAINING = 1012;
const CREDENTIALS_EXPIRED = 4003;
const TURNED_AWAY = [4500, 4501];

const DEFAULT_SILENCE_MS = 10_000;
/** A link that ends sooner, as for flooding, does not reset the backoff. */
const STABLE_AFTER_MS = 5000;
const REFRESH_AHEAD_MS = 60_000;
/** A refresh that hangs thus gets a second try. */
const DEFAULT_TOKEN_TIMEOUT_MS = REFRESH_AHEAD_MS / 2;
const SOONEST_REFRESH_MS = 250;
/** `setTimeout` fires at once when given more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Credentials = { session: string } | { token: string } | { guest: string };

/** What a guest logs in with once they have linked an account. */
export interface Account {
  token: string;
  getToken?: () => string | Promise<string>;
}

export interface ConnectionOwner {
  /** @param newGuest Whether this login replaces a guest's session that was gone. */
  welcomed(link: Link, welcome: Reply<"hello">, newGuest: boolean): void;
  refreshed(token: string): void;
  lost(): void;
  refused(error: LobbydError): void;
  frame(frame: Frame): void;
  event(event: ServerEvent): void;
  bytes(frame: Uint8Array): void;
  report(error: unknown): void;
}

/** The error that the next `hello` would get. */
function banned(sanction: OwnSanction) {
  const details = { reason: "banned", sanction } as const;
  return new LobbydError("unauthorized", "you are banned", undefined, undefined, details);
}

/** Keeps a player logged in, over as many sockets and tokens as that takes. */
export class Connection {
  session: string | null;

  #url: string;
  #options: Options;
  #owner: ConnectionOwner;
  #WebSocket: NonNullable<Options["WebSocket"]>;
  #link: Link | undefined;
  #failures = 0;
  #sessionWasLost = false;
  /** That of an `account.link` which may have taken effect. */
  #account: Account | undefined;
  /** The link's own token, so that the player is not asked to sign in twice. */
  #nextToken: string | undefined;
  #closed = false;
  /** Rises whenever a token that is still being fetched stops being wanted. */
  #attempt = 0;
  /** The next dial or, while there is a link, the next refresh; then the end of its token's time. */
  #timer: Timer;

  constructor(url: string, options: Options, owner: ConnectionOwner) {
    this.#url = url;
    this.#options = options;
    this.#owner = owner;
    // A saved session may be that of whoever played here before.
    this.session = (!options.token && options.session) || null;
    this.#WebSocket = options.WebSocket ?? globalThis.WebSocket;
    if (!this.#WebSocket) throw new TypeError("there is no global WebSocket: pass one in options");
    if (!this.session && !options.token && options.guest === undefined) {
      throw new TypeError("options need a guest, a token or a session");
    }
    // Later, so that the handlers added just after the constructor miss nothing.
    this.#dialIn(0);
  }

  drop(forMs?: number): void {
    this.#link?.close();
    if (forMs !== undefined && !this.#link) this.#dialIn(forMs);
  }

  reconnect(): void {
    if (!this.#link) this.#dialIn(0);
  }

  close(): void {
    this.#closed = true;
    this.#cancel();
    this.#link?.close();
  }

  /** The server has accepted this token in place of the last. */
  refreshed(token: string, { expires }: Reply<"auth.refresh">): void {
    this.#owner.refreshed(token);
    this.#refreshBefore(expires);
  }

  /** The link's reply may be lost, and then the end of the guest's session is all that shows it. */
  expectLink(account: Account): void {
    if (!this.#options.token) this.#account = account;
  }

  linkRefused(account: Account): void {
    if (this.#account === account) this.#account = undefined;
  }

  /** Does not wait for the server's close, so that no later request goes out as the guest. */
  linked(): void {
    if (this.#becomeAccount()) this.drop(0);
  }

  #becomeAccount() {
    if (!this.#account) return false;
    const { token, getToken } = this.#account;
    this.#options = { ...this.#options, guest: undefined, token: getToken ?? token };
    [this.session, this.#nextToken, this.#account] = [null, token, undefined];
    return true;
  }

  /** Arranges for a new token before `expires`, by the server's clock: the player's may be wrong. */
  #refreshBefore(expires: number): void {
    const link = this.#link;
    const { token } = this.#options;
    if (!link || typeof token !== "function") return;
    link.send("ping", {}, (pong) => {
      const leftMs = expires - (pong instanceof LobbydError ? Date.now() : pong.ts);
      const waitMs = Math.max(leftMs - REFRESH_AHEAD_MS, leftMs / 2, SOONEST_REFRESH_MS);
      const failed = (error: unknown) => {
        this.#refreshBefore(expires);
        this.#owner.report(error);
      };
      const refresh = (fresh: string) =>
        link.send("auth.refresh", { token: fresh }, (reply) =>
          reply instanceof LobbydError ? failed(reply) : this.refreshed(fresh, reply),
        );
      this.#after(waitMs, () => this.#fetchToken(token), refresh, failed);
    });
  }

  #cancel() {
    clearTimeout(this.#timer);
    return ++this.#attempt;
  }

  /** Waits, fetches and uses the result, unless something else has been scheduled by then. */
  #after<T>(
    waitMs: number,
    fetch: () => Promise<T>,
    use: (fetched: T) => void,
    failed: (error: unknown) => void,
  ) {
    const attempt = this.#cancel();
    if (this.#closed) return;
    const run = () =>
      fetch().then(
        (fetched) => attempt === this.#attempt && use(fetched),
        (error) => attempt === this.#attempt && failed(error),
      );
    this.#setTimer(run, waitMs);
  }

  #setTimer(run: (nothing?: never) => void, waitMs: number) {
    this.#timer = setTimeout(run, Math.min(waitMs, LONGEST_TIMER_MS));
  }

  #dialIn(waitMs: number) {
    this.#after(
      waitMs,
      () => this.#credentials(),
      (credentials) => this.#dial(credentials),
      (error) => {
        this.#dialIn(backoffMs(this.#failures++));
        this.#owner.report(error);
      },
    );
  }

  async #credentials(): Promise<Credentials> {
    const { token, guest = "" } = this.#options;
    if (this.session) return { session: this.session };
    if (!token) return { guest };
    if (this.#nextToken) return { token: this.#nextToken };
    return { token: typeof token === "string" ? token : await this.#fetchToken(token) };
  }

  async #fetchToken(callback: () => unknown): Promise<string> {
    const { tokenTimeoutMs = DEFAULT_TOKEN_TIMEOUT_MS } = this.#options;
    const timeUp = new Promise((end) => this.#setTimer(end, tokenTimeoutMs));
    const token = await Promise.race([callback(), timeUp]);
    if (token && typeof token === "string") return token;
    throw new LobbydError("no_token", "the token callback gave no token in time");
  }

  #dial(credentials: Credentials) {
    const owner = this.#owner;
    let socket;
    try {
      socket = new this.#WebSocket(this.#url);
    } catch (error) {
      // A malformed or forbidden URL, which no retry mends.
      return owner.refused(new LobbydError("bad_request", String(error)));
    }
    let welcomedAt: number | undefined;
    let refusal: LobbydError | undefined;
    const link: Link = new Link(socket, this.#options.silenceMs ?? DEFAULT_SILENCE_MS, {
      frame: owner.frame,
      bytes: owner.bytes,
      event: (event) => {
        if (event.ev === "user.banned") refusal = banned(event.sanction);
        owner.event(event);
      },
      opened: () =>
        link.send("hello", credentials, (reply) => {
          // The close code that follows says what to do.
          if (reply instanceof LobbydError) return void (refusal = reply);
          const newGuest = this.#sessionWasLost && "guest" in credentials;
          welcomedAt = Date.now();
          this.session = reply.session;
          this.#sessionWasLost = false;
          this.#nextToken = undefined;
          this.#refreshBefore(reply.expires);
          if (this.#link === link) owner.welcomed(link, reply, newGuest);
        }),
      closed: (code) => {
        this.#link = undefined;
        if (this.#closed) return;
        const expired = code === CREDENTIALS_EXPIRED;
        if (expired) this.#nextToken = undefined;
        const linked = expired && this.#becomeAccount();
        if (TURNED_AWAY.includes(code) || (expired && !linked && !this.#canReplace(credentials))) {
          const why = expired ? "the credentials have expired" : "the server ended this session";
          return owner.refused(refusal ?? new LobbydError("unauthorized", why));
        }
        if (expired) [this.session, this.#sessionWasLost] = [null, true];
        if (welcomedAt && Date.now() - welcomedAt > STABLE_AFTER_MS) this.#failures = 0;
        // A draining node has already spread its closes over time.
        this.#dialIn(linked || (code === DRAINING && welcomedAt) ? 0 : backoffMs(this.#failures++));
        owner.lost();
        // A session that has run out is routine, and the next attempt replaces it.
        if (welcomedAt || (expired && "session" in credentials)) return;
        owner.report(refusal ?? new LobbydError("disconnected", `could not connect (${code})`));
      },
    });
    this.#link = link;
  }

  #canReplace(expired: Credentials) {
    const { token, guest, replaceGuest = true } = this.#options;
    if (!token) return guest !== undefined && replaceGuest;
    // A session can be lost while the token that made it is still good.
    return typeof token === "function" || "session" in expired;
  }
}
