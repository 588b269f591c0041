/** @import { Lobby } from "../state/lobby.js" */
import { isTyping, isUsable, moveFocus } from "../shared/focus.js";
import { setBadge } from "./controls.js";
import { find } from "./dom.js";
import { redrawOn } from "./redraw.js";
import { mountTabs } from "./tabs.js";

/** A wider screen always shows these, and has no buttons for them. */
const PHONE_PARTS = ["chat", "wire"];
const PARTS_WITH_PARTY = ["play", "queues", "social"];
/** What takes the focus in a part that has been picked, best first. */
const FIRST_FOCUS = ["#field", "#nearby-map", "#desk > :not(#party) h2", "#app h2"];
const phone = matchMedia("(width < 52rem)");

/**
 * The buttons that pick the part of the lobby on show, and the panels' tabs.
 *
 * @param {Lobby} lobby
 */
export function mountNavigation(lobby) {
  const { client, chats, seat, conversations, inbox, moderation } = lobby;
  const { board, guilds, queues, party, rewards, nearby } = lobby;
  const app = find("app", HTMLElement);
  const more = find("more-parts", HTMLElement);
  const buttons = [...find("navigation", HTMLElement).querySelectorAll("button")].filter(
    ({ value }) => value,
  );
  let current = "play";

  /** @param {string} part */
  function show(part) {
    if (part !== current) find("desk", HTMLElement).scrollTop = 0;
    app.dataset.part = current = part;
    for (const button of buttons) button.ariaCurrent = String(button.value === part);
    more.togglePopover(false);
  }

  /** @param {string} part */
  function pick(part) {
    show(part);
    const candidates = FIRST_FOCUS.flatMap((selector) => [...document.querySelectorAll(selector)]);
    const first = candidates.find(isUsable);
    if (first instanceof HTMLElement) moveFocus(first, { preventScroll: true });
  }

  /** Only the parts that this game and this player have. */
  function offerParts() {
    const offered = {
      queues: queues.all.length > 0 || party.enabled,
      guild: guilds.isOn,
      board: Boolean(board.top),
      rewards: rewards.isOn,
      nearby: nearby.isOn,
      moderation: moderation.allowed,
    };
    for (const [part, isOffered] of Object.entries(offered)) {
      find(`to-${part}`, HTMLElement).hidden = !isOffered;
      if (!isOffered && part === current) show("play");
    }
    find("moderation", HTMLElement).hidden = !moderation.allowed;
  }

  for (const button of buttons) button.onclick = () => pick(button.value);
  show("play");
  chats.opened.listen(() => phone.matches && show("chat"));
  phone.onchange = () => show(PHONE_PARTS.includes(current) ? "play" : current);
  client.on("state", offerParts);
  redrawOn(
    [queues, party, guilds, board, rewards, nearby].map(({ changed }) => changed),
    offerParts,
  );

  let seatedIn = seat.room?.id;
  let state = seat.room?.state;
  seat.on("change", () => {
    if (seat.room && seat.room.id !== seatedIn) show("play");
    seatedIn = seat.room?.id;
    if (seat.room?.state === "playing" && state !== "playing" && !isTyping()) show("play");
    state = seat.room?.state;
  });

  let partyId = client.myParty?.id;
  client.on("party", (joined) => {
    if (joined && joined.id !== partyId && !PARTS_WITH_PARTY.includes(current)) show("play");
    partyId = joined?.id;
  });

  redrawOn([conversations, inbox], () =>
    setBadge("social-badge", conversations.unread + inbox.items.length),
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
