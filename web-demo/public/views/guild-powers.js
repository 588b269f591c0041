/** @import { GuildMember, Message, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { askToHandOver, askToKick, askToMuteInGuild } from "./guild-forms.js";
import { askToDelete } from "./moderation-forms.js";

/** @typedef {{ text: string, act: () => unknown, done?: string, class?: string }} Power */

/** @param {GuildMember} member */
export function isMuted({ muted_until }) {
  return (muted_until ?? 0) > Date.now();
}

/**
 * What the player can do about somebody as an officer of their guild.
 *
 * @param {Lobby} lobby
 * @param {User} user
 * @param {Message | undefined} message
 * @returns {Power[]}
 */
export function guildPowers({ client, guilds, moderation }, user, message) {
  const { own } = guilds;
  if (!own || !guilds.isOfficer) return [];
  const [member, channel, target] = [guilds.member(user.id), `guild:${own.id}`, { user: user.id }];
  /** @type {Power[]} */
  const powers = [];

  if (!member && user.id !== "") {
    const act = () => guilds.refreshAfter(client.guild.invite(target));
    powers.push({ text: "Invite to guild", act, done: "Invitation sent." });
  }
  if (member && guilds.role === "leader" && guilds.outranks(user.id)) {
    const role = member.role === "member" ? "officer" : "member";
    powers.push(
      { text: `Make ${role}`, act: () => client.guild.setRole({ ...target, role }) },
      { text: "Make leader", act: () => askToHandOver(client, user) },
    );
  }
  // A moderator has these among their own, and the server takes their mute for a moderator's.
  if (!moderation.allowed && message?.channel === channel) {
    const act = () => askToDelete(moderation, message);
    powers.push({ text: "Delete message", act, class: "danger" });
  }
  if (!member || !guilds.outranks(user.id)) return powers;
  if (!moderation.allowed && isMuted(member)) {
    const act = () => client.mod.unmute({ ...target, channel });
    powers.push({ text: "Unmute in guild", act, done: "Unmuted." });
  } else if (!moderation.allowed) {
    const act = () => askToMuteInGuild(client, user, channel);
    powers.push({ text: "Mute in guild", act, class: "danger" });
  }
  return [
    ...powers,
    { text: "Kick from guild", act: () => askToKick(client, user), class: "danger" },
  ];
}
