/** @import { InboxItem } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { LobbydError } from "../lobbyd.js";
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { company } from "../state/own-party.js";
import { action, drawAction, drawActions, setBadge } from "./controls.js";
import { find, words } from "./dom.js";
import { drawTime, moment } from "./format.js";
import { confirmPartyJoin } from "./party-access.js";
import { drawName } from "./player.js";
import { redrawOn } from "./redraw.js";
import { showError, toast } from "./toast.js";

/** The reasons for which an answer to an item will never work. */
const DEAD_ENDS = [
  "no_such_room",
  "kicked",
  "no_such_party",
  "no_such_friend_request",
  "no_such_guild",
  "not_invited",
];

/**
 * Friend requests, invitations and the backend's notices.
 *
 * @param {Lobby} lobby
 */
export function mountInbox(lobby) {
  const { client, inbox, friends } = lobby;
  const rows = new Rows(find("inbox", HTMLElement), drawRow);
  const clear = find("clear-inbox", HTMLButtonElement);

  /** @param {InboxItem} item */
  function toRow(item) {
    const pending =
      item.type === "friend.request" && lobby.relationTo(item.from?.id ?? "") === "incoming";
    return { key: `${item.type} ${item.cursor}`, item, pending };
  }

  /**
   * Takes the item out once it is answered, or has proved to lead nowhere.
   *
   * @param {InboxItem} item
   * @param {() => Promise<unknown>} act
   */
  async function settle(item, act) {
    try {
      await act();
    } catch (error) {
      if (!(error instanceof LobbydError && DEAD_ENDS.includes(error.reason ?? ""))) throw error;
      showError(error);
    }
    await inbox.dismiss(item);
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ item, pending }) {
    /**
     * @param {string} text
     * @param {() => Promise<unknown>} act
     */
    const answer = (text, act, className = "") =>
      drawAction(text, () => settle(item, act), { class: className });

    const { type, from, room, party, guild } = item;
    const answers = [];
    if (type === "room.invite" && room) {
      answers.push(
        answer(
          "Join room",
          () => client.room.join({ room: room.id, ...company(client) }),
          "primary",
        ),
      );
    } else if (type === "party.invite" && party) {
      const join = () => settle(item, () => lobby.party.join({ party }));
      answers.push(
        drawAction("Join party", () => confirmPartyJoin(lobby.party, join), { class: "primary" }),
      );
    } else if (type === "guild.invite" && guild) {
      const join = () => lobby.guilds.refreshAfter(client.guild.join({ guild: guild.id }));
      answers.push(answer("Join guild", join, "primary"));
    } else if (pending && from) {
      answers.push(answer("Accept", () => client.friend.accept({ user: from.id }), "primary"));
      answers.push(answer("Decline", () => client.friend.decline({ user: from.id })));
    }
    return el(
      "li",
      {},
      el("div", { class: "whole lines" }, el("p", {}, ...describe(item)), drawTime(item.ts)),
      drawActions(
        ...answers,
        drawAction("Dismiss", () => inbox.dismiss(item)),
      ),
    );
  }

  function render() {
    const { items } = inbox;
    setBadge("inbox-badge", items.length);
    clear.hidden = items.length === 0;
    rows.show(items.map(toRow));
  }

  clear.onclick = action(() => inbox.dismiss(...inbox.items));
  inbox.on("gap", () => toast("Some earlier items of your inbox are no longer available."));
  redrawOn([inbox, friends], render);
}

/** @param {InboxItem} item */
function describe({ type, from, room, guild, expires, text, data }) {
  if (type === "friend.request" && from) return [drawName(from), " asked to be your friend."];
  if (type === "friend.accepted" && from) return [drawName(from), " is now your friend."];
  if (type === "room.invite" && from && room) {
    const until = expires ? ` until ${moment(expires)}.` : ".";
    return [drawName(from), " invites you to ", words("name", room.name), until];
  }
  if (type === "party.invite" && from) return [drawName(from), " invites you to their party."];
  if (type === "guild.invite" && guild) {
    return [
      from ? drawName(from) : "The game",
      " invites you to the guild ",
      words("name", guild.name),
      ".",
    ];
  }
  if (type !== "notice") return ["An item that this page cannot show."];
  const tag = el("span", { class: "tag" }, "notice");
  return [tag, " ", words("text", text ?? JSON.stringify(data ?? ""))];
}
