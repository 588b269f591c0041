/** @import { Client, NearbyPlace, NearbyRoom, NearbyUser } from "../lobbyd.js" */
/** @import { RoomBrowser } from "./room-browser.js" */
/** @import { Point } from "./rules.js" */
import { LobbydError } from "../lobbyd.js";
import { readWhenOnline } from "./poll.js";
import { hasReason } from "./refusals.js";
import { Signal } from "./signal.js";

/** The game's own map, in metres. The bots of `lobbyd dev` use it too. */
export const ISLAND = { map: "island", width: 1200, height: 900 };
/** Of players and of rooms. Any more rings could not be told apart. */
const MOST = 6;

/** @typedef {{ users: NearbyUser[], rooms: NearbyRoom[], places: NearbyPlace[] }} Found */

/** The player's pin on the map, and what is around it. */
export class Nearby {
  isOn = false;
  /** @type {Point | null} */
  pin = null;
  radius = 400;
  /** @type {Found | null} Null until the server has answered for this pin. */
  found = null;
  /** @type {LobbydError | null} */
  error = null;
  changed = new Signal();

  #client;
  #browser;
  /** @type {Point | null | undefined} The pin that the server has. Undefined if that is not known. */
  #sent;

  /**
   * @param {Client} client
   * @param {RoomBrowser} browser
   */
  constructor(client, browser) {
    this.#client = client;
    this.#browser = browser;
    // The library sends the pin again after a reconnect, but not for another user.
    client.on("userChanged", () => (this.#sent = undefined));
    /** Sends the pin if it has moved, and searches around it. */
    this.refresh = readWhenOnline(client, () => this.#update());
  }

  get location() {
    return this.pin && { map: ISLAND.map, ...this.pin };
  }

  /** @param {Point | null} point Null clears the pin. Call `refresh` to tell the server. */
  place(point) {
    const within = (/** @type {number} */ value, /** @type {number} */ most) =>
      Math.round(Math.min(Math.max(value, 0), most));
    this.pin = point && { x: within(point.x, ISLAND.width), y: within(point.y, ISLAND.height) };
    this.found = null;
    this.changed.emit();
  }

  async #update() {
    try {
      if (!this.isOn) await this.#probe();
      await this.#sendPin();
      await this.#search();
      this.error = null;
    } catch (error) {
      if (!(error instanceof LobbydError)) throw error;
      // Another of the player's tabs has cleared it, or Redis has lost it.
      if (hasReason(error, "no_location")) this.#sent = undefined;
      else this.error = error;
    }
    this.changed.emit();
  }

  /** The server refuses this if the game has no locations, or no such map. */
  async #probe() {
    await this.#client.place.nearby({ location: { map: ISLAND.map, x: 0, y: 0 }, radius: 1 });
    this.isOn = true;
  }

  /** With no pin too, so that one from before a reload does not stay unseen. */
  async #sendPin() {
    const { pin, location } = this;
    if (pin === this.#sent) return;
    await this.#client.location.set({ location });
    this.#sent = pin;
  }

  async #search() {
    const { pin, radius } = this;
    if (!pin || pin !== this.#sent) return;
    const [{ users }, { rooms }, { places }] = await Promise.all([
      this.#client.user.nearby({ radius, limit: MOST }),
      this.#client.lobby.nearby({ bucket: this.#browser.list.bucket, radius, limit: MOST }),
      this.#client.place.nearby({ radius }),
    ]);
    if (pin === this.pin && radius === this.radius) this.found = { users, rooms, places };
  }
}
