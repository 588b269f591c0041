/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";

/** @type {Record<string, Scenario>} */
export default {
  async "a save whose reply is lost is written once, and a null deletes it"(world) {
    await world.addDatabase();
    const tap = await world.tap();
    const ana = await world.player();
    let replies = 0;
    tap.rewrite = ({ to }, text) => (to?.op === "save.put" && replies++ === 0 ? null : [text]);
    const key = "progress";
    const value = { chapter: 3, bag: [], flags: {}, since: "2027-01-02T03:04:05Z", pet: null };

    assert.deepEqual(await ana.call("save.put", { key, value, if_version: 0 }), { version: 1 });

    assert.deepEqual(await ana.call("save.get", { key }), { value, version: 1 });
    const { error } = await ana.attempt("save.put", { key, value: false, if_version: 0 });
    assert.equal(error.reason, "save_changed");
    assert.deepEqual(await ana.call("save.put", { key, value: null }), { version: 0 });
    assert.deepEqual(await ana.call("save.get", { key }), { value: null, version: 0 });
  },
};
