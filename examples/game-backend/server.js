// A game's backend and its game server in one process. Each player names a number, and the highest wins.
// docs/how-to/backend.md says how to run it.

import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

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

const RETRY_MS = 1000;

const port = Number(setting("PORT"));
const lobbyd = setting("LOBBY_URL");
const apiKey = setting("API_KEY");
const webhook = new Webhook(setting("WEBHOOK_SECRET"));
const ticketKey = new TextEncoder().encode(setting("TICKET_SECRET"));

/** @type {Map<string, { room: Room, numbers: Map<string, number> }>} */
const matches = new Map();

/** An answer from lobbyd that trying again would not change. */
class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Throws unless lobbyd has done it.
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
  if (response.ok) return;
  const message = `${step} ${JSON.stringify(body)}: ${await response.text()}`;
  const mayPass = response.status >= 500 || response.headers.has("retry-after");
  throw mayPass ? new Error(message) : new Refusal(response.status, message);
}

/**
 * @param {Room} room
 * @param {string} match
 */
async function assign(room, match) {
  if (!matches.has(match)) matches.set(match, { room, numbers: new Map() });
  try {
    await tellLobbyd(room.id, "assign", { match, address: `http://127.0.0.1:${port}/play` });
  } catch (error) {
    if (!(error instanceof Refusal && [404, 409].includes(error.status))) throw error;
    // A player left or the time ran out, so nobody will come: free the server.
    matches.delete(match);
    console.log(JSON.stringify({ match, calledOff: true }));
  }
}

/**
 * Keeps the result until lobbyd has taken it or refused it.
 * @param {string} room
 * @param {string} match
 * @param {unknown} result
 */
async function finish(room, match, result) {
  for (;;) {
    try {
      return await tellLobbyd(room, "finish", { match, result });
    } catch (error) {
      if (error instanceof Refusal) throw error;
      console.error(error);
      await sleep(RETRY_MS);
    }
  }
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
    await assign(room, match);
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
  // Spectators and late joiners have tickets too, but no part in this game.
  const isPlayer = game.room.members.some((member) => member.id === payload.sub);
  if (payload.spectator || !isPlayer) return 403;
  if (!Number.isInteger(number)) return 400;

  game.numbers.set(String(payload.sub), number);
  if (game.numbers.size === game.room.members.length) {
    const [winner] = [...game.numbers].reduce((best, other) => (other[1] > best[1] ? other : best));
    await finish(game.room.id, match, { winner });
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
