import type { Context } from "./context.js";
import type { Hooks } from "./requests.js";
import type { Op, Reply } from "./wire.js";

/** The player's party, or their entry in a queue. */
export class Membership<Value extends { version: number }, Reason> {
  current: Value | null = null;

  #context: Context;
  #idOf: (value: Value) => string;
  #changed: (value: Value | null) => void;
  #ended: (reason: Reason | "left" | "away") => void;
  /** Whether a request to leave is sent and unanswered. */
  #leaving = false;

  constructor(
    context: Context,
    idOf: (value: Value) => string,
    changed: (value: Value | null) => void,
    ended: (reason: Reason | "left" | "away") => void,
  ) {
    this.#context = context;
    this.#idOf = idOf;
    this.#changed = changed;
    this.#ended = ended;
  }

  /** Makes a request, and takes in its reply before the caller sees it, but after `first` has. */
  act<O extends Op>(op: O, fields: object, first: Hooks<O> = {}): Promise<Reply<O>> {
    const leaves = op.endsWith(".leave");
    const enters = /create|join/.test(op);
    let left: Value | null;
    return this.#context.requests.add({
      op,
      fields: () => fields,
      starting: () => {
        first.starting?.();
        left = this.current;
        if (leaves) this.#leaving = true;
      },
      accepted: (reply) => {
        first.accepted?.(reply);
        const { party, entry: value = party } = reply as { party?: Value; entry?: Value };
        if (leaves) this.#leaving = false;
        // After a repeat, the current one may be a later one.
        if (leaves && this.#holds(left)) this.end("left");
        if (value && (enters || this.#holds(value))) this.show(value);
      },
      refused: (error) => {
        first.refused?.(error);
        if (leaves) this.#leaving = false;
      },
    });
  }

  /** `known` is why the one before has ended, where the welcome shows that. */
  welcome(value: Value | null = null, known?: Reason): void {
    if (!this.#holds(value)) this.end(known ?? (this.#leaving ? "left" : "away"));
    if (value) this.#changed((this.current = value));
  }

  show(value: Value): void {
    if (this.#holds(value) && value.version <= this.current!.version) return;
    this.#changed((this.current = value));
  }

  end(reason: Reason | "left" | "away"): void {
    if (!this.current) return;
    this.current = null;
    this.#ended(reason);
    this.#changed(null);
  }

  #holds(value: Value | null) {
    return value && this.current && this.#idOf(value) === this.#idOf(this.current);
  }
}
