import type { Link } from "./link.js";
import type { Requests } from "./requests.js";
import type { Fields, Op, Reply, User } from "./wire.js";

/** What the objects that hold state need of their client. */
export interface Context {
  requests: Requests;
  me(): User | null;
  /** The socket, while it is logged in, for what must not wait among the requests. */
  link(): Link | undefined;
  call<O extends Op>(op: O, fields: Fields<O>): Promise<Reply<O>>;
  /** Takes an error that has no caller to go to. */
  report(error: unknown): void;
}
