// Writes every file that is made from clients/schema.json. With --check, fails if one is out of date.

/** @import { Files } from "./lib/schema.js" */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { demoBundle } from "./lib/bundle.js";
import { ROOT } from "./lib/format.js";
import { readSchema } from "./lib/schema.js";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;

/** @param {Files} files */
function update(files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(ROOT, name);
    if (existsSync(file) && readFileSync(file, "utf8") === content) continue;
    if (check) {
      console.error(`${name} is out of date: run \`node clients/generate\`.`);
      process.exitCode = 1;
    } else {
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, content);
      console.log(`Wrote ${name}`);
    }
  }
}

const modules = readdirSync(new URL(".", import.meta.url)).filter(
  (name) => name.endsWith(".js") && name !== "index.js",
);
for (const name of modules) {
  const { default: generate } = await import(`./${name}`);
  if (generate) update(await generate(readSchema()));
}
// Last, because it is built from the TypeScript written above.
update(await demoBundle());
