// Fills every feature through a released lobbyd, kills it with work in flight, and prints what Redis then holds.
// It then attaches a database, and backs that up to the file named. tests/integration/stored_formats.rs opens both.
// A fixture is recorded once, and never again:
//
//   SERVER_BINARY=path/to/that/lobbyd node tests/formats/record.js tests/formats/schema-12.jsonl \
//     > tests/formats/format-2.json

/** @import { Node } from "../browser/support/cluster.js" */
import { isUtf8 } from "node:buffer";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Cluster } from "../browser/support/cluster.js";
import { Peer } from "../clients/support/peer.js";

const SETTINGS = readFileSync(new URL("settings.toml", import.meta.url), "utf8");
const WORLD = "public:world";
const [backup = "backup.jsonl"] = process.argv.slice(2);
const cluster = new Cluster();

/** @param {Record<string, string>} env */
function startNode(env = {}) {
  return cluster.startNode(SETTINGS, {
    LOBBYD_PRESENCE__HEARTBEAT_MS: "15000",
    // The node's own Redis answers no HTTP request, so every delivery fails.
    LOBBYD_API__WEBHOOK_URL: `http://127.0.0.1:${cluster.redisPort}/`,
    LOBBYD_API__WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
    ...env,
  });
}

async function leaveFailedEvent() {
  const node = await startNode({ LOBBYD_API__WEBHOOK_ATTEMPTS: "1" });
  await cluster.post(node, "/jobs", { type: "webhook", delay_ms: 0, data: "given up" });
  while (!(await cluster.call(node, "GET", "/webhooks/failed")).events.length) await setTimeout(50);
  await node.program.stop("SIGTERM");
}

/**
 * @param {Node} node
 * @param {object} credentials
 */
async function logIn(node, credentials) {
  const peer = new Peer(node);
  await peer.logIn(credentials);
  return peer;
}

/**
 * @param {Node} node
 * @param {string} name
 * @param {string[]} roles
 */
function logInAs(node, name, roles = []) {
  return logIn(node, { token: cluster.token({ sub: name.toLowerCase(), name, roles }) });
}

/**
 * Leaves a relayed match in play, and a rated one that lacks a deserter, after one that has ended.
 *
 * @param {Node} node
 */
async function playMatches(node) {
  const user = logInAs.bind(null, node);
  const [hal, ivy, jo, kit] = await Promise.all([
    user("Hal"),
    user("Ivy"),
    user("Jo"),
    user("Kit"),
  ]);

  const relayed = { bucket: "relayed", name: "Cove", capacity: 3, late_join: true };
  const { room } = await hal.call("room.create", relayed);
  await hal.call("room.start", { relay: true });
  await hal.call("shared.set", { values: { flag: "Hal" } });

  const startRated = async (/** @type {Peer} */ rival) => {
    const wish = { queue: "ranked", roles: ["tank"], latency: { eu: 20 } };
    await Promise.all([ivy.call("queue.join", wish), rival.call("queue.join", wish)]);
    const server = { pool: "arena", region: "eu", address: "eu3:7777", ttl_ms: 600_000 };
    const { match } = await cluster.call(node, "PUT", "/servers/eu3", {
      ...server,
      wait_ms: 25_000,
    });
    return match;
  };
  const first = await startRated(jo);
  const team = (/** @type {string} */ id) =>
    first.roster.find((/** @type {{ id: string }} */ one) => one.id === id).team;
  const ranks = { [team("ivy")]: 1, [team("jo")]: 2 };
  await cluster.post(node, `/rooms/${first.room.id}/finish`, { match: first.match, ranks });
  const second = await startRated(kit);
  await kit.call("room.leave");
  return { relayed: room.id, rated: { room: second.room.id, match: second.match } };
}

/** Gives what a test must know to find it all again. */
async function play() {
  const node = await startNode();
  const [post, user] = [cluster.post.bind(cluster, node), logInAs.bind(null, node)];
  const matches = await playMatches(node);
  const [ana, bo, cy, di, ed, flo, gil, troll, mo, guest] = await Promise.all([
    user("Ana"),
    user("Bo"),
    user("Cy"),
    user("Di"),
    user("Ed"),
    user("Flo"),
    user("Gil"),
    user("Troll"),
    user("Mo", ["moderator"]),
    logIn(node, { guest: "Gus" }),
  ]);
  const gus = guest.received.entries[0]?.ok;

  const first = await ana.call("chat.send", { channel: WORLD, text: "first", nonce: "once" });
  const spam = await troll.call("chat.send", { channel: WORLD, text: "cheap gold" });
  await bo.call("chat.send", { channel: WORLD, text: "last", data: { emote: 7 } });
  await ana.call("user.report", { channel: WORLD, target: spam.cursor, reason: "Spam" });
  await mo.call("mod.delete", { channel: WORLD, target: spam.cursor });
  await mo.call("mod.mute", { user: "cy", channel: WORLD, duration_ms: 3_600_000 });
  await mo.call("mod.ban", { user: "troll", reason: "Spam" });

  await cluster.call(node, "PUT", `/users/ana/friends/${gus.user.id}`);
  await cluster.call(node, "PUT", "/users/ana/groups/owls");
  await bo.call("friend.request", { user: "ana" });
  await ana.call("user.block", { user: "troll" });
  await ana.call("status.set", { status: "away", text: "Tea" });
  await bo.say((await bo.call("chat.dm", { user: "ana" })).channel, "psst");
  await post("/users/ana/inbox", { text: "Gift" });
  await post("/users/ana/card", { set: { coins: 999_999, level: 7 } });
  await post("/boards/wins/scores", { user: "ana", score: 5, guild: "owls" });
  await post("/boards/wins/scores", { user: gus.user.id, score: 3 });

  const dunes = { bucket: "casual", name: "Dunes", capacity: 4, meta: { map: "dunes" } };
  const { room } = await ana.call("room.create", { ...dunes, password: "sesame" });
  await ana.call("room.invite", { user: "bo" });
  await cy.call("room.quick_join", { bucket: "quick", create: { name: "İzmir", capacity: 4 } });
  const { party } = await ana.call("party.create");
  await ana.call("party.invite", { user: "cy" });
  await cy.call("party.join", { party: party.id });

  const queue = (/** @type {string} */ region) => ({ queue: "duel", attributes: { region } });
  await Promise.all([di.call("queue.join", queue("eu")), ed.call("queue.join", queue("eu"))]);
  const match = (await di.received.find("a match", ({ ev }) => ev === "room.state")).room;
  await post(`/rooms/${match.id}/assign`, { match: match.match, address: "eu1:7777" });
  await flo.call("queue.join", queue("us"));
  const asked = (await gil.call("room.create", { ...dunes, name: "Reef" })).room;
  await gil.call("room.start");

  while (!(await cluster.call(node, "GET", "/users/ana/export")).active_days.length) {
    await setTimeout(50);
  }
  await post("/jobs", { type: "notice", user: "bo", text: "Tomorrow", delay_ms: 86_400_000 });
  await post("/jobs", { type: "notice", user: "gil", text: "Soon", delay_ms: 2000 });
  await post("/jobs", { type: "webhook", data: "soon", delay_ms: 2000 });
  await node.program.stop("SIGKILL");
  return {
    guest: { id: gus.user.id, session: gus.session },
    first_cursor: first.cursor,
    room: { id: room.id, code: room.code },
    party: party.id,
    playing: { room: match.id, match: match.match },
    starting: asked.id,
    ...matches,
  };
}

/** The commands that make Redis's keys again. A word that is not text is `{hex}`. */
function dump() {
  const script = fileURLToPath(new URL("dump.lua", import.meta.url));
  const options = ["-p", String(cluster.redisPort), "--eval", script];
  const lines = execFileSync("redis-cli", options, { encoding: "utf8" }).trim().split("\n");
  const word = (/** @type {string} */ hex) => {
    const bytes = Buffer.from(hex, "hex");
    return isUtf8(bytes) && !bytes.includes(0) ? String(bytes) : { hex };
  };
  return lines.map((line) => JSON.stringify(line.split(" ").map(word)));
}

/**
 * Leaves Ana with items from every source, and with a quest, a mail, a code and a trade still open.
 *
 * @param {Node} node
 * @param {Peer} ana
 */
async function earnItems(node, ana) {
  const post = cluster.post.bind(cluster, node);
  await post("/users/ana/items", { add: { gold: 1000 }, reason: "Welcome" });
  await ana.call("checkin.claim", { checkin: "daily" });
  await post("/users/ana/progress", { event: "boss" });
  await ana.call("shop.buy", { offer: "potion", count: 2 });
  await ana.call("draw.pull", { draw: "chest" });
  await post("/codes", { code: "LAUNCH", reward: { gold: 5 } });
  await ana.call("code.redeem", { code: "LAUNCH" });
  await post("/mail", { user: "ana", text: "A gift", reward: { gold: 15 } });
  await ana.call("trade.offer", { user: "bo", give: { potion: 1 }, take: { gold: 1 } });
}

/**
 * Leaves a guild with a leader, an officer, a kicked member and an invitation.
 *
 * @param {Node} node
 * @param {Peer} ana
 */
async function foundGuild(node, ana) {
  const { guild } = await ana.call("guild.create", { name: "Owls", tag: "OWL", notice: "Hoot" });
  await cluster.call(node, "PUT", `/guilds/${guild.id}/members/bo`, { role: "officer" });
  await cluster.call(node, "PUT", `/guilds/${guild.id}/members/cy`, {});
  await ana.call("guild.kick", { user: "cy" });
  await ana.call("guild.invite", { user: "di" });
}

/**
 * Leaves a live pattern, with a board on which the banned player's score is hidden.
 *
 * @param {Node} node
 */
async function addPattern(node) {
  await cluster.call(node, "PUT", "/settings/boards/laps@*", { order: "lowest" });
  await cluster.post(node, "/boards/laps@monza/scores", { user: "ana", score: 80 });
  await cluster.post(node, "/boards/laps@monza/scores", { user: "troll", score: 1 });
}

/**
 * Has a database copy what Redis holds, adds what only a database keeps, and backs it up.
 *
 * @param {string} file
 * @param {{ room: string, match: string }} rated A match in play.
 */
async function backUp(file, { room, match }) {
  const folder = mkdtempSync(path.join(tmpdir(), "lobbyd-formats-"));
  const env = { LOBBYD_DATABASE__URL: `sqlite://${folder}/lobbyd.db` };
  const node = await startNode(env);
  const guest = await logIn(node, { guest: "Lou" });
  await guest.call("save.put", { key: "campaign", value: { chapter: 3 }, public: true });
  await guest.call("account.link", { token: cluster.token({ sub: "lou", name: "Lou" }) });
  await cluster.post(node, `/rooms/${room}/finish`, { match, ranks: { red: 1, blue: 2 } });
  const ana = await logInAs(node, "Ana");
  await earnItems(node, ana);
  await foundGuild(node, ana);
  await addPattern(node);
  await cluster.erase(node, "flo");
  execFileSync(process.env.SERVER_BINARY ?? "lobbyd", ["backup", file], { env });
  await node.program.stop("SIGTERM");
  rmSync(folder, { recursive: true });
}

try {
  await cluster.startRedis();
  await leaveFailedEvent();
  const facts = await play();
  console.log(`{"recorded": ${Date.now()},\n"facts": ${JSON.stringify(facts)},`);
  console.log(`"commands": [\n${dump().join(",\n")}\n]}`);
  await backUp(backup, facts.rated);
} finally {
  await cluster.stop();
}
