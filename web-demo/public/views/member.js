/** @import { User } from "../lobbyd.js" */
/** @import { Career } from "../state/careers.js" */
import { el } from "../shared/dom.js";
import { words } from "./dom.js";
import { drawAvatar, drawCareer, drawName } from "./player.js";

/**
 * A player's row in a team, a party, a result or a board.
 *
 * @param {{ user: User, career: Career, tags?: (string | false)[], character?: string }} member
 * @param {(HTMLElement | false)[]} more What follows the name.
 */
export function drawMember({ user, career, tags = [], character = "" }, ...more) {
  const drawnTags = tags.map((tag) => tag !== false && el("span", { class: `tag ${tag}` }, tag));
  return el(
    "li",
    { class: "member" },
    drawAvatar(user),
    el(
      "div",
      { class: "grow lines" },
      el("div", { class: "career" }, drawName(user), ...drawnTags),
      el(
        "p",
        { class: "note" },
        ...drawCareer(career),
        character !== "" && words("name", character),
      ),
    ),
    ...more,
  );
}
