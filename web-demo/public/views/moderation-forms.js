/** @import { Message, User } from "../lobbyd.js" */
/** @import { Moderation } from "../state/moderation.js" */
import { ask, choice, labelled } from "./ask.js";
import { make, words } from "./dom.js";
import { channelTitle, drawText } from "./format.js";

const MINUTE = 60_000;
const DURATIONS = {
  "10 minutes": 10 * MINUTE,
  "1 hour": 60 * MINUTE,
  "1 day": 24 * 60 * MINUTE,
  "1 week": 7 * 24 * 60 * MINUTE,
  "Until lifted": 0,
};
const INTERVALS = { Off: 0, "5 seconds": 5000, "30 seconds": 30_000, "5 minutes": 5 * MINUTE };

const reasonInput = () => make("input", { maxLength: 200, autocomplete: "off" });

/** @param {Message} message */
const quote = (message) => make("blockquote", {}, drawText(message));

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
export function askToMute(moderation, user, channel) {
  const where = choice({
    ...(channel && { [`In ${channelTitle(channel)}`]: channel }),
    Everywhere: "",
  });
  const penalty = penaltyFields(user);
  ask({
    title: ["Mute ", words("name", user.name)],
    fields: [labelled("Where", where), ...penalty.fields],
    verb: "Mute",
    act: () => moderation.mute({ ...penalty.read(), channel: where.value || undefined }),
    done: "Muted.",
  });
}

/**
 * @param {Moderation} moderation
 * @param {User} user
 */
export function askToBan(moderation, user) {
  const address = make("input", { type: "checkbox" });
  const penalty = penaltyFields(user);
  const isGuest = user.id.startsWith("guest:");
  ask({
    title: ["Ban ", words("name", user.name)],
    fields: [...penalty.fields, isGuest && labelled("Also every guest at their address", address)],
    verb: "Ban",
    act: () => moderation.ban({ ...penalty.read(), address: address.checked || undefined }),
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

/** @param {User} user */
function penaltyFields(user) {
  const length = choice(DURATIONS);
  const reason = reasonInput();
  return {
    fields: [labelled("For how long", length), labelled("Reason", reason)],
    read: () => ({
      user: user.id,
      duration_ms: Number(length.value) || undefined,
      reason: reason.value || undefined,
    }),
  };
}
