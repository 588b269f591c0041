/** @import { Command } from "../support/libraries.js" */
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { aimedAt } from "../support/examples.js";

const GODOT = process.env.GODOT || "godot";
const ADD_ON = "addons/lobbyd";
const SOURCE = fileURLToPath(new URL("../../../clients/godot/", import.meta.url));
const SCRIPTS = fileURLToPath(new URL(".", import.meta.url));

/** A copy of clients/godot with the tests' scripts in it, so that Godot writes nothing here. */
const home = mkdtempSync(path.join(tmpdir(), "lobbyd-godot-"));
const project = path.join(home, "project");
const env = { XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
process.on("exit", () => rmSync(home, { recursive: true }));

/** The README's blocks of GDScript. */
export const examples = [
  ...readFileSync(path.join(SOURCE, "README.md"), "utf8").matchAll(/```gdscript\n(.*?)```/gs),
].map(([, code]) => code ?? "");

export function copyProject() {
  cpSync(SOURCE, project, { recursive: true, filter: (file) => path.basename(file) !== ".godot" });
  cpSync(SCRIPTS, project, { recursive: true });
  registerClasses();
}

/** Writes the list that the editor keeps. `godot --import` would too, but takes ten seconds. */
function registerClasses() {
  const scripts = readdirSync(path.join(project, ADD_ON)).filter((file) => file.endsWith(".gd"));
  const list = scripts.map((file) => {
    const code = readFileSync(path.join(project, ADD_ON, file), "utf8");
    const [, name, base] = /^class_name (\w+)\nextends (\w+)$/m.exec(code) ?? [];
    const kind = { language: "GDScript", icon: "", is_abstract: false, is_tool: false };
    return { class: name, base, path: `res://${ADD_ON}/${file}`, ...kind };
  });
  mkdirSync(path.join(project, ".godot"));
  const cache = path.join(project, ".godot", "global_script_class_cache.cfg");
  writeFileSync(cache, `list=${JSON.stringify(list)}\n`);
}

/**
 * Runs a script of this folder on a scene's only node.
 *
 * @param {string} name
 * @param {string[]} args For the script.
 * @returns {Command}
 */
export function script(name, args = []) {
  const scene = path.join(home, `${name}.tscn`);
  const lines = [
    "[gd_scene format=3]",
    `[ext_resource type="Script" path="res://${name}.gd" id="1"]`,
    '[node name="Main" type="Node"]',
    'script = ExtResource("1")',
  ];
  writeFileSync(scene, lines.join("\n"));
  const options = ["--headless", "--no-header", "--max-fps", "60", "--path", project];
  return { command: GODOT, args: [...options, scene, "--", ...args], env };
}

/**
 * @param {string} name
 * @param {string} code An example from the README.
 * @param {string} url
 */
export function example(name, code, url) {
  writeFileSync(path.join(project, `${name}.gd`), aimedAt(code, url));
  return script(name);
}
