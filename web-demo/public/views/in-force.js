/** @import { Sanction } from "../lobbyd.js" */
import { el } from "../shared/dom.js";
import { words } from "./dom.js";
import { channelTitle, moment } from "./format.js";

/**
 * A mute or a ban that is in force, as a sentence.
 *
 * @param {"Muted" | "Banned"} verb
 * @param {Sanction} sanction
 */
export function drawInForce(verb, { channel, until, address, by, reason }) {
  const terms = [
    verb,
    verb === "Muted" && (channel ? `in ${channelTitle(channel)}` : "everywhere"),
    address && "with their address",
    until ? `until ${moment(until)}` : "until lifted",
  ].filter(Boolean);
  return el(
    "p",
    { class: "in-force" },
    `${terms.join(" ")}, by `,
    words("name", by.name),
    reason ? ": " : ".",
    reason && words("text", reason),
  );
}

export function drawUnknownId() {
  return el("p", { class: "in-force" }, "No player is known by this id.");
}
