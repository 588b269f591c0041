/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawActivity } from "./controls.js";
import { find } from "./dom.js";
import { channelTitle } from "./format.js";

/**
 * Shortcuts to the busiest channels.
 *
 * @param {Lobby} lobby
 */
export function mountTrending({ trending, chats }) {
  const chips = new Rows(find("trending-channels", HTMLElement), drawChip);

  /** @param {{ key: string, activity: number }} chip */
  function drawChip({ key, activity }) {
    const attributes = { class: "small", onclick: () => chats.openPublic(key) };
    return el("li", {}, el("button", attributes, channelTitle(key), drawActivity(activity)));
  }

  trending.changed.listen(() => {
    chips.show(
      trending.channels.map(({ channel, activity }) => ({
        key: channel,
        activity: Math.ceil(activity),
      })),
    );
  });
}
