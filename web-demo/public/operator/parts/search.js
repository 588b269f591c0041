import { el } from "../../shared/dom.js";
import { field } from "./form.js";

/**
 * A search whose text lives in the URL, so that it survives a reload and Back.
 *
 * @param {string} label
 * @param {string} verb
 * @param {(text: string) => string} hashFor
 */
export function searchForm(label, verb, hashFor) {
  const input = el("input", { type: "search", autocapitalize: "off", spellcheck: "false" });
  const submit = el("button", { class: "primary" }, verb);
  const root = el("form", { class: "search", role: "search" }, field(label, input), submit);
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    goTo(hashFor(input.value.trim()));
  });
  return { root, input };
}

/** @param {string} hash The one on show is opened again, so that the same search runs again. */
export function goTo(hash) {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}
