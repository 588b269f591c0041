import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import type { Fields, Reply, ServerEvent } from "./wire.js";

/** Which of the watched users are online. */
export class OnlineUsers extends Emitter<{ change: void }> {
  /** Their ids. */
  online: ReadonlySet<string> = new Set();

  #context: Context;

  /** @internal */
  constructor(context: Context) {
    super(context.report);
    this.#context = context;
  }

  /** @internal `missed` takes each change that happened between two sockets. */
  watch(
    fields: Fields<"presence.watch">,
    missed: (event: ServerEvent) => void,
  ): Promise<Reply<"presence.watch">> {
    let started = false;
    return this.#context.requests.add({
      op: "presence.watch",
      topic: "presence",
      fields: () => fields,
      accepted: ({ users }) => {
        if (started) {
          const changed = users.filter(({ id, online }) => online !== this.online.has(id));
          for (const { id, online } of changed) missed({ ev: "presence.update", user: id, online });
        } else {
          started = true;
          this.#show(users.filter(({ online }) => online).map(({ id }) => id));
        }
      },
    });
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev !== "presence.update") return;
    const others = [...this.online].filter((id) => id !== event.user);
    this.#show(event.online ? [...others, event.user] : others);
  }

  #show(online: string[]) {
    this.online = new Set(online);
    this.emit("change");
  }
}
