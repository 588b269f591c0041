/** @import { Connection } from "./connection.js" */
/** @import { Seat } from "./seat.js" */
import { Channel } from "./channel.js";
import { Signal } from "./signal.js";

/** The channels that the player is in: the world's, and those that come with their seat. */
export class Chats {
  /** @type {Map<string, Channel>} By label. */
  channels = new Map();
  changed = new Signal();

  #connection;

  /**
   * @param {Connection} connection
   * @param {Seat} seat
   */
  constructor(connection, seat) {
    this.#connection = connection;
    this.world = this.#join("World", "public:world");
    seat.changed.listen(() => {
      const { room, me } = seat;
      this.#follow("Room", room ? `room:${room.id}` : undefined);
      this.#follow("Team", room && me?.team ? `team:${room.id}:${me.team}` : undefined);
      this.changed.emit();
    });
  }

  /**
   * @param {string} label
   * @param {string | undefined} name
   */
  #follow(label, name) {
    const current = this.channels.get(label);
    if (current?.name === name) return;
    current?.leave();
    this.channels.delete(label);
    if (name) this.#join(label, name);
  }

  /**
   * @param {string} label
   * @param {string} name
   */
  #join(label, name) {
    const channel = new Channel(this.#connection, name);
    channel.changed.listen(() => this.changed.emit());
    this.channels.set(label, channel);
    return channel;
  }
}
