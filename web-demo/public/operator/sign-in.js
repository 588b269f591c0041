import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/presses.js";
import { field } from "./parts/form.js";
import { aside } from "./parts/labels.js";

const HINT = "A token comes from your studio’s identity provider. Only this tab keeps either.";

/**
 * @param {(key: string) => Promise<string | null>} tryKey Gives the reason for a refusal.
 * @param {string} reason Why the key is asked for again.
 */
export function signInForm(tryKey, reason = "") {
  // It has no name, so that no submission can put it in a URL.
  const key = el("input", { type: "password", required: true, autocomplete: "off" });
  const problem = el("p", { class: "problem", role: "alert" }, reason);
  const form = el(
    "form",
    { class: "panel form" },
    el("img", { src: "icon.svg", alt: "", width: 44, height: 44 }),
    el("h1", {}, "lobbyd operator"),
    el("p", { class: "faint" }, "Watch the nodes, look into rooms and deal with reports."),
    field("API key or token", key, HINT),
    problem,
    el("button", { class: "primary" }, "Sign in"),
    aside(
      el("code", {}, "lobbyd dev"),
      " keeps it in ",
      el("code", {}, ".lobbyd/secrets.toml"),
      ", and prints that file’s full path when it starts.",
    ),
  );
  onSubmit(form, async () => {
    problem.textContent = "";
    problem.textContent = await tryKey(key.value.trim());
    key.select();
  });
  return el("main", { class: "sign-in" }, form);
}
