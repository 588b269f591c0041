// Coin Rush, played through lobbyd with no game server.
//
// Each player steers their own piece, and relays where it is. The coins, the scores and the time
// of the round's end are in the room's shared state, and change by compare-and-set. The host only
// reports the result, so the game goes on when the host is lost.

/** @import { Client, Member } from "../lobbyd.js" */
import { Piece } from "./piece.js";
import { ignoreRefusal, isRefusal } from "./refusals.js";
import {
  COIN_KEYS,
  COUNTDOWN_MS,
  distance,
  newCoin,
  REACH,
  readPoint,
  readScore,
  ROUND_MS,
  scoreKey,
  startingPoint,
} from "./rules.js";
import { Signal } from "./signal.js";
import { Trail } from "./trail.js";

const TICK_MS = 50;
/** A piece at rest still says where it is, for those who have just come or have had a gap. */
const REPEAT_MS = 500;
const REST_AFTER_REFUSAL_MS = 1000;

/** @typedef {{ member: Member, points: number }} Standing */

export class CoinRush {
  /** @type {string | null} The relayed match that the player's room is playing. */
  match = null;
  /** @type {Piece | null} A spectator has none. */
  piece = null;
  /** @type {{ room: string, standings: Standing[] } | null} Of the room's last round. */
  result = null;
  /** Not for moves, which the field reads on every frame. */
  changed = new Signal();

  #client;
  #shared;
  /** @type {Map<string, Trail>} */
  #trails = new Map();
  /** @type {number | undefined} */
  #timer;
  #sent = { move: "", at: 0 };
  #hasClock = false;
  #asking = false;
  /** @type {object | null} The shared values on which the last change was based. */
  #basedOn = null;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#shared = client.shared();
    this.#shared.on("change", () => this.changed.emit());
    client.relay.on("message", ({ from, data }) => this.#follow(from, data));
    client.on("match.result", ({ room, result }) => this.#conclude(room, result));
    client.seat.on("change", () => this.#followSeat());
    this.#followSeat();
  }

  /** Until the round ends, with the countdown before it. Null until somebody has set the round up. */
  get msLeft() {
    const { match, ends } = this.#shared.values;
    if (!this.#hasClock || match !== this.match || typeof ends !== "number") return null;
    return Math.min(Math.max(ends - this.#client.clock.now(), 0), COUNTDOWN_MS + ROUND_MS);
  }

  get coins() {
    const { msLeft } = this;
    if (!msLeft || msLeft > ROUND_MS) return [];
    return COIN_KEYS.flatMap((key) => {
      const point = readPoint(this.#shared.values[key]);
      return point ? [{ key, ...point }] : [];
    });
  }

  /** @returns {Standing[]} In the order of the seats. */
  get standings() {
    const { values } = this.#shared;
    return (this.#client.seat.room?.members ?? []).map((member) => ({
      member,
      points: values.match === this.match ? readScore(values[scoreKey(member.id)]) : 0,
    }));
  }

  /**
   * @param {string} user
   * @param {number} now
   */
  pointOf(user, now) {
    return user === this.#client.me?.id ? this.piece?.point : this.#trails.get(user)?.pointAt(now);
  }

  /** For the host. */
  finish() {
    const scores = this.standings.map(({ member, points }) => [member.id, points]);
    return this.#client.room.finish({ result: { coins: Object.fromEntries(scores) } });
  }

  #followSeat() {
    const { room, me } = this.#client.seat;
    const match = room?.relay ? room.match : null;
    if (match !== this.match) {
      this.match = match;
      this.piece = null;
      this.#basedOn = null;
      this.#trails.clear();
      clearInterval(this.#timer);
      // Not on animation frames, which a hidden tab does not get: its player may be the host.
      if (match) this.#timer = setInterval(() => this.#tick(), TICK_MS);
      if (match) this.result = null;
    }
    if (room?.id !== this.result?.room || room?.state === "starting") this.result = null;
    if (match && room && me) this.piece ??= new Piece(startingPoint(room.members.indexOf(me)));
    else this.piece = null;
    for (const user of this.#trails.keys()) if (!this.#isMember(user)) this.#trails.delete(user);
    this.changed.emit();
  }

  /** @param {string} user */
  #isMember(user) {
    return this.#client.seat.room?.members.some(({ id }) => id === user);
  }

  /**
   * @param {string} user
   * @param {unknown} move
   */
  #follow(user, move) {
    const point = readPoint(move);
    if (!point || !this.match || !this.#isMember(user)) return;
    const trail = this.#trails.get(user) ?? new Trail();
    this.#trails.set(user, trail);
    trail.add(point, performance.now());
  }

  /**
   * @param {string} room
   * @param {unknown} result The host's word. Names come from the room, which lobbyd vouches for.
   */
  #conclude(room, result) {
    const { coins } = Object(result);
    const seated = this.#client.seat.room;
    if (!coins || seated?.id !== room) return;
    const standings = seated.members
      .filter(({ id }) => Object.hasOwn(coins, id))
      .map((member) => ({ member, points: readScore(coins[member.id]) }));
    this.result = { room, standings: standings.sort((a, b) => b.points - a.points) };
    this.changed.emit();
  }

  #tick() {
    const { piece, msLeft } = this;
    const { clock, seat, state } = this.#client;
    piece?.advance(performance.now());
    // A request made while offline would be sent later, when it is stale.
    if (state !== "online") return;
    if (piece) this.#sendMove(piece);

    if (this.#asking) return;
    if (!this.#hasClock) this.#ask(clock.sync().then(() => (this.#hasClock = true)));
    else if (msLeft === 0 && seat.isHost) this.#ask(this.finish());
    else if (piece && msLeft === null) this.#setUpRound();
    else if (piece) this.#takeCoin(piece);
  }

  /** @param {Piece} piece */
  #sendMove({ point }) {
    const move = [point.x, point.y].map((value) => Math.round(value * 10) / 10);
    const at = performance.now();
    if (String(move) === this.#sent.move && at - this.#sent.at < REPEAT_MS) return;
    if (this.#client.relay.send(move)) this.#sent = { move: String(move), at };
  }

  /** Every player tries this, and the first one's round counts. */
  #setUpRound() {
    const { values } = this.#shared;
    const oldScores = Object.keys(values).filter((key) => key.startsWith(scoreKey("")));
    this.#change(["match"], {
      ...Object.fromEntries(oldScores.map((key) => [key, null])),
      ...Object.fromEntries(COIN_KEYS.map((key) => [key, newCoin()])),
      match: this.match,
      ends: Math.round(this.#client.clock.now()) + COUNTDOWN_MS + ROUND_MS,
    });
  }

  /**
   * Of two players who reach a coin together, one gets `conflict`, and no point.
   *
   * @param {Piece} piece
   */
  #takeCoin({ point }) {
    const coin = this.coins.find((each) => distance(each, point) <= REACH);
    if (!coin) return;
    const score = scoreKey(this.#client.me?.id ?? "");
    this.#change([coin.key, score], {
      [coin.key]: newCoin(),
      [score]: readScore(this.#shared.values[score]) + 1,
    });
  }

  /**
   * @param {string[]} unchanged The keys that must still be as this player sees them.
   * @param {Record<string, unknown>} changes
   */
  #change(unchanged, changes) {
    const { values } = this.#shared;
    // Won or lost, the last change is followed by an update. A retry before it would only conflict.
    if (values === this.#basedOn) return;
    this.#basedOn = values;
    const expect = Object.fromEntries(unchanged.map((key) => [key, values[key] ?? null]));
    this.#ask(this.#shared.set(changes, expect));
  }

  /** @param {Promise<unknown>} request No other is made until it is answered. */
  async #ask(request) {
    this.#asking = true;
    try {
      await request;
    } catch (error) {
      if (isRefusal(error, "conflict")) return;
      await new Promise((resolve) => setTimeout(resolve, REST_AFTER_REFUSAL_MS));
      this.#basedOn = null;
      ignoreRefusal(error);
    } finally {
      this.#asking = false;
    }
  }
}
