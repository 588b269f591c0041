/** @import { Attributes } from "../shared/dom.js" */
/** @import { PagedList } from "../state/paged-list.js" */
import { el } from "../shared/dom.js";
import { oneAtATime } from "../shared/presses.js";
import { find, icon } from "./dom.js";
import { showError } from "./toast.js";

const MOST_COUNTED = 99;

/**
 * A handler for a button. It shows the server's refusal, if that is what comes of the action, and
 * ignores presses until then.
 *
 * @param {() => unknown} act
 */
export function action(act) {
  return oneAtATime(() => {
    const result = act();
    return result instanceof Promise && result.catch(showError);
  });
}

/**
 * A button for an `action`.
 *
 * @param {string} text
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function drawAction(text, act, attributes = {}) {
  return el("button", { type: "button", onclick: action(act), ...attributes }, text);
}

/**
 * An action that shows as an icon alone.
 *
 * @param {string} symbol
 * @param {string} title
 * @param {() => unknown} act
 */
export function drawTool(symbol, title, act) {
  const button = drawAction("", act, { class: "tool", title, "aria-label": title });
  button.append(icon(symbol));
  return button;
}

/**
 * What stands in for a list that has nothing to show.
 *
 * @param {string} symbol
 * @param {string} title
 * @param {string} text
 * @param {HTMLElement | false} button
 */
export function drawEmpty(symbol, title, text, button = false) {
  const className = symbol === "alert" ? "empty failed" : "empty";
  return el(
    "div",
    { class: className },
    icon(symbol),
    el("strong", {}, title),
    el("p", {}, text),
    button,
  );
}

/** @param {number} activity */
export function drawActivity(activity) {
  return el("span", { class: "activity", title: "Recent activity" }, icon("pulse"), `${activity}`);
}

/** @param {(HTMLElement | false)[]} buttons */
export function drawActions(...buttons) {
  return el("div", { class: "actions" }, ...buttons);
}

/** @param {number} count */
export function badgeText(count) {
  return count > MOST_COUNTED ? `${MOST_COUNTED}+` : String(count || "");
}

/**
 * @param {string} id
 * @param {number} count
 */
export function setBadge(id, count) {
  find(id, HTMLElement).textContent = badgeText(count);
}

/**
 * The button that adds a page to a list, shown while there is one.
 *
 * @param {string} id
 * @param {PagedList<unknown>} list
 */
export function mountShowMore(id, list) {
  const button = find(id, HTMLButtonElement);
  button.onclick = action(() => list.showMore());
  list.changed.listen(() => (button.hidden = !list.more));
}
