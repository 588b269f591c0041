/** @import { Child } from "../../shared/dom.js" */
import { button, el, uniqueId } from "../../shared/dom.js";
import { onSubmit } from "../../shared/presses.js";
import { explainFailedWrite } from "../api.js";
import { actions } from "./form.js";
import { toast } from "./toast.js";

/**
 * Asks before a write. A failure leaves the dialog open, to be tried again.
 *
 * @param {object} question
 * @param {Child[]} question.title
 * @param {string} question.effect
 * @param {Child[]} [question.body]
 * @param {string} question.verb
 * @param {boolean} [question.harmful]
 * @param {() => Promise<void>} question.act
 * @param {Child[]} question.done Shown afterwards.
 * @returns {Promise<boolean>} Whether it was done.
 */
export function ask({ title, effect, body = [], verb, harmful, act, done }) {
  const heading = el("h2", { id: uniqueId() }, ...title);
  const description = el("p", { id: uniqueId(), class: "faint" }, effect);
  const problem = el("p", { class: "problem", role: "alert" });
  // Cancel comes first, so that it has the focus where there is no field.
  const buttons = actions(
    button("Cancel", () => dialog.close()),
    el("button", { class: harmful ? "primary harmful" : "primary" }, verb),
  );
  const form = el("form", { class: "form" }, heading, description, ...body, problem, buttons);
  const labels = { "aria-labelledby": heading.id, "aria-describedby": description.id };
  const dialog = el("dialog", labels, form);

  onSubmit(form, async () => {
    problem.textContent = "";
    try {
      await act();
      dialog.close("done");
      toast(done);
    } catch (error) {
      if (dialog.open) problem.textContent = explainFailedWrite(error);
      else toast([explainFailedWrite(error)], "trouble");
    }
  });
  const section = document.activeElement?.closest("section");
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      // The button that opened it may have left its list meanwhile.
      if (document.activeElement === document.body) section?.querySelector("h2")?.focus();
      resolve(dialog.returnValue === "done");
    });
  });
}

/**
 * Shows something in a dialog, until it is closed.
 *
 * @param {{ title: Child[], body: Child[] }} content
 */
export function tell({ title, body }) {
  const heading = el("h2", { id: uniqueId(), tabindex: -1, autofocus: true }, ...title);
  const buttons = actions(button("Close", () => dialog.close()));
  const content = el("div", { class: "form" }, heading, ...body, buttons);
  const dialog = el("dialog", { "aria-labelledby": heading.id }, content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
