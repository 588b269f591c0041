import { createHmac, randomBytes, randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { Program } from "./program.js";
import { redisPath } from "./programs.js";

/** @typedef {{ port: number, program: Program }} Node */

/** For a node that a test kills: its players count as gone this soon, but a stall drops nobody. */
export const SHORT_LEASES = { LOBBYD_PRESENCE__TIMEOUT_MS: "8000" };

/** One private Redis, and the `lobbyd serve` nodes that share it. */
export class Cluster {
  /** @type {Program[]} */
  #programs = [];
  #folder = mkdtempSync(path.join(tmpdir(), "lobbyd-browser-"));
  #ticketSecret = randomBytes(32).toString("hex");
  #jwtSecret = randomBytes(32).toString("hex");
  #apiKey = randomBytes(32).toString("hex");
  #redisPort = 0;
  /** @type {Program | undefined} */
  #redis;

  get log() {
    return this.#programs.map((program) => program.log.join("\n")).join("\n\n");
  }

  get redisPort() {
    return this.#redisPort;
  }

  /** After `stopRedis`, this brings back the same server with its data. */
  async startRedis() {
    this.#redisPort ||= await freePort();
    const address = ["--bind", "127.0.0.1", "--port", String(this.#redisPort)];
    this.#redis = this.#run(redisPath(), [...address, "--save", "", "--appendonly", "yes"], {});
    await this.#redis.prints(/Ready to accept connections/i);
  }

  async stopRedis() {
    await this.#redis?.stop("SIGTERM");
  }

  /** Call while Redis is stopped. */
  loseRedisData() {
    rmSync(path.join(this.#folder, "appendonlydir"), { recursive: true });
  }

  /**
   * @param {string} settings In TOML.
   * @param {Record<string, string>} env Outranks the timers that are set here.
   * @returns {Promise<Node>}
   */
  async startNode(settings = "", env = {}) {
    const config = path.join(this.#folder, `node-${this.#programs.length}.toml`);
    writeFileSync(config, settings);
    const redisUrl = `redis://127.0.0.1:${this.#redisPort}`;
    return this.#listen(["serve", "--config", config, "--redis-url", redisUrl], {
      LOBBYD_API__KEY: this.#apiKey,
      LOBBYD_AUTH__GUESTS: "true",
      LOBBYD_AUTH__JWT_SECRET: this.#jwtSecret,
      LOBBYD_ROOMS__TICKET_SECRET: this.#ticketSecret,
      // Short, as it paces the repairs after Redis loses data. The timeout stays long.
      LOBBYD_PRESENCE__HEARTBEAT_MS: "1000",
      LOBBYD_HTTP__DRAIN_MS: "200",
      // Long, so that a slow machine does not lose a held seat.
      LOBBYD_ROOMS__HOLD_MS: "60000",
      ...env,
    });
  }

  /**
   * `lobbyd dev` with no settings, on a Redis of its own.
   *
   * @param {string[]} flags
   */
  startDev(...flags) {
    return this.#listen(["dev", ...flags], { PATH: process.env.PATH ?? "" });
  }

  /**
   * Signs a login token, as a game's backend does.
   *
   * @param {{ sub: string, name: string, roles?: string[], exp?: number }} claims
   */
  token(claims) {
    const iat = Math.floor(Date.now() / 1000);
    const signed = [
      { alg: "HS256", typ: "JWT" },
      { iat, exp: iat + 3600, ...claims },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${createHmac("sha256", this.#jwtSecret).update(signed).digest("base64url")}`;
  }

  /**
   * Writes through the API, as a game's backend does.
   *
   * @param {Node} node
   * @param {string} route
   * @param {object} body
   */
  post(node, route, body) {
    return this.call(node, "POST", route, body);
  }

  /**
   * @param {Node} node
   * @param {string} user
   */
  erase(node, user) {
    return this.call(node, "DELETE", `/users/${user}`);
  }

  /**
   * @param {Node} node
   * @param {string} method
   * @param {string} route
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async call(node, method, route, body) {
    const response = await fetch(`http://127.0.0.1:${node.port}/api/v1${route}`, {
      method,
      headers: { authorization: `Bearer ${this.#apiKey}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${route} gave ${await response.text()}`);
    return response.json();
  }

  async stop() {
    await Promise.all(this.#programs.map((program) => program.stop()));
    rmSync(this.#folder, { recursive: true });
  }

  /**
   * @param {string[]} args
   * @param {Record<string, string>} env
   * @returns {Promise<Node>}
   */
  async #listen(args, env) {
    const program = this.#run(
      process.env.SERVER_BINARY ?? "lobbyd",
      [...args, "--listen", "127.0.0.1:0"],
      { ...env, LOBBYD_LOG__FORMAT: "json" },
    );
    const { address } = JSON.parse(await program.prints(/"message":"listening"/));
    return { port: Number(address.split(":").at(-1)), program };
  }

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {Record<string, string>} env All of it, so that no setting leaks in from the shell.
   */
  #run(file, args, env) {
    const program = new Program(file, args, { env, cwd: this.#folder });
    this.#programs.push(program);
    return program;
  }
}

/**
 * Redis reads port 0 as "do not listen", so it cannot choose for itself. This port lies below the range that the kernel
 * hands out. The UDP port of the same number stays bound, as a lock that keeps other tests from choosing it.
 */
export async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 30_000);
    const lock = createSocket("udp4").unref().bind(port, "127.0.0.1");
    try {
      await once(lock, "listening");
      const server = createServer().listen(port, "127.0.0.1");
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      lock.close();
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EADDRINUSE") throw error;
    }
  }
}
