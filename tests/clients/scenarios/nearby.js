/** @import { Entry } from "../support/journal.js" */
/** @import { Scenario } from "../support/world.js" */
import assert from "node:assert/strict";
import { NEARBY_SETTINGS } from "../support/examples.js";
import { BUCKET } from "../support/world.js";

/** @param {number} x */
const at = (x) => ({ location: { map: "forest", x, y: 0.5 } });

/** @param {Entry[]} found */
const distances = (found) => found.map(({ name, id, distance }) => `${name ?? id} ${distance}`);

/** @type {Record<string, Scenario>} */
export default {
  async "the last location outlives a socket, until it is cleared or the user changes"(world) {
    await world.addDatabase(NEARBY_SETTINGS);
    const tap = await world.tap();
    const [ana, bo] = await Promise.all([world.player(), world.peer()]);
    const radius = 100;
    await bo.call("location.set", at(0.5));
    await bo.call("presence.watch", { users: [ana.id] });
    const search = () => ana.attempt("user.nearby", { radius });
    const seenByBo = async () => distances((await bo.call("user.nearby", { radius })).users);
    const goOffline = async () => {
      const [from, lost] = [bo.received.entries.length, ana.next({ state: "reconnecting" })];
      world.network.cut();
      await lost;
      await bo.received.find("Ana's going offline", ({ online }) => online === false, from);
    };
    const comeBack = () => {
      world.network.routeTo(tap.node);
      return bo.received.find("Ana's return", ({ online }) => online, bo.received.entries.length);
    };

    await ana.call("location.set", at(10.5));
    await ana.call("location.set", at(20.5));
    const { error } = await ana.attempt("location.set", { location: { lat: 91, lon: 0 } });
    assert.equal(error.code, "bad_request");

    await bo.call("room.create", { bucket: BUCKET, name: "Camp", capacity: 2, ...at(25.5) });
    await world.cluster.call(world.node, "PUT", "/places/well", at(27));
    const { rooms } = await ana.call("lobby.nearby", { bucket: BUCKET, radius });
    const { places } = await ana.call("place.nearby", { radius });
    assert.deepEqual(distances([...rooms, ...places]), ["Camp 5", "well 6.5"]);
    assert.deepEqual(places[0].location, at(27).location);

    // A search that was made while offline waits for the location, though that is put off once.
    await goOffline();
    assert.deepEqual(await seenByBo(), []);
    const refusals = ["unavailable"];
    tap.refuse(({ op }) => op === "location.set" && refusals.shift());
    const from = tap.frames.entries.length;
    const found = search();
    await comeBack();
    assert.deepEqual(distances((await found).ok.users), ["Bo 20"]);
    assert.deepEqual(await seenByBo(), ["Ana 20"]);
    const ops = tap.frames.entries.slice(from).map(({ request }) => request?.op);
    assert.deepEqual(
      ops.filter((op) => op === "location.set" || op === "user.nearby"),
      ["location.set", "location.set", "user.nearby"],
    );

    // A player who has cleared it while offline does not show for a moment.
    await goOffline();
    const sent = tap.requests("location.set").length;
    const cleared = ana.call("location.set", { location: null });
    // The driver takes its commands in order, and this one needs no socket.
    await ana.order({ do: "relay", data: 0 });
    await comeBack();
    await cleared;
    assert.equal((await search()).error?.reason, "no_location");
    assert.equal(tap.requests("location.set").length, sent + 1);

    await ana.call("location.set", at(30.5));
    await goOffline();
    await world.cluster.erase(world.node, ana.id);
    const back = ana.next({ state: "online" });
    world.network.routeTo(tap.node);
    assert.notEqual((await back).user, ana.id);
    assert.equal((await search()).error?.reason, "no_location");
  },
};
