/** @import { Mail } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAmounts } from "./amounts.js";
import { drawClaim, drawDone } from "./claim.js";
import { mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { moment } from "./format.js";
import { redrawOn } from "./redraw.js";

/** @param {Lobby} lobby */
export function mountMail({ client, rewards }) {
  const rows = new Rows(find("mail", HTMLElement), drawRow, ({ id }) => id);

  /** @param {Mail} mail */
  function drawRow({ id, source, text, reward, claimed, ts, expires }) {
    const hasReward = Object.keys(reward).length > 0;
    const [verb, done] = hasReward ? ["Claim", "Claimed"] : ["Mark as read", "Read"];
    // The text of lobbyd's own mail is an id.
    const shown = source === "backend" ? text : `You had no room for this ${source} reward.`;
    const until = expires && !claimed ? ` · Expires ${moment(expires)}` : "";
    return el(
      "li",
      {},
      el("p", { class: "whole" }, words("text", shown)),
      el(
        "div",
        { class: "grow lines" },
        hasReward && drawAmounts(reward),
        el("p", { class: "note" }, moment(ts) + until),
      ),
      claimed
        ? drawDone(done)
        : drawClaim(verb, { class: "small primary" }, () => client.mail.claim({ mail: id })),
    );
  }

  mountShowMore("more-mail", rewards.mail);
  redrawOn([rewards.mail.changed], () => rows.show(rewards.mail.items ?? []));
}
