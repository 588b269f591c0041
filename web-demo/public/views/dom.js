import { el, svg } from "../shared/dom.js";

/**
 * The page's element with this id, which must be of this type.
 *
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`#${id} is not an ${type.name}`);
  return element;
}

/**
 * A player's words, isolated so that their direction does not reorder what is around them.
 *
 * @param {string} className
 * @param {string} text
 */
export function words(className, text) {
  return el("bdi", { class: className }, text);
}

/** @param {string} name Of a symbol in index.html, after `icon-`. */
export function icon(name) {
  const use = svg("use", { href: `#icon-${name}` });
  return svg("svg", { class: "icon", "aria-hidden": "true" }, use);
}

/** Keeps the Enter that confirms an input method's word from submitting the form as well. */
export function ignoreEnterWhileComposing() {
  document.addEventListener("keydown", (event) => {
    // Safari ends the composition before this event, and leaves only the key code to go by.
    const composing = event.isComposing || event.keyCode === 229;
    if (composing && event.key === "Enter") event.preventDefault();
  });
}
