/** @import { Sanction } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
/** @import { PagedList } from "../state/paged-list.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions, mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { channelTitle, moment } from "./format.js";
import { drawAvatar, drawName } from "./player.js";

/**
 * The mutes and bans in force.
 *
 * @param {Lobby} lobby
 */
export function mountSanctions({ moderation }) {
  mountList("mutes", moderation.mutes, "Unmute", (mute) => moderation.unmute(mute));
  mountList("bans", moderation.bans, "Unban", (ban) => moderation.unban(ban));
}

/**
 * @param {string} id
 * @param {PagedList<Sanction>} list
 * @param {string} verb
 * @param {(sanction: Sanction) => Promise<void>} lift
 */
function mountList(id, list, verb, lift) {
  /** @param {Sanction & { key: string }} sanction */
  function drawRow(sanction) {
    const { user, channel, by, reason, until, address } = sanction;
    const terms = [
      channel ? `In ${channelTitle(channel)}` : "Everywhere",
      until ? `until ${moment(until)}` : "until lifted",
      address && "address too",
    ].filter(Boolean);
    return el(
      "li",
      {},
      drawAvatar(user),
      el(
        "div",
        { class: "grow lines" },
        drawName(user),
        el("p", { class: "note" }, `${terms.join(" · ")} · by `, words("name", by.name)),
        Boolean(reason) && words("note", reason ?? ""),
      ),
      drawActions(drawAction(verb, () => lift(sanction), { "aria-label": `${verb} ${user.name}` })),
    );
  }

  const rows = new Rows(find(id, HTMLElement), drawRow);
  mountShowMore(`more-${id}`, list);
  list.changed.listen(() => {
    rows.show(
      (list.items ?? []).map((sanction) => ({
        ...sanction,
        key: `${sanction.channel} ${sanction.user.id}`,
      })),
    );
  });
}
