/** @import { Friend, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions, drawTool, setBadge } from "./controls.js";
import { find, words } from "./dom.js";
import { askToFindPlayer } from "./find-player.js";
import { moment } from "./format.js";
import { joinOrAsk } from "./join-form.js";
import { confirmPartyJoin } from "./party-access.js";
import { drawAvatar, drawName } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * Pending requests, then friends.
 *
 * @param {Lobby} lobby
 */
export function mountFriends({ client, friends, seat, chats, moderation, party }) {
  const requests = new Rows(find("friend-requests", HTMLElement), drawRequest);
  const rows = new Rows(find("friends", HTMLElement), drawFriend);

  /** @param {{ key: string, user: User, incoming: boolean }} request */
  function drawRequest({ user, incoming }) {
    const { id, name } = user;
    const note = incoming ? "Wants to be friends" : "Request sent";
    return el(
      "li",
      {},
      drawAvatar(user),
      el("div", { class: "grow lines" }, drawName(user), words("note", note)),
      drawActions(
        incoming &&
          drawAction("Accept", () => client.friend.accept({ user: id }), {
            class: "primary",
            "aria-label": `Accept ${name}`,
          }),
        incoming &&
          drawAction("Decline", () => client.friend.decline({ user: id }), {
            "aria-label": `Decline ${name}`,
          }),
        !incoming &&
          drawAction("Withdraw", () => client.friend.remove({ user: id }), {
            "aria-label": `Withdraw the request to ${name}`,
          }),
      ),
    );
  }

  /** @param {{ key: string, friend: Friend, together: boolean, seated: boolean, openParty?: string }} row */
  function drawFriend({ friend, together, seated, openParty }) {
    const { name, status, text, room } = friend;
    return el(
      "li",
      {},
      drawAvatar(friend, status),
      el(
        "div",
        { class: "grow lines" },
        drawName(friend),
        words("note", together ? "In your room" : whereabouts(friend)),
        Boolean(text) && words("note status-text", text ?? ""),
      ),
      drawActions(
        room !== null &&
          !seated &&
          drawAction("Join", () => joinOrAsk(client, { room }), {
            "aria-label": `Join ${name}'s room`,
          }),
        openParty !== undefined &&
          drawTool("people", `Join ${name}'s party`, () =>
            confirmPartyJoin(party, () => party.join({ party: openParty })),
          ),
        drawTool("chat", `Whisper to ${name}`, () => chats.openWhisper(friend)),
      ),
    );
  }

  function render() {
    const { incoming, outgoing } = friends;
    setBadge("friends-badge", incoming.length);
    requests.show([
      ...incoming.map((user) => ({ key: `from ${user.id}`, user, incoming: true })),
      ...outgoing.map((user) => ({ key: `to ${user.id}`, user, incoming: false })),
    ]);
    rows.show(
      friends.all.map((friend) => ({
        key: friend.id,
        friend,
        together: seat.room?.members.some(({ id }) => id === friend.id) ?? false,
        seated: seat.room !== null,
        openParty: friend.party && friend.party !== client.myParty?.id ? friend.party : undefined,
      })),
    );
  }

  find("find-player", HTMLElement).onclick = () => askToFindPlayer({ client, moderation });

  redrawOn([friends, seat, party.changed], render);
}

/** @param {Friend} friend */
function whereabouts({ status, room, party, last_seen }) {
  if (status === "offline") return last_seen ? `Last seen ${moment(last_seen)}` : "Offline";
  const where = room ? " · in a room" : party ? " · open party" : "";
  return (status === "away" ? "Away" : "Online") + where;
}
