/** @import { Node } from "../../browser/support/cluster.js" */
/** @import { Entry } from "./journal.js" */
/** @import { Command, Library } from "./libraries.js" */
/** @import { Login } from "./player.js" */
import { Cluster } from "../../browser/support/cluster.js";
import { Network } from "../../browser/support/network.js";
import { untilReady } from "../../browser/support/ready.js";
import { ARENA_SETTINGS } from "./examples.js";
import { Game } from "./game.js";
import { Peer, socketUrl } from "./peer.js";
import { Player } from "./player.js";
import { Region } from "./region.js";
import { Tap } from "./tap.js";

/** @typedef {(world: World) => Promise<void>} Scenario */

export const CHANNEL = "public:world";
export const BUCKET = "casual";
export const BOARD = "wins";
export const QUEUE = "pairs";

const SETTINGS = `
  parties.enabled = true
  queues.${QUEUE}.teams = { red = 2, blue = 2 }
  boards.${BOARD}.keep = "best"
  ${ARENA_SETTINGS}`;

/** One scenario's own Redis, node and players. */
export class World {
  /** What lies between the player and the nodes. */
  network = new Network();
  /** @type {{ stop(): unknown }[]} */
  #parts = [];

  /**
   * @param {Library} library
   * @param {Cluster} cluster
   * @param {Node} node
   */
  constructor(library, cluster, node) {
    this.library = library;
    this.cluster = cluster;
    this.node = node;
    this.network.routeTo(node);
  }

  /**
   * @param {Library} library
   * @param {Scenario} scenario
   */
  static async run(library, scenario) {
    const cluster = new Cluster();
    try {
      await cluster.startRedis();
      await new World(library, cluster, await cluster.startNode(SETTINGS)).#play(scenario);
    } finally {
      await cluster.stop();
    }
  }

  /**
   * The library under test, online.
   *
   * @param {Login} login
   */
  async player(login = { guest: "Ana" }, player = new Player()) {
    const port = Number(new URL(await this.network.listen()).port);
    await this.#own(player).start(this.library.driver, socketUrl({ port }), login);
    return player;
  }

  /** @param {Entry} credentials */
  async peer(credentials = { guest: "Bo" }) {
    const peer = this.#own(new Peer(this.node));
    await peer.logIn(credentials);
    return peer;
  }

  /** Routes the player's new sockets through a tap. */
  async tap() {
    const tap = this.#own(new Tap(this.node));
    await tap.listen();
    this.network.routeTo(tap.node);
    return tap;
  }

  /** @param {ConstructorParameters<typeof Region>[0]} delay */
  async region(delay) {
    const region = this.#own(new Region(delay));
    await region.listen();
    return region;
  }

  /** @param {Command} command */
  launch(command) {
    return this.#own(new Game(command));
  }

  /** @param {{ sub?: string, name?: string, exp?: number, roles?: string[] }} claims */
  token(claims = {}) {
    return this.cluster.token({ sub: "ana", name: "Ana", ...claims });
  }

  /**
   * Replaces the node by one with a database. Call it before anybody connects.
   *
   * @param {string} tables More settings.
   */
  async addDatabase(tables = "") {
    await this.node.program.stop();
    this.node = await this.cluster.startNode(
      `database.url = "sqlite://lobbyd.db"${SETTINGS}${tables}`,
    );
    await untilReady(this.node);
    this.network.routeTo(this.node);
  }

  /** Restarts Redis with nothing in it. */
  async wipeRedis() {
    await this.cluster.stopRedis();
    this.cluster.loseRedisData();
    await this.cluster.startRedis();
  }

  /** @param {Scenario} scenario */
  async #play(scenario) {
    try {
      await scenario(this);
    } catch (error) {
      const story = this.#parts
        .filter((part) => !(part instanceof Peer || part instanceof Region))
        .join("\n");
      const what = error instanceof Error ? [error.stack, error.cause ?? []].flat() : [error];
      throw new Error([...what, story].join("\n"));
    } finally {
      await Promise.all(this.#parts.map((part) => part.stop()));
      this.network.close();
    }
  }

  /**
   * @template {{ stop(): unknown }} Part
   * @param {Part} part
   */
  #own(part) {
    this.#parts.push(part);
    return part;
  }
}
