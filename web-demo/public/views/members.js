/** @import { Member } from "../../protocol.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, make, words } from "./dom.js";
import { Rows } from "./rows.js";

/**
 * Who is in the player's room.
 *
 * @param {Seat} seat
 */
export function mountMembers(seat) {
  const rows = new Rows(find("members", HTMLElement), drawRow);

  /** @param {Member} member */
  function toRow(member) {
    return {
      key: member.id,
      name: member.name,
      tags: [
        member.id === seat.me?.id && "you",
        member.id === seat.room?.host && "host",
        !member.connected && "away",
      ].filter((tag) => typeof tag === "string"),
    };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ name, tags }) {
    const badges = tags.map((tag) => make("span", { className: `tag ${tag}` }, tag));
    return make(
      "li",
      {},
      make("div", { className: "grow tagged" }, words("name", name), ...badges),
    );
  }

  seat.changed.listen(() => rows.show(seat.room?.members.map(toRow) ?? []));
}
