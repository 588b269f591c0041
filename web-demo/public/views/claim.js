/** @import { Attributes } from "../shared/dom.js" */
/** @import { Amounts } from "./amounts.js" */
import { el } from "../shared/dom.js";
import { isUsable } from "../shared/focus.js";
import { describeAmounts } from "./amounts.js";
import { drawAction } from "./controls.js";
import { find, icon } from "./dom.js";
import { explain, toast } from "./toast.js";

const panel = find("rewards", HTMLElement);
const outcome = find("rewards-outcome", HTMLElement);

/**
 * Tells the player something. Among the rewards it has a line of its own, which stays to be read.
 *
 * @param {string} text
 * @param {"good" | "rare" | "bad"} mood
 */
export function tell(text, mood = "good") {
  if (!isUsable(panel)) return toast(text);
  outcome.textContent = text;
  outcome.className = mood;
}

/**
 * Makes a request, and tells the player what they got or why they did not.
 *
 * @param {() => Promise<{ reward: Amounts, rare?: boolean, mailed?: boolean } | void>} request
 * @param {() => unknown} [readAgain] For a list that has no event. A refusal may show that it is stale.
 */
export async function claim(request, readAgain) {
  outcome.textContent = "";
  try {
    const { reward = {}, rare = false, mailed = false } = (await request()) ?? {};
    const got = `You got ${describeAmounts(reward)}.${mailed ? " You have no room, so it waits in your mail." : ""}`;
    if (rare) tell(`A rare prize! ${got}`, "rare");
    else if (Object.keys(reward).length > 0) tell(got);
  } catch (error) {
    tell(explain(error), "bad");
  }
  await readAgain?.();
}

/**
 * A button for a `claim`.
 *
 * @param {string} text
 * @param {Attributes} attributes
 * @param {Parameters<typeof claim>} claiming
 */
export function drawClaim(text, attributes, ...claiming) {
  return drawAction(text, () => claim(...claiming), attributes);
}

/**
 * What takes the place of a button that has been used.
 *
 * @param {string} text
 */
export function drawDone(text) {
  return el("span", { class: "done" }, icon("check"), text);
}
