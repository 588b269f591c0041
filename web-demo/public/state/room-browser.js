/** @import { Client, Filter } from "../lobbyd.js" */
import { Signal } from "./signal.js";

const FIRST_BUCKET = "casual";

/** The one room list on show, and the player's choice of mode and filter. */
export class RoomBrowser {
  /** @type {Filter} */
  filter = {};
  changed = new Signal();

  #client;
  #stopListening;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.list = client.watchRooms(FIRST_BUCKET);
    this.#stopListening = this.list.on("change", () => this.changed.emit());
  }

  /** @param {{ bucket?: string, filter?: Filter }} choice */
  show({ bucket = this.list.bucket, filter = this.filter }) {
    this.#stopListening();
    if (bucket !== this.list.bucket) this.list.stop();
    this.filter = filter;
    this.list = this.#client.watchRooms(bucket, { filter });
    this.#stopListening = this.list.on("change", () => this.changed.emit());
    this.changed.emit();
  }
}
