/** @import { Client } from "../lobbyd.js" */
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

  /** @param {Client} client */
  constructor(client) {
    poll(client, READ_EVERY_MS, async () => {
      this.channels = (await client.chat.trending({ limit: LIMIT })).channels;
      this.buckets = (await client.lobby.trending({ limit: LIMIT })).buckets;
      this.changed.emit();
    });
  }
}
