// A game's backend and its game server in one process. Each player names a number, and the highest wins.
// docs/api.md says how to run it.

import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";

import { errors, jwtVerify } from "jose";
import { Webhook, WebhookVerificationError } from "standardwebhooks";

/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {{ id: string, members: { id: string }[] }} Room */
/** @typedef {{ type: string, data: { room: Room, match: string, result?: unknown } }} Event */

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name}`);
  return value;
}

const port = Number(setting("PORT"));
const lobbyd = setting("LOBBY_URL");
const apiKey = setting("API_KEY");
const webhook = new Webhook(setting("WEBHOOK_SECRET"));
const ticketKey = new TextEncoder().encode(setting("TICKET_SECRET"));

/** @type {Map<string, { room: Room, numbers: Map<string, number> }>} */
const matches = new Map();

/**
 * @param {string} room
 * @param {"assign" | "finish"} step
 * @param {{ match: string, address?: string, result?: unknown }} body
 */
async function tellLobbyd(room, step, body) {
  const response = await fetch(`${lobbyd}/api/v1/rooms/${room}/${step}`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "idempotency-key": `${step} ${body.match}` },
    body: JSON.stringify(body),
  });
  // A 404, or a 409 with no Retry-After, says that the room has moved on, so trying again is no use.
  if (response.ok || response.status === 404) return;
  if (response.status === 409 && !response.headers.has("retry-after")) return;
  throw new Error(`${step}: ${await response.text()}`);
}

/**
 * An event may come twice, so handling it again must change nothing.
 * @param {Request} request
 */
async function takeEvent(request) {
  const headers = /** @type {Record<string, string>} */ (request.headers);
  const { type, data } = /** @type {Event} */ (webhook.verify(await text(request), headers));
  const { room, match } = data;
  if (type === "room.starting") {
    if (!matches.has(match)) matches.set(match, { room, numbers: new Map() });
    await tellLobbyd(room.id, "assign", { match, address: `http://127.0.0.1:${port}/play` });
  } else if (type === "room.finished" && matches.delete(match)) {
    console.log(JSON.stringify({ match, result: data.result }));
  }
  return 204;
}

/** @param {Request} request */
async function play(request) {
  const { ticket, number } = /** @type {{ ticket: string, number: number }} */ (
    await json(request)
  );
  const { payload } = await jwtVerify(ticket, ticketKey, { algorithms: ["HS256"] });
  const match = String(payload.match);
  const game = matches.get(match);
  if (!game) return 404;
  if (!Number.isInteger(number)) return 400;

  game.numbers.set(String(payload.sub), number);
  if (game.numbers.size === game.room.members.length) {
    const [winner] = [...game.numbers].reduce((best, other) => (other[1] > best[1] ? other : best));
    await tellLobbyd(game.room.id, "finish", { match, result: { winner } });
  }
  return 204;
}

/** @param {Request} request */
async function route(request) {
  try {
    if (request.url === "/events") return await takeEvent(request);
    return request.url === "/play" ? await play(request) : 404;
  } catch (error) {
    if (error instanceof WebhookVerificationError || error instanceof errors.JOSEError) return 401;
    console.error(error);
    // lobbyd sends an event again until it gets a 2xx.
    return 500;
  }
}

createServer(async (request, response) => response.writeHead(await route(request)).end()).listen(
  port,
  "127.0.0.1",
  () => console.log(`listening on port ${port}`),
);
