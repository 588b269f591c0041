// The dialogs that mute and ban, which reports and a player's page share.
/** @import { Api } from "../api.js" */
/** @import { User } from "../types.js" */
import { ask } from "../parts/ask.js";
import { el } from "../parts/dom.js";
import { field, select } from "../parts/form.js";
import { code, written } from "../parts/labels.js";

const HOUR_MS = 3_600_000;
/** @type {[string, string][]} */
const DURATIONS = [
  ["10 minutes", String(HOUR_MS / 6)],
  ["1 hour", String(HOUR_MS)],
  ["1 day", String(24 * HOUR_MS)],
  ["1 week", String(7 * 24 * HOUR_MS)],
  ["30 days", String(30 * 24 * HOUR_MS)],
  ["For good", ""],
];

export function reasonField() {
  const input = el("input", { maxlength: 200, autocomplete: "off" });
  return { root: field("Reason (optional)", input), read: () => input.value.trim() || null };
}

/** @param {number} presetMs */
function durationField(presetMs) {
  const choice = select(DURATIONS);
  choice.value = String(presetMs);
  return { root: field("Duration", choice), read: () => Number(choice.value) || null };
}

/**
 * Names are not unique, so a dialog shows the id too.
 *
 * @param {User} user
 */
export const identity = (user) => el("p", { class: "quote" }, code(user.id));

/**
 * @param {Api} api
 * @param {User} user
 * @param {string | null} channel Offered as the only place where it holds.
 */
export function askToMute(api, user, channel = null) {
  const [write, duration, reason] = [api.writer(), durationField(HOUR_MS), reasonField()];
  const where = select([["Everywhere", ""]]);
  if (channel) where.add(new Option(`Only in ${channel}`, channel));
  return ask({
    title: ["Mute ", written(user.name), "?"],
    effect: "They stay connected and can read, but cannot write.",
    body: [identity(user), duration.root, channel && field("Where", where), reason.root],
    verb: "Mute",
    harmful: true,
    act: () =>
      write("POST", "/mod/mute", {
        user: user.id,
        channel: where.value || null,
        duration_ms: duration.read(),
        reason: reason.read(),
      }),
    done: ["Muted ", written(user.name)],
  });
}

/**
 * @param {Api} api
 * @param {User} user
 */
export function askToBan(api, user) {
  const [write, duration, reason] = [api.writer(), durationField(24 * HOUR_MS), reasonField()];
  const address = el("input", { type: "checkbox" });
  const addressField = el("label", { class: "check" }, address, "Also ban guests at their address");
  return ask({
    title: ["Ban ", written(user.name), "?"],
    effect: "They are disconnected, lose their seat and cannot log in.",
    body: [
      identity(user),
      duration.root,
      reason.root,
      user.id.startsWith("guest:") && addressField,
    ],
    verb: "Ban",
    harmful: true,
    act: () =>
      write("POST", "/mod/ban", {
        user: user.id,
        duration_ms: duration.read(),
        reason: reason.read(),
        address: address.checked || null,
      }),
    done: ["Banned ", written(user.name)],
  });
}
