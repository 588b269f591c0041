// One player's page.
/** @import { Api } from "../api.js" */
/** @import { Connection, Presence, Room, Standing, Whereabouts } from "../types.js" */
import { patchChildren } from "../../shared/patch.js";
import { asApiError, path } from "../api.js";
import { button, el, setText } from "../../shared/dom.js";
import { actions } from "../parts/form.js";
import { plural } from "../parts/format.js";
import { aside, code, hashOf, relativeTime, roomLink, tag, written } from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { itemPanels } from "./items.js";
import { linksPanel } from "./links.js";
import { askToBan, askToMute, readStanding } from "./moderate.js";
import { pastMatchesPanel } from "./past-matches.js";
import { penaltiesPanel } from "./penalties.js";
import { playerGuildPanel } from "./player-guild.js";
import { ratingsPanel } from "./ratings.js";
import { sanctionRows, sanctionTable } from "./sanctions.js";
import { savesPanel } from "./saves.js";

/** A room's, a party's or a whisper's has a name that says nothing. */
const NAMED_CHANNEL = /^(public|system|group):/;

/**
 * @param {Api} api
 * @param {string} id
 */
export function playerPage(api, id) {
  let user = { id, name: id };
  /** Counts requests, so that a late answer does not replace a newer one. */
  let [asked, answered] = [0, 0];
  const name = written(id);
  const presence = el("div");
  const warning = el("p", { class: "banner" });
  const inForce = sanctionTable(api, refresh, {
    "In force": ({ kind }) => (kind === "ban" ? tag("Banned", "bad") : tag("Muted", "warn")),
  });
  const connections = table((/** @type {Connection & { key: string }} */ { key }) => key, {
    "Connected from": ({ address }) => code(address),
    Node: ({ node }) => code(node),
    Channels: ({ channels }) => drawChannels(channels),
  });
  const buttons = actions(
    el("a", { class: "button", href: hashOf("reports", id) }, "Their reports"),
    el("a", { class: "button", href: hashOf("notice", id), ...needs("moderate") }, "Send a notice"),
    button("Mute", () => askToMute(api, user).then(refresh), needs("moderate")),
    button("Ban", () => askToBan(api, user).then(refresh), {
      class: "harmful",
      ...needs("moderate"),
    }),
  );
  const about = el("div", {}, presence, aside(code(id)));
  const summary = el("div", { class: "toolbar padded" }, about, buttons);
  const unknown = blank("players", "No such player", "lobbyd has no record of this id.");
  const parts = [summary, unknown, inForce.root, connections.root];
  for (const part of parts) part.hidden = true;
  const { root: main, heading } = panel("", warning, ...parts);
  const panels = [
    penaltiesPanel,
    playerGuildPanel,
    ratingsPanel,
    linksPanel,
    itemPanels,
    savesPanel,
    pastMatchesPanel,
  ].map((open) => open(api, id));
  heading.append(name);

  async function refresh() {
    const request = ++asked;
    try {
      const standing = await readStanding(api, id);
      const [bans, mutes, whereabouts] = await Promise.all([
        sanctionRows(api, "ban", standing.ban ? [standing.ban] : []),
        sanctionRows(api, "mute", standing.mutes),
        standing.known ? locate(api, id) : null,
      ]);
      if (request < answered) return;
      answered = request;
      inForce.show([...bans, ...mutes]);
      inForce.root.hidden = !bans.length && !mutes.length;
      show(standing, whereabouts);
    } catch (error) {
      setText(warning, asApiError(error).message);
    }
  }

  /**
   * @param {Standing} standing
   * @param {Awaited<ReturnType<typeof locate>> | null} whereabouts
   */
  function show(standing, whereabouts) {
    const { connections: sockets = [], silent = [] } = whereabouts ?? {};
    user = standing.user;
    setText(name, user.name);
    unknown.hidden = standing.known;
    summary.hidden = !standing.known;
    if (whereabouts) patchChildren(presence, [el("span", {}, ...describe(whereabouts))]);
    connections.show(sockets.map((each, index) => ({ ...each, key: String(index) })));
    connections.root.hidden = !sockets.length;
    const unseen = `No answer from ${silent.join(", ")}. Connections there are not shown.`;
    setText(warning, silent.length ? unseen : "");
  }

  return {
    id,
    root: el("div", { class: "stack" }, main, ...panels.map(({ root }) => root)),
    heading,
    refresh: () => Promise.all([refresh(), ...panels.map((each) => each.refresh())]),
  };
}

/**
 * @param {Api} api
 * @param {string} id
 */
async function locate(api, id) {
  /** @type {[Presence, Whereabouts, { room: Room | null }]} */
  const [{ online, last_seen }, { connections, silent }, { room }] = await Promise.all([
    api.get(path`/users/${id}`),
    api.get(path`/users/${id}/connections`),
    api.get(path`/users/${id}/room`),
  ]);
  return { online, last_seen, connections, silent, room };
}

/** @param {Awaited<ReturnType<typeof locate>>} whereabouts */
function describe({ online, last_seen, connections, room }) {
  const seat = room ? [", in the room ", roomLink(room)] : [];
  if (online)
    return [tag("Online", "good"), ` ${plural(connections.length, "connection")}`, ...seat];
  const seen = last_seen === null ? [] : [" last seen ", relativeTime(last_seen)];
  return [tag("Offline"), ...seen, ...seat];
}

/** @param {string[]} channels */
function drawChannels(channels) {
  const named = channels.filter((channel) => NAMED_CHANNEL.test(channel));
  const others = channels.length - named.length;
  const rest = others ? plural(others, "private chat") : !named.length && "None";
  const note = rest && el("span", { class: "faint" }, rest);
  return el("div", { class: "names" }, ...named.map(code), note);
}
