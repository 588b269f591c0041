import { LobbydError } from "lobbyd";
import { $ } from "./dom.js";

/**
 * An error's `message` is for developers, so the refusals that players will meet get sentences of the game's own.
 * @type {Partial<Record<import("lobbyd").ErrorReason, string>>}
 */
const SENTENCES = {
  already_claimed: "You have had today's reward.",
  not_enough_items: "You cannot afford that.",
  purchase_limit: "The shop has no more for you today.",
  guild_name_taken: "Another guild has that name.",
  guild_full: "That guild is full.",
};

/** @param {string} text */
export function tell(text) {
  $("news").textContent = text;
}

/** @param {unknown} error */
export function complain(error) {
  if (!(error instanceof LobbydError)) throw error;
  tell((error.reason && SENTENCES[error.reason]) ?? error.message);
}
