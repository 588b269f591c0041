import { el } from "../shared/dom.js";
import { find } from "./dom.js";
import { explain, toast } from "./toast.js";

const dialog = find("ask-dialog", HTMLDialogElement);
const form = find("ask-form", HTMLFormElement);
const refusal = find("ask-refusal", HTMLElement);
const submit = find("ask-submit", HTMLButtonElement);

/** What `act` returns to leave its form open. */
export const KEEP_ASKING = Symbol("keep asking");

/**
 * Shows a short form, which stays open if the server refuses it.
 *
 * @param {object} question
 * @param {(Node | string)[]} question.title
 * @param {(HTMLElement | false)[]} question.fields
 * @param {string} question.verb
 * @param {() => unknown} question.act
 * @param {string} [question.done] What to tell the player afterwards.
 * @param {(error: unknown) => string} [question.explainRefusal]
 */
export function ask({ title, fields, verb, act, done, explainRefusal = explain }) {
  find("ask-title", HTMLElement).replaceChildren(...title);
  find("ask-fields", HTMLElement).replaceChildren(...fields.filter((field) => field !== false));
  find("ask-cancel", HTMLElement).onclick = () => dialog.close();
  refusal.textContent = "";
  submit.textContent = verb;

  let acting = false;
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (acting) return;
    acting = true;
    // By the time that the server answers, the dialog may hold another question.
    const stillAsking = () => dialog.open && form.onsubmit === onsubmit;
    try {
      refusal.textContent = "";
      if ((await act()) === KEEP_ASKING) return;
      if (stillAsking()) dialog.close();
      if (done) toast(done);
    } catch (error) {
      if (stillAsking()) refusal.textContent = explainRefusal(error);
      else toast(explainRefusal(error));
    } finally {
      acting = false;
    }
  }
  form.onsubmit = onsubmit;
  dialog.showModal();
}

/**
 * @param {string} text
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
export function labelled(text, control) {
  if (control.type === "checkbox") return el("label", { class: "check" }, control, text);
  return el("label", {}, text, control);
}

/**
 * @param {Record<string, string | number>} options Values by their text.
 * @param {string | number} [chosen]
 */
export function choice(options, chosen) {
  const drawn = Object.entries(options).map(([text, value]) =>
    el("option", { value: String(value), selected: value === chosen }, text),
  );
  return el("select", {}, ...drawn);
}
