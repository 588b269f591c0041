/** @import { Member, Room } from "../../protocol.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, make, words } from "./dom.js";
import { drawName } from "./player.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/**
 * Who is in the player's room, with what the player may do to each.
 *
 * @param {Seat} seat
 */
export function mountMembers(seat) {
  const rows = new Rows(find("members", HTMLElement), drawRow);

  /**
   * @param {Room} room
   * @param {Member} member
   */
  function toRow(room, member) {
    const isMe = member.id === seat.me?.id;
    const waiting = room.state === "waiting";
    const character = member.data?.character;
    return {
      key: member.id,
      name: member.name,
      character: typeof character === "string" ? character : "",
      tags: [
        isMe && "you",
        member.id === room.host && "host",
        member.ready && waiting && "ready",
        !member.connected && "away",
      ].filter((tag) => typeof tag === "string"),
      team: member.team ?? null,
      teams: Object.keys(room.teams ?? {}),
      isMe,
      movable: waiting && (isMe || seat.isHost),
      manageable: waiting && !isMe && seat.isHost,
    };
  }

  /** @typedef {ReturnType<typeof toRow>} Row */

  /** @param {Row} row */
  function drawRow(row) {
    const { key, name, character, tags } = row;
    const badges = tags.map((tag) => make("span", { className: `tag ${tag}` }, tag));
    const transfer = () => seat.transfer(key).catch(showError);
    const kick = () => seat.kick(key).catch(showError);
    return make(
      "li",
      {},
      make(
        "div",
        { className: "grow tagged" },
        drawName({ id: key, name }),
        words("note", character),
        ...badges,
      ),
      row.team !== null && drawTeam(row),
      row.manageable &&
        make("button", { onclick: transfer, ariaLabel: `Promote ${name}` }, "Promote"),
      row.manageable && make("button", { onclick: kick, ariaLabel: `Kick ${name}` }, "Kick"),
    );
  }

  /** @param {Row} row */
  function drawTeam({ key, name, team, teams, isMe, movable }) {
    const options = teams.map((option) => make("option", { selected: option === team }, option));
    const select = make("select", { disabled: !movable, ariaLabel: `Team of ${name}` }, ...options);
    select.onchange = () =>
      seat.setMember({ team: select.value, user: isMe ? undefined : key }).catch((error) => {
        select.value = team ?? "";
        showError(error);
      });
    return select;
  }

  seat.changed.listen(() => {
    const { room } = seat;
    rows.show(room?.members.map((member) => toRow(room, member)) ?? []);
  });
}
