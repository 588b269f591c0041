/** @import { Client } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { LobbydError } from "../lobbyd.js";
import { el } from "../shared/dom.js";
import { devToken, hasDevAccounts } from "../state/dev-accounts.js";
import { isGuest } from "../state/logins.js";
import { ask, choice, KEEP_ASKING, labelled } from "./ask.js";
import { action } from "./controls.js";
import { find } from "./dom.js";

const WHY =
  "A guest lives only in this browser. Sign in, and your friends, scores, items and saves move to your account.";

/**
 * Lets a guest link an account. login.js takes over once the client has become that account.
 *
 * @param {Lobby} lobby
 */
export function mountKeepProgress({ client }) {
  const button = find("keep-progress", HTMLButtonElement);
  button.hidden = !isGuest(client.me ?? {});
  button.onclick = action(async () => askToSignIn(client, await hasDevAccounts()));
}

/**
 * @param {Client} client
 * @param {boolean} byName
 */
function askToSignIn(client, byName) {
  const box = el("input", {
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "off",
    ...(byName ? { value: client.me?.name ?? "", maxlength: 32 } : { type: "password" }),
  });
  const source = byName
    ? "lobbyd dev stands in for Google or Apple, and asks for no password."
    : "A JWT from your game's backend or identity provider.";
  ask({
    title: ["Keep your progress"],
    fields: [
      el("p", {}, WHY),
      labelled(byName ? "Account name" : "Token", box),
      el("p", { class: "note" }, source),
    ],
    verb: "Sign in",
    async act() {
      const token = byName ? await devToken(box.value) : box.value.trim();
      try {
        await client.account.link({ token });
      } catch (error) {
        if (!(error instanceof LobbydError) || error.reason !== "both_have_progress") throw error;
        askWhichToKeep(client, token);
      }
      return KEEP_ASKING;
    },
  });
}

/**
 * @param {Client} client
 * @param {string} token
 */
function askWhichToKeep(client, token) {
  const side = choice({ "Choose…": "", "The account's": "token", "This guest's": "guest" });
  // Nothing is chosen at first, so that a second press of Enter deletes nothing.
  side.required = true;
  ask({
    title: ["Which progress stays?"],
    fields: [
      el("p", {}, "That account has progress of its own, and the two cannot be added up."),
      labelled("Progress to keep", side),
      el(
        "p",
        { class: "note" },
        "The other's friends, scores, level, items and saves are deleted.",
      ),
    ],
    verb: "Keep and sign in",
    act: () => client.account.link({ token, keep: side.value === "guest" ? "guest" : "token" }),
  });
  side.focus();
}
