/** @import { Fields, Message, Sanction, User } from "../lobbyd.js" */
/** @import { Moderation } from "../state/moderation.js" */
import { LobbydError } from "../lobbyd.js";
import { el } from "../shared/dom.js";
import { ask, choice, labelled } from "./ask.js";
import { words } from "./dom.js";
import { channelTitle, drawText } from "./format.js";
import { drawInForce, drawUnknownId } from "./in-force.js";

const MINUTE = 60_000;
export const DURATIONS = {
  "10 minutes": 10 * MINUTE,
  "1 hour": 60 * MINUTE,
  "1 day": 24 * 60 * MINUTE,
  "1 week": 7 * 24 * 60 * MINUTE,
  "Until lifted": 0,
};
const INTERVALS = { Off: 0, "5 seconds": 5000, "30 seconds": 30_000, "5 minutes": 5 * MINUTE };

export const reasonInput = () => el("input", { maxlength: 200, autocomplete: "off" });

/** @param {Message} message */
const quote = (message) => el("blockquote", {}, drawText(message));

/**
 * @param {Moderation} moderation
 * @param {User} user
 * @param {Message} [message] Without one, the report is of the player.
 */
export function askToReport(moderation, user, message) {
  const reason = reasonInput();
  const subject = message
    ? { channel: message.channel, target: message.cursor }
    : { user: user.id };
  ask({
    title: ["Report ", words("name", user.name)],
    fields: [message !== undefined && quote(message), labelled("Reason", reason)],
    verb: "Report",
    act: () => moderation.report({ ...subject, reason: reason.value || undefined }),
    done: "Reported. A moderator will take a look.",
  });
}

/**
 * @param {Moderation} moderation
 * @param {Message} message
 */
export function askToDelete(moderation, message) {
  const reason = reasonInput();
  const { channel, cursor: target } = message;
  ask({
    title: ["Delete for everybody"],
    fields: [quote(message), labelled("Reason", reason)],
    verb: "Delete",
    act: () => moderation.delete({ channel, target, reason: reason.value || undefined }),
    done: "Deleted.",
  });
}

/**
 * @param {Moderation} moderation
 * @param {User} user
 * @param {string | null} channel Offered as a narrower choice than everywhere.
 */
export async function askToMute(moderation, user, channel) {
  // A room ends, and one whisper is soon followed by another, so only a lasting channel is the default.
  const isLasting = /^(public|group|guild):/.test(channel ?? "");
  const where = choice(
    { ...(channel && { [`Only in ${channelTitle(channel)}`]: channel }), Everywhere: "" },
    (isLasting && channel) || "",
  );
  const penalty = await penaltyFields(moderation, user, "Muted", where);
  ask({
    title: ["Mute ", words("name", user.name)],
    fields: [penalty.inForce, labelled("Where", where), ...penalty.fields],
    verb: "Mute",
    act: () =>
      penalty.impose((terms) => moderation.mute({ ...terms, channel: where.value || undefined })),
    done: "Muted.",
  });
}

/**
 * @param {Moderation} moderation
 * @param {User} user
 */
export async function askToBan(moderation, user) {
  const penalty = await penaltyFields(moderation, user, "Banned");
  const hasAddress = user.id.startsWith("guest:") && (penalty.known || penalty.coversAddress);
  const address = el("input", { type: "checkbox", checked: hasAddress });
  const effect = el("p", { class: "note", "aria-live": "polite" });
  function showEffect() {
    const ofAddress = address.checked
      ? "Nobody at their address can become a new guest. Those who already play there can stay."
      : "They can come back at once as a new guest.";
    effect.textContent = `They are disconnected and cannot sign in. ${hasAddress ? ofAddress : ""}`;
  }
  address.onchange = showEffect;
  showEffect();
  ask({
    title: ["Ban ", words("name", user.name)],
    fields: [
      penalty.inForce,
      ...penalty.fields,
      hasAddress && labelled("Also ban their address", address),
      effect,
    ],
    verb: "Ban",
    act: () =>
      penalty.impose((terms) =>
        moderation.ban({ ...terms, address: address.checked || undefined }),
      ),
    done: "Banned.",
  });
}

/**
 * @param {Moderation} moderation
 * @param {string} channel
 */
export function askForSlowMode(moderation, channel) {
  const interval = choice(INTERVALS, INTERVALS["30 seconds"]);
  const length = choice(DURATIONS);
  ask({
    title: [`Slow mode in ${channelTitle(channel)}`],
    fields: [labelled("Wait between messages", interval), labelled("For how long", length)],
    verb: "Apply",
    act: () => {
      const interval_ms = Number(interval.value);
      const duration_ms = (interval_ms && Number(length.value)) || undefined;
      return moderation.slow({ channel, interval_ms, duration_ms });
    },
    done: "Slow mode changed.",
  });
}

/**
 * What the forms of a mute and a ban share. The server refuses to shorten the one in force unless
 * the box for that is ticked, also if another moderator has imposed it since the form opened.
 *
 * @param {Moderation} moderation
 * @param {User} user
 * @param {"Muted" | "Banned"} verb
 * @param {HTMLSelectElement} [where] A mute's channel.
 */
async function penaltyFields(moderation, user, verb, where) {
  const length = choice(DURATIONS);
  const reason = reasonInput();
  const inForce = el("div", { class: "fields" });
  const shorten = el("input", { type: "checkbox" });
  const shortenRow = labelled("Shorten the one in force", shorten);
  /** @type {Sanction[]} */
  let sanctions = [];

  async function read() {
    const { known, ban, mutes } = await moderation.sanctionsOf(user.id);
    sanctions = verb === "Muted" ? mutes : ban ? [ban] : [];
    const lines = sanctions.map((sanction) => drawInForce(verb, sanction));
    inForce.replaceChildren(...(known ? [] : [drawUnknownId()]), ...lines);
    inForce.hidden = !inForce.hasChildNodes();
    offerToShorten();
    return { known, coversAddress: ban?.address ?? false };
  }

  function offerToShorten() {
    const replaced = sanctions.find(({ channel }) => (channel ?? "") === (where?.value ?? ""));
    const end = Date.now() + (Number(length.value) || Infinity);
    shortenRow.hidden = !replaced || (replaced.until ?? Infinity) <= end;
    shorten.checked &&= !shortenRow.hidden;
  }
  for (const control of [length, where]) control?.addEventListener("change", offerToShorten);

  /** @param {(terms: Omit<Fields<"mod.mute">, "channel">) => Promise<void>} send */
  async function impose(send) {
    try {
      await send({
        user: user.id,
        duration_ms: Number(length.value) || undefined,
        reason: reason.value || undefined,
        keep_longer: !shorten.checked,
      });
    } catch (error) {
      if (error instanceof LobbydError && error.reason === "would_shorten") {
        await read();
        // This browser's clock may be wrong.
        shortenRow.hidden = false;
      }
      throw error;
    }
  }

  const fields = [
    labelled("For how long", length),
    shortenRow,
    labelled("Reason (the player sees it)", reason),
  ];
  return { ...(await read()), inForce, fields, impose };
}
