/** @import { AddressInfo } from "node:net" */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { bundle } from "../../clients/generate/lib/bundle.js";
import { ROOT } from "../../clients/generate/lib/format.js";
import { chromiumPath } from "../browser/support/programs.js";
import {
  aimedAt,
  FOUNDED,
  README_SETTINGS,
  SEARCHED,
  SHOPPED,
  WAITING,
} from "./support/examples.js";
import { Journal } from "./support/journal.js";
import { examples } from "./typescript/readme.js";
import { Server } from "./typescript/server.js";

/** Vite 7 needs Node.js 20.19. */
const VITE = "vite@6.3.5";

const TYPE_CHECKS = `export function neverCalled() {
  client.room.update({ meta: { map: "dunes" } });
  // @ts-expect-error A room needs a capacity.
  client.room.create({ bucket: "casual", name: "Dunes" });
  // @ts-expect-error There is no such event.
  client.on("chat.massage", () => {});
  // @ts-expect-error A seq is a number.
  world.on("message", ({ seq }) => seq.length);
  const game = client.shared<{ round: number }>();
  game.set({ round: (game.values.round ?? 0) + 1 }, { round: game.values.round });
  // @ts-expect-error A round is a number.
  game.set({ round: "last" });
  // @ts-expect-error Moves do not go through the queue of requests.
  client.call("relay.send", { data: 1 });
  // @ts-expect-error A count is a number.
  client.trade.offer({ user: "bo", give: { gold: "5" } });
  // @ts-expect-error Only the server changes a count.
  inventory.items.gold = 5;
  // @ts-expect-error There is no such role.
  client.guild.setRole({ user: "bo", role: "king" });
  // @ts-expect-error The player may be in no guild.
  roster.guild.name;
  // @ts-expect-error A latitude is a number.
  client.location.set({ location: { lat: "52", lon: 13 } });
  // @ts-expect-error This is the library's own.
  world.emit("change");
}`;

const PROJECT = {
  "package.json": JSON.stringify({ private: true, type: "module" }),
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      target: "es2022",
      module: "esnext",
      moduleResolution: "bundler",
      types: [],
    },
    files: ["main.ts"],
  }),
  "index.html": '<script type="module" src="/main.ts"></script>',
  // For the examples' top-level await.
  "vite.config.js": 'export default { build: { target: "es2022" } };',
};

/** @param {string} folder Its pages and scripts are served on loopback. */
async function serve(folder) {
  const site = createServer(async ({ url = "" }, response) => {
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(await readFile(path.join(folder, url)).catch(() => ""));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  return site;
}

it("the library is under 14 KiB, minified and gzipped", async (test) => {
  const { length } = gzipSync(await bundle({ minify: true }));

  test.diagnostic(`${length} bytes`);
  assert.ok(length < 14 * 1024, `it has ${length} bytes`);
});

it("a fresh Vite project builds the README's examples from the tarball, and Chromium runs them", async (test) => {
  const server = await Server.start(README_SETTINGS);
  test.after(() => server.stop());
  const project = mkdtempSync(path.join(tmpdir(), "lobbyd-vite-"));
  test.after(() => rmSync(project, { recursive: true }));
  /** @param {string[]} command */
  const run = (...[file = "", ...args]) =>
    promisify(execFile)(file, args, { cwd: project }).catch((error) =>
      assert.fail(`${error.message}${error.stdout}`),
    );
  const main = aimedAt(examples().join(""), server.url) + TYPE_CHECKS;
  for (const [name, content] of Object.entries({ ...PROJECT, "main.ts": main })) {
    writeFileSync(path.join(project, name), content);
  }

  await run("npm", "pack", path.join(ROOT, "clients/typescript"));
  const tarball = readdirSync(project).find((name) => name.endsWith(".tgz"));
  await run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", VITE, `./${tarball}`);
  await run(path.join(ROOT, "node_modules/.bin/tsc"));
  await run("node_modules/.bin/vite", "build");

  const manifest = readFileSync(path.join(project, "node_modules/lobbyd/package.json"), "utf8");
  assert.equal(JSON.parse(manifest).dependencies, undefined);

  const browser = await chromium.launch({ executablePath: chromiumPath() });
  test.after(() => browser.close());
  const page = await browser.newPage();
  const logged = new Journal();
  page.on("console", (message) => logged.add({ line: message.text() }));
  page.on("pageerror", (error) => logged.end(error.message));
  const site = await serve(path.join(project, "dist"));
  test.after(() => site.close());
  await page.goto(
    `http://127.0.0.1:${/** @type {AddressInfo} */ (site.address()).port}/index.html`,
  );
  for (const text of [
    "Ana: Hello!",
    "Dunes",
    "not_found",
    'Result: {"winner":"Ana"}',
    WAITING,
    SHOPPED,
    FOUNDED,
    SEARCHED,
  ]) {
    await logged.find(`the line "${text}"`, ({ line }) => line === text);
  }
});
