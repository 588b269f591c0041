import { find, make } from "./dom.js";
import { showError } from "./toast.js";

const MOST_COUNTED = 99;

/**
 * A button that shows the server's refusal, if that is what comes of it.
 *
 * @param {string} text
 * @param {() => unknown} act
 * @param {Partial<HTMLButtonElement>} properties
 */
export function drawAction(text, act, properties = {}) {
  const onclick = () => Promise.resolve(act()).catch(showError);
  return make("button", { type: "button", onclick, ...properties }, text);
}

/** @param {(HTMLElement | false)[]} buttons */
export function drawActions(...buttons) {
  return make("div", { className: "actions" }, ...buttons);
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
 * @param {{ more: boolean, showMore(): Promise<void>, changed: { listen(listener: () => void): unknown } }} list
 */
export function mountShowMore(id, list) {
  const button = find(id, HTMLButtonElement);
  button.onclick = () => list.showMore().catch(showError);
  list.changed.listen(() => (button.hidden = !list.more));
}
