import type { Context } from "./context.js";
import { LobbydError } from "./error.js";
import type { Link } from "./link.js";
import type { Timer } from "./timing.js";

const SAMPLES = 5;
const REFRESH_MS = 30_000;
const RETRY_MS = 1000;
/** A larger correction is made at once. */
const LARGEST_SLEW_MS = 1000;
/** A smaller one makes the clock run this much faster or slower until it is made. */
const SLEW_RATE = 0.1;

/** An estimate of the server's time. It sends nothing until it is first used. */
export class Clock {
  #context: Context;
  #isUsed = false;
  #roundTripMs: number | null = null;
  /** The server's time less `performance.now()`. */
  #offsetMs = Date.now() - performance.now();
  /** How far ahead of the estimate the clock was when that was made. */
  #errorMs = 0;
  #correctedAt = 0;
  /** The link that pings are under way on. */
  #measuring: Link | undefined;
  #timer: Timer;
  #waiting: { resolve(): void; reject(error: LobbydError): void }[] = [];
  #closed: LobbydError | undefined;

  /** @internal */
  constructor(context: Context) {
    this.#context = context;
  }

  /** The shortest round trip of the latest measurement, or null before the first. */
  get roundTripMs(): number | null {
    this.#use();
    return this.#roundTripMs;
  }

  /** The server's time in Unix milliseconds. Before the first measurement it is the device's. */
  now(): number {
    this.#use();
    return this.#at(performance.now());
  }

  /** Measures now, or once the client is online. Rejects if the client closes first. */
  sync(): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closed) return reject(this.#closed);
      this.#waiting.push({ resolve, reject });
      this.#isUsed = true;
      this.refresh();
    });
  }

  /** @internal */
  refresh(): void {
    const link = this.#context.link();
    if (!this.#isUsed || !link || link === this.#measuring) return;
    clearTimeout(this.#timer);
    this.#measuring = link;
    this.#sample(link, SAMPLES, Infinity, 0);
  }

  /** @internal */
  close(error: LobbydError): void {
    this.#closed = error;
    clearTimeout(this.#timer);
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }

  #use() {
    if (this.#isUsed) return;
    this.#isUsed = true;
    this.refresh();
  }

  /** Pings go straight to the socket, since a wait in the queue would count as distance. */
  #sample(link: Link, left: number, shortestMs: number, offsetMs: number) {
    if (!left) return this.#finish(shortestMs, offsetMs);
    const sentAt = performance.now();
    link.send("ping", {}, (pong) => {
      const tripMs = performance.now() - sentAt;
      // The shortest trip leaves the least doubt about when the server read its clock.
      if (!(pong instanceof LobbydError) && tripMs < shortestMs) {
        [shortestMs, offsetMs] = [tripMs, pong.ts - sentAt - tripMs / 2];
      }
      this.#sample(link, left - 1, shortestMs, offsetMs);
    });
  }

  #finish(roundTripMs: number, offsetMs: number) {
    const failed = roundTripMs === Infinity;
    this.#measuring = undefined;
    this.#timer = setTimeout(() => this.refresh(), failed ? RETRY_MS : REFRESH_MS);
    if (failed) return;
    const local = performance.now();
    const errorMs = this.#at(local) - local - offsetMs;
    const slews = this.#roundTripMs !== null && Math.abs(errorMs) <= LARGEST_SLEW_MS;
    this.#errorMs = slews ? errorMs : 0;
    this.#correctedAt = local;
    this.#offsetMs = offsetMs;
    this.#roundTripMs = roundTripMs;
    for (const { resolve } of this.#waiting.splice(0)) resolve();
  }

  #at(local: number) {
    const leftMs = Math.abs(this.#errorMs) - (local - this.#correctedAt) * SLEW_RATE;
    return local + this.#offsetMs + Math.sign(this.#errorMs) * Math.max(0, leftMs);
  }
}
