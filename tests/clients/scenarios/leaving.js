/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { BUCKET } from "../support/world.js";

/** @type {Record<string, Scenario>} For the libraries that say why a seat has ended. */
export default {
  async "a seat given up has ended as `left`, though the reply was lost"(world) {
    const tap = await world.tap();
    const ana = await world.player();
    await ana.call("room.create", { bucket: BUCKET, name: "Dunes", capacity: 4 });
    await ana.sees({ saw: "room" });
    let replies = 0;
    tap.rewrite = ({ to, event }, text) => {
      if (event?.ev === "room.left") return [];
      return to?.op === "room.leave" && replies++ === 0 ? null : [text];
    };

    await ana.call("room.leave");

    assert.deepEqual(ana.all("unseated"), [{ saw: "unseated", reason: "left" }]);
  },
};
