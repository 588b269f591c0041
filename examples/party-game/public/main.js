import { Client } from "lobbyd";
import { $ } from "./dom.js";
import { play } from "./party.js";

const LOBBYD = "ws://127.0.0.1:8080/ws";

/** @param {string} name */
function logIn(name) {
  // The session makes a reloaded page the same guest, who still has their seat. Each tab is a player of its own.
  const session = sessionStorage.getItem("session") ?? undefined;
  const client = new Client(LOBBYD, { guest: name, session });
  client.on("state", (state) => {
    if (state === "online" && client.session) sessionStorage.setItem("session", client.session);
    if (state === "closed") sessionStorage.removeItem("name");
    $("login").hidden = state !== "closed";
    $("problem").textContent = state === "online" ? "" : (client.error?.message ?? "Connecting…");
  });
  sessionStorage.setItem("name", name);
  $("login").hidden = true;
  $("problem").textContent = "Connecting…";
  play(client);
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  logIn($("name").value);
};

const savedName = sessionStorage.getItem("name");
if (savedName) logIn(savedName);
else $("login").hidden = false;
