import { describe, it } from "node:test";
import build from "../browser/support/build.js";
import credentials from "./scenarios/credentials.js";
import events from "./scenarios/events.js";
import guilds from "./scenarios/guilds.js";
import items from "./scenarios/items.js";
import linking from "./scenarios/linking.js";
import matchmaking from "./scenarios/matchmaking.js";
import nearby from "./scenarios/nearby.js";
import playing from "./scenarios/playing.js";
import quickStart from "./scenarios/quick-start.js";
import ranked from "./scenarios/ranked.js";
import reconnecting from "./scenarios/reconnecting.js";
import refusals from "./scenarios/refusals.js";
import requests from "./scenarios/requests.js";
import saves from "./scenarios/saves.js";
import { chosenLibraries } from "./support/libraries.js";
import { World } from "./support/world.js";

/** Scenarios mostly wait, so more of them can run at once than there are cores. */
const AT_ONCE = 6;

build();
const libraries = await chosenLibraries();

// The slowest come first.
const shared = {
  ...credentials,
  ...linking,
  ...requests,
  ...items,
  ...guilds,
  ...nearby,
  ...reconnecting,
  ...matchmaking,
  ...ranked,
  ...playing,
  ...events,
  ...refusals,
  ...saves,
  ...quickStart,
};

describe("client libraries", { concurrency: AT_ONCE }, () => {
  // The others' scenarios run while a library is being built.
  libraries.sort((one, other) => Number(!!one.build) - Number(!!other.build));
  for (const library of libraries) {
    const built = library.build?.();
    // Its scenarios report a failure.
    built?.catch(() => {});
    for (const [title, scenario] of Object.entries({ ...shared, ...library.scenarios })) {
      it(`${library.name}: ${title}`, async () => {
        await built;
        await World.run(library, scenario);
      });
    }
  }
});
