import { example, examples, copyProject, script } from "../godot/project.js";
import scenarios from "../godot/scenarios.js";
import leaving from "../scenarios/leaving.js";

copyProject();

/** @type {import("../support/libraries.js").Library} */
export default {
  name: "godot",
  driver: script("driver"),
  quickStart: async (url) => example("quick_start", examples[0] ?? "", url),
  scenarios: { ...scenarios, ...leaving },
};
