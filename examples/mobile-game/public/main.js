// Who the player is: a guest at first, and an account once they link one.

import { Client, LobbydError } from "lobbyd";
import { $ } from "./dom.js";
import { showGuild } from "./guild.js";
import { complain, tell } from "./news.js";
import { showPond } from "./pond.js";

const LOBBYD = "ws://127.0.0.1:8080/ws";

/** Stands in for Google's or Apple's sign-in, or for your own. */
const askForToken = () => prompt("Paste the output of: lobbyd token --user ana --name Ana")?.trim();

/** @param {{ guest: string } | { token: string } | { session: string }} credentials */
async function start(credentials) {
  // If the session has expired, ask the player to sign in again. The default would make them a new guest.
  const client = new Client(LOBBYD, { ...credentials, replaceGuest: false });
  $("welcome").hidden = true;
  tell("Connecting…");

  client.on("state", (state) => {
    $("game").hidden = state === "closed";
    $("welcome").hidden = state !== "closed";
    if (state === "reconnecting") tell("Connecting…");
    if (state !== "online" || !client.me || !client.session) return;
    tell("");
    // An account has a session too, which replaces the guest's after a link.
    localStorage.setItem("session", client.session);
    const isGuest = client.me.id.startsWith("guest:");
    $("me").textContent = isGuest ? `${client.me.name} (guest)` : client.me.name;
    $("link").hidden = !isGuest;
  });

  $("link").onclick = () => {
    const token = askForToken();
    if (token) link(client, token);
  };

  await client.ready();
  await Promise.all([showPond(client), showGuild(client)]);
}

/**
 * The client reconnects as the account, and its inventory and roster follow.
 * @param {Client} client
 * @param {string} token
 * @param {"guest" | "token"} [keep]
 */
function link(client, token, keep) {
  $("choice").hidden = true;
  client.account.link({ token, keep }).catch((error) => {
    if (!(error instanceof LobbydError && error.reason === "both_have_progress"))
      return complain(error);
    $("choice").hidden = false;
    $("keep-guest").onclick = () => link(client, token, "guest");
    $("keep-token").onclick = () => link(client, token, "token");
  });
}

$("as-guest").onsubmit = (event) => {
  event.preventDefault();
  start({ guest: $("name").value }).catch(complain);
};
$("sign-in").onclick = () => {
  const token = askForToken();
  if (token) start({ token }).catch(complain);
};

const session = localStorage.getItem("session");
if (session) start({ session }).catch(complain);
else $("welcome").hidden = false;
