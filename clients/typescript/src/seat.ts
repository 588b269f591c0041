import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Hooks } from "./requests.js";
import type { Events, Member, Op, Reply, Room, ServerEvent, Ticket } from "./wire.js";

const ENTERING: Op[] = ["room.create", "room.join", "room.quick_join"];

export interface SeatEvents {
  change: void;
  /** Once for each match, and again on coming back to it. A relayed match has none. */
  ticket: Ticket;
  /** The server's reason, or `away` if the seat ended while the client was offline. */
  left: Events["room.left"]["reason"] | "away";
}

/** The room that the player is in. */
export class Seat extends Emitter<SeatEvents> {
  room: Room | null = null;

  #context: Context;
  #ticket: Ticket | null = null;
  /** Whether a request that gives the seat up is sent and unanswered. */
  #leaving = false;

  /** @internal */
  constructor(context: Context) {
    super(context.report);
    this.#context = context;
  }

  /** The player's entry in `room.members`, which a spectator has not. */
  get me(): Member | undefined {
    return this.room?.members.find(({ id }) => id === this.#context.me()?.id);
  }

  get isHost(): boolean {
    return !!this.room && this.room.host === this.#context.me()?.id;
  }

  get isSpectator(): boolean {
    return !!this.room?.spectators?.some(({ id }) => id === this.#context.me()?.id);
  }

  /** The way into the match being played. `client.room.get()` renews it. */
  get ticket(): Ticket | null {
    const current = this.room?.state === "playing" && this.room.match === this.#ticket?.match;
    return current ? this.#ticket : null;
  }

  /** @internal Makes a `room.*` request, and takes in its reply before the caller sees it. */
  act<O extends Op>(op: O, fields: object): Promise<Reply<O>> {
    const enters = ENTERING.includes(op);
    const inOwnRoom = !enters && op !== "room.get";
    const leaves = op === "room.leave";
    let room: string | undefined;
    return this.#context.requests.add({
      op,
      // The room is named so that a late retry cannot act on the player's next one.
      starting: () => {
        room = inOwnRoom ? this.room?.id : undefined;
        if (leaves) this.#leaving = true;
      },
      fields: () => ({ room, ...fields }),
      accepted: (reply) => {
        const place = reply as Partial<Reply<"room.get">>;
        if (leaves) this.#leaving = false;
        if (leaves && room === this.room?.id) this.#end("left");
        if (place.room && (!inOwnRoom || place.room.id === this.room?.id)) this.#show(place.room);
        if (place.ticket) this.#keep(place.ticket);
      },
      refused: () => leaves && (this.#leaving = false),
    });
  }

  /** @internal For a `queue.join`, which takes the player out of a finished match's room. */
  queueing(): Hooks<"queue.join"> {
    return {
      starting: () => (this.#leaving = true),
      accepted: ({ entry }) => {
        this.#leaving = false;
        // A repeat has no entry if it has been matched since, and the room is then the new one.
        if (entry) this.#end("left");
      },
      refused: () => (this.#leaving = false),
    };
  }

  /** @internal */
  welcome({ room, ticket }: Reply<"hello">): void {
    if (room?.id !== this.room?.id) this.#end(this.#leaving ? "left" : "away");
    if (room) {
      this.room = room;
      this.emit("change");
    }
    if (ticket) this.#keep(ticket);
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev === "room.state" && event.room) this.#show(event.room);
    else if (event.ev === "room.ticket") this.#keep(event);
    else if (event.ev === "room.left" && event.room === this.room?.id) this.#end(event.reason);
  }

  #show(room: Room) {
    if (room.id === this.room?.id && room.version <= this.room.version) return;
    this.room = room;
    this.emit("change");
  }

  #keep(ticket: Ticket) {
    const isNew = ticket.match !== this.#ticket?.match;
    this.#ticket = ticket;
    if (isNew) this.emit("ticket", ticket);
    this.emit("change");
  }

  #end(reason: SeatEvents["left"]) {
    if (!this.room) return;
    if (this.room.match === this.#ticket?.match) this.#ticket = null;
    this.room = null;
    this.emit("left", reason);
    this.emit("change");
  }
}
