import type { Context } from "./context.js";
import type { Emitter } from "./emitter.js";
import { Membership } from "./membership.js";
import type { LeaveReason, Party, QueueEntry, QueueOutcome, Reply, ServerEvent } from "./wire.js";

export interface MatchmakingEvents {
  /** The new `myParty`. */
  party: Party | null;
  /** The server's reason, or `away` if the player's place ended while the client was offline. */
  partyLeft: LeaveReason | "away";
  /** The new `entry`. */
  entry: QueueEntry | null;
  /** The server's reason, or `away` if the entry ended with no match while the client was offline. */
  queueLeft: QueueOutcome | "away";
}

/** The player's party and queue entry, whose events are the client's. */
export class Matchmaking {
  readonly party: Membership<Party, LeaveReason>;
  readonly entry: Membership<QueueEntry, QueueOutcome>;

  /** @internal */
  constructor(context: Context, client: Pick<Emitter<MatchmakingEvents>, "emit">) {
    this.party = new Membership(
      context,
      ({ id }) => id,
      (party) => client.emit("party", party),
      (reason) => client.emit("partyLeft", reason),
    );
    this.entry = new Membership(
      context,
      ({ queue, since }) => `${queue} ${since}`,
      (entry) => client.emit("entry", entry),
      (reason) => client.emit("queueLeft", reason),
    );
  }

  welcome({ party, entry, room }: Reply<"hello">): void {
    const matched = room?.bucket === `queue:${this.entry.current?.queue}`;
    this.party.welcome(party);
    this.entry.welcome(entry, matched ? "matched" : undefined);
  }

  receive(event: ServerEvent): void {
    const { party, entry } = this;
    if (event.ev === "party.state") party.show(event.party);
    if (event.ev === "party.left" && event.party === party.current?.id) party.end(event.reason);
    if (event.ev === "queue.state") entry.show(event.entry);
    if (event.ev === "queue.left" && event.queue === entry.current?.queue) entry.end(event.reason);
  }
}
