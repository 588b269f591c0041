/** @import { Connection } from "./connection.js" */
import { poll } from "./poll.js";
import { Signal } from "./signal.js";

const READ_EVERY_MS = 3000;
const LIMIT = 5;

/** The busiest public channels and buckets, busiest first. */
export class Trending {
  /** @type {{ channel: string, activity: number }[]} */
  channels = [];
  /** @type {{ bucket: string, activity: number }[]} */
  buckets = [];
  changed = new Signal();

  /** @param {Connection} connection */
  constructor(connection) {
    poll(connection, READ_EVERY_MS, async () => {
      this.channels = (await connection.request("chat.trending", { limit: LIMIT })).channels;
      this.buckets = (await connection.request("lobby.trending", { limit: LIMIT })).buckets;
      this.changed.emit();
    });
  }
}
