/** @import { Client, Guild, JoinRule, User } from "../lobbyd.js" */
import { el } from "../shared/dom.js";
import { ask, choice, labelled } from "./ask.js";
import { words } from "./dom.js";
import { DURATIONS, reasonInput } from "./moderation-forms.js";

const JOIN_RULES = {
  Anybody: "open",
  "Those whom an officer accepts": "apply",
  "Only those who are invited": "invite",
};

/** @param {Guild} [guild] */
function guildFields(guild) {
  const text = { autocomplete: "off", dir: "auto" };
  const required = { required: true, pattern: ".*\\S.*" };
  const name = el("input", { ...text, ...required, maxlength: 32, value: guild?.name });
  const tag = el("input", { ...text, maxlength: 6, value: guild?.tag });
  const join = choice(JOIN_RULES, guild?.join);
  const notice = el("input", { ...text, maxlength: 500, value: guild?.notice });
  return {
    ofLeader: [
      labelled("Guild name", name),
      labelled("Tag (optional)", tag),
      labelled("Who can join", join),
    ],
    notice: labelled("Notice for members", notice),
    read: () => ({
      name: name.value.trim(),
      tag: tag.value.trim(),
      join: /** @type {JoinRule} */ (join.value),
      notice: notice.value.trim(),
    }),
  };
}

/** @param {Client} client */
export function askToCreateGuild(client) {
  const { ofLeader, notice, read } = guildFields();
  ask({
    title: ["Create a guild"],
    fields: [...ofLeader, notice],
    verb: "Create",
    act: () => client.guild.create(read()),
  });
}

/**
 * @param {Client} client
 * @param {Guild} guild
 */
export function askToEditGuild(client, guild) {
  const { ofLeader, notice, read } = guildFields(guild);
  const before = new Map(Object.entries(read()));
  // Only what was changed here, so that another officer's change stays.
  const changes = () => Object.entries(read()).filter(([key, value]) => value !== before.get(key));
  ask({
    title: ["Edit ", words("name", guild.name)],
    fields: [...(guild.leader === client.me?.id ? ofLeader : []), notice],
    verb: "Save",
    act: () => changes().length > 0 && client.guild.edit(Object.fromEntries(changes())),
  });
}

/**
 * @param {Client} client
 * @param {Guild} guild
 */
export function askToLeaveGuild(client, { name, leader, members }) {
  const ofLeader = members > 1 ? "Another member becomes its leader." : "The guild ends with that.";
  const effect = leader === client.me?.id ? ofLeader : "You lose your role, and its chat.";
  confirm("Leave", name, effect, () => client.guild.leave());
}

/**
 * @param {Client} client
 * @param {Guild} guild
 */
export function askToDisband(client, { name }) {
  const effect = "The guild ends for all its members. This cannot be undone.";
  confirm("Disband", name, effect, () => client.guild.disband());
}

/**
 * @param {Client} client
 * @param {User} user
 */
export function askToKick(client, { id, name }) {
  const effect = "For a while, only an invitation lets them back.";
  confirm("Kick", name, effect, () => client.guild.kick({ user: id }));
}

/**
 * @param {Client} client
 * @param {User} user
 */
export function askToHandOver(client, { id, name }) {
  const effect = "They become the guild's leader, and you an officer.";
  confirm("Promote", name, effect, () => client.guild.setRole({ user: id, role: "leader" }));
}

/**
 * @param {Client} client
 * @param {User} user
 * @param {string} channel The guild's.
 */
export function askToMuteInGuild(client, user, channel) {
  const [length, reason] = [choice(DURATIONS), reasonInput()];
  ask({
    title: ["Mute ", words("name", user.name), " in the guild"],
    fields: [labelled("For how long", length), labelled("Reason (the guild sees it)", reason)],
    verb: "Mute",
    act: () =>
      client.mod.mute({
        user: user.id,
        channel,
        duration_ms: Number(length.value) || undefined,
        reason: reason.value || undefined,
      }),
    done: "Muted.",
  });
}

/**
 * @param {string} verb
 * @param {string} name Of the guild or the player.
 * @param {string} effect
 * @param {() => unknown} act
 */
function confirm(verb, name, effect, act) {
  ask({ title: [`${verb} `, words("name", name), "?"], fields: [el("p", {}, effect)], verb, act });
}
