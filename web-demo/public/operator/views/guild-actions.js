// The dialogs that change a guild.
/** @import { Api } from "../api.js" */
/** @import { Guild, GuildMember } from "../types.js" */
import { el } from "../../shared/dom.js";
import { path } from "../api.js";
import { ask } from "../parts/ask.js";
import { field } from "../parts/form.js";
import { plural } from "../parts/format.js";
import { code, written } from "../parts/labels.js";

/**
 * @param {Api} api
 * @param {Guild} guild
 */
export function askToRename(api, guild) {
  const write = api.writer();
  const name = el("input", { required: true, dir: "auto", value: guild.name });
  const tag = el("input", { dir: "auto", value: guild.tag });
  // The guild's log records each field that is sent.
  const ifChanged = (/** @type {HTMLInputElement} */ { value, defaultValue }) =>
    value === defaultValue ? undefined : value;
  return ask({
    title: ["Rename ", written(guild.name)],
    effect: "The word filter does not apply to you. Its leader can rename it again.",
    body: [
      field("Name", name, "At most 32 characters."),
      field("Tag", tag, "Optional. At most 6 characters."),
    ],
    verb: "Rename",
    act: () =>
      write("PATCH", path`/guilds/${guild.id}`, { name: ifChanged(name), tag: ifChanged(tag) }),
    done: ["Guild renamed"],
  });
}

/**
 * @param {Api} api
 * @param {Guild} guild
 */
export function askToClearNotice(api, { id, name, notice }) {
  const write = api.writer();
  return ask({
    title: ["Clear the notice of ", written(name), "?"],
    effect: "lobbyd keeps no copy. The guild’s officers can write another.",
    body: [el("p", { class: "quote" }, written(notice))],
    verb: "Clear notice",
    harmful: true,
    act: () => write("PATCH", path`/guilds/${id}`, { notice: "" }),
    done: ["Notice cleared"],
  });
}

/**
 * @param {Api} api
 * @param {Guild} guild
 */
export function askToDisband(api, { id, name, members }) {
  const write = api.writer();
  return ask({
    title: ["Disband ", written(name), "?"],
    effect: `It ends for its ${plural(members, "member")}, and its log is deleted. This cannot be undone.`,
    body: [el("p", { class: "quote" }, code(id))],
    verb: "Disband",
    harmful: true,
    act: () => write("DELETE", path`/guilds/${id}`),
    done: ["Disbanded ", written(name)],
  });
}

/**
 * @param {Api} api
 * @param {string} guild
 * @param {GuildMember} member
 */
export function askToKick(api, guild, { id, name, role }) {
  const write = api.writer();
  const succession = " Another member becomes the leader. If there is none, the guild ends.";
  return ask({
    title: ["Kick ", written(name || id), "?"],
    effect: `For a while, they need an invitation to come back.${role === "leader" ? succession : ""}`,
    verb: "Kick",
    harmful: true,
    act: () => write("DELETE", path`/guilds/${guild}/members/${id}`),
    done: ["Kicked ", written(name || id)],
  });
}

/**
 * @param {Api} api
 * @param {string} guild
 * @param {GuildMember} member
 */
export function askToHandOver(api, guild, { id, name }) {
  const write = api.writer();
  return ask({
    title: ["Hand the guild over to ", written(name || id), "?"],
    effect: "Its present leader becomes an officer.",
    verb: "Make leader",
    act: () => write("PUT", path`/guilds/${guild}/members/${id}`, { role: "leader" }),
    done: [written(name || id), " leads the guild"],
  });
}
