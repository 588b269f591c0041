// What the TypeScript library does beyond the scenarios that every library passes.

/** @import { Channel } from "../../web-demo/public/lobbyd.js" */
import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { FOUNDED, README_SETTINGS, SEARCHED, SHOPPED, WAITING } from "./support/examples.js";
import { Game } from "./support/game.js";
import { socketUrl } from "./support/peer.js";
import { Tap } from "./support/tap.js";
import { commandFor, examples, wholeProgram } from "./typescript/readme.js";
import { Server, until } from "./typescript/server.js";

/** Until `reconnect` is called. */
const FOR_GOOD = Infinity;

const server = await Server.start(README_SETTINGS);
after(() => server.stop());

/** @param {Channel} channel */
function drawn({ messages }) {
  return messages.map(({ text, deleted, hidden }) => text ?? (deleted ? "-" : hidden && "?"));
}

describe("the TypeScript library", { concurrency: true, timeout: 60_000 }, () => {
  it("runs the README's examples", async (test) => {
    const game = new Game(commandFor(wholeProgram(), server.url));
    test.after(() => game.stop());

    await game.prints("not_found");
    await game.prints("Dunes");
    await game.prints('Result: {"winner":"Ana"}');
    await game.prints(WAITING);
    await game.prints(SHOPPED);
    await game.prints(FOUNDED);
    await game.prints(SEARCHED);
  });

  it("has its quick start in the project's README", () => {
    const [quickStart] = examples();

    assert.deepEqual(examples(new URL("../../README.md", import.meta.url)), [quickStart]);
  });

  it("ends the wait for a roster's snapshot when the client closes", async (test) => {
    const tap = new Tap(server.node);
    test.after(() => tap.stop());
    await tap.listen();
    tap.rewrite = ({ event }, text) => (event?.ev === "guild.snapshot" ? [] : [text]);
    const client = server.client({ guest: "Gus" }, socketUrl(tap.node));
    const roster = client.guildRoster();
    await client.guild.search();

    client.close();

    await assert.rejects(roster, { code: "closed" });
  });

  it("keeps the last messages, and scrolls back to the first", async () => {
    const channel = server.user("reader").join("public:scroll", { keep: 2 });
    const sends = ["a", "b", "c", "d", "e"].map((text) => channel.send(text));
    assert.equal(channel.unsent.length, 5);
    await Promise.all(sends);
    await until(channel, () => drawn(channel).includes("e"));
    assert.deepEqual([drawn(channel), channel.unsent, channel.more], [["d", "e"], [], true]);

    await Promise.all([channel.loadOlder(2), channel.loadOlder(2)]);
    assert.deepEqual([drawn(channel), channel.more], [["b", "c", "d", "e"], true]);
    await channel.loadOlder();
    assert.deepEqual([drawn(channel), channel.more], [["a", "b", "c", "d", "e"], false]);
  });

  it("keeps the mark of a gap through a catch-up longer than it keeps", async (test) => {
    const short = await Server.start("chat.history_len = 10");
    test.after(() => short.stop());
    const ana = short.user("ana");
    const channel = ana.join("public:busy", { keep: 3 });
    await channel.ready;
    const marks = () => channel.messages.map(({ gapBefore }) => (gapBefore ? "|" : ".")).join("");

    ana.drop(FOR_GOOD);
    for (let sent = 1; sent <= 40; sent++) {
      await short.cluster.post(short.node, "/channels/public:busy/messages", { text: `${sent}` });
    }
    ana.reconnect();
    await until(channel, () => drawn(channel).includes("40"));
    assert.equal(marks(), "|..");

    await channel.loadOlder();
    assert.deepEqual([marks(), channel.more], ["|.........", false]);
  });

  it("keeps the message being read within a bound, and fetches what it skipped", async () => {
    const channel = server.user("slow-reader").join("public:flood", { keep: 2 });
    await channel.ready;
    const texts = Array.from({ length: 560 }, (_, n) => `line ${n}`);
    channel.on("message", ({ text, cursor }) => text === "line 0" && channel.hold(cursor));
    for (const text of texts) {
      await server.cluster.post(server.node, "/channels/public:flood/messages", { text });
    }
    await until(channel, () => drawn(channel).includes("line 559"));
    assert.deepEqual(drawn(channel), [...texts.slice(0, 101), ...texts.slice(159)]);

    const afterHoles = () => channel.messages.filter(({ skippedBefore }) => skippedBefore);
    await channel.loadOlder(50, afterHoles()[0]?.cursor);
    assert.equal(afterHoles()[0]?.text, "line 109");
    await channel.loadOlder(50, afterHoles()[0]?.cursor);
    assert.deepEqual([drawn(channel), afterHoles()], [texts, []]);

    channel.hold();
    await channel.send("last");
    await until(channel, () => drawn(channel).includes("last"));
    assert.deepEqual([drawn(channel), channel.more], [["line 559", "last"], true]);
  });

  it("dismisses an inbox item that has already gone", async () => {
    const [ana, bo] = [server.user("asker"), server.user("asked")];
    const inbox = bo.watchInbox();
    await bo.ready();
    await ana.friend.request({ user: "asked" });
    await until(inbox, () => inbox.items.length === 1);
    const { items } = inbox;
    await bo.friend.decline({ user: "asker" });
    await until(inbox, () => inbox.items.length === 0);

    await assert.doesNotReject(inbox.dismiss(...items));
    // As after Redis has lost the inbox.
    await assert.doesNotReject(ana.watchInbox().dismiss(...items));
  });

  it("names the op in what an unhandled rejection prints", async () => {
    await assert.rejects(server.user("unseated").room.leave(), {
      op: "room.leave",
      stack: /^room\.leave: .*you are not in a room/,
    });
  });

  it("scrolls back in a channel that is still being joined", async () => {
    const ana = server.user("early");
    await ana.chat.send({ channel: "public:early", text: "before" });

    const channel = ana.join("public:early");
    await channel.loadOlder();

    assert.deepEqual(drawn(channel), ["before"]);
  });

  it("lets a stopped list's successor be", async () => {
    const ana = server.user("browser");
    const old = ana.watchRooms("successors");
    old.stop();
    const list = ana.watchRooms("successors");

    old.stop();

    assert.equal(ana.watchRooms("successors"), list);
    await ana.room.create({ bucket: "successors", name: "Dunes", capacity: 2 });
    await until(list, () => list.rooms.length);
  });

  it("watches anew what it could not restore", async (test) => {
    const tap = new Tap(server.node);
    test.after(() => tap.stop());
    await tap.listen();
    const token = server.cluster.token({ sub: "anew", name: "Anew" });
    const ana = server.client({ token }, socketUrl(tap.node));
    test.after(() => ana.close());
    const inbox = ana.watchInbox();
    await ana.ping();
    tap.refuse(({ op }) => op === "inbox.watch" && "forbidden");
    ana.drop();
    await new Promise((resolve) => ana.on("error", resolve));
    tap.refuse(() => false);

    assert.deepEqual([ana.watchInbox() === inbox, ana.watchInbox() === inbox], [true, true]);

    await ana.ping();
    assert.equal(tap.requests("inbox.watch").length, 3);
  });

  it("blanks what is deleted, erased or blocked, and shows what is unblocked", async () => {
    const [ana, mo] = [server.user("viewer"), server.user("mo", ["moderator"])];
    const channel = ana.join("public:blank");
    await channel.ready;
    const say = (/** @type {string} */ text) => {
      const author = server.user(text);
      return author.chat.send({ channel: channel.name, text }).finally(() => author.close());
    };
    const { cursor } = await say("spam");
    await say("gone");
    await say("rude");
    await until(channel, () => channel.messages.length === 3);

    ana.drop(FOR_GOOD);
    await mo.mod.delete({ channel: channel.name, target: cursor });
    await server.cluster.erase(server.node, "gone");
    ana.reconnect();
    await until(channel, () => channel.messages[1]?.deleted);
    await ana.user.block({ user: "rude" });
    assert.deepEqual(drawn(channel), ["-", "-", "?"]);
    assert.equal(channel.messages[1]?.from?.name, "Erased");

    await ana.user.unblock({ user: "rude" });
    await until(channel, () => drawn(channel)[2] === "rude");
  });

  it("follows another device's blocks, also those made while it was away", async () => {
    const [laptop, phone] = [server.user("twice"), server.user("twice")];
    const channel = laptop.join("public:devices");
    await channel.ready;
    for (const text of ["loud", "louder"]) {
      await server.user(text).chat.send({ channel: channel.name, text });
    }
    await until(channel, () => channel.messages.length === 2);

    await phone.user.block({ user: "loud" });
    await until(channel, () => drawn(channel).join() === "?,louder");

    laptop.drop(FOR_GOOD);
    await phone.user.unblock({ user: "loud" });
    await phone.user.block({ user: "louder" });
    laptop.reconnect();
    await until(channel, () => drawn(channel).join() === "loud,?");
  });

  it("dismisses an item out of turn, for every device and for good", async () => {
    const [laptop, phone] = [server.user("tidy").watchInbox(), server.user("tidy").watchInbox()];
    const texts = (/** @type {typeof laptop} */ { items }) => items.map(({ text }) => text).join();
    for (const text of ["a", "b", "c"]) {
      await server.cluster.post(server.node, "/users/tidy/inbox", { text });
    }
    await Promise.all([laptop, phone].map((inbox) => until(inbox, () => texts(inbox) === "c,b,a")));

    await phone.dismiss(...phone.items.slice(1, 2));

    await until(laptop, () => texts(laptop) === "c,a");
    const later = server.user("tidy").watchInbox();
    await until(later, () => later.items[0]?.text === "c");
    assert.deepEqual([texts(phone), texts(later)], ["c,a", "c,a"]);
  });

  it("shows who is typing until their message comes", async () => {
    const [seen, typed] = [server.user("seer"), server.user("typist")].map((client) =>
      client.join("public:typing"),
    );
    assert.ok(seen && typed);
    await Promise.all([seen.ready, typed.ready]);

    typed.announceTyping();
    await until(seen, () => seen.typing[0]?.id === "typist");
    await typed.send("hi");
    await until(seen, () => seen.messages.length);
    assert.deepEqual([seen.typing, typed.typing], [[], []]);
  });

  it("has the seat and the ticket by the time that a call returns", async () => {
    const ana = server.user("host");
    /** @type {string[]} */
    const story = [];
    ana.seat.on("ticket", ({ address }) => story.push(address));
    ana.seat.on("left", (reason) => story.push(reason));
    const room = { bucket: "seats", name: "First", capacity: 2 };

    await Promise.all([
      ana.room.create(room),
      ana.room.leave(),
      ana.room.create(room),
      ana.room.update({ name: "Second" }),
    ]);
    assert.deepEqual([ana.seat.room?.name, ana.seat.isHost], ["Second", true]);
    await ana.room.start({ address: "here:7777" });
    await until(ana.seat, () => ana.seat.ticket);
    ana.drop();
    await ana.room.finish();

    assert.deepEqual([story, ana.seat.ticket], [["left", "here:7777"], null]);
  });

  it("ends a channel that is refused or lost, and can join it anew", async () => {
    const ana = server.user("leaver");
    ana.on("error", () => {});
    const refused = ana.join("group:closed");
    await assert.rejects(refused.ready, { code: "forbidden" });
    assert.deepEqual([refused.joined, refused.error?.code], [false, "forbidden"]);

    const { room } = await ana.room.create({ bucket: "leaving", name: "Dunes", capacity: 2 });
    const ofRoom = ana.join(`room:${room?.id}`);
    const left = new Promise((resolve) => ofRoom.on("left", resolve));
    await ana.room.leave();
    assert.equal(await left, "left");

    ana.join("public:again").leave();
    const again = ana.join("public:again");
    await again.send("one");
    ana.drop();
    await again.send("two");
    await until(again, () => again.messages.length === 2);
    assert.deepEqual(drawn(again), ["one", "two"]);
  });

  it("catches up on friends, the inbox, whispers and presence", async () => {
    const [ana, bo, cy] = [server.user("ana"), server.user("bo"), server.user("cy")];
    const [friends, inbox] = [ana.watchFriends(), ana.watchInbox()];
    const [whispers, users] = [ana.watchConversations(), ana.watchUsers(["di"])];
    /** @type {(string | undefined)[]} */
    const announced = [];
    inbox.on("item", ({ from }) => announced.push(from?.id));
    await ana.ping();
    await bo.friend.request({ user: "ana" });
    await ana.friend.accept({ user: "bo" });
    await until(friends, () => friends.get("bo"));
    await until(inbox, () => announced.length && !inbox.items.length);

    ana.drop(FOR_GOOD);
    await bo.friend.remove({ user: "ana" });
    await cy.friend.request({ user: "ana" });
    const { channel } = await cy.chat.dm({ user: "ana" });
    await cy.chat.send({ channel, text: "psst" });
    await server.user("di").ready();
    ana.reconnect();

    await until(friends, () => friends.incoming[0]?.id === "cy");
    await until(inbox, () => inbox.items.length === 1);
    await until(whispers, () => whispers.unread === 1);
    await until(users, () => users.online.has("di"));
    assert.deepEqual([friends.all, announced], [[], ["bo", "cy"]]);

    whispers.markRead(channel);
    await until(whispers, () => whispers.unread === 0);
    for (const item of inbox.items) await inbox.dismiss(item);
    await server.cluster.post(server.node, "/users/ana/inbox", { text: "news" });
    const elsewhere = server.user("ana").watchInbox();
    await until(elsewhere, () => elsewhere.items[0]?.text === "news");
    assert.equal(elsewhere.items.length, 1);
  });

  it("fails a request that cannot be sent, and goes on", async () => {
    const ana = server.client({ guest: "Ana" });
    const channel = "public:bad";
    const deep = JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`);
    await ana.ready();
    ana.on("state", (state) => assert.equal(state, "closed"));
    /** @type {unknown[]} */
    const errors = [];
    ana.on("error", (error) => errors.push(error));

    const send = (/** @type {string} */ text, data = null) =>
      ana.chat.send({ channel, text, data });
    await assert.rejects(send("é".repeat(20_000)), { code: "too_large" });
    await assert.rejects(send("half an emoji: \ud83c"), { code: "bad_request" });
    await assert.rejects(send("deep", deep), { code: "bad_request" });

    assert.deepEqual([(await send("fine")).seq, errors], [1, []]);
  });

  it("resumes a saved session, and says when it is gone", async () => {
    const first = server.client({ guest: "Ana" });
    const me = await first.ready();
    assert.deepEqual(await server.client({ session: first.session }).ready(), me);

    const stale = server.client({ guest: "Ana", session: "long gone" });
    const changed = new Promise((resolve) => stale.on("userChanged", resolve));
    assert.deepEqual(await changed, await stale.ready());
  });

  it("logs in as its token's user, whoever's session was saved", async () => {
    const earlier = server.user("earlier");
    await earlier.ready();
    const token = server.cluster.token({ sub: "later", name: "Later" });

    for (const given of [token, () => token]) {
      const later = server.client({ token: given, session: earlier.session });
      assert.equal((await later.ready()).id, "later");
    }
  });

  it("asks again after the token callback fails, and closes if a fixed token has expired", async () => {
    const tokens = [undefined, server.cluster.token({ sub: "patient", name: "Pat" })];
    const patient = server.client({ token: () => tokens.shift() ?? assert.fail("no backend") });
    const reported = new Promise((resolve) => patient.on("error", resolve));
    assert.equal((await patient.ready()).id, "patient");
    assert.match(String(await reported), /no backend/);

    const late = server.client({ token: server.cluster.token({ sub: "x", name: "X", exp: 1 }) });
    late.on("error", () => {});
    await assert.rejects(late.ready(), { code: "unauthorized" });
    await assert.rejects(late.ping(), { code: "closed" });
  });
});
