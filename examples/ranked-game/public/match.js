// The match, which is played on the game server and not through lobbyd.

import { $ } from "./dom.js";

/**
 * Stays connected to the game server for as long as the match lasts.
 * @param {import("lobbyd").Client} client
 * @param {string} match
 */
export async function playMatch(client, match) {
  for (;;) {
    // A ticket expires, so each attempt gets a fresh one.
    const { ticket } = await client.room.get();
    if (ticket?.match !== match) return;

    const socket = new WebSocket(ticket.address);
    socket.onopen = () => socket.send(ticket.ticket ?? "");
    socket.onmessage = ({ data }) => draw(JSON.parse(data));
    $("pull").onclick = () => socket.send("pull");
    const stopListening = client.seat.on("left", () => socket.close());
    await new Promise((resolve) => (socket.onclose = resolve));
    stopListening();

    draw({ rope: 0, seconds: null });
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

/** @param {{ rope: number, seconds: number | null }} view */
function draw({ rope, seconds }) {
  $("knot").style.translate = `${50 * rope}px`;
  $("clock").textContent = seconds === null ? "Waiting for the players…" : `${seconds} s left`;
  $("pull").disabled = seconds === null;
}
