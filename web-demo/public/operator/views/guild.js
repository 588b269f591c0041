// One guild's page.
/** @import { Api } from "../api.js" */
/** @import { Guild } from "../types.js" */
import { button, el, setText } from "../../shared/dom.js";
import { patchChildren } from "../../shared/patch.js";
import { asApiError, path } from "../api.js";
import { actions } from "../parts/form.js";
import { formatCount, plural, spellOutControls } from "../parts/format.js";
import {
  aside,
  code,
  gauge,
  hashOf,
  relativeTime,
  tag,
  userLink,
  written,
} from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { askToClearNotice, askToDisband, askToRename } from "./guild-actions.js";
import { guildLogPanel } from "./guild-log.js";
import { membersPanel } from "./guild-members.js";

const JOIN_RULES = { open: "Open", apply: "By application", invite: "By invitation" };

/** @param {Guild} guild */
const drawTag = (guild) => guild.tag && el("span", { class: "tag" }, written(guild.tag));

/** @param {Guild} guild */
export function guildTitle(guild) {
  const link = el("a", { href: hashOf("guilds", guild.id) }, written(guild.name));
  return el("div", {}, el("b", {}, link), " ", drawTag(guild));
}

/** @param {Guild} guild */
export const drawSize = ({ members, max_members }) =>
  gauge(`${formatCount(members)}/${formatCount(max_members)}`, members / max_members);

/** @param {Guild} guild */
export const drawJoinRule = ({ join, applications }) => [
  tag(JOIN_RULES[join], join === "open" ? "good" : ""),
  applications > 0 && aside(`${plural(applications, "player")} waiting`),
];

/**
 * @param {Api} api
 * @param {string} id
 */
export function guildPage(api, id) {
  /** @type {Guild | undefined} */
  let guild;
  /** Counts requests, so that a late answer does not replace a newer one. */
  let [asked, answered] = [0, 0];

  /** @param {(api: Api, guild: Guild) => Promise<unknown>} askTo */
  const change = (askTo) => () => guild && askTo(api, guild).then(refresh);
  const clear = button("Clear notice", change(askToClearNotice), needs("moderate"));
  const disband = button("Disband", change(askToDisband), {
    class: "harmful",
    ...needs("moderate"),
  });
  const buttons = actions(button("Rename", change(askToRename), needs("moderate")), clear, disband);
  const facts = table((/** @type {Guild} */ each) => each.id, {
    Leader: ({ leader }) => userLink({ id: leader }),
    Size: drawSize,
    Joining: drawJoinRule,
    Created: ({ created }) => relativeTime(created),
  });
  const texts = el("div", { class: "guild-texts" });
  const summary = el("div", { class: "toolbar padded" }, aside(code(id)), buttons);
  const details = el("div", { class: "guild-facts" }, summary, facts.root, texts);
  const warning = el("p", { class: "banner" });
  const gone = blank("guilds", "This guild has ended", "Or there never was one with this id.");
  const { root: main, heading } = panel("Guild", warning, details, gone);
  const [members, log] = [membersPanel(api, id, refresh), guildLogPanel(api, id)];
  details.hidden = gone.hidden = members.root.hidden = log.root.hidden = true;

  async function refresh() {
    const request = ++asked;
    try {
      /** @type {{ guild: Guild }} */
      const answer = await api.get(path`/guilds/${id}`);
      if (request < answered) return;
      answered = request;
      show(answer.guild);
      await Promise.all([members.refresh(), log.refresh()]);
    } catch (error) {
      const { reason, message } = asApiError(error);
      if (request < answered) return;
      if (reason !== "no_such_guild") return setText(warning, message);
      answered = request;
      if (root.contains(document.activeElement)) heading.focus();
      show(undefined);
    }
  }

  /** @param {Guild | undefined} latest */
  function show(latest) {
    guild = latest;
    setText(warning, "");
    details.hidden = members.root.hidden = log.root.hidden = !guild;
    gone.hidden = Boolean(guild);
    if (!guild) return;
    patchChildren(heading, [el("span", {}, written(guild.name), " ", drawTag(guild))]);
    facts.show([guild]);
    patchChildren(texts, drawTexts(guild));
    if (!guild.notice && document.activeElement === clear) heading.focus();
    clear.hidden = !guild.notice;
  }

  const back = el("p", {}, el("a", { href: "#guilds" }, "All guilds"));
  const root = el("div", { class: "stack detail" }, back, main, members.root, log.root);
  return { root, heading, refresh };
}

/** @param {Guild} guild */
function drawTexts({ notice, meta }) {
  const json = spellOutControls(JSON.stringify(meta));
  const quoted = notice ? el("p", { class: "quote" }, written(notice)) : el("p", {}, "None");
  const texts = [el("div", {}, aside("Notice"), quoted)];
  return json === "{}" ? texts : [...texts, el("div", {}, aside("Meta"), code(json))];
}
