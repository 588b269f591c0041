import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { LobbydError } from "./error.js";
import { SUBJECTS } from "./methods.js";
import type { Reply, ServerEvent } from "./wire.js";

/** The group of ops and events that a list belongs to. */
export type ListGroup = "lobby" | "board";

/** The top of a ranking, kept from a snapshot and its deltas. */
export abstract class LiveList<Row> extends Emitter<{ change: void }> {
  /** Best first. */
  rows: readonly Row[] = [];
  /** Whether a snapshot has arrived, which tells an empty list from one still loading. */
  loaded = false;
  /** Why the last watch was refused. */
  error: LobbydError | null = null;

  #context: Context;
  #group: ListGroup;
  #subject: string;
  #isCurrent: () => boolean;
  #accepted = false;

  /** @internal */
  constructor(context: Context, group: ListGroup, subject: string, isCurrent: () => boolean) {
    super(context.report);
    this.#context = context;
    this.#group = group;
    this.#subject = subject;
    this.#isCurrent = isCurrent;
  }

  stop(): void {
    if (!this.#isCurrent()) return;
    const op = `${this.#group}.unwatch` as const;
    this.#context.call(op, { [SUBJECTS[op]!]: this.#subject } as never).catch(this.#context.report);
  }

  /** @internal */
  watch(fields: object): Promise<Reply<`${ListGroup}.watch`>> {
    return this.#context.requests.add({
      op: `${this.#group}.watch`,
      topic: `${this.#group} ${this.#subject}`,
      fields: () => fields,
      accepted: () => {
        this.#accepted = true;
        this.error = null;
      },
      refused: (error) => {
        this.error = error;
        this.emit("change");
      },
    });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    // Until the watch is answered, events are those of an earlier one.
    const rows = this.#accepted && this.after(event);
    if (!rows) return;
    this.rows = rows;
    this.loaded = true;
    this.emit("change");
  }

  /** @internal The rows after an event, or nothing if it is neither a snapshot nor a delta. */
  protected abstract after(event: ServerEvent): Row[] | undefined;
}

/** @internal The rows after a delta, unsorted. `key` is the field by which `remove` names one. */
export function patched<Key extends string, Row extends Record<Key, string>>(
  rows: readonly Row[],
  { upsert, remove }: { upsert: Row[]; remove: string[] },
  key: Key,
): Row[] {
  const stale = new Set([...remove, ...upsert.map((row) => row[key])]);
  return [...rows.filter((row) => !stale.has(row[key])), ...upsert];
}
