/** @import { Client } from "../client/client.js" */
import { setBadge } from "./controls.js";
import { find } from "./dom.js";
import { mountTabs } from "./tabs.js";

/**
 * The panels' tabs, and the bar that picks the one part of the page that fits a phone.
 *
 * @param {Client} client
 */
export function mountNavigation(client) {
  const { connection, chats, seat, conversations, inbox, blocks, moderation } = client;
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
  seat.changed.listen(() => {
    if (seat.room && seat.room.id !== seatedIn) show("play");
    seatedIn = seat.room?.id;
  });

  connection.changed.listen(() => {
    find("moderation", HTMLElement).hidden = !moderation.allowed;
    find("to-moderation", HTMLElement).hidden = !moderation.allowed;
    if (!moderation.allowed && app.dataset.part === "moderation") show("play");
  });

  for (const { changed } of [conversations, inbox]) {
    changed.listen(() => setBadge("social-badge", conversations.unread + inbox.items.length));
  }

  mountTabs("social-tabs", () => blocks.refresh());
  mountTabs("moderation-tabs", () => moderation.refresh());
}
