// A game server that plays one match at a time. Players connect with a WebSocket, and send their ticket first.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { jwtVerify } from "jose";
import { WebSocketServer } from "ws";
import { Pool } from "./pool.js";
import { Tug } from "./tug.js";

/** @import { WebSocket } from "ws" */

const { LOBBY_URL = "http://127.0.0.1:8080", HOST = "127.0.0.1", PORT = "7777" } = process.env;
const readSecret = (/** @type {string} */ file) => readFileSync(file, "utf8").trim();
const ticketSecret = new TextEncoder().encode(readSecret("ticket.secret"));

/** @type {{ match: string, tug: Tug, sockets: Map<WebSocket, string> } | null} */
let current = null;

/**
 * The page connects again after a close, which also covers a player who arrives before lobbyd's answer does.
 * @param {WebSocket} socket
 */
async function admit(socket) {
  const [ticket] = await once(socket, "message", { signal: AbortSignal.timeout(5000) });
  // This checks the signature and the expiry.
  const { payload } = await jwtVerify(String(ticket), ticketSecret, { algorithms: ["HS256"] });
  const { sub: id = "", match, spectator } = payload;
  if (!current || current.match !== match || spectator || !current.tug.players.has(id)) {
    throw new Error("not a player of this match");
  }
  if (socket.readyState !== socket.OPEN) return;
  const { tug, sockets } = current;
  sockets.set(socket, id);
  socket.on("message", () => tug.pull(id, performance.now()));
  socket.on("close", () => sockets.delete(socket));
}

/**
 * @param {import("./pool.js").Match} match
 */
async function play(match) {
  const tug = new Tug(match.roster, performance.now());
  /** @type {Map<WebSocket, string>} */
  const sockets = new Map();
  current = { match: match.match, tug, sockets };

  let hasEnded = false;
  const following = pool.follow(match).then(() => (hasEnded = true));
  const reports = [];
  while (!hasEnded && !tug.isOver(performance.now())) {
    await sleep(100);
    const deserters = tug.tick(new Set(sockets.values()), performance.now());
    reports.push(...deserters.map((id) => pool.reportDeserter(match, id)));
    for (const socket of sockets.keys()) socket.send(JSON.stringify(tug.view(performance.now())));
  }

  await Promise.all(reports);
  // The players hear of the end from lobbyd, so none leaves the room early and counts as a deserter.
  if (!hasEnded) await pool.finish(match, tug.leader);
  await following;
  current = null;
  for (const socket of sockets.keys()) socket.close();
}

const server = new WebSocketServer({ host: HOST, port: Number(PORT), maxPayload: 4096 });
server.on("connection", (socket) => {
  socket.on("error", () => socket.terminate());
  admit(socket).catch(() => socket.close(1008, "The ticket is not for this match"));
});
await once(server, "listening");

const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const { ADDRESS = `ws://${HOST}:${port}`, SERVER_ID = `tug-${port}` } = process.env;
const pool = new Pool({
  url: LOBBY_URL,
  key: readSecret("api-key.secret"),
  id: SERVER_ID,
  address: ADDRESS,
});
await pool.leave();
console.log(`Waiting for matches at ${ADDRESS}`);
for (;;) await play(await pool.nextMatch());
