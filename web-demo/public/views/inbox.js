/** @import { Client } from "../client/client.js" */
/** @import { Item } from "../client/inbox.js" */
import { drawAction, drawActions, setBadge } from "./controls.js";
import { find, make, words } from "./dom.js";
import { drawTime, moment } from "./format.js";
import { drawName } from "./player.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/**
 * Friend requests, invitations and the backend's notices.
 *
 * @param {Client} client
 */
export function mountInbox({ inbox, friends, seat }) {
  const rows = new Rows(find("inbox", HTMLElement), drawRow);
  const clear = find("clear-inbox", HTMLButtonElement);

  /** @param {Item} item */
  function toRow(item) {
    const pending =
      item.type === "friend.request" && friends.relationTo(item.from.id) === "incoming";
    return { key: `${item.type} ${item.cursor}`, item, pending };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ item, pending }) {
    /**
     * @param {string} text
     * @param {() => Promise<void>} act
     */
    const answer = (text, act, className = "") =>
      drawAction(text, () => act().then(() => inbox.dismiss(item)), { className });

    const answers = [];
    if (item.type === "room.invite") {
      answers.push(answer("Join room", () => seat.join({ room: item.room.id }), "primary"));
    } else if (item.type === "friend.request" && pending) {
      answers.push(answer("Accept", () => friends.accept(item.from.id), "primary"));
      answers.push(answer("Decline", () => friends.decline(item.from.id)));
    }
    return make(
      "li",
      {},
      make(
        "div",
        { className: "whole lines" },
        make("p", {}, ...describe(item)),
        "ts" in item && drawTime(item.ts),
      ),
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

  clear.onclick = () => inbox.dismiss(...inbox.items).catch(showError);
  inbox.failed.listen(showError);
  for (const { changed } of [inbox, friends]) changed.listen(render);
}

/** @param {Item} item */
function describe(item) {
  switch (item.type) {
    case "friend.request":
      return [drawName(item.from), " asked to be your friend."];
    case "friend.accepted":
      return [drawName(item.from), " is now your friend."];
    case "room.invite":
      return [
        drawName(item.from),
        " invites you to ",
        words("name", item.room.name),
        ` until ${moment(item.expires)}.`,
      ];
    case "notice":
      return [
        make("span", { className: "tag" }, "notice"),
        " ",
        words("text", item.text ?? JSON.stringify(item.data ?? "")),
      ];
    case "gap":
      return ["Some earlier items are no longer available."];
    default:
      return ["An item that this page cannot show."];
  }
}
