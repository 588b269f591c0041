import { describe, it } from "node:test";
import build from "../browser/support/build.js";
import credentials from "./scenarios/credentials.js";
import events from "./scenarios/events.js";
import quickStart from "./scenarios/quick-start.js";
import reconnecting from "./scenarios/reconnecting.js";
import requests from "./scenarios/requests.js";
import { chosenLibraries } from "./support/libraries.js";
import { World } from "./support/world.js";

/** Scenarios mostly wait, so more of them can run at once than there are cores. */
const AT_ONCE = 6;

build();
const libraries = await chosenLibraries();
await Promise.all(libraries.map((library) => library.prepare?.()));

// The slowest come first.
const scenarios = { ...credentials, ...requests, ...reconnecting, ...events, ...quickStart };

describe("client libraries", { concurrency: AT_ONCE }, () => {
  for (const [title, scenario] of Object.entries(scenarios)) {
    for (const library of libraries) {
      it(`${library.name}: ${title}`, () => World.run(library, scenario));
    }
  }
});
