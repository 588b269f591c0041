import type { Timer } from "./timing.js";
import type { User } from "./wire.js";

const SHOW_FOR_MS = 5000;

/** Who is typing in one channel. */
export class Typists {
  users: readonly User[] = [];

  #timers = new Map<string, Timer>();
  #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  add(user: User): void {
    if (!this.#timers.has(user.id)) this.users = [...this.users, user];
    clearTimeout(this.#timers.get(user.id));
    const expire = () => {
      this.remove(user.id);
      this.#changed();
    };
    this.#timers.set(user.id, setTimeout(expire, SHOW_FOR_MS));
  }

  remove(id: string): void {
    clearTimeout(this.#timers.get(id));
    if (this.#timers.delete(id)) this.users = this.users.filter((user) => user.id !== id);
  }

  clear(): void {
    for (const { id } of this.users) this.remove(id);
  }
}
