/** @import { Child } from "../../shared/dom.js" */
import { el, uniqueId } from "../../shared/dom.js";

const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}]/u;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  control.id = uniqueId();
  const note = hint && el("p", { class: "aside", id: uniqueId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return el("div", { class: "field" }, el("label", { for: control.id }, label), control, note);
}

/** @param {[label: string, value: string][]} options */
export function select(options) {
  return el("select", {}, ...options.map(([label, value]) => el("option", { value }, label)));
}

/**
 * Keeps the choice, unless it has gone.
 *
 * @param {HTMLSelectElement} list
 * @param {string[]} names
 */
export function setOptions(list, names) {
  const chosen = list.value;
  list.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

/**
 * Radio buttons, drawn as one switch.
 *
 * @template {string | number} Value
 * @param {string} label
 * @param {[label: string, value: Value][]} options
 * @param {(value: Value) => void} onChoice
 * @param {Value} [chosen] The first by default.
 */
export function segments(label, options, onChoice, chosen = options[0]?.[1]) {
  const name = uniqueId();
  const radios = options.map(([text, value]) => {
    const input = el("input", { type: "radio", name, checked: value === chosen });
    input.addEventListener("change", () => onChoice(value));
    return { value, input, label: el("label", {}, input, text) };
  });
  const attributes = { class: "segments", role: "radiogroup", "aria-label": label };
  return {
    root: el("div", attributes, ...radios.map((radio) => radio.label)),
    /** @param {Value} value */
    choose(value) {
      for (const radio of radios) radio.input.checked = radio.value === value;
      onChoice(value);
    },
  };
}

/**
 * @param {string} label
 * @param {number[]} choices In days.
 * @param {number} first
 * @param {(days: number) => void} onChoice
 */
export function daySpans(label, choices, first, onChoice) {
  /** @type {[string, number][]} */
  const options = choices.map((days) => [days === 1 ? "24 h" : `${days} d`, days]);
  return segments(label, options, onChoice, first).root;
}

/**
 * For a text that players will read.
 *
 * @param {string} ifBlank
 */
export function messageBox(ifBlank) {
  const text = el("textarea", { required: true, maxlength: 2000, rows: 5, dir: "auto" });
  text.addEventListener("input", () => {
    text.setCustomValidity(VISIBLE.test(text.value) ? "" : ifBlank);
  });
  return text;
}

/** Asks for a time. A duration would give a retry another body, and so another Idempotency-Key. */
export function expiryField() {
  const input = el("input", { type: "datetime-local", max: "9999-12-31T23:59" });
  const read = () => (input.value ? new Date(input.value).getTime() : undefined);
  input.addEventListener("input", () => {
    input.setCustomValidity((read() ?? Infinity) > Date.now() ? "" : "Choose a time to come.");
  });
  return {
    root: field("Expires", input, "Optional. In your own time zone."),
    read,
    reset: () => (input.value = ""),
  };
}

/** @param {Child[]} buttons */
export const actions = (...buttons) => el("div", { class: "actions" }, ...buttons);
