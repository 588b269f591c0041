import { oneAtATime } from "./presses.js";

/** @typedef {Node | string | false | null | undefined} Child Strings become text, never markup. */
/** @typedef {(event: Event) => unknown} Handler */
/** @typedef {Record<string, string | number | boolean | null | undefined | Handler>} Attributes */

/**
 * Makes an element from its attributes. A function, as for `onclick`, becomes that handler.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (typeof value === "function") Reflect.set(element, name, value);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  setChildren(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * Leaves equal text alone: a live region would be read out again, and a selection lost.
 *
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string | Child[]} label
 * @param {() => unknown} onClick
 * @param {Attributes} attributes
 */
export function button(label, onClick, attributes = {}) {
  const onclick = oneAtATime(onClick);
  return el("button", { type: "button", onclick, ...attributes }, ...[label].flat());
}

let lastId = 0;

export function uniqueId() {
  return `part-${++lastId}`;
}
