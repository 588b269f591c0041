/** @import { GuildRoster, LiveInventory } from "../../../web-demo/public/lobbyd.js" */
/** @import { Entry } from "../support/journal.js" */
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { Client, LobbydError, measureLatency } from "../../../web-demo/public/lobbyd.js";

const control = connect(Number(process.env.CONTROL_PORT), "127.0.0.1").setNoDelay();
control.on("close", () => process.exit());

/** @type {Client} */
let client;
/** @type {((token: string) => void)[]} */
const awaitingTokens = [];
/** @type {LiveInventory | undefined} */
let inventory;
/** @type {GuildRoster | undefined} */
let roster;
let throwsNext = false;

/**
 * @param {string} saw
 * @param {Entry} values
 */
function say(saw, values = {}) {
  control.write(`${JSON.stringify({ saw, ...values })}\n`);
}

/** @returns {Promise<string>} */
function askForToken() {
  say("need_token");
  return new Promise((resolve) => awaitingTokens.push(resolve));
}

/** @param {string} op `room.quick_join` is `client.room.quickJoin`. */
function methodFor(op) {
  if (op === "shared.get" || op === "shared.set") return client.call.bind(client, op);
  const names = op.replace(/_(.)/g, (_, letter) => letter.toUpperCase()).split(".");
  return names.reduce((/** @type {Entry} */ owner, name) => owner[name], client);
}

/** @type {Record<string, (order: Entry) => unknown>} */
const orders = {
  connect({ url, guest, tokens, silence_ms, deadline_ms, token_ms }) {
    const token = tokens && askForToken;
    const timings = { silenceMs: silence_ms, retryForMs: deadline_ms, tokenTimeoutMs: token_ms };
    client = new Client(url, { guest, token, ...timings, WebSocket });
    const sayState = () => say("state", { state: client.state, user: client.me?.id ?? null });
    sayState();
    client.on("state", sayState);
    client.on("error", (error) =>
      error instanceof LobbydError
        ? say("error", { code: error.code, message: error.message, error: { ...error } })
        : console.error(error),
    );
    client.seat.on("left", (reason) => say("unseated", { reason }));
    client.seat.on("change", () => {
      const { room, isHost, isSpectator } = client.seat;
      say("room", { room, host: isHost, spectator: isSpectator });
    });
    client.on("party", () => say("party", { party: client.myParty }));
    client.on("partyLeft", (reason) => say("party_left", { reason }));
    client.on("entry", () => say("entry", { entry: client.entry }));
    client.on("queueLeft", (reason) => say("queue_left", { reason }));
    client.seat.on("ticket", ({ address }) => say("ticket", { address }));
    client.on("match.result", (event) => say("match_result", event));
    for (const ev of /** @type {const} */ (["mail.update", "quest.update", "trade.update"])) {
      client.on(ev, () => say("hint", { ev }));
    }
    client.on("guild", () => say("guild", { guild: client.myGuild }));
    client.on(
      "inbox.item",
      ({ guild }) => guild && say("invited", { guild: guild.id, name: guild.name }),
    );
    client.relay.on("message", ({ from, data }) => say("relay", { from, data }));
    client.relay.on("bytes", ({ from, bytes }) =>
      say("relay", { from, bytes: Buffer.from(bytes.buffer).toString("hex") }),
    );
    client.relay.on("gap", ({ from }) => say("relay_gap", { from }));
    client.relay.on("refused", ({ code }) => say("relay_refused", { code }));
    client.shared().on("change", (keys) => {
      const { values } = client.shared();
      say("shared", { keys, values, round: typeof values.round === "number" ? values.round : -1 });
    });
  },

  token: ({ token }) => awaitingTokens.pop()?.(token),

  async join({ channel: name }) {
    const channel = client.join(name);
    channel.on("gap", (reason) => say("gap", { channel: name, reason }));
    channel.on("left", (reason) => say("channel_left", { channel: name, reason }));
    channel.on("message", ({ seq, text }) => {
      say("message", { channel: name, seq, text });
      if (!throwsNext) return;
      throwsNext = false;
      throw new Error("a fault in the game's handler");
    });
    await channel.ready;
    say("joined", { channel: name });
  },

  watch({ bucket }) {
    const list = client.watchRooms(bucket);
    list.on("change", () => say("list", { bucket, rooms: list.rooms }));
  },

  watch_board({ board, limit }) {
    const top = client.watchBoard(board, { limit });
    top.on("change", () => say("board", { board, period: top.period?.id, rows: top.rows }));
  },

  async watch_items() {
    const refused = (/** @type {LobbydError} */ { code }) => say("items_refused", { reason: code });
    const opened = await client.inventory().catch(refused);
    if (!opened) return;
    inventory = opened;
    const show = () => say("items", { items: opened.items, gold: opened.count("gold") });
    opened.on("change", show);
    show();
  },

  close_items: () => inventory?.close(),

  async watch_guild() {
    const refused = (/** @type {LobbydError} */ { code }) =>
      say("roster_refused", { reason: code });
    const opened = await client.guildRoster().catch(refused);
    if (!opened) return;
    roster = opened;
    const show = () => say("roster", { guild: opened.guild, members: opened.members });
    opened.on("change", show);
    show();
  },

  close_guild: () => roster?.close(),

  async link({ id, token }) {
    const first = [token];
    say("result", { id, ok: await client.link(() => first.pop() ?? askForToken()) });
  },

  async call({ id, op, fields }) {
    try {
      const method = /** @type {(fields: Entry) => Promise<Entry>} */ (methodFor(op));
      say("result", { id, ok: await method(fields), moderator: client.moderator });
    } catch (error) {
      if (!(error instanceof LobbydError)) throw error;
      say("result", { id, error: { ...error, message: error.message } });
    }
  },

  relay({ id, data, bytes, to, times = 1 }) {
    const message = bytes === undefined ? data : Buffer.from(bytes, "hex");
    let sent = 0;
    while (sent < times && client.relay.send(message, to)) sent++;
    say("result", { id, sent });
  },

  share({ id, values, expect }) {
    const shared = client.shared();
    shared.set(values, expect).then(
      () => say("result", { id, version: shared.version, values: shared.values }),
      (error) => say("result", { id, error: { ...error } }),
    );
  },

  async sync({ id }) {
    await client.clock.sync();
    say("result", { id, now: client.clock.now(), round_trip: client.clock.roundTripMs });
  },

  async measure({ id, urls, samples, timeout_ms }) {
    say("result", { id, latency: await measureLatency(urls, { samples, timeoutMs: timeout_ms }) });
  },

  throw: () => (throwsNext = true),
  close: () => client.close(),
};

createInterface({ input: control }).on("line", (line) => {
  const order = JSON.parse(line);
  orders[order.do]?.(order);
});
