/** @import { Lobby } from "../state/lobby.js" */
import { isTyping } from "../shared/focus.js";
import { setBadge } from "./controls.js";
import { find } from "./dom.js";
import { redrawOn } from "./redraw.js";
import { mountTabs } from "./tabs.js";

/**
 * The panels' tabs, and the bar that picks the one part of the page that fits a phone.
 *
 * @param {Lobby} lobby
 */
export function mountNavigation(lobby) {
  const { client, chats, seat, conversations, inbox, moderation, board, guilds } = lobby;
  const app = find("app", HTMLElement);
  const buttons = [...find("navigation", HTMLElement).querySelectorAll("button")];

  /** @param {string} part */
  function show(part) {
    app.dataset.part = part;
    for (const button of buttons) button.ariaCurrent = String(button.value === part);
  }

  for (const button of buttons) button.onclick = () => show(button.value);
  show("play");
  chats.opened.listen(() => show("chat"));

  let seatedIn = seat.room?.id;
  let state = seat.room?.state;
  seat.on("change", () => {
    if (seat.room && seat.room.id !== seatedIn) show("play");
    seatedIn = seat.room?.id;
    if (seat.room?.state === "playing" && state !== "playing" && !isTyping()) show("play");
    state = seat.room?.state;
  });

  let partyId = client.myParty?.id;
  client.on("party", (party) => {
    if (party && party.id !== partyId) show("play");
    partyId = party?.id;
  });

  redrawOn([board.changed], () => {
    find("to-board", HTMLElement).hidden = !board.top;
    if (!board.top && app.dataset.part === "board") show("play");
  });

  function offerModeration() {
    find("moderation", HTMLElement).hidden = !moderation.allowed;
    find("to-moderation", HTMLElement).hidden = !moderation.allowed;
    if (!moderation.allowed && app.dataset.part === "moderation") show("play");
  }
  client.on("state", offerModeration);
  offerModeration();

  redrawOn([conversations, inbox, guilds.changed], () =>
    setBadge(
      "social-badge",
      conversations.unread + inbox.items.length + guilds.applications.length,
    ),
  );
  redrawOn([chats.changed], () => {
    // A public channel always has something new, and whispers count under Social.
    const pressing = chats.all.filter(({ kind }) =>
      ["notices", "room", "team", "party", "guild"].includes(kind),
    );
    setBadge(
      "chat-badge",
      pressing.reduce((sum, chat) => sum + chats.unreadIn(chat), 0),
    );
  });

  mountTabs("social-tabs", () => {});
  mountTabs("moderation-tabs", () => moderation.refresh());
}
