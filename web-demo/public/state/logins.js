/** @import { User } from "../lobbyd.js" */
import { discardUnsent, handOverUnsent } from "./outbox.js";
import { Signal } from "./signal.js";
import { Stored } from "./stored.js";

/** In sessionStorage, so that a reload is the same player and another tab can be a second. */
const TAB_LOGIN = "lobbyd.login";
const PLAYING_LOCK = "lobbyd.playing";

/**
 * @typedef {User & { session: string }} Login A token is not kept: its session lasts as long.
 * @typedef {Login & { usedAt: number, state: "in" | "out" | "lost" }} Guest
 */

/** @param {{ id?: string }} user */
export function isGuest({ id }) {
  return id?.startsWith("guest:") ?? false;
}

/** Who plays in this tab, and the browser's guests, whose session is their only credential. */
export class Logins {
  /** @type {Signal<string>} This user has signed out in another tab. */
  signedOutElsewhere = new Signal();

  /** @type {Stored<Guest>} */
  #guests = new Stored("guest");
  changed = this.#guests.changed;
  #tabs = new BroadcastChannel("lobbyd.sign-out");
  #playing = false;

  constructor() {
    this.#tabs.onmessage = ({ data }) => this.signedOutElsewhere.emit(data);
  }

  /** Latest first. */
  get guests() {
    return this.#guests.all.sort((a, b) => b.usedAt - a.usedAt);
  }

  /** @returns {Login | null} */
  get ofTab() {
    return JSON.parse(sessionStorage.getItem(TAB_LOGIN) ?? "null");
  }

  /** Who plays on without being asked. A tab beside another asks, as it may be for a second player. */
  async toResume() {
    if (this.ofTab) return this.ofTab;
    const [latest] = this.guests;
    // Plain HTTP has no locks, so there every new tab asks.
    if (latest?.state !== "in" || !navigator.locks) return null;
    const { held = [] } = await navigator.locks.query();
    return held.some(({ name }) => name === PLAYING_LOCK) ? null : latest;
  }

  /** @param {Login} login */
  save(login) {
    sessionStorage.setItem(TAB_LOGIN, JSON.stringify(login));
    if (isGuest(login)) this.#guests.set(login.id, { ...login, usedAt: Date.now(), state: "in" });
    if (this.#playing) return;
    this.#playing = true;
    navigator.locks?.request(PLAYING_LOCK, { mode: "shared" }, () => new Promise(() => {}));
  }

  /**
   * The session is kept until a new guest replaces it, since a restored Redis would know it again.
   *
   * @param {Login} login
   */
  markLost({ id }) {
    this.leaveTab();
    this.#guests.update(id, { state: "lost" });
  }

  /** @param {User} heir A new guest. */
  replaceLost(heir) {
    for (const { id } of this.guests.filter(({ state }) => state === "lost")) {
      handOverUnsent(id, heir.id);
      this.#guests.delete(id);
    }
  }

  /** @param {User} user */
  signOut({ id }) {
    this.leaveTab();
    discardUnsent(id);
    this.#guests.update(id, { state: "out" });
    this.#tabs.postMessage(id);
  }

  /** @param {User} guest */
  forget(guest) {
    this.signOut(guest);
    this.#guests.delete(guest.id);
  }

  /**
   * @param {User} guest
   * @param {Login} account
   */
  link(guest, account) {
    handOverUnsent(guest.id, account.id);
    this.forget(guest);
    this.save(account);
  }

  leaveTab() {
    sessionStorage.removeItem(TAB_LOGIN);
  }
}
