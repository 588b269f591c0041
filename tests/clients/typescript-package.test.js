/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */
/** @import { Channel, ChatClient, Conversations } from "../../web-demo/public/lobbyd.js" */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, it } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import { WebSocket } from "ws";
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
import { chatExample, wholeProgram } from "./typescript/readme.js";
import { Server, until } from "./typescript/server.js";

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

const CHAT_TYPE_CHECKS = `export function neverCalled(full: import("lobbyd").Client): ChatClient {
  client.on("chat.message", ({ seq }) => seq.toFixed());
  client.call("user.block", { user: "bo" });
  full.user.nearby({ radius: 5 });
  // @ts-expect-error A block needs a user.
  client.user.block({});
  // @ts-expect-error Rooms are in Client.
  client.room.leave();
  // @ts-expect-error Also by name.
  client.call("room.leave");
  // @ts-expect-error So are parties.
  client.on("partyLeft", () => {});
  // @ts-expect-error This is the library's own.
  client.context;
  return full;
}`;

const CHAT_MODULES = [
  "channel",
  "chat-client",
  "chat-methods",
  "connection",
  "conversations",
  "emitter",
  "error",
  "link",
  "requests",
  "timing",
  "token",
  "typists",
];
const BEYOND_CHAT = /room|seat|relay|guild|party|match|inventory|board/i;

/** Apart from the channel in which the other examples chat. */
const WORLD = "public:chat-only";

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
    files: ["main.ts", "chat.ts"],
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

/** @param {string} code A module. */
function importCode(code) {
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

const project = mkdtempSync(path.join(tmpdir(), "lobbyd-vite-"));
/** @type {Server} */
let server;

/** @param {string[]} command It runs in the project. */
function run(...[file = "", ...args]) {
  return promisify(execFile)(file, args, { cwd: project }).catch((error) =>
    assert.fail(`${error.message}${error.stdout}`),
  );
}

/**
 * Bundles a program of the project, and names the library's modules that have code in the result.
 *
 * @param {string} contents
 */
async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, loader: "ts", resolveDir: project },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    metafile: true,
    write: false,
  });
  const modules = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([file, { bytesInOutput }]) => file.includes("node_modules/lobbyd/") && bytesInOutput)
    .map(([file]) => path.basename(file, ".js"));
  return { code: outputFiles.map(({ text }) => text).join(""), modules: modules.sort() };
}

/**
 * @param {TestContext} test
 * @param {string} code
 * @param {number} kib
 */
function assertGzipsUnder(test, code, kib) {
  const { length } = gzipSync(code);
  test.diagnostic(`${length} bytes`);
  assert.ok(length < kib * 1024, `it has ${length} bytes`);
}

before(async () => {
  server = await Server.start(README_SETTINGS);
  const files = {
    ...PROJECT,
    "main.ts": aimedAt(wholeProgram(), server.url) + TYPE_CHECKS,
    "chat.ts": chatExample() + CHAT_TYPE_CHECKS,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(path.join(project, name), content);
  }
  await run("npm", "pack", path.join(ROOT, "clients/typescript"));
  const tarball = readdirSync(project).find((name) => name.endsWith(".tgz"));
  await run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", VITE, `./${tarball}`);
});

after(async () => {
  await server?.stop();
  rmSync(project, { recursive: true });
});

it("the whole library is under 16 KiB, minified and gzipped", async (test) => {
  assertGzipsUnder(test, (await bundle('export * from "lobbyd";')).code, 16);
});

it("a game that only chats is under 10 KiB, and has no code for anything else", async (test) => {
  for (const entry of ["lobbyd/chat", "lobbyd"]) {
    const { code, modules } = await bundle(chatExample().replace("lobbyd/chat", entry));

    assertGzipsUnder(test, code, 10);
    assert.deepEqual(modules, CHAT_MODULES);
    assert.doesNotMatch(code, BEYOND_CHAT);
  }
});

it("a node serves as small a file for games with no bundler", async (test) => {
  const code = await (await fetch(`http://127.0.0.1:${server.node.port}/lobbyd.chat.js`)).text();
  const { ChatClient } = await importCode(code);
  const client = new ChatClient(server.url, { guest: "Cy", WebSocket });
  test.after(() => client.close());

  assertGzipsUnder(test, code, 10);
  assert.doesNotMatch(code, BEYOND_CHAT);
  assert.equal((await client.join("public:unbundled").send("Hi")).seq, 1);
});

it("the bundle of a game that only chats has all of chat, through a reconnect", async (test) => {
  const [bo, mo] = [server.user("bo"), server.user("mo", ["moderator"])];
  const bosWorld = bo.join(WORLD);
  await bosWorld.send("Earlier");
  const printed = test.mock.method(console, "log", () => {});
  // Node.js 20 has none.
  if (!("WebSocket" in globalThis)) Object.assign(globalThis, { WebSocket });
  const { code } = await bundle(aimedAt(chatExample(), server.url).replace("public:world", WORLD));

  /** @type {{ client: ChatClient, world: Channel, whispers: Conversations, whisper: Function }} */
  const { client, world, whispers, whisper } = await importCode(code);
  test.after(() => client.close());
  const texts = () => world.messages.map(({ text }) => text);
  const { id } = await client.ready();
  await until(world, () => texts().length === 2);
  assert.equal(printed.mock.calls[0]?.arguments[0], "bo: Earlier");
  const { messages } = await client.chat.history({ channel: WORLD });
  assert.deepEqual(
    messages.map(({ text }) => text),
    ["Earlier", "Hello!"],
  );

  bosWorld.announceTyping();
  await until(world, () => world.typing[0]?.id === "bo");

  // The socket is cut with a message in flight, and another is sent meanwhile.
  const inFlight = world.send("Once");
  client.drop(60_000);
  const spam = await bosWorld.send("Spam");
  client.reconnect();
  await inFlight;
  await world.send("Back");
  await until(world, () => texts().includes("Back"));
  assert.deepEqual(texts().sort(), ["Back", "Earlier", "Hello!", "Once", "Spam"]);
  assert.equal(client.me?.id, id);

  await bo.join((await bo.chat.dm({ user: id })).channel).send("Psst");
  await until(whispers, () => whispers.unread === 1);
  await whisper("bo", "What?");
  const bosWhispers = bo.watchConversations();
  await until(bosWhispers, () => bosWhispers.all[0]?.last?.text === "What?");

  await client.user.report({ channel: WORLD, target: spam.cursor, reason: "Spam" });
  const [report] = (await mo.mod.reports()).reports;
  assert.deepEqual([report?.user.id, report?.reason], ["bo", "Spam"]);
  await client.user.block({ user: "bo" });
  await until(world, () => !texts().includes("Spam"));
  await client.user.unblock({ user: "bo" });
  await until(world, () => texts().includes("Spam"));

  const room = { bucket: "casual", name: "Reef", capacity: 2 };
  // @ts-expect-error A program in JavaScript is not stopped by the compiler.
  await assert.rejects(client.call("room.create", room), {
    code: "bad_request",
    op: "room.create",
    message: /use Client/,
  });
});

it("a fresh Vite project builds the README's examples from the tarball, and Chromium runs them", async (test) => {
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
