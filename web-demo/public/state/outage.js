/** @import { Client, Message } from "../lobbyd.js" */
/** @import { Wire } from "./wire.js" */
import { ignoreRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

const CUT_FOR_MS = 10_000;
const SHOW_RECOVERY_MS = 6000;

/** What is wrong with the connection, and which messages were caught up on afterwards. */
export class Outage {
  /** @type {"none" | "cut" | "lost" | "stalled" | "over"} Stalled: the server has no Redis. */
  phase = "none";
  /** When a cut ends by itself. */
  cutUntil = 0;
  changed = new Signal();

  #client;
  /** @type {Set<string>} */
  #missed = new Set();
  /** The server's time at the latest return. Whatever is older and arrives now was missed. */
  #returnedAt = 0;
  /** @type {Message[] | null} What arrives while that time is being asked for. */
  #undecided = null;
  /** @type {number | undefined} */
  #timer;

  /**
   * @param {Client} client
   * @param {Wire} wire
   */
  constructor(client, wire) {
    this.#client = client;
    client.on("state", (state) => {
      if (state === "reconnecting" && this.phase !== "cut") this.#enter("lost");
      if (state === "online" && this.isOffline) this.#return().catch(ignoreRefusal);
    });
    // A phone that has found its network again need not sit out the backoff.
    addEventListener("online", () => this.phase === "lost" && client.reconnect());
    client.on("chat.message", (message) => this.#judge(message));
    wire.passed.listen(({ kind, name, code }) => {
      if (code === "unavailable" && !this.isOffline) this.#enter("stalled");
      if (this.phase === "stalled" && kind === "reply" && name !== "ping") this.#enter("none");
    });
  }

  get isOffline() {
    return this.phase === "cut" || this.phase === "lost";
  }

  get caughtUpOn() {
    return this.#missed.size;
  }

  /** @param {Message} message */
  wasMissed(message) {
    return this.#missed.has(keyOf(message));
  }

  cut() {
    this.cutUntil = Date.now() + CUT_FOR_MS;
    this.#enter("cut");
    this.#timer = setTimeout(() => this.#enter("lost"), CUT_FOR_MS);
    this.#client.drop(CUT_FOR_MS);
  }

  mend() {
    this.#enter("lost");
    this.#client.reconnect();
  }

  async #return() {
    this.#missed.clear();
    /** @type {Message[]} */
    const arrived = [];
    this.#undecided = arrived;
    this.#enter("over");
    this.#timer = setTimeout(() => this.#enter("none"), SHOW_RECOVERY_MS);
    try {
      this.#returnedAt = (await this.#client.ping()).ts;
    } finally {
      this.#undecided = null;
    }
    for (const message of arrived) this.#judge(message);
  }

  /** @param {Message} message */
  #judge(message) {
    if (this.#undecided) return void this.#undecided.push(message);
    if (this.phase !== "over" || message.ts >= this.#returnedAt) return;
    if (message.from?.id === this.#client.me?.id) return;
    this.#missed.add(keyOf(message));
    this.changed.emit();
  }

  /** @param {Outage["phase"]} phase */
  #enter(phase) {
    clearTimeout(this.#timer);
    this.phase = phase;
    this.changed.emit();
  }
}

/** @param {Message} message */
function keyOf({ channel, cursor }) {
  return `${channel} ${cursor}`;
}
