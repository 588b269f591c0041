// The demo's state modules, in orders of events that are hard to bring about in a browser.

import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { it } from "node:test";
import { OwnParty } from "../../web-demo/public/state/own-party.js";
import { PagedList } from "../../web-demo/public/state/paged-list.js";
import { readWhenOnline } from "../../web-demo/public/state/poll.js";
import { Ratings } from "../../web-demo/public/state/ratings.js";
import { Signal } from "../../web-demo/public/state/signal.js";

/** @type {(parts?: object) => any} */
const fakeClient = (parts) => Object.assign(new EventEmitter(), { state: "online" }, parts);

/** An endless list with one number on each page. */
async function numbers() {
  const server = { reads: 0, refuses: false };
  const list = new PagedList(async (cursor = "0") => {
    server.reads++;
    if (server.refuses) throw new Error("refused");
    return { items: [Number(cursor)], next: `${Number(cursor) + 1}` };
  });
  await list.refresh();
  return { server, list };
}

it("reads one page for each Show more, and does not count one that failed", async () => {
  const { server, list } = await numbers();
  await list.showMore();
  await list.showMore();
  assert.deepEqual([list.items, server.reads], [[0, 1, 2], 3]);

  server.refuses = true;
  await assert.rejects(list.showMore());
  server.refuses = false;
  await list.refresh();
  assert.deepEqual(list.items, [0, 1, 2]);
});

it("shows the next page even if a refresh overtakes Show more", async () => {
  const { list } = await numbers();
  await Promise.all([list.showMore(), list.refresh()]);
  assert.deepEqual(list.items, [0, 1]);
});

it("reads once more for all that was asked during a read", async () => {
  let reads = 0;
  const read = readWhenOnline(fakeClient(), async () => reads++);
  await Promise.all([read(), read(), read()]);
  assert.equal(reads, 2);
});

it("keeps a match's rating changes when an earlier match's result comes late", async () => {
  const client = fakeClient();
  const ratings = new Ratings(client, /** @type {any} */ ({ all: [], changed: new Signal() }));
  const change = { before: 1500, after: 1600 };

  client.emit("match.result", { match: "second", ratings: { ana: change } });
  client.emit("match.result", { match: "first", ratings: { ana: { before: 1600, after: 1550 } } });

  assert.deepEqual(ratings.changesIn("second").get("ana"), change);
});

it("knows when a join would end a shared party, and keeps the party for its own code", async (test) => {
  const [leave, join] = [test.mock.fn(), test.mock.fn()];
  const myParty = { members: [{ id: "ana" }], open: false, code: "" };
  const party = new OwnParty(fakeClient({ state: "offline", myParty, party: { leave, join } }));
  assert.equal(party.isWaitingForOthers, false);
  myParty.code = "ABC234";
  assert.equal(party.isWaitingForOthers, true);

  await party.join({ code: " abc234" });
  assert.equal(leave.mock.callCount(), 0);
  await party.join({ code: "XYZ789" });
  assert.equal(leave.mock.callCount(), 1);
});
