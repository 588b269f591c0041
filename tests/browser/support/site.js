/** @import { AddressInfo, Server } from "node:net" */
/** @import { Node } from "./cluster.js" */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { freePort } from "./cluster.js";
import { Program } from "./program.js";
import { redisPath } from "./programs.js";
import { untilReady } from "./ready.js";

/** @param {Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {AddressInfo} */ (server.address()).port;
}

/** Redis, nodes with the demo off, and a backend that refuses webhooks until it is mended. */
export class Site {
  key = randomBytes(32).toString("hex");
  backendWorks = false;
  /** @type {string[]} The names of the rooms in the webhooks that it took. */
  delivered = [];
  /** @type {Program[]} */
  #programs = [];
  /** @type {Program | undefined} */
  #redis;
  #redisPort = 0;
  #folder = mkdtempSync(path.join(tmpdir(), "lobbyd-site-"));
  #backend = createServer(async (request, response) => {
    const event = JSON.parse(Buffer.concat(await request.toArray()).toString());
    if (this.backendWorks) this.delivered.push(event.data.room.name);
    response.writeHead(this.backendWorks ? 200 : 500).end();
  });
  #backendPort = listen(this.#backend);

  async startRedis() {
    this.#redisPort ||= await freePort();
    const args = ["--bind", "127.0.0.1", "--port", String(this.#redisPort), "--save", ""];
    this.#redis = this.#run(redisPath(), args, {});
    await this.#redis.prints(/Ready to accept connections/i);
  }

  /** @param {string} command Inline, with a reply of one line. */
  async tellRedis(command) {
    const replies = await connect(this.#redisPort, "127.0.0.1").end(`${command}\r\n`).toArray();
    if (!/^[+:]/.test(replies.join(""))) throw new Error(`${command} gave ${replies.join("")}`);
  }

  async stopRedis() {
    await this.#redis?.stop();
  }

  /**
   * @param {Record<string, string>} env Further settings.
   * @param {number} port
   * @returns {Promise<Node>}
   */
  async startNode(env = {}, port = 0) {
    const redisUrl = `redis://127.0.0.1:${this.#redisPort}`;
    const args = ["serve", "--redis-url", redisUrl, "--listen", `127.0.0.1:${port}`];
    const program = this.#run(process.env.SERVER_BINARY ?? "lobbyd", args, {
      LOBBYD_API__KEY: this.key,
      LOBBYD_API__WEBHOOK_URL: `http://127.0.0.1:${await this.#backendPort}/`,
      LOBBYD_API__WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
      LOBBYD_API__WEBHOOK_ATTEMPTS: "1",
      // The backend is in the test's own process, which may stall.
      LOBBYD_API__WEBHOOK_TIMEOUT_MS: "8000",
      LOBBYD_AUTH__GUESTS: "true",
      LOBBYD_ROOMS__TICKET_SECRET: randomBytes(32).toString("hex"),
      LOBBYD_HTTP__DEMO: "false",
      LOBBYD_LOG__FORMAT: "json",
      ...env,
    });
    const { address } = JSON.parse(await program.prints(/"message":"listening"/));
    return { port: Number(address.split(":").at(-1)), program };
  }

  /** @param {Record<string, string>} env Further settings. */
  async startNodeWithDatabase(env = {}) {
    const url = `sqlite://${this.#folder}/site.db`;
    const node = await this.startNode({ LOBBYD_DATABASE__URL: url, ...env });
    await untilReady(node);
    return node;
  }

  async stop() {
    await Promise.all(this.#programs.map((program) => program.stop()));
    this.#backend.close();
    rmSync(this.#folder, { recursive: true });
  }

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {Record<string, string>} env
   */
  #run(file, args, env) {
    const program = new Program(file, args, { env });
    this.#programs.push(program);
    return program;
  }
}
