/** @import { Message, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { patchChildren } from "../shared/patch.js";
import { PagedList } from "../state/paged-list.js";
import { ignoreRefusal } from "../state/refusals.js";
import { drawAction } from "./controls.js";
import { find, words } from "./dom.js";
import { drawFavourite } from "./favourite.js";
import { drawText } from "./format.js";
import { guildPowers } from "./guild-powers.js";
import { drawInForce, drawUnknownId } from "./in-force.js";
import { obstacleToJoining } from "./invite.js";
import { askToBan, askToDelete, askToMute, askToReport } from "./moderation-forms.js";
import { drawAvatar, drawCareer, drawTitle, playerChosen } from "./player.js";
import { toast } from "./toast.js";
import { askToTrade } from "./trades.js";

/**
 * The dialog behind every name: who that is, and all that can be done about them.
 *
 * @param {Lobby} lobby
 */
export function mountPlayerCard(lobby) {
  const { client, chats, friends, blocks, seat, moderation, party, careers, rewards } = lobby;
  const dialog = find("card", HTMLDialogElement);

  /**
   * @param {string} text
   * @param {() => unknown} act
   * @param {{ done?: string, class?: string }} options
   */
  function offer(text, act, { done, ...attributes } = {}) {
    async function closeAndAct() {
      dialog.close();
      await act();
      if (done) toast(done);
    }
    return drawAction(text, closeAndAct, attributes);
  }

  /** @param {User} user */
  function socialActions(user) {
    const { id } = user;
    if (blocks.has(id)) return [offer("Unblock", () => blocks.unblock(id))];
    const relation = lobby.relationTo(id);
    const invitable = seat.room !== null && !seat.room.members.some((member) => member.id === id);
    return [
      offer("Whisper", () => chats.openWhisper(user), { class: "primary" }),
      invitable &&
        offer("Invite to room", () => client.room.invite({ user: id }), {
          done: `Invitation sent. ${(seat.room && obstacleToJoining(seat.room)) ?? ""}`.trim(),
        }),
      party.canInvite(id) &&
        offer("Invite to party", () => party.invite(id), { done: "Invitation sent." }),
      relation === "none" &&
        offer("Add friend", () => client.friend.request({ user: id }), { done: "Request sent." }),
      relation === "incoming" && offer("Accept request", () => client.friend.accept({ user: id })),
      relation === "outgoing" &&
        offer("Withdraw request", () => client.friend.remove({ user: id })),
      relation === "friend" && offer("Remove friend", () => client.friend.remove({ user: id })),
      rewards.catalog.some(({ tradable }) => tradable) &&
        offer("Trade", () => askToTrade(lobby, user)),
      offer("Block", () => blocks.block(id), { done: "Blocked.", class: "danger" }),
    ];
  }

  /**
   * @param {User} user
   * @param {Message | undefined} message
   */
  function reportAction(user, message) {
    const text = message ? "Report message" : "Report player";
    return offer(text, () => askToReport(moderation, user, message), { class: "danger" });
  }

  /**
   * @param {User} user
   * @param {Message | undefined} message
   * @param {boolean} isOther
   */
  function moderatorActions(user, message, isOther) {
    const channel = message?.channel ?? chats.selected.channel.name;
    const danger = { class: "danger" };
    return [
      message !== undefined &&
        offer("Delete message", () => askToDelete(moderation, message), danger),
      isOther && offer("Mute", () => askToMute(moderation, user, channel), danger),
      isOther && offer("Ban", () => askToBan(moderation, user), danger),
    ];
  }

  /** @param {User} user */
  function drawCommonFriends({ id }) {
    const line = el("p", { class: "note" }, "…");
    const common = new PagedList(async (cursor) => {
      const reply = await client.friend.common({ user: id, cursor });
      return { items: reply.friends, next: reply.next };
    });
    common.showAll().then(
      () => {
        const names = (common.items ?? [])
          .flatMap(({ name }) => [", ", words("name", name)])
          .slice(1);
        line.replaceChildren(
          names.length ? "Friends in common: " : "No friends in common",
          ...names,
        );
      },
      (error) => {
        line.remove();
        ignoreRefusal(error);
      },
    );
    return line;
  }

  /** @param {User} user */
  function drawSanctions({ id }) {
    const lines = el("div", { class: "fields" });
    moderation.sanctionsOf(id).then(({ known, ban, mutes }) => {
      if (!known) lines.append(drawUnknownId());
      if (!known && shown === id) {
        drawOffers = () => [];
        fill("card-actions", []);
      }
      if (ban) lines.append(drawInForce("Banned", ban));
      lines.append(...mutes.map((mute) => drawInForce("Muted", mute)));
    }, ignoreRefusal);
    return lines;
  }

  let shown = "";
  function showCareer() {
    fill("card-career", shown ? drawCareer(careers.of(shown)) : []);
  }
  careers.changed.listen(() => dialog.open && showCareer());

  /** @type {() => (HTMLElement | false)[]} The buttons for the player on show. */
  let drawOffers = () => [];
  friends.on("change", () => {
    if (!dialog.open) return;
    const buttons = drawOffers().filter((button) => button !== false);
    patchChildren(find("card-actions", HTMLElement), buttons);
  });

  playerChosen.listen(({ user, message: chosen }) => {
    const message = chosen?.deleted ? undefined : chosen;
    // The backend writes under an empty id.
    const isOther = user.id !== "" && user.id !== client.me?.id;
    const friend = friends.get(user.id);
    find("card-avatar", HTMLElement).replaceChildren(drawAvatar(user, friend?.status));
    find("card-name", HTMLElement).replaceChildren(drawTitle(user));
    find("card-id", HTMLElement).textContent = user.id;
    shown = user.id;
    showCareer();
    fill("card-facts", [
      Boolean(friend?.text) && el("p", {}, words("text", friend?.text ?? "")),
      user.id !== "" && drawFavourite(client, user),
      isOther && drawCommonFriends(user),
      isOther && moderation.allowed && drawSanctions(user),
      message !== undefined && el("blockquote", {}, drawText(message)),
    ]);
    drawOffers = () => (isOther ? [...socialActions(user), reportAction(user, message)] : []);
    fill("card-actions", drawOffers());
    const powers = guildPowers(lobby, user, message);
    fill(
      "card-guild",
      powers.map(({ text, act, ...options }) => offer(text, act, options)),
    );
    fill("card-powers", moderation.allowed ? moderatorActions(user, message, isOther) : []);
    dialog.showModal();
  });

  find("card-close", HTMLElement).onclick = () => dialog.close();
}

/**
 * @param {string} id
 * @param {(HTMLElement | false)[]} children
 */
function fill(id, children) {
  find(id, HTMLElement).replaceChildren(...children.filter((child) => child !== false));
}
