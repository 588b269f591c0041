// A game server that takes its matches from a pool of lobbyd's, alone or under Agones.
// docs/how-to/game-servers.md says how to run it.

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { errors, jwtVerify } from "jose";

import { Agones } from "./agones.js";
import { Game } from "./game.js";
import { Lobbyd } from "./lobbyd.js";

/** @typedef {import("node:http").IncomingMessage} Request */

const MATCH_MS = 60_000;
/** A player can get here before the news that they are coming. */
const ADMISSION_MS = 5000;
const MAX_REQUEST_BYTES = 4096;

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name}`);
  return value;
}

const { ADDRESS, AGONES_SDK_HTTP_PORT, HOST = "127.0.0.1", REGION } = process.env;
const port = Number(setting("PORT"));
const ticketKey = new TextEncoder().encode(setting("TICKET_SECRET"));

/** @type {Game | null} */
let game = null;
const changes = new EventEmitter().setMaxListeners(0);

/**
 * Whether the condition came to hold in time.
 * @param {() => boolean} condition
 * @param {number} ms
 */
async function until(condition, ms) {
  const signal = AbortSignal.timeout(ms);
  while (!condition() && !signal.aborted) await once(changes, "change", { signal }).catch(() => {});
  return condition();
}

/**
 * Takes `POST /play {ticket, number}` and `POST /quit {ticket}`.
 * @param {Request} request
 */
async function serve(request) {
  if (request.url !== "/play" && request.url !== "/quit") return 404;
  if (!(Number(request.headers["content-length"]) <= MAX_REQUEST_BYTES)) return 413;
  const body = /** @type {{ ticket?: string, number?: number } | null} */ (await json(request));
  const { payload } = await jwtVerify(String(body?.ticket), ticketKey, { algorithms: ["HS256"] });
  const player = String(payload.sub);
  // A ticket stays valid for a while after its match has ended, or its player has left.
  const isAdmitted = () =>
    game !== null && game.match.match === payload.match && game.isSeated(player);
  if (payload.spectator || !(await until(isAdmitted, ADMISSION_MS)) || !game) return 403;

  if (request.url === "/quit") {
    await lobbyd.reportDeserter(game.match, player);
  } else if (Number.isSafeInteger(body?.number)) {
    game.play(player, Number(body?.number));
    changes.emit("change");
  } else {
    return 400;
  }
  return 204;
}

/** @param {unknown} error */
function statusOf(error) {
  if (error instanceof SyntaxError) return 400;
  if (error instanceof errors.JOSEError) return 401;
  console.error(error);
  return 500;
}

/**
 * Keeps the game up to date with its room, until lobbyd says that the match is over.
 * @param {Game} current
 */
async function follow(current) {
  for await (const latest of lobbyd.follow(current.match)) {
    for (const { id, team } of latest.roster.slice(current.match.roster.length)) {
      console.log(JSON.stringify({ substitute: id, team }));
    }
    current.match = latest;
    changes.emit("change");
  }
  game = null;
  changes.emit("change");
}

/** @param {Game} current */
async function referee(current) {
  await agones?.allocate();
  await until(() => game !== current || current.isDecided(), MATCH_MS);
  const last = game === current && (await lobbyd.closeRoster(current.match));
  if (!last) return;
  current.match = last;
  const outcome = current.outcome();
  await lobbyd.finish(last, outcome);
  console.log(JSON.stringify({ match: last.match, ranks: outcome.ranks }));
}

const listener = createServer(async (request, response) => {
  response.writeHead(await serve(request).catch(statusOf)).end();
});
await once(listener.listen(port, HOST), "listening");

const agones = AGONES_SDK_HTTP_PORT ? new Agones(AGONES_SDK_HTTP_PORT) : null;
const { id, address } = agones
  ? await agones.ready()
  : { id: setting("SERVER_ID"), address: ADDRESS ?? `http://${HOST}:${port}` };
const registration = { pool: setting("POOL"), region: REGION, address };
const lobbyd = new Lobbyd(setting("LOBBY_URL"), setting("API_KEY"), id, registration);

// Asked to stop, the server plays its match to the end and takes no other.
const stopping = new AbortController();
process.once("SIGTERM", () => stopping.abort());
process.once("SIGINT", () => stopping.abort());

// An earlier process with this id may have crashed in a match, which this one cannot go on with.
await lobbyd.leave();
do {
  const match = await lobbyd.nextMatch(stopping.signal);
  if (!match) break;
  game = new Game(match);
  changes.emit("change");
  await Promise.all([follow(game), referee(game)]);
  // Under Agones each match gets a fresh process.
} while (!agones);

await lobbyd.leave();
await agones?.shutdown();
process.exit();
