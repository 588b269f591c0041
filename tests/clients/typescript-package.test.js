import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { bundle } from "../../clients/generate/lib/bundle.js";
import { ROOT } from "../../clients/generate/lib/format.js";
import { examples } from "./typescript/readme.js";

/** Vite 7 needs Node.js 20.19. */
const VITE = "vite@6.3.5";

const TYPE_CHECKS = `
  client.room.update({ meta: { map: "dunes" } });
  // @ts-expect-error A room needs a capacity.
  client.room.create({ bucket: "casual", name: "Dunes" });
  // @ts-expect-error There is no such event.
  client.on("chat.massage", () => {});
  // @ts-expect-error A seq is a number.
  world.on("message", ({ seq }) => seq.length);
  // @ts-expect-error This is the library's own.
  world.emit("change");
`;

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
  "main.ts": examples().join("") + TYPE_CHECKS,
};

it("the library is under 10 KiB, minified and gzipped", async (test) => {
  const { length } = gzipSync(await bundle({ minify: true }));

  test.diagnostic(`${length} bytes`);
  assert.ok(length < 10 * 1024, `it has ${length} bytes`);
});

it("a fresh Vite project type-checks and builds the README's examples from the tarball", async (test) => {
  const project = mkdtempSync(path.join(tmpdir(), "lobbyd-vite-"));
  test.after(() => rmSync(project, { recursive: true }));
  /** @param {string[]} command */
  const run = (...[file = "", ...args]) =>
    promisify(execFile)(file, args, { cwd: project }).catch((error) =>
      assert.fail(`${error.message}${error.stdout}`),
    );
  for (const [name, content] of Object.entries(PROJECT)) {
    writeFileSync(path.join(project, name), content);
  }

  await run("npm", "pack", path.join(ROOT, "clients/typescript"));
  const tarball = readdirSync(project).find((name) => name.endsWith(".tgz"));
  await run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", VITE, `./${tarball}`);
  await run(path.join(ROOT, "node_modules/.bin/tsc"));
  await run("node_modules/.bin/vite", "build");

  /** @param {string[]} names */
  const read = (...names) => readFileSync(path.join(project, ...names), "utf8");
  const [script = ""] = readdirSync(path.join(project, "dist/assets"));
  assert.match(read("dist/assets", script), /lobby\.delta/);
  assert.equal(JSON.parse(read("node_modules/lobbyd/package.json")).dependencies, undefined);
});
