import { LobbydError } from "./error.js";
import type { Link } from "./link.js";
import { backoffMs, type Timer } from "./timing.js";
import type { Op, Reply } from "./wire.js";

const DEFAULT_RETRY_FOR_MS = 120_000;
/** The server remembers a nonce for five minutes. */
const LONGEST_RETRY_FOR_MS = 240_000;
const MOST_IN_FLIGHT = 16;
/** A channel's requests wait behind its join, and the limit on new channels can last an hour. */
const LONGEST_HOLD_UP_MS = 5000;
/** A signal that cannot be sent sooner is dropped. */
const SIGNAL_LIFE_MS = 1000;
/** The server closes the socket at 32 KiB. The rest is for `id`, `op` and `nonce`. */
const LARGEST_FIELDS_BYTES = 32 * 1024 - 128;

export interface Request<O extends Op = Op> {
  op: O;
  /** Asked at each attempt, so that a join carries the latest cursor. */
  fields(): object;
  /** What it subscribes to or, with `ends`, unsubscribes from. Such a request has no deadline. */
  topic?: string;
  ends?: boolean;
  /** Called before the first attempt, when every earlier change has been answered. */
  starting?(): void;
  /** Called before any later frame is read; for a subscription, again on each new socket. */
  accepted?(reply: Reply<O>): void;
  refused?(error: LobbydError): void;
}

export type Hooks<O extends Op> = Pick<Request<O>, "starting" | "accepted" | "refused">;

interface Job {
  request: Request;
  settle(outcome: unknown): void;
  status: "due" | "sent" | "resting";
  attempts: number;
  nonce?: string;
  deadline?: number;
  /** Whether it only brings a subscription or a location back on a new socket. */
  restores?: boolean;
  /** Whether the server has put it off. */
  stalled?: boolean;
  deadlineTimer?: Timer;
  restTimer?: Timer;
}

/** A copy that later changes to the caller's object cannot reach, since a retry must match. */
export function snapshot<Fields extends object>(fields: Fields): Fields {
  return JSON.parse(JSON.stringify(fields));
}

/** A signal says what is happening now, so it is never sent late or twice. */
function isSignal({ request }: Job) {
  return request.op === "chat.signal";
}

/** Sends requests in order until each is answered, and restores subscriptions on new sockets. */
export class Requests {
  #queue: Job[] = [];
  /** By topic, the request that the server last accepted. */
  #subscriptions = new Map<string, Request>();
  #link: Link | undefined;
  #retryForMs: number;
  #closed: LobbydError | undefined;
  #report: (error: unknown) => void;
  #isChange: (op: Op) => boolean;

  /** @param isChange Whether an op takes a nonce. */
  constructor(
    report: (error: unknown) => void,
    isChange: (op: Op) => boolean,
    retryForMs = DEFAULT_RETRY_FOR_MS,
  ) {
    this.#report = report;
    this.#isChange = isChange;
    this.#retryForMs = Math.min(retryForMs, LONGEST_RETRY_FOR_MS);
  }

  add<O extends Op>(request: Request<O>): Promise<Reply<O>> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: unknown) =>
        outcome instanceof LobbydError ? reject(outcome) : resolve(outcome as Reply<O>);
      const job: Job = { request, settle, status: "due", attempts: 0 };
      const bytes = new TextEncoder().encode(JSON.stringify(request.fields())).length;
      this.#queue.push(job);
      if (this.#closed) return this.#finish(job, this.#closed);
      if (bytes > LARGEST_FIELDS_BYTES) {
        return this.#finish(job, new LobbydError("too_large", "a request has at most 32 KiB"));
      }
      if (isSignal(job) && !this.#link) return this.#giveUp(job);
      job.nonce = this.#nonceFor(request);
      if (!request.topic) {
        job.deadline = Date.now() + (isSignal(job) ? SIGNAL_LIFE_MS : this.#retryForMs);
        job.deadlineTimer = setTimeout(() => this.#giveUp(job), this.#retryForMs);
      }
      this.#pump();
    });
  }

  /** For what is worthless when late: it is sent now or never. */
  sendOnce(op: Op, fields: object): void {
    this.#link?.send(op, fields);
  }

  /** Whether such a request is unanswered. */
  has(op: Op): boolean {
    return this.#queue.some((job) => job.request.op === op);
  }

  /** Whether this subscription is in effect or asked for. */
  holds(topic: string): boolean {
    return this.#subscriptions.has(topic) || this.#queue.some((job) => job.request.topic === topic);
  }

  /** The server has ended this subscription. */
  forget(topic: string): void {
    this.#subscriptions.delete(topic);
  }

  resume(link: Link, sameUser: boolean): void {
    // A nonce is one user's, so under another a retry could take effect twice.
    const sent = sameUser ? [] : this.#queue.filter((job) => job.nonce && job.attempts);
    // The server answers a link's repeat to the account too.
    const doubtful = sent.filter((job) => job.request.op !== "account.link");
    for (const job of doubtful) this.#giveUp(job);
    this.#link = link;
    this.restore(...this.#subscriptions.keys());
  }

  /** Asks for these subscriptions again, ahead of all that waits. */
  restore(...topics: string[]): void {
    this.repeat(topics.flatMap((topic) => this.#subscriptions.get(topic) ?? []));
  }

  /** Brings back what ended with the last socket, ahead of all that waits and on one socket only. */
  repeat(requests: Request[]): void {
    const restorations = requests.map((request): Job => ({
      request,
      settle: (outcome) => {
        if (!(outcome instanceof LobbydError)) return;
        const message = `${request.topic ?? request.op} could not be restored: ${outcome.message}`;
        this.#report(
          new LobbydError(outcome.code, message, outcome.retry_after_ms, request.op, outcome),
        );
      },
      status: "due",
      attempts: 0,
      nonce: this.#nonceFor(request),
      restores: true,
    }));
    this.#queue.unshift(...restorations);
    this.#pump();
  }

  pause(): void {
    this.#link = undefined;
    for (const job of this.#queue) {
      clearTimeout(job.restTimer);
      job.status = "due";
    }
    this.#queue = this.#queue.filter((job) => !job.restores);
    for (const job of this.#queue.filter(isSignal)) this.#giveUp(job);
  }

  close(error: LobbydError): void {
    this.#closed = error;
    this.pause();
    for (const job of this.#queue) this.#finish(job, error);
  }

  /**
   * Reads are pipelined. A change goes alone, and a topic has one request under way, because the
   * server may answer `unavailable` to one request and carry out the next. A stalled read, join or
   * watch holds up only the requests for its own topic.
   */
  #pump() {
    const busy = new Set<string | undefined>();
    const stalled = new Set<string>();
    let inFlight = this.#queue.filter((job) => job.status === "sent").length;
    for (const job of this.#link ? [...this.#queue] : []) {
      const { topic, fields } = job.request;
      const { channel } = fields() as { channel?: string };
      if (!stalled.has(topic ?? `chat ${channel}`)) {
        if (job.nonce ? busy.size : topic && busy.has(topic)) return;
        if (job.status === "due") {
          if (inFlight++ >= MOST_IN_FLIGHT) return;
          this.#send(job);
        }
        if (!job.stalled) busy.add(topic);
        else if (topic) stalled.add(topic);
      }
      if (job.nonce) return;
    }
  }

  #send(job: Job) {
    if (!this.#link || !this.#queue.includes(job)) return;
    // Timers stand still while a device sleeps, and the nonce's five minutes do not.
    if (job.deadline && Date.now() > job.deadline) return this.#giveUp(job);
    const { op, fields, topic } = job.request;
    job.status = "sent";
    if (job.attempts++ === 0) job.request.starting?.();
    this.#link.send(op, { nonce: job.nonce, ...fields() }, (outcome) => {
      const error = outcome instanceof LobbydError ? outcome : undefined;
      const waitMs = error?.retry_after_ms ?? 0;
      const briefLimit = error?.code === "rate_limited" && waitMs <= LONGEST_HOLD_UP_MS;
      const fault = error?.code === "unavailable" || (job.restores && error?.code === "internal");
      const passing = fault || (topic && briefLimit);
      if (!passing || !this.#queue.includes(job)) return this.#finish(job, outcome);
      if (isSignal(job)) return this.#giveUp(job);
      job.status = "resting";
      job.stalled = true;
      const wake = () => {
        job.status = "due";
        this.#pump();
      };
      job.restTimer = setTimeout(wake, waitMs + backoffMs(job.attempts - 1));
      this.#pump();
    });
  }

  #nonceFor({ op }: Request) {
    // `randomUUID` is missing on plain HTTP, as when a phone opens a laptop's page.
    return this.#isChange(op) ? crypto.getRandomValues(new Uint32Array(4)).join("-") : undefined;
  }

  #giveUp(job: Job) {
    this.#finish(job, isSignal(job) ? {} : new LobbydError("disconnected", "no answer came"));
  }

  #finish(job: Job, answer: Reply<Op> | LobbydError) {
    if (!this.#queue.includes(job)) return;
    this.#queue = this.#queue.filter((other) => other !== job);
    clearTimeout(job.deadlineTimer);
    clearTimeout(job.restTimer);
    const { request } = job;
    const outcome =
      answer instanceof LobbydError
        ? new LobbydError(answer.code, answer.message, answer.retry_after_ms, request.op, answer)
        : answer;
    const refused = outcome instanceof LobbydError;
    if (request.topic) {
      if (request.ends || (refused && job.restores)) this.forget(request.topic);
      else if (!refused) this.#subscriptions.set(request.topic, request);
    }
    if (refused) request.refused?.(outcome);
    else request.accepted?.(outcome);
    job.settle(outcome);
    this.#pump();
  }
}
