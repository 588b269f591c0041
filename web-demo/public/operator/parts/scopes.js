// Hides what the caller may not do. It is the server that refuses it.
/** @import { Scope } from "../types.js" */

/**
 * The attribute of a button, a link or a form that only callers with this scope should see.
 *
 * @param {Scope} scope
 */
export const needs = (scope) => ({ "data-needs": scope });

/** @param {Scope[]} scopes The caller's. `base.css` does the hiding, also of what is drawn later. */
export function showWhatIsAllowed(scopes) {
  document.body.dataset.scopes = scopes.join(" ");
}
