/** @import { Client } from "../client/client.js" */
import { find, make } from "./dom.js";
import { channelTitle } from "./format.js";
import { Rows } from "./rows.js";

/**
 * Shortcuts to the busiest channels and game modes.
 *
 * @param {Client} client
 */
export function mountTrending({ trending, chats }) {
  const modes = find("bucket", HTMLSelectElement);
  const channels = chipsIn("trending-channels", (channel) => chats.openPublic(channel));
  const buckets = chipsIn("trending-buckets", (bucket) => {
    if (!optionFor(bucket)) modes.add(new Option(bucket, bucket));
    modes.value = bucket;
    modes.dispatchEvent(new Event("change"));
  });

  /** @param {string} bucket */
  function optionFor(bucket) {
    return [...modes.options].find(({ value }) => value === bucket);
  }

  trending.changed.listen(() => {
    channels.show(
      trending.channels.map(({ channel, activity }) =>
        toChip(channel, channelTitle(channel), activity),
      ),
    );
    buckets.show(
      trending.buckets.map(({ bucket, activity }) =>
        toChip(bucket, optionFor(bucket)?.text ?? bucket, activity),
      ),
    );
  });
}

/**
 * @param {string} key
 * @param {string} title
 * @param {number} activity
 */
function toChip(key, title, activity) {
  return { key, title, activity: Math.ceil(activity) };
}

/**
 * @param {string} id
 * @param {(key: string) => void} open
 */
function chipsIn(id, open) {
  /** @param {ReturnType<typeof toChip>} chip */
  function drawChip({ key, title, activity }) {
    const score = make("span", { className: "note", title: "Recent activity" }, ` ${activity}`);
    return make("li", {}, make("button", { onclick: () => open(key) }, title, score));
  }
  return new Rows(find(id, HTMLElement), drawChip);
}
