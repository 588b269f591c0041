import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Seat } from "./seat.js";
import type { Fields, Reply, ServerEvent } from "./wire.js";

type Values = Record<string, unknown>;

/** Null and undefined both mean that the key is absent. */
export type SharedValues<State> = { [Key in keyof State]?: State[Key] | null | undefined };

export interface SharedEvents<State> {
  /** The keys whose values are now different. */
  change: (keyof State)[];
}

interface Layer {
  room: string | undefined;
  version: number;
  values: Values;
}

const NOTHING: Layer = { room: undefined, version: 0, values: {} };

/** A live copy of the shared state of the player's room. */
export class SharedState<State extends object = Values> extends Emitter<SharedEvents<State>> {
  /** Replaced at each change, and empty outside a room. */
  values: Readonly<Partial<State>> = {} as Partial<State>;
  /** That of the latest write that `values` shows, or 0. */
  version = 0;

  #context: Context;
  #seat: Seat;
  #shownRoom: string | undefined;
  /** The sum of the server's updates. They may come before the seat in their room does. */
  #received = NOTHING;
  /** This client's accepted writes whose updates are still to come. */
  #written: Layer[] = [];

  /** @internal */
  constructor(context: Context, seat: Seat) {
    super(context.report);
    this.#context = context;
    this.#seat = seat;
    seat.on("change", () => seat.room?.id !== this.#shownRoom && this.#show());
  }

  /**
   * Writes all of `values`, or rejects with `conflict` if any key in `expect` has another value.
   * When it resolves, `this.values` shows the write or something newer.
   */
  set(values: SharedValues<State>, expect?: SharedValues<State>): Promise<Reply<"shared.set">> {
    const fields = { values: withNulls(values), expect: expect && withNulls(expect) };
    return this.#context.call("shared.set", fields);
  }

  /** @internal */
  write(fields: Fields<"shared.set">): Promise<Reply<"shared.set">> {
    const { requests } = this.#context;
    // The room is named so that a late write cannot go to the player's next one.
    let room = requests.has("room.leave") ? undefined : this.#seat.room?.id;
    return requests.add({
      op: "shared.set",
      starting: () => (room ??= this.#seat.room?.id),
      fields: () => ({ room, ...fields }),
      accepted: ({ version }) => {
        this.#written.push({ room: room ?? this.#shownRoom, version, values: fields.values });
        this.#show();
      },
    });
  }

  /** @internal The new socket's first update replaces all that is shown, own writes included. */
  welcome(): void {
    this.#received = { room: this.#shownRoom, version: this.version, values: this.values };
    this.#written = [];
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev !== "shared.update") return;
    const { room, version, values, whole } = event;
    const last = this.#received;
    // The first update of each seat and each socket is whole.
    if (!whole && (room !== last.room || version <= last.version)) return;
    this.#received = { room, version, values: patched(whole ? {} : last.values, values) };
    this.#show();
  }

  #show() {
    const room = this.#seat.room?.id;
    if (room !== this.#shownRoom && this.#received.room === this.#shownRoom) {
      this.#received = NOTHING;
    }
    this.#shownRoom = room;
    const base = this.#received.room === room ? this.#received : NOTHING;
    this.#written = this.#written.filter((own) => own.room === room && own.version > base.version);
    const before: Values = this.values;
    const after = this.#written.reduce((sum, own) => patched(sum, own.values), base.values);
    const changed = Object.keys({ ...before, ...after }).filter(
      (key) =>
        before[key] !== after[key] && JSON.stringify(before[key]) !== JSON.stringify(after[key]),
    );
    this.version = (this.#written.at(-1) ?? base).version;
    if (!changed.length) return;
    this.values = after as Partial<State>;
    this.emit("change", changed as (keyof State)[]);
  }
}

function patched(values: Values, changes: Values): Values {
  const entries = Object.entries({ ...values, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

/** JSON leaves out what is undefined, which would turn "expect no value" into "expect anything". */
function withNulls(values: object): Values {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ?? null]));
}
