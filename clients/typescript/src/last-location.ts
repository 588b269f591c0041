import type { Requests } from "./requests.js";
import type { Fields, Location, Reply } from "./wire.js";

const op = "location.set";

/** The server ends a location when its player goes offline, so this sets it again on each new socket. */
export class LastLocation {
  #requests: Requests;
  /** A clear replaces the object, so that the reply to an earlier request cannot undo it. */
  #last: { location?: Location | null } = {};

  constructor(requests: Requests) {
    this.#requests = requests;
  }

  set(fields: Fields<typeof op>): Promise<Reply<typeof op>> {
    // A clear counts at once: even if it times out, the player must not be shown again.
    const last = fields.location ? this.#last : (this.#last = {});
    const accepted = () => (last.location = fields.location);
    return this.#requests.add({ op, fields: () => fields, accepted });
  }

  welcome(userChanged: boolean): void {
    if (userChanged) this.#last.location = null;
    const { location } = this.#last;
    // As a change, it is answered before any later search or location is sent.
    if (location) this.#requests.repeat([{ op, fields: () => ({ location }) }]);
  }
}
