/** The element with this id. It is typed as an input, which has every member that this page uses. */
export const $ = (/** @type {string} */ id) =>
  /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Makes an element. Strings become text and never HTML, so they may come from other players.
 * @param {string} tag
 * @param {(string | Node)[]} children
 */
export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}
