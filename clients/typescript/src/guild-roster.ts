import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { LobbydError } from "./error.js";
import { patched } from "./live-list.js";
import type { Guild, GuildMember, ServerEvent } from "./wire.js";

const ROLE_ORDER = ["leader", "officer", "member"];

/** Whichever guild the player is in, with its members, kept from a snapshot and its deltas. */
export class GuildRoster extends Emitter<{ change: void }> {
  /** Null while the player is in no guild. */
  guild: Guild | null = null;
  /** The leader, the officers and then the others, each in the order in which they joined. */
  members: readonly GuildMember[] = [];

  #context: Context;
  #isCurrent: () => boolean;
  /** The calls of `watch` that wait for a snapshot. */
  #waiting: ((error?: LobbydError) => void)[] = [];

  /** @internal */
  constructor(context: Context, isCurrent: () => boolean) {
    super(context.report);
    this.#context = context;
    this.#isCurrent = isCurrent;
  }

  /** Stops following the guild. `guild` and `members` stay as they are. */
  close(): void {
    if (this.#isCurrent()) this.#context.call("guild.unwatch", {}).catch(this.#context.report);
  }

  /** @internal Watches now and on each new socket. Resolves at the next snapshot. */
  watch(): Promise<this> {
    return new Promise((resolve, reject) => {
      const settle = (error?: LobbydError) => (error ? reject(error) : resolve(this));
      this.#waiting.push(settle);
      this.#context.requests
        // A restoration's refusal has no promise to reject, and so goes through the hook.
        .add({ op: "guild.watch", topic: "guild", fields: () => ({}), refused: settle })
        .catch(settle);
    });
  }

  /** @internal Ends the wait for a snapshot. */
  settle(error?: LobbydError): void {
    for (const settle of this.#waiting.splice(0)) settle(error);
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev === "guild.snapshot") {
      this.show(event.guild, event.members);
      this.settle();
    } else if (event.ev === "guild.delta" && this.guild) {
      // A delta that comes before the first snapshot is that of an earlier watch.
      this.show(event.guild ?? this.guild, patched(this.members, event, "id"));
    }
  }

  /** @internal */
  show(guild: Guild | null, members: GuildMember[]): void {
    this.guild = guild;
    this.members = [...members].sort(bySeniority);
    this.emit("change");
  }
}

function bySeniority(a: GuildMember, b: GuildMember) {
  const byRole = ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role);
  return byRole || a.joined - b.joined || (a.id < b.id ? -1 : 1);
}
