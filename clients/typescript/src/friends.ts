import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Events, Friend, Reply, ServerEvent } from "./wire.js";

const STATUS_ORDER = ["online", "away", "offline"];

/** The player's friends with their live status, and the requests that are pending either way. */
export class Friends extends Emitter<{ change: void }> {
  incoming: Readonly<Events["friend.pending"]["incoming"]> = [];
  outgoing: Readonly<Events["friend.pending"]["outgoing"]> = [];

  #context: Context;
  #byId = new Map<string, Friend>();
  #sorted: Friend[] | undefined;

  /** @internal */
  constructor(context: Context) {
    super(context.report);
    this.#context = context;
  }

  /** Those who can play come first, then by name. */
  get all(): readonly Friend[] {
    const rank = ({ status }: Friend) => STATUS_ORDER.indexOf(status);
    return (this.#sorted ??= [...this.#byId.values()].sort(
      (a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name),
    ));
  }

  get(id: string): Friend | undefined {
    return this.#byId.get(id);
  }

  /** @internal */
  watch(): Promise<Reply<"friend.watch">> {
    return this.#context.requests.add({
      op: "friend.watch",
      topic: "friend",
      fields: () => ({}),
      // Every friend now arrives again, but no word of one who was lost meanwhile.
      accepted: () => {
        this.#byId.clear();
        this.#changed();
      },
    });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev === "friend.update") {
      this.#byId.set(event.friend.id, event.friend);
    } else if (event.ev === "friend.removed") {
      this.#byId.delete(event.user);
    } else if (event.ev === "friend.pending") {
      this.incoming = event.incoming;
      this.outgoing = event.outgoing;
    } else {
      return;
    }
    this.#changed();
  }

  #changed() {
    this.#sorted = undefined;
    this.emit("change");
  }
}
