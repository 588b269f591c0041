// The dialogs that mute, ban and lift, which several views share.
/** @import { Api } from "../api.js" */
/** @import { Place } from "../parts/place.js" */
/** @import { Sanction, Standing, User } from "../types.js" */
import { ApiError, asApiError } from "../api.js";
import { ask } from "../parts/ask.js";
import { el, setText, uniqueId } from "../../shared/dom.js";
import { field, select } from "../parts/form.js";
import { formatSpan } from "../parts/format.js";
import { code, written } from "../parts/labels.js";
import { drawPlace } from "../parts/place.js";
import { toast } from "../parts/toast.js";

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

const SHOWN_TO_PLAYER = "The player is shown the reason, and when this ends.";

/** @param {string} [hint] */
export function reasonField(hint) {
  const input = el("input", { maxlength: 200, autocomplete: "off" });
  return { root: field("Reason (optional)", input, hint), read: () => input.value.trim() || null };
}

/**
 * @param {Api} api
 * @param {string} user
 * @returns {Promise<Standing>}
 */
export const readStanding = (api, user) => api.get("/mod/sanctions", { user });

/**
 * The API acts on any id, and the page only on a player who exists.
 *
 * @param {Api} api
 * @param {User} user
 * @returns {Promise<Standing | null>} Null once the operator has been told why not.
 */
export async function findPlayer(api, { id, name }) {
  try {
    const standing = await readStanding(api, id);
    if (standing.known) return standing;
    toast(["lobbyd has no record of ", written(name), ", so nothing was done."], "trouble");
  } catch (error) {
    toast([asApiError(error).message], "trouble");
  }
  return null;
}

/**
 * Names are not unique, so a dialog shows the id too.
 *
 * @param {User} user
 */
export const identity = (user) => el("p", { class: "quote" }, code(user.id));

/**
 * A duration. A new sanction replaces the one in force, so one that ends sooner needs consent.
 *
 * @param {number} presetMs
 * @param {string} state Such as "banned".
 * @param {() => Sanction | null | undefined} inForce
 */
function durationField(presetMs, state, inForce) {
  const choice = select(DURATIONS);
  choice.value = String(presetMs);
  const warning = el("p", { class: "banner", role: "status", id: uniqueId() });
  const shorten = el("input", { type: "checkbox", required: true, "aria-describedby": warning.id });
  const consent = el("label", { class: "check" }, shorten, "Shorten it to this duration");

  function update() {
    const until = inForce()?.until;
    const leftMs = until === undefined ? 0 : (until ?? Infinity) - Date.now();
    const left = until === null ? "good" : `another ${formatSpan(leftMs)}`;
    setText(warning, leftMs > 0 ? `They are already ${state} for ${left}.` : "");
    shorten.disabled = consent.hidden = leftMs <= (Number(choice.value) || Infinity);
    shorten.checked = false;
  }
  choice.addEventListener("change", update);
  update();
  return {
    parts: [field("Duration", choice), warning, consent],
    update,
    read: () => ({ duration_ms: Number(choice.value) || null, keep_longer: !shorten.checked }),
  };
}

/**
 * @param {Api} api
 * @param {"mute" | "ban"} kind
 * @param {Standing} standing Read again if somebody has imposed a longer one meanwhile.
 * @param {() => void} onChange
 */
function imposer(api, kind, standing, onChange) {
  const write = api.writer();
  return async (/** @type {object} */ terms) => {
    try {
      await write("POST", `/mod/${kind}`, { user: standing.user.id, ...terms });
    } catch (error) {
      if (asApiError(error).reason !== "would_shorten") throw error;
      Object.assign(standing, await readStanding(api, standing.user.id));
      onChange();
      throw new ApiError("conflict", `somebody has just imposed a longer ${kind}.`);
    }
  };
}

/**
 * @param {Api} api
 * @param {User} user
 * @param {Place | null} place Offered as the only place where it holds.
 */
export async function askToMute(api, user, place = null) {
  const standing = await findPlayer(api, user);
  if (!standing) return;
  const where = select([["Everywhere", ""]]);
  if (place && place.room !== null) {
    where.add(new Option(el("p", {}, "Only in ", ...drawPlace(place)).textContent, place.channel));
  }
  const channel = () => where.value || null;
  const inForce = () => standing.mutes.find((mute) => mute.channel === channel());
  const [duration, reason] = [
    durationField(HOUR_MS, "muted", inForce),
    reasonField(SHOWN_TO_PLAYER),
  ];
  where.addEventListener("change", duration.update);
  const impose = imposer(api, "mute", standing, duration.update);
  await ask({
    title: ["Mute ", written(user.name), "?"],
    effect: "They stay connected and can read, but cannot write.",
    body: [
      identity(user),
      where.length > 1 && field("Where", where),
      ...duration.parts,
      reason.root,
    ],
    verb: "Mute",
    harmful: true,
    act: () => impose({ channel: channel(), ...duration.read(), reason: reason.read() }),
    done: ["Muted ", written(user.name)],
  });
}

/**
 * @param {Api} api
 * @param {User} user
 */
export async function askToBan(api, user) {
  const standing = await findPlayer(api, user);
  if (!standing) return;
  const duration = durationField(24 * HOUR_MS, "banned", () => standing.ban);
  const reason = reasonField(SHOWN_TO_PLAYER);
  const address = user.id.startsWith("guest:") ? addressField() : null;
  const impose = imposer(api, "ban", standing, duration.update);
  await ask({
    title: ["Ban ", written(user.name), "?"],
    effect: "They are disconnected, lose their seat and cannot log in until the ban ends.",
    body: [identity(user), ...duration.parts, reason.root, address?.root],
    verb: "Ban",
    harmful: true,
    act: () => impose({ ...duration.read(), reason: reason.read(), address: address?.read() }),
    done: ["Banned ", written(user.name)],
  });
}

function addressField() {
  const effect = el("p", { class: "aside", id: uniqueId() });
  const box = el("input", { type: "checkbox", checked: true, "aria-describedby": effect.id });
  const explain = () => {
    effect.textContent = box.checked
      ? "Nobody there can become a new guest while the ban lasts. Other players there still log in."
      : "They can come back at once as a new guest, under the same name.";
  };
  box.addEventListener("change", explain);
  explain();
  const label = el("label", { class: "check" }, box, "Also ban new guests at their address");
  return { root: el("div", { class: "field" }, label, effect), read: () => box.checked };
}

/**
 * @param {Api} api
 * @param {"mute" | "ban"} kind
 * @param {Sanction} sanction
 */
export function askToLift(api, kind, { user, channel }) {
  const write = api.writer();
  return ask({
    title: [`Lift the ${kind} on `, written(user.name), "?"],
    effect:
      kind === "ban"
        ? "They can log in again at once."
        : "This mute ends at once. Any other stays.",
    body: [identity(user)],
    verb: "Lift",
    act: () => write("POST", `/mod/un${kind}`, { user: user.id, channel: channel ?? undefined }),
    done: [`Lifted the ${kind} on `, written(user.name)],
  });
}
