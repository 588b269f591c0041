// Generated from clients/typescript by `node clients/generate`. Do not edit.
/* eslint-disable */
// @ts-nocheck

// clients/typescript/src/emitter.ts
var Emitter = class {
  #handlers = /* @__PURE__ */ new Map();
  #report;
  /** @param report Takes what a handler throws or rejects with. */
  constructor(report) {
    this.#report = report;
  }
  /** Returns a function that removes the handler. */
  on(name, handler) {
    const handlers = this.#handlers.get(name) ?? /* @__PURE__ */ new Set();
    this.#handlers.set(name, handlers.add(handler));
    return () => void handlers.delete(handler);
  }
  /** @internal Says whether there was a handler. */
  emit(name, value) {
    const handlers = [...(this.#handlers.get(name) ?? [])];
    const report = name === "error" ? console.error : this.#report;
    for (const handler of handlers) {
      try {
        const result = handler(value);
        if (result instanceof Promise) result.catch(report);
      } catch (error) {
        report(error);
      }
    }
    return handlers.length > 0;
  }
};

// clients/typescript/src/typists.ts
var SHOW_FOR_MS = 5e3;
var Typists = class {
  users = [];
  #timers = /* @__PURE__ */ new Map();
  #changed;
  constructor(changed) {
    this.#changed = changed;
  }
  add(user) {
    if (!this.#timers.has(user.id)) this.users = [...this.users, user];
    clearTimeout(this.#timers.get(user.id));
    const expire = () => {
      this.remove(user.id);
      this.#changed();
    };
    this.#timers.set(user.id, setTimeout(expire, SHOW_FOR_MS));
  }
  remove(id) {
    clearTimeout(this.#timers.get(id));
    if (this.#timers.delete(id)) this.users = this.users.filter((user) => user.id !== id);
  }
  clear() {
    for (const { id } of this.users) this.remove(id);
  }
};

// clients/typescript/src/channel.ts
var DEFAULT_KEEP = 500;
var EXTRA_WHILE_HELD = 500;
var AROUND_HELD = 100;
var LONGEST_PAGE = 200;
var ERASED_NAME = "Erased";
var ANNOUNCE_TYPING_EVERY_MS = 3e3;
var Channel = class extends Emitter {
  /** @internal */
  constructor(context, name, keep = DEFAULT_KEEP, onEnd) {
    super(context.report);
    this.name = name;
    this.#context = context;
    this.#keep = keep;
    this.#onEnd = onEnd;
  }
  name;
  /** Oldest first. */
  messages = [];
  /** What was given to `send`, until the server confirms or refuses it. */
  unsent = [];
  /** The position reached, from which a later `join` can go on with `after`. */
  cursor;
  /** Whether the join has taken effect, and not ended. It stays true while reconnecting. */
  joined = false;
  error = null;
  /** The first join. */
  ready;
  #context;
  #keep;
  /** How many `loadOlder` has added, which are kept on top of `#keep`. */
  #loaded = 0;
  #held;
  #onEnd;
  #ended = false;
  /** Of the last event; 0 where any may come next. */
  #seq = 0;
  /** How far the rejoin that follows a jump in `seq` has come. */
  #rejoin;
  #gapIsNext = false;
  #reachedOldest = false;
  /** Rises whenever `messages` starts afresh, which makes a page under way worthless. */
  #era = 0;
  /** For each page under way, what has been deleted or hidden since it was asked for. */
  #missedByPages = /* @__PURE__ */ new Set();
  #loading;
  #lastKey = 0;
  #announcedAt = -Infinity;
  #typists = new Typists(() => this.emit("change"));
  /** The other users who are typing. */
  get typing() {
    return this.#typists.users;
  }
  /** Whether `loadOlder` may find something. */
  get more() {
    return !this.#reachedOldest && this.messages[0]?.seq !== 1;
  }
  /** Sends a message exactly once. It is in `unsent` meanwhile. */
  async send(text, data) {
    const draft = { key: ++this.#lastKey, text, data };
    const sent = this.#context.call("chat.send", { channel: this.name, text, data });
    this.#announcedAt = -Infinity;
    this.unsent = [...this.unsent, draft];
    this.emit("change");
    try {
      return await sent;
    } finally {
      this.unsent = this.unsent.filter((other) => other !== draft);
      this.emit("change");
    }
  }
  /** Call it on each keystroke. */
  announceTyping() {
    if (performance.now() - this.#announcedAt < ANNOUNCE_TYPING_EVERY_MS) return;
    this.#announcedAt = performance.now();
    this.#context.requests.sendOnce("chat.signal", { channel: this.name, type: "typing" });
  }
  /**
   * Keeps new messages from pushing out the one with this cursor, which the player is reading.
   * Without a cursor it lets go, also of what `loadOlder` has added.
   */
  hold(cursor) {
    this.#held = cursor;
    if (!cursor) this.#loaded = 0;
  }
  /**
   * Puts a page of earlier messages in front, or before the message with the cursor `before`.
   * A call during another shares its page.
   */
  async loadOlder(limit, before) {
    if (!this.joined) await this.ready;
    before ??= this.messages[0]?.cursor;
    return (this.#loading ??= this.#readPage(before, limit, ({ messages, more }) => {
      const at = before ? this.#indexOf(before) : 0;
      if (at < 0) return;
      const [previous, next] = [this.messages[at - 1], this.messages[at]];
      const after = previous?.seq ?? 0;
      const older = messages.filter(({ seq }) => seq > after && (!next || seq < next.seq));
      const stillApart = !!previous && (messages[0]?.seq ?? Infinity) > after + 1;
      this.messages = [...this.messages.slice(0, at), ...older, ...this.messages.slice(at)];
      if (next?.gapBefore || next?.skippedBefore) {
        this.#mark(at + older.length, { gapBefore: false, skippedBefore: false });
        const gapBefore = next.gapBefore || (stillApart && !more);
        this.#mark(at, { gapBefore, skippedBefore: stillApart && more });
      }
      this.#loaded += older.length;
      if (!at) this.#reachedOldest = !more;
    }).finally(() => (this.#loading = void 0)));
  }
  leave() {
    if (this.#ended) return;
    this.#context.call("chat.leave", { channel: this.name }).catch(this.#context.report);
  }
  /** @internal Only the first join chooses the position, so that no message comes twice. */
  join(start) {
    let started = false;
    return this.#context.requests.add({
      op: "chat.join",
      topic: `chat ${this.name}`,
      fields: () => (this.cursor ? { channel: this.name, after: this.cursor } : start),
      accepted: ({ cursor }) => {
        started = true;
        this.#rejoin &&= "answered";
        if (this.joined || this.#ended) return;
        this.joined = true;
        this.cursor = cursor;
        this.error = null;
        this.#startAfresh();
        this.emit("change");
      },
      refused: (error) => {
        if (this.#ended || (this.joined && !started)) return;
        this.error = error;
        this.end(error.code);
      },
    });
  }
  /** @internal */
  end(reason) {
    this.#ended = true;
    this.joined = false;
    this.#typists.clear();
    this.#onEnd();
    if (reason) this.emit("left", reason);
    this.emit("change");
  }
  /** @internal False for an event that is out of turn. After a jump, a rejoin brings it again. */
  admits(event, route) {
    if (!("seq" in event) || !this.#seq) return true;
    if (event.seq <= this.#seq) return false;
    if (event.seq === this.#seq + 1) return true;
    if (this.#rejoin === "answered") {
      route({ ev: "chat.gap", channel: this.name, reason: "trimmed", cursor: this.cursor ?? "" });
      return true;
    }
    if (!this.#rejoin) this.#context.requests.restore(`chat ${this.name}`);
    this.#rejoin = "asked";
    return false;
  }
  /** @internal */
  receive(event) {
    if (!this.joined) return;
    if ("seq" in event) [this.#seq, this.#rejoin] = [event.seq, void 0];
    if ("cursor" in event) this.cursor = event.cursor;
    switch (event.ev) {
      case "chat.message":
        this.#append(event);
        break;
      case "chat.deleted":
        this.#blank("deleted", ({ cursor }) => cursor === event.target);
        break;
      case "chat.erased":
        this.#blank("deleted", ({ from }) => from?.id === event.user, {
          from: { id: event.user, name: ERASED_NAME },
        });
        break;
      case "chat.signal":
        if (event.type === "typing" && event.from.id !== this.#context.me()?.id) {
          this.#typists.add(event.from);
        }
        this.emit("signal", event);
        break;
      case "chat.gap":
        if (event.reason === "reset") this.#startAfresh();
        this.#seq = 0;
        this.#gapIsNext = true;
        this.emit("gap", event.reason);
        break;
      case "chat.left":
        return this.end(event.reason);
      default:
        return;
    }
    this.emit("change");
  }
  /** @internal The server hides only what it has yet to send. */
  hide(user) {
    this.#blank("hidden", ({ from }) => from?.id === user);
    this.emit("change");
  }
  /** @internal Reads the hidden messages of somebody who is no longer blocked. */
  async reveal(user) {
    const isTheirs = (message) => message.hidden && message.from?.id === user;
    const oldest = this.messages.find(isTheirs);
    let before;
    for (let more = !!oldest; more;) {
      more = false;
      await this.#readPage(before, LONGEST_PAGE, (page) => {
        const read = new Map(page.messages.map((message) => [message.cursor, message]));
        this.messages = this.messages.map((held) => {
          const fresh = isTheirs(held) && read.get(held.cursor);
          return fresh ? { ...held, hidden: void 0, ...fresh } : held;
        });
        const [first] = page.messages;
        before = first?.cursor;
        more = page.more && !!first && !!oldest && first.seq > oldest.seq;
      });
    }
  }
  async #readPage(before, limit, use) {
    const era = this.#era;
    const missed = [];
    this.#missedByPages.add(missed);
    try {
      const page = await this.#context.call("chat.history", { channel: this.name, before, limit });
      if (era !== this.#era) return;
      use({ ...page, messages: missed.reduce((all, redact) => all.map(redact), page.messages) });
      this.emit("change");
    } finally {
      this.#missedByPages.delete(missed);
    }
  }
  #startAfresh() {
    this.messages = [];
    this.#seq = 0;
    this.#era++;
    this.#reachedOldest = this.#gapIsNext = false;
  }
  #indexOf(cursor) {
    return cursor ? this.messages.findIndex((message) => message.cursor === cursor) : -1;
  }
  #mark(index, marks) {
    this.messages = this.messages.map((held, at) => (at === index ? { ...held, ...marks } : held));
  }
  #append(received) {
    const message = this.#gapIsNext ? { ...received, gapBefore: true } : received;
    this.#gapIsNext = false;
    if (message.from) this.#typists.remove(message.from.id);
    if (message.from?.id === this.#context.me()?.id) this.#announcedAt = -Infinity;
    if (message.seq > (this.messages.at(-1)?.seq ?? 0)) {
      this.messages = [...this.messages, message];
      this.#trim();
    }
    this.emit("message", message);
  }
  /** Drops the oldest messages that are not near the held one. */
  #trim() {
    const held = this.#indexOf(this.#held);
    const most = this.#keep + this.#loaded + (held < 0 ? 0 : EXTRA_WHILE_HELD);
    const surplus = this.messages.length - most;
    const inFront = held < 0 ? surplus : Math.min(surplus, Math.max(0, held - AROUND_HELD));
    this.#drop(held + AROUND_HELD + 1, surplus - inFront);
    this.#drop(0, inFront);
  }
  #drop(from, count) {
    if (count <= 0) return;
    const kept = [...this.messages];
    const losesMark = kept.splice(from, count).some(({ gapBefore }) => gapBefore);
    this.messages = kept;
    if (losesMark) this.#mark(from, { gapBefore: true });
    if (from) this.#mark(from, { skippedBefore: true });
    else this.#reachedOldest = false;
  }
  #blank(why, applies, more) {
    const redact = (message) =>
      applies(message) ? { ...message, ...more, text: void 0, data: void 0, [why]: true } : message;
    this.messages = this.messages.map(redact);
    for (const missed of this.#missedByPages) missed.push(redact);
  }
};

// clients/typescript/src/chat-methods.ts
var CHAT_OPS = [
  "auth.refresh",
  "account.link",
  "ping",
  "chat.join",
  "chat.leave",
  "chat.send",
  "chat.history",
  "chat.signal",
  "chat.members",
  "chat.trending",
  "chat.dm",
  "dm.list",
  "dm.read",
  "status.set",
  "status.get",
  "user.find",
  "user.block",
  "user.unblock",
  "user.blocks",
  "user.report",
  "mod.delete",
  "mod.mute",
  "mod.unmute",
  "mod.ban",
  "mod.unban",
  "mod.slow",
  "mod.resolve",
  "mod.mutes",
  "mod.bans",
  "mod.sanctions",
  "mod.reports",
  "mod.log",
];
var CHAT_CHANGES = /* @__PURE__ */ new Set([
  "account.link",
  "chat.send",
  "dm.read",
  "status.set",
  "user.block",
  "user.unblock",
  "user.report",
  "mod.delete",
  "mod.mute",
  "mod.unmute",
  "mod.ban",
  "mod.unban",
  "mod.slow",
  "mod.resolve",
]);
var ChatMethods = class extends Emitter {
  /** Reads the server's time, in Unix milliseconds. */
  ping = this.method("ping");
  auth = {
    /** Replaces the connection's token with a new one for the same user, so that the socket stays open. */
    refresh: this.method("auth.refresh"),
  };
  account = {
    /** Gives all that the calling guest owns to the user of `token`. The socket then closes with 4003, and the player logs in with the token. If both have progress, it answers `conflict` until `keep` says whose stays. */
    link: this.method("account.link"),
  };
  chat = {
    /** Subscribes to a channel's events. They start after the cursor `after`, with the last `recent` messages, or by default with the next message. Joining again restarts from the new position. */
    join: this.method("chat.join"),
    /** Unsubscribes from a channel. */
    leave: this.method("chat.leave"),
    /** Sends a message to a channel. The caller need not have joined it. */
    send: this.method("chat.send"),
    /** Reads a channel's latest messages, or those before the cursor `before`. The oldest comes first. */
    history: this.method("chat.history"),
    /** Sends a signal, such as `typing`, to those who have joined a channel. A signal is not stored. */
    signal: this.method("chat.signal"),
    /** Lists and counts the users who have joined a channel. */
    members: this.method("chat.members"),
    /** Lists the busiest public channels. */
    trending: this.method("chat.trending"),
    /** Gives the name of the channel for direct messages between the caller and another user. */
    dm: this.method("chat.dm"),
  };
  dm = {
    /** Lists the caller's direct conversations, the most recently active first. */
    list: this.method("dm.list"),
    /** Marks a direct message and all earlier ones as read, on all of the caller's devices. */
    read: this.method("dm.read"),
  };
  status = {
    /** Changes the caller's status and privacy settings. A field that is left out keeps its value. */
    set: this.method("status.set"),
    /** Reads the caller's status and privacy settings. */
    get: this.method("status.get"),
  };
  user = {
    /** Finds the users with exactly this name, or the user with this id. It leaves out those who are banned, and those whom the caller may not contact. Without a database, a name finds only users who are online. */
    find: this.method("user.find"),
    /** Blocks a user. This also ends any friendship or friend request between the two. */
    block: this.method("user.block"),
    /** Unblocks a user. */
    unblock: this.method("user.unblock"),
    /** Lists the users whom the caller has blocked, in order of id. */
    blocks: this.method("user.blocks"),
    /** Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`. */
    report: this.method("user.report"),
  };
  mod = {
    /** Deletes the message that has the cursor `target` in `channel`. Every `mod.*` op is for moderators only, except that a guild's officers may delete, mute and unmute in its channel. */
    delete: this.method("mod.delete"),
    /** Mutes a user in one channel, or without `channel` in every channel. */
    mute: this.method("mod.mute"),
    /** Lifts a user's mute in `channel`. Without `channel`, it lifts the mute that covers every channel. */
    unmute: this.method("mod.unmute"),
    /** Bans a user: closes their sockets, and refuses their logins. */
    ban: this.method("mod.ban"),
    /** Lifts a user's ban. */
    unban: this.method("mod.unban"),
    /** Sets a channel's slow mode: the least time between one user's messages. An `interval_ms` of 0 ends it. */
    slow: this.method("mod.slow"),
    /** Closes a player's report. */
    resolve: this.method("mod.resolve"),
    /** Lists the mutes in force, in order of user id. */
    mutes: this.method("mod.mutes"),
    /** Lists the bans in force, in order of user id. */
    bans: this.method("mod.bans"),
    /** Reads a user's current ban and mutes, and whether lobbyd knows the user. */
    sanctions: this.method("mod.sanctions"),
    /** Lists the open reports, oldest first. With `user`, it lists only those about that user. */
    reports: this.method("mod.reports"),
    /** Reads the log of moderators' actions, newest first. */
    log: this.method("mod.log"),
  };
  /** @internal */
  method(op2) {
    return (...[fields]) => this.sendRequest(op2, fields);
  }
};

// clients/typescript/src/error.ts
var LobbydError = class extends Error {
  constructor(code, message, retry_after_ms, op2, details = {}) {
    super(message);
    this.code = code;
    this.retry_after_ms = retry_after_ms;
    this.op = op2;
    this.reason = details.reason ?? void 0;
    this.field = details.field ?? void 0;
    this.user = details.user ?? void 0;
    this.sanction = details.sanction ?? void 0;
    if (op2) this.stack = `${op2}: ${this.stack}`;
  }
  code;
  retry_after_ms;
  op;
  name = "LobbydError";
  /** A newer server may give one that is not listed. Go by `code` then, as when there is none. */
  reason;
  /** The request's field that was refused. */
  field;
  /** The member of the room or party who stands in the way. */
  user;
  /** The mute or ban that stands in the way. */
  sanction;
};

// clients/typescript/src/link.ts
var CLOSED_ABNORMALLY = 1006;
var UNREADABLE = [1002, 1007, 1009];
var BACKED_UP_BYTES = 64 * 1024;
var Link = class {
  #socket;
  #owner;
  #silenceMs;
  #state = "opening";
  #lastId = 0;
  #waiting = /* @__PURE__ */ new Map();
  #timer;
  constructor(socket, silenceMs, owner) {
    this.#socket = socket;
    this.#silenceMs = silenceMs;
    this.#owner = owner;
    socket.addEventListener("open", () => {
      if (this.#state === "closed") return;
      this.#state = "open";
      owner.opened();
    });
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }) =>
      data instanceof ArrayBuffer ? this.#receiveBytes(data) : this.#receive(String(data)),
    );
    socket.addEventListener("close", ({ code }) => this.close(code));
    socket.addEventListener("error", () => this.#state === "opening" && this.close());
    this.#expectLife();
  }
  get isOpen() {
    return this.#state === "open";
  }
  send(op2, fields, answer = () => {}) {
    if (!this.isOpen) return;
    const id = ++this.#lastId;
    const text = JSON.stringify(Object.assign({ id, op: op2 }, fields, { id, op: op2 }));
    this.#waiting.set(id, answer);
    this.#socket.send(text);
    this.#owner.frame({ direction: "out", text });
  }
  /** For a frame that gets no reply, and is worthless when late. Says whether it was sent. */
  sendUnlessBackedUp(frame) {
    if (!this.isOpen || (this.#socket.bufferedAmount ?? 0) > BACKED_UP_BYTES) return false;
    this.#socket.send(frame);
    if (typeof frame === "string") this.#owner.frame({ direction: "out", text: frame });
    return true;
  }
  /** Ends the link at once: on a dead network the socket's own close event can take minutes. */
  close(code = CLOSED_ABNORMALLY) {
    if (this.#state === "closed") return;
    this.#state = "closed";
    clearTimeout(this.#timer);
    this.#socket.close();
    const [culprit] = this.#waiting.values();
    if (UNREADABLE.includes(code)) {
      culprit?.(new LobbydError("bad_request", `the server closed the socket with ${code}`));
    }
    this.#owner.closed(code);
  }
  #expectLife() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = setTimeout(() => this.close(), this.#silenceMs);
      this.send("ping", {});
    }, this.#silenceMs);
  }
  #receiveBytes(frame) {
    if (!this.isOpen) return;
    this.#expectLife();
    this.#owner.bytes(new Uint8Array(frame));
  }
  #receive(text) {
    if (this.isOpen) this.#owner.frame({ direction: "in", text });
    if (!this.isOpen) return;
    this.#expectLife();
    const frame = parse(text);
    if (!frame) return;
    if (typeof frame.ev === "string") return this.#owner.event(frame);
    const [oldest] = this.#waiting.keys();
    const id = frame.id === null ? oldest : frame.id;
    if (id === void 0) return;
    const answer = this.#waiting.get(id);
    this.#waiting.delete(id);
    const { ok, error } = frame;
    const waitMs = error?.retry_after_ms ?? void 0;
    answer?.(error ? new LobbydError(error.code, error.message, waitMs, void 0, error) : ok);
  }
};
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// clients/typescript/src/timing.ts
var FIRST_BACKOFF_MS = 250;
var LONGEST_BACKOFF_MS = 5e3;
function backoffMs(failures) {
  const ceiling = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** failures);
  return ceiling * (0.5 + Math.random() / 2);
}

// clients/typescript/src/connection.ts
var DRAINING = 1012;
var CREDENTIALS_EXPIRED = 4003;
var TURNED_AWAY = [4500, 4501];
var DEFAULT_SILENCE_MS = 1e4;
var STABLE_AFTER_MS = 5e3;
var REFRESH_AHEAD_MS = 6e4;
var DEFAULT_TOKEN_TIMEOUT_MS = REFRESH_AHEAD_MS / 2;
var SOONEST_REFRESH_MS = 250;
var LONGEST_TIMER_MS = 2 ** 31 - 1;
function banned(sanction) {
  const details = { reason: "banned", sanction };
  return new LobbydError("unauthorized", "you are banned", void 0, void 0, details);
}
var Connection = class {
  session;
  #url;
  #options;
  #owner;
  #WebSocket;
  #link;
  #failures = 0;
  #sessionWasLost = false;
  /** That of an `account.link` which may have taken effect. */
  #account;
  /** The link's own token, so that the player is not asked to sign in twice. */
  #nextToken;
  #closed = false;
  /** Rises whenever a token that is still being fetched stops being wanted. */
  #attempt = 0;
  /** The next dial or, while there is a link, the next refresh; then the end of its token's time. */
  #timer;
  constructor(url, options, owner) {
    this.#url = url;
    this.#options = options;
    this.#owner = owner;
    this.session = (!options.token && options.session) || null;
    this.#WebSocket = options.WebSocket ?? globalThis.WebSocket;
    if (!this.#WebSocket) throw new TypeError("there is no global WebSocket: pass one in options");
    if (!this.session && !options.token && options.guest === void 0) {
      throw new TypeError("options need a guest, a token or a session");
    }
    this.#dialIn(0);
  }
  drop(forMs) {
    this.#link?.close();
    if (forMs !== void 0 && !this.#link) this.#dialIn(forMs);
  }
  reconnect() {
    if (!this.#link) this.#dialIn(0);
  }
  close() {
    this.#closed = true;
    this.#cancel();
    this.#link?.close();
  }
  /** The server has accepted this token in place of the last. */
  refreshed(token, { expires }) {
    this.#owner.refreshed(token);
    this.#refreshBefore(expires);
  }
  /** The link's reply may be lost, and then the end of the guest's session is all that shows it. */
  expectLink(account) {
    if (!this.#options.token) this.#account = account;
  }
  linkRefused(account) {
    if (this.#account === account) this.#account = void 0;
  }
  /** Does not wait for the server's close, so that no later request goes out as the guest. */
  linked() {
    if (this.#becomeAccount()) this.drop(0);
  }
  #becomeAccount() {
    if (!this.#account) return false;
    const { token, getToken } = this.#account;
    this.#options = { ...this.#options, guest: void 0, token: getToken ?? token };
    [this.session, this.#nextToken, this.#account] = [null, token, void 0];
    return true;
  }
  /** Arranges for a new token before `expires`, by the server's clock: the player's may be wrong. */
  #refreshBefore(expires) {
    const link = this.#link;
    const { token } = this.#options;
    if (!link || typeof token !== "function") return;
    link.send("ping", {}, (pong) => {
      const leftMs = expires - (pong instanceof LobbydError ? Date.now() : pong.ts);
      const waitMs = Math.max(leftMs - REFRESH_AHEAD_MS, leftMs / 2, SOONEST_REFRESH_MS);
      const failed = (error) => {
        this.#refreshBefore(expires);
        this.#owner.report(error);
      };
      const refresh = (fresh) =>
        link.send("auth.refresh", { token: fresh }, (reply) =>
          reply instanceof LobbydError ? failed(reply) : this.refreshed(fresh, reply),
        );
      this.#after(waitMs, () => this.#fetchToken(token), refresh, failed);
    });
  }
  #cancel() {
    clearTimeout(this.#timer);
    return ++this.#attempt;
  }
  /** Waits, fetches and uses the result, unless something else has been scheduled by then. */
  #after(waitMs, fetch2, use, failed) {
    const attempt = this.#cancel();
    if (this.#closed) return;
    const run = () =>
      fetch2().then(
        (fetched) => attempt === this.#attempt && use(fetched),
        (error) => attempt === this.#attempt && failed(error),
      );
    this.#setTimer(run, waitMs);
  }
  #setTimer(run, waitMs) {
    this.#timer = setTimeout(run, Math.min(waitMs, LONGEST_TIMER_MS));
  }
  #dialIn(waitMs) {
    this.#after(
      waitMs,
      () => this.#credentials(),
      (credentials) => this.#dial(credentials),
      (error) => {
        this.#dialIn(backoffMs(this.#failures++));
        this.#owner.report(error);
      },
    );
  }
  async #credentials() {
    const { token, guest = "" } = this.#options;
    if (this.session) return { session: this.session };
    if (!token) return { guest };
    if (this.#nextToken) return { token: this.#nextToken };
    return { token: typeof token === "string" ? token : await this.#fetchToken(token) };
  }
  async #fetchToken(callback) {
    const { tokenTimeoutMs = DEFAULT_TOKEN_TIMEOUT_MS } = this.#options;
    const timeUp = new Promise((end) => this.#setTimer(end, tokenTimeoutMs));
    const token = await Promise.race([callback(), timeUp]);
    if (token && typeof token === "string") return token;
    throw new LobbydError("no_token", "the token callback gave no token in time");
  }
  #dial(credentials) {
    const owner = this.#owner;
    let socket;
    try {
      socket = new this.#WebSocket(this.#url);
    } catch (error) {
      return owner.refused(new LobbydError("bad_request", String(error)));
    }
    let welcomedAt;
    let refusal;
    const link = new Link(socket, this.#options.silenceMs ?? DEFAULT_SILENCE_MS, {
      frame: owner.frame,
      bytes: owner.bytes,
      event: (event) => {
        if (event.ev === "user.banned") refusal = banned(event.sanction);
        owner.event(event);
      },
      opened: () =>
        link.send("hello", credentials, (reply) => {
          if (reply instanceof LobbydError) return void (refusal = reply);
          const newGuest = this.#sessionWasLost && "guest" in credentials;
          welcomedAt = Date.now();
          this.session = reply.session;
          this.#sessionWasLost = false;
          this.#nextToken = void 0;
          this.#refreshBefore(reply.expires);
          if (this.#link === link) owner.welcomed(link, reply, newGuest);
        }),
      closed: (code) => {
        this.#link = void 0;
        if (this.#closed) return;
        const expired = code === CREDENTIALS_EXPIRED;
        if (expired) this.#nextToken = void 0;
        const linked = expired && this.#becomeAccount();
        if (TURNED_AWAY.includes(code) || (expired && !linked && !this.#canReplace(credentials))) {
          const why = expired ? "the credentials have expired" : "the server ended this session";
          return owner.refused(refusal ?? new LobbydError("unauthorized", why));
        }
        if (expired) [this.session, this.#sessionWasLost] = [null, true];
        if (welcomedAt && Date.now() - welcomedAt > STABLE_AFTER_MS) this.#failures = 0;
        this.#dialIn(linked || (code === DRAINING && welcomedAt) ? 0 : backoffMs(this.#failures++));
        owner.lost();
        if (welcomedAt || (expired && "session" in credentials)) return;
        owner.report(refusal ?? new LobbydError("disconnected", `could not connect (${code})`));
      },
    });
    this.#link = link;
  }
  #canReplace(expired) {
    const { token, guest, replaceGuest = true } = this.#options;
    if (!token) return guest !== void 0 && replaceGuest;
    return typeof token === "function" || "session" in expired;
  }
};

// clients/typescript/src/conversations.ts
var Conversations = class extends Emitter {
  /** Latest first. */
  all = [];
  #context;
  #next = null;
  /** Channels pushed since a page was asked for, and so no older than it. */
  #pushed = /* @__PURE__ */ new Set();
  /** By channel, the marker that is on its way. */
  #marking = /* @__PURE__ */ new Map();
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  get unread() {
    return this.all.reduce((sum, { unread }) => sum + unread, 0);
  }
  /** Whether `loadMore` has a page to add. */
  get more() {
    return !!this.#next;
  }
  get(channel) {
    return this.all.find((conversation) => conversation.channel === channel);
  }
  /** Marks everything in it as read. Cheap enough to call whenever the channel is drawn. */
  markRead(channel) {
    const { unread, last } = this.get(channel) ?? {};
    if (!unread || !last || this.#marking.get(channel) === last.cursor) return;
    this.#marking.set(channel, last.cursor);
    this.#context.call("dm.read", { channel, cursor: last.cursor }).catch((error) => {
      this.#marking.delete(channel);
      this.#context.report(error);
    });
  }
  async loadMore() {
    if (!this.#next) return;
    const page = await this.#context.call("dm.list", { cursor: this.#next });
    this.#add(page, this.all);
  }
  /** @internal Reads the first page, now and on each new socket. */
  watch() {
    const read = this.#context.requests.add({
      op: "dm.list",
      topic: "conversations",
      starting: () => this.#pushed.clear(),
      fields: () => ({}),
      accepted: (page) => {
        const pushed = this.all.filter(({ channel }) => this.#pushed.has(channel));
        const beyond = page.next ? this.all.filter(({ unread }) => unread) : [];
        this.#add(page, pushed, beyond);
      },
    });
    read.catch(this.#context.report);
  }
  /** @internal */
  clear() {
    this.#next = null;
    this.#marking.clear();
    this.#show([]);
  }
  /** @internal */
  receive(event) {
    if (event.ev === "dm.update") {
      this.#pushed.add(event.conversation.channel);
      this.#show([...this.all, event.conversation]);
    } else if (event.ev === "chat.deleted" || event.ev === "chat.erased") {
      if (this.get(event.channel)) this.watch();
    }
  }
  #add(page, newer, older = []) {
    this.#next = page.next;
    this.#show([...older, ...page.conversations, ...newer]);
  }
  /** Of two with one channel, the later counts. */
  #show(conversations) {
    const byChannel = new Map(conversations.map((each) => [each.channel, each]));
    this.all = [...byChannel.values()].sort((a, b) => (b.last?.ts ?? 0) - (a.last?.ts ?? 0));
    this.emit("change");
  }
};

// clients/typescript/src/requests.ts
var DEFAULT_RETRY_FOR_MS = 12e4;
var LONGEST_RETRY_FOR_MS = 24e4;
var MOST_IN_FLIGHT = 16;
var LONGEST_HOLD_UP_MS = 5e3;
var SIGNAL_LIFE_MS = 1e3;
var LARGEST_FIELDS_BYTES = 32 * 1024 - 128;
function snapshot(fields) {
  return JSON.parse(JSON.stringify(fields));
}
function isSignal({ request }) {
  return request.op === "chat.signal";
}
var Requests = class {
  #queue = [];
  /** By topic, the request that the server last accepted. */
  #subscriptions = /* @__PURE__ */ new Map();
  #link;
  #retryForMs;
  #closed;
  #report;
  #isChange;
  /** @param isChange Whether an op takes a nonce. */
  constructor(report, isChange, retryForMs = DEFAULT_RETRY_FOR_MS) {
    this.#report = report;
    this.#isChange = isChange;
    this.#retryForMs = Math.min(retryForMs, LONGEST_RETRY_FOR_MS);
  }
  add(request) {
    return new Promise((resolve, reject) => {
      const settle = (outcome) =>
        outcome instanceof LobbydError ? reject(outcome) : resolve(outcome);
      const job = { request, settle, status: "due", attempts: 0 };
      const bytes = new TextEncoder().encode(JSON.stringify(request.fields())).length;
      this.#queue.push(job);
      if (this.#closed) return this.#finish(job, this.#closed);
      if (bytes > LARGEST_FIELDS_BYTES) {
        return this.#finish(job, new LobbydError("too_large", "a request has at most 32 KiB"));
      }
      if (isSignal(job) && !this.#link) return this.#giveUp(job);
      job.nonce = this.#nonceFor(request);
      if (!request.topic) {
        job.deadline = Date.now() + (isSignal(job) ? SIGNAL_LIFE_MS : this.#retryForMs);
        job.deadlineTimer = setTimeout(() => this.#giveUp(job), this.#retryForMs);
      }
      this.#pump();
    });
  }
  /** For what is worthless when late: it is sent now or never. */
  sendOnce(op2, fields) {
    this.#link?.send(op2, fields);
  }
  /** Whether such a request is unanswered. */
  has(op2) {
    return this.#queue.some((job) => job.request.op === op2);
  }
  /** Whether this subscription is in effect or asked for. */
  holds(topic) {
    return this.#subscriptions.has(topic) || this.#queue.some((job) => job.request.topic === topic);
  }
  /** The server has ended this subscription. */
  forget(topic) {
    this.#subscriptions.delete(topic);
  }
  resume(link, sameUser) {
    const sent = sameUser ? [] : this.#queue.filter((job) => job.nonce && job.attempts);
    const doubtful = sent.filter((job) => job.request.op !== "account.link");
    for (const job of doubtful) this.#giveUp(job);
    this.#link = link;
    this.restore(...this.#subscriptions.keys());
  }
  /** Asks for these subscriptions again, ahead of all that waits. */
  restore(...topics) {
    this.repeat(topics.flatMap((topic) => this.#subscriptions.get(topic) ?? []));
  }
  /** Brings back what ended with the last socket, ahead of all that waits and on one socket only. */
  repeat(requests) {
    const restorations = requests.map((request) => ({
      request,
      settle: (outcome) => {
        if (!(outcome instanceof LobbydError)) return;
        const message = `${request.topic ?? request.op} could not be restored: ${outcome.message}`;
        this.#report(
          new LobbydError(outcome.code, message, outcome.retry_after_ms, request.op, outcome),
        );
      },
      status: "due",
      attempts: 0,
      nonce: this.#nonceFor(request),
      restores: true,
    }));
    this.#queue.unshift(...restorations);
    this.#pump();
  }
  pause() {
    this.#link = void 0;
    for (const job of this.#queue) {
      clearTimeout(job.restTimer);
      job.status = "due";
    }
    this.#queue = this.#queue.filter((job) => !job.restores);
    for (const job of this.#queue.filter(isSignal)) this.#giveUp(job);
  }
  close(error) {
    this.#closed = error;
    this.pause();
    for (const job of this.#queue) this.#finish(job, error);
  }
  /**
   * Reads are pipelined. A change goes alone, and a topic has one request under way, because the
   * server may answer `unavailable` to one request and carry out the next. A stalled read, join or
   * watch holds up only the requests for its own topic.
   */
  #pump() {
    const busy = /* @__PURE__ */ new Set();
    const stalled = /* @__PURE__ */ new Set();
    let inFlight = this.#queue.filter((job) => job.status === "sent").length;
    for (const job of this.#link ? [...this.#queue] : []) {
      const { topic, fields } = job.request;
      const { channel } = fields();
      if (!stalled.has(topic ?? `chat ${channel}`)) {
        if (job.nonce ? busy.size : topic && busy.has(topic)) return;
        if (job.status === "due") {
          if (inFlight++ >= MOST_IN_FLIGHT) return;
          this.#send(job);
        }
        if (!job.stalled) busy.add(topic);
        else if (topic) stalled.add(topic);
      }
      if (job.nonce) return;
    }
  }
  #send(job) {
    if (!this.#link || !this.#queue.includes(job)) return;
    if (job.deadline && Date.now() > job.deadline) return this.#giveUp(job);
    const { op: op2, fields, topic } = job.request;
    job.status = "sent";
    if (job.attempts++ === 0) job.request.starting?.();
    this.#link.send(op2, { nonce: job.nonce, ...fields() }, (outcome) => {
      const error = outcome instanceof LobbydError ? outcome : void 0;
      const waitMs = error?.retry_after_ms ?? 0;
      const briefLimit = error?.code === "rate_limited" && waitMs <= LONGEST_HOLD_UP_MS;
      const fault = error?.code === "unavailable" || (job.restores && error?.code === "internal");
      const passing = fault || (topic && briefLimit);
      if (!passing || !this.#queue.includes(job)) return this.#finish(job, outcome);
      if (isSignal(job)) return this.#giveUp(job);
      job.status = "resting";
      job.stalled = true;
      const wake = () => {
        job.status = "due";
        this.#pump();
      };
      job.restTimer = setTimeout(wake, waitMs + backoffMs(job.attempts - 1));
      this.#pump();
    });
  }
  #nonceFor({ op: op2 }) {
    return this.#isChange(op2) ? crypto.getRandomValues(new Uint32Array(4)).join("-") : void 0;
  }
  #giveUp(job) {
    this.#finish(job, isSignal(job) ? {} : new LobbydError("disconnected", "no answer came"));
  }
  #finish(job, answer) {
    if (!this.#queue.includes(job)) return;
    this.#queue = this.#queue.filter((other) => other !== job);
    clearTimeout(job.deadlineTimer);
    clearTimeout(job.restTimer);
    const { request } = job;
    const outcome =
      answer instanceof LobbydError
        ? new LobbydError(answer.code, answer.message, answer.retry_after_ms, request.op, answer)
        : answer;
    const refused = outcome instanceof LobbydError;
    if (request.topic) {
      if (request.ends || (refused && job.restores)) this.forget(request.topic);
      else if (!refused) this.#subscriptions.set(request.topic, request);
    }
    if (refused) request.refused?.(outcome);
    else request.accepted?.(outcome);
    job.settle(outcome);
    this.#pump();
  }
};

// clients/typescript/src/token.ts
function isModerator(token) {
  try {
    const claims = token.split(".")[1]?.replace(/-/g, "+").replace(/_/g, "/");
    return [JSON.parse(atob(claims ?? "")).roles].flat().includes("moderator");
  } catch {
    return false;
  }
}

// clients/typescript/src/chat-client.ts
function isChatOp(op2) {
  return CHAT_OPS.includes(op2);
}
var ChatClient = class extends ChatMethods {
  /** `closed` is final. */
  state = "connecting";
  /** Who last logged in. */
  me = null;
  moderator = false;
  /** Why the client closed, unless `close` did it. */
  error = null;
  /** @internal */
  context;
  /** This object, typed so that the compiler can check the events that this class emits. */
  #events = this;
  #connection;
  #online;
  #channels = /* @__PURE__ */ new Map();
  #conversations;
  /** @param url Such as `wss://example.com/ws`. */
  constructor(url, options) {
    const report = (error) => {
      const expected = error instanceof LobbydError && error.code === "closed";
      if (!expected && !this.#events.emit("error", error)) console.error(error);
    };
    super(report);
    this.context = {
      requests: new Requests(report, (op2) => this.isChange(op2), options.retryForMs),
      me: () => this.me,
      link: () => (this.#online?.isOpen ? this.#online : void 0),
      call: (op2, fields) => this.sendRequest(op2, fields),
      report,
    };
    this.#connection = new Connection(url, options, {
      welcomed: (link, welcome, newGuest) => this.#welcome(link, welcome, newGuest),
      refreshed: (token) => (this.moderator = isModerator(token)),
      lost: () => {
        this.context.requests.pause();
        if (this.state === "online") this.#enter("reconnecting");
      },
      refused: (error) => {
        this.error = error;
        this.close();
      },
      frame: (frame) => this.#events.emit("frame", frame),
      event: (event) => this.receiveEvent(event),
      bytes: (frame) => this.receiveBytes?.(frame),
      report,
    });
  }
  /** Pass it to a later client as `session` to stay the same user. */
  get session() {
    return this.#connection.session;
  }
  /** Resolves once online, and rejects if the client closes first. */
  ready() {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (this.state === "online" && this.me) resolve(this.me);
        else if (this.state === "closed") reject(this.error ?? this.#closedError());
        else return;
        stop();
      };
      const stop = this.on("state", check);
      check();
    });
  }
  /** An op by its name. It is repeated until answered, and takes effect once. */
  async call(op2, ...[fields]) {
    if (!isChatOp(op2)) {
      throw new LobbydError("bad_request", "use Client for this op", void 0, op2);
    }
    return this.sendRequest(op2, fields);
  }
  /** As `account.link`, with a function that also gives the account's later tokens. */
  async link(getToken, options) {
    const token = await getToken();
    return this.#link({ token, getToken }, snapshot({ ...options, token }));
  }
  /** Joins a channel, or gives the one already joined. */
  join(name, { keep, ...start } = {}) {
    const known = this.#channels.get(name);
    if (known) return known;
    const channel = this.#addChannel(name, keep);
    channel.ready = channel.join({ ...start, channel: name });
    channel.ready.catch(this.context.report);
    return channel;
  }
  watchConversations() {
    const conversations = (this.#conversations ??= new Conversations(this.context));
    if (!this.context.requests.holds("conversations")) conversations.watch();
    return conversations;
  }
  /** Cuts the socket as a bad network would, and stays away for `forMs` if that is given. */
  drop(forMs) {
    this.#connection.drop(forMs);
  }
  /** Ends the wait before the next attempt to connect. */
  reconnect() {
    this.#connection.reconnect();
  }
  /** Ends the client for good, and rejects what is pending. */
  close() {
    if (this.state === "closed") return;
    this.state = "closed";
    this.#connection.close();
    this.endPending(this.#closedError());
    this.#events.emit("state", "closed");
    if (this.error) this.context.report(this.error);
  }
  /** @internal */
  async sendRequest(op2, fields) {
    return this.route(op2, snapshot(fields ?? {}));
  }
  /** @internal Whether the op takes a nonce. */
  isChange(op2) {
    return CHAT_CHANGES.has(op2);
  }
  /** @internal Ops that touch state go through its keeper, so a plain call loses no guarantee. */
  route(op2, fields) {
    const { channel, token } = fields;
    const send = (more) => this.context.requests.add({ op: op2, fields: () => fields, ...more });
    switch (op2) {
      case "chat.join": {
        const joining = this.#channels.get(channel) ?? this.#addChannel(channel);
        const joined = joining.join(fields);
        joining.ready ??= joined;
        return joined;
      }
      case "chat.leave": {
        const left = send({ topic: `chat ${channel}`, ends: true });
        this.#channels.get(channel)?.end();
        return left;
      }
      case "account.link":
        return this.#link({ token }, fields);
      case "auth.refresh":
        return send({
          accepted: (reply) => this.#connection.refreshed(token, reply),
        });
      default:
        return send();
    }
  }
  /** @internal Brings back on a new socket what the last one had. */
  resumeOn(link, _welcome, userChanged) {
    this.context.requests.resume(link, !userChanged);
  }
  /** @internal */
  receiveEvent(event) {
    if (event.ev === "chat.left") this.context.requests.forget(`chat ${event.channel}`);
    const channel = "channel" in event ? this.#channels.get(event.channel) : void 0;
    if (channel && !channel.admits(event, (gap) => this.receiveEvent(gap))) return;
    channel?.receive(event);
    if (event.ev === "user.blocked" || event.ev === "user.unblocked") {
      this.#applyBlock(event.user, event.ev === "user.blocked");
    }
    this.applyEvent(event);
    if (event.ev.includes(".")) this.#events.emit(event.ev, event);
  }
  /** @internal Updates the state, before the game's handlers get the event. */
  applyEvent(event) {
    this.#conversations?.receive(event);
  }
  /** @internal Ends all that is pending. */
  endPending(error) {
    for (const channel of [...this.#channels.values()]) channel.end();
    this.context.requests.close(error);
  }
  #closedError() {
    return new LobbydError("closed", this.error?.message ?? "the client is closed");
  }
  #link(account, fields) {
    const connection = this.#connection;
    return this.context.requests.add({
      op: "account.link",
      fields: () => fields,
      starting: () => this.me?.id.startsWith("guest:") && connection.expectLink(account),
      accepted: () => connection.linked(),
      refused: ({ code }) => {
        if (code !== "disconnected" && code !== "internal") connection.linkRefused(account);
      },
    });
  }
  #addChannel(name, keep) {
    const channel = new Channel(this.context, name, keep, () => this.#channels.delete(name));
    this.#channels.set(name, channel);
    return channel;
  }
  #applyBlock(user, blocked) {
    for (const channel of this.#channels.values()) {
      if (blocked) channel.hide(user);
      else channel.reveal(user).catch(this.context.report);
    }
    this.#conversations?.watch();
  }
  /** Another device may have changed the blocks while this one was away, which no event says. */
  async #catchUpOnBlocks() {
    const held = [...this.#channels.values()].flatMap(({ messages }) => messages);
    if (!held.length) return;
    const blocked = /* @__PURE__ */ new Set();
    let cursor;
    do {
      const page = await this.user.blocks({ cursor, limit: LONGEST_PAGE });
      for (const { id } of page.users) blocked.add(id);
      cursor = page.next ?? void 0;
    } while (cursor);
    const wrong = held.filter(
      ({ from, hidden, deleted }) => from && !deleted && !!hidden !== blocked.has(from.id),
    );
    for (const id of new Set(wrong.map(({ from }) => from?.id ?? ""))) {
      this.#applyBlock(id, blocked.has(id));
    }
  }
  #welcome(link, welcome, newGuest) {
    const userChanged = newGuest || (!!this.me && this.me.id !== welcome.user.id);
    this.me = welcome.user;
    this.moderator = !!welcome.moderator;
    this.#online = link;
    this.resumeOn(link, welcome, userChanged);
    this.#catchUpOnBlocks().catch(this.context.report);
    if (userChanged) {
      this.#conversations?.clear();
      this.#events.emit("userChanged", welcome.user);
    }
    if (link.isOpen) this.#enter("online");
  }
  #enter(state) {
    this.state = state;
    this.#events.emit("state", state);
  }
};

// clients/typescript/src/clock.ts
var SAMPLES = 5;
var REFRESH_MS = 3e4;
var RETRY_MS = 1e3;
var LARGEST_SLEW_MS = 1e3;
var SLEW_RATE = 0.1;
var Clock = class {
  #context;
  #isUsed = false;
  #roundTripMs = null;
  /** The server's time less `performance.now()`. */
  #offsetMs = Date.now() - performance.now();
  /** How far ahead of the estimate the clock was when that was made. */
  #errorMs = 0;
  #correctedAt = 0;
  /** The link that pings are under way on. */
  #measuring;
  #timer;
  #waiting = [];
  #closed;
  /** @internal */
  constructor(context) {
    this.#context = context;
  }
  /** The shortest round trip of the latest measurement, or null before the first. */
  get roundTripMs() {
    this.#use();
    return this.#roundTripMs;
  }
  /** The server's time in Unix milliseconds. Before the first measurement it is the device's. */
  now() {
    this.#use();
    return this.#at(performance.now());
  }
  /** Measures now, or once the client is online. Rejects if the client closes first. */
  sync() {
    return new Promise((resolve, reject) => {
      if (this.#closed) return reject(this.#closed);
      this.#waiting.push({ resolve, reject });
      this.#isUsed = true;
      this.refresh();
    });
  }
  /** @internal */
  refresh() {
    const link = this.#context.link();
    if (!this.#isUsed || !link || link === this.#measuring) return;
    clearTimeout(this.#timer);
    this.#measuring = link;
    this.#sample(link, SAMPLES, Infinity, 0);
  }
  /** @internal */
  close(error) {
    this.#closed = error;
    clearTimeout(this.#timer);
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }
  #use() {
    if (this.#isUsed) return;
    this.#isUsed = true;
    this.refresh();
  }
  /** Pings go straight to the socket, since a wait in the queue would count as distance. */
  #sample(link, left, shortestMs, offsetMs) {
    if (!left) return this.#finish(shortestMs, offsetMs);
    const sentAt = performance.now();
    link.send("ping", {}, (pong) => {
      const tripMs = performance.now() - sentAt;
      if (!(pong instanceof LobbydError) && tripMs < shortestMs) {
        [shortestMs, offsetMs] = [tripMs, pong.ts - sentAt - tripMs / 2];
      }
      this.#sample(link, left - 1, shortestMs, offsetMs);
    });
  }
  #finish(roundTripMs, offsetMs) {
    const failed = roundTripMs === Infinity;
    this.#measuring = void 0;
    this.#timer = setTimeout(() => this.refresh(), failed ? RETRY_MS : REFRESH_MS);
    if (failed) return;
    const local = performance.now();
    const errorMs = this.#at(local) - local - offsetMs;
    const slews = this.#roundTripMs !== null && Math.abs(errorMs) <= LARGEST_SLEW_MS;
    this.#errorMs = slews ? errorMs : 0;
    this.#correctedAt = local;
    this.#offsetMs = offsetMs;
    this.#roundTripMs = roundTripMs;
    for (const { resolve } of this.#waiting.splice(0)) resolve();
  }
  #at(local) {
    const leftMs = Math.abs(this.#errorMs) - (local - this.#correctedAt) * SLEW_RATE;
    return local + this.#offsetMs + Math.sign(this.#errorMs) * Math.max(0, leftMs);
  }
};

// clients/typescript/src/friends.ts
var STATUS_ORDER = ["online", "away", "offline"];
var Friends = class extends Emitter {
  incoming = [];
  outgoing = [];
  #context;
  #byId = /* @__PURE__ */ new Map();
  #sorted;
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  /** Those who can play come first, then by name. */
  get all() {
    const rank = ({ status }) => STATUS_ORDER.indexOf(status);
    return (this.#sorted ??= [...this.#byId.values()].sort(
      (a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name),
    ));
  }
  get(id) {
    return this.#byId.get(id);
  }
  /** @internal */
  watch() {
    return this.#context.requests.add({
      op: "friend.watch",
      topic: "friend",
      fields: () => ({}),
      // Every friend now arrives again, but no word of one who was lost meanwhile.
      accepted: () => {
        this.#byId.clear();
        this.#changed();
      },
    });
  }
  /** @internal */
  receive(event) {
    if (event.ev === "friend.update") {
      this.#byId.set(event.friend.id, event.friend);
    } else if (event.ev === "friend.removed") {
      this.#byId.delete(event.user);
    } else if (event.ev === "friend.pending") {
      this.incoming = event.incoming;
      this.outgoing = event.outgoing;
    } else {
      return;
    }
    this.#changed();
  }
  #changed() {
    this.#sorted = void 0;
    this.emit("change");
  }
};

// clients/typescript/src/methods.ts
var CHANGES = /* @__PURE__ */ new Set([
  "lobby.recommend",
  "room.create",
  "room.join",
  "room.quick_join",
  "room.leave",
  "room.update",
  "room.set_member",
  "room.kick",
  "room.transfer",
  "room.start",
  "room.finish",
  "room.invite",
  "shared.set",
  "party.create",
  "party.update",
  "party.set_member",
  "party.invite",
  "party.join",
  "party.leave",
  "party.kick",
  "party.transfer",
  "queue.join",
  "queue.accept",
  "queue.leave",
  "friend.request",
  "friend.accept",
  "friend.decline",
  "friend.remove",
  "inbox.ack",
  "inbox.remove",
  "location.set",
  "board.submit",
  "save.put",
  "save.delete",
  "checkin.claim",
  "quest.claim",
  "shop.buy",
  "draw.pull",
  "code.redeem",
  "mail.claim",
  "trade.offer",
  "trade.accept",
  "trade.cancel",
  "guild.create",
  "guild.join",
  "guild.withdraw",
  "guild.accept",
  "guild.decline",
  "guild.invite",
  "guild.edit",
  "guild.set_role",
  "guild.kick",
  "guild.leave",
  "guild.disband",
]);
var SUBJECTS = {
  "presence.watch": "",
  "chat.join": "channel",
  "chat.leave": "channel",
  "lobby.watch": "bucket",
  "lobby.unwatch": "bucket",
  "friend.watch": "",
  "inbox.watch": "",
  "board.watch": "board",
  "board.unwatch": "board",
  "guild.watch": "",
  "guild.unwatch": "",
};
var Methods = class extends ChatClient {
  presence = {
    /** Reads whether these users are online, and subscribes to their `presence.update`. The list replaces any earlier one. */
    watch: this.method("presence.watch"),
    /** Counts the users who are online in the whole game. */
    count: this.method("presence.count"),
  };
  lobby = {
    /** Lists the rooms of a bucket that can be joined, highest `score` first. A bucket is a group of rooms that the game names, such as `ranked`. */
    list: this.method("lobby.list"),
    /** Subscribes to the first page of a bucket's room list, which arrives as `lobby.snapshot` and `lobby.delta`. Replaces any earlier watch of that bucket. */
    watch: this.method("lobby.watch"),
    /** Unsubscribes from a bucket's room list. */
    unwatch: this.method("lobby.unwatch"),
    /** Suggests a bucket's rooms that are near the caller's rating. With `hold`, it also reserves a seat for a short time in the best one. */
    recommend: this.method("lobby.recommend"),
    /** Lists the busiest buckets. */
    trending: this.method("lobby.trending"),
    /** Lists the rooms of a bucket's list that are nearest to a location. It gives distances, and no coordinates. */
    nearby: this.method("lobby.nearby"),
  };
  room = {
    /** Creates a room, with the caller as its host. */
    create: this.method("room.create"),
    /** Joins a room by its id (`room`) or its `code`, as a player or with `spectate` as a spectator. Joining the room that the caller is already in succeeds, if it asks for the role that they have. */
    join: this.method("room.join"),
    /** Joins the best listed room that matches `filter`. If there is none, it creates the room in `create`, or without that gives `not_found`. */
    quickJoin: this.method("room.quick_join"),
    /** Reads the caller's room. During a match, it also gives a fresh ticket for the game server. */
    get: this.method("room.get"),
    /** Leaves the caller's room. */
    leave: this.method("room.leave"),
    /** Replaces the room's fields that are given. Only the host may. */
    update: this.method("room.update"),
    /** Changes the caller's `ready`, `data` or `team`. The host may also move another member, with `user` and `team`. */
    setMember: this.method("room.set_member"),
    /** Removes a member, who cannot join the room again. Only the host may. */
    kick: this.method("room.kick"),
    /** Makes another member the host. Only the host may. */
    transfer: this.method("room.transfer"),
    /** Starts a match: through the `relay`, at the `address` where a player runs the game, or else on a server that the backend assigns. Only the host may. */
    start: this.method("room.start"),
    /** Ends a match that was started with `address` or `relay`, and sends its players `match.result`. Only the host may. */
    finish: this.method("room.finish"),
    /** Invites a user to the caller's room. The invitation arrives in their inbox. */
    invite: this.method("room.invite"),
  };
  party = {
    /** Creates a party, a group that joins rooms and queues together, with the caller as its leader. */
    create: this.method("party.create"),
    /** Opens the party to its members' friends or closes it, and makes or removes its code. Only the leader may. */
    update: this.method("party.update"),
    /** Sets the `roles` and the `latency` with which the caller's leader takes them into a queue. A field that is left out stays as it is, and an empty one is cleared. */
    setMember: this.method("party.set_member"),
    /** Invites a user to the caller's party. The invitation arrives in their inbox. */
    invite: this.method("party.invite"),
    /** Joins a party by its id (`party`), by its `code`, or through a friend who is in it (`user`). Without a code, the caller needs an invitation, or the party must be open and have a friend of theirs. */
    join: this.method("party.join"),
    /** Reads the caller's party. */
    get: this.method("party.get"),
    /** Leaves the party. If the party was in a matchmaking queue, it leaves that queue. */
    leave: this.method("party.leave"),
    /** Removes a member from the party. Only the leader may. */
    kick: this.method("party.kick"),
    /** Makes another member the leader. Only the leader may. */
    transfer: this.method("party.transfer"),
  };
  queue = {
    /** Lists the game's matchmaking queues. */
    list: this.method("queue.list"),
    /** Joins a matchmaking queue. The match arrives as `room.state`. Joining again with the same attributes and roles succeeds. Whoever is still in the room of a queue's match that is over leaves that room. */
    join: this.method("queue.join"),
    /** Accepts the match that the queue has offered in `queue.state`. */
    accept: this.method("queue.accept"),
    /** Takes the caller and their party out of the queue, and declines any match that was offered. */
    leave: this.method("queue.leave"),
  };
  rating = {
    /** Reads the ratings of up to 100 users. */
    get: this.method("rating.get"),
  };
  match = {
    /** Lists the caller's past matches, newest first: 20 by default and at most 100. It needs a database. */
    history: this.method("match.history"),
  };
  friend = {
    /** Sends a friend request. If the other user has already sent one to the caller, the two become friends. */
    request: this.method("friend.request"),
    /** Accepts a friend request from `user`. */
    accept: this.method("friend.accept"),
    /** Declines a friend request from `user`. */
    decline: this.method("friend.decline"),
    /** Ends a friendship, or removes a friend request in either direction. */
    remove: this.method("friend.remove"),
    /** Lists the caller's friends, in order of id. */
    list: this.method("friend.list"),
    /** Lists the pending friend requests to and from the caller. */
    requests: this.method("friend.requests"),
    /** Lists the friends that the caller and another user have in common. */
    common: this.method("friend.common"),
    /** Subscribes to `friend.update`, `friend.removed` and `friend.pending`. The first events give the current friends and requests. */
    watch: this.method("friend.watch"),
  };
  user = {
    /** Finds the users with exactly this name, or the user with this id. It leaves out those who are banned, and those whom the caller may not contact. Without a database, a name finds only users who are online. */
    find: this.method("user.find"),
    /** Blocks a user. This also ends any friendship or friend request between the two. */
    block: this.method("user.block"),
    /** Unblocks a user. */
    unblock: this.method("user.unblock"),
    /** Lists the users whom the caller has blocked, in order of id. */
    blocks: this.method("user.blocks"),
    /** Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`. */
    report: this.method("user.report"),
    /** Lists the players nearest to the caller, who must have set a location. It gives distances, and no coordinates. */
    nearby: this.method("user.nearby"),
  };
  inbox = {
    /** Subscribes to the caller's inbox of invitations and notices. Each item that is already there arrives first, as `inbox.item`. */
    watch: this.method("inbox.watch"),
    /** Removes an item and all earlier ones from the inbox, on all of the caller's devices. */
    ack: this.method("inbox.ack"),
    /** Removes one item from the inbox, on all of the caller's devices. */
    remove: this.method("inbox.remove"),
  };
  location = {
    /** Says where the caller is, or clears that. Others can then find the caller, until the caller goes offline. A location on the globe is snapped to about a kilometre. */
    set: this.method("location.set"),
  };
  place = {
    /** Lists the backend's places, such as NPCs and events, that are nearest to a location. */
    nearby: this.method("place.nearby"),
  };
  board = {
    /** Lists the leaderboards and the patterns of leaderboards, each with its current period. */
    list: this.method("board.list"),
    /** Submits a score of the caller's, to a leaderboard whose setting `submit` is `players`. */
    submit: this.method("board.submit"),
    /** Reads a leaderboard, starting at the top rank. */
    top: this.method("board.top"),
    /** Reads the rank of the caller or of `user`, and `limit` entries with that rank in the middle. */
    around: this.method("board.around"),
    /** Reads a leaderboard of only the caller and their friends. */
    friends: this.method("board.friends"),
    /** Ranks the guilds against each other, by their members' scores. */
    guilds: this.method("board.guilds"),
    /** Counts a leaderboard's scores from `min` to `max`, both included. */
    count: this.method("board.count"),
    /** Subscribes to the top of a leaderboard, which arrives as `board.snapshot` and `board.delta`. Replaces any earlier watch of that board. */
    watch: this.method("board.watch"),
    /** Unsubscribes from a leaderboard. */
    unwatch: this.method("board.unwatch"),
  };
  card = {
    /** Reads the player cards of up to 100 users. A card holds numbers that the backend sets, such as a level. Only its owner sees a private field. */
    get: this.method("card.get"),
  };
  profile = {
    /** Reads the profiles of up to 100 users, which lobbyd fetches from the game's backend and caches. */
    get: this.method("profile.get"),
  };
  save = {
    /** Stores a JSON value under a key of the caller's. The reply comes once the database has it. */
    put: this.method("save.put"),
    /** Reads a save of the caller's, or a public save of `user`. */
    get: this.method("save.get"),
    /** Lists the caller's saves, or the public saves of `user`, without their values. */
    list: this.method("save.list"),
    /** Deletes a save of the caller's, as `save.put` with a null `value` does. */
    delete: this.method("save.delete"),
  };
  item = {
    /** Reads the caller's items. Changes arrive unasked as `item.update`. */
    list: this.method("item.list"),
    /** Lists the game's items, with the most that a player can hold of each, and whether it can be traded. */
    catalog: this.method("item.catalog"),
  };
  checkin = {
    /** Reads where the caller stands in each of the game's daily check-ins. */
    list: this.method("checkin.list"),
    /** Reads one month of a check-in, with the days on which the caller claimed it. */
    calendar: this.method("checkin.calendar"),
    /** Claims today's reward of a check-in. The second time in a day, it gives `conflict`. */
    claim: this.method("checkin.claim"),
  };
  quest = {
    /** Lists the game's quests, with the caller's progress. */
    list: this.method("quest.list"),
    /** Claims a quest's reward. It gives `not_ready` until the quest is complete, and `conflict` once it is claimed. */
    claim: this.method("quest.claim"),
  };
  shop = {
    /** Lists the shop's offers, with the caller's purchases and the stock that is left. */
    list: this.method("shop.list"),
    /** Pays an offer's cost, and gets its reward. It gives `conflict` if the cost, the limit or the stock is in the way. */
    buy: this.method("shop.buy"),
  };
  draw = {
    /** Lists the game's draws. */
    list: this.method("draw.list"),
    /** Reads the chance of each of a draw's prizes, with and without pity. */
    odds: this.method("draw.odds"),
    /** Pays a draw's cost, and gets a random prize. It gives `conflict` if the caller has room for none of the prizes. */
    pull: this.method("draw.pull"),
    /** Lists the caller's last 5,000 pulls of a draw, newest first. */
    history: this.method("draw.history"),
  };
  code = {
    /** Redeems a code. It gives `not_found` for one that is wrong or has expired, and `conflict` for one that is used. */
    redeem: this.method("code.redeem"),
  };
  mail = {
    /** Lists the caller's mail, newest first. */
    list: this.method("mail.list"),
    /** Claims a mail's reward, or marks a mail without one as read. The mail stays in the list for 30 more days. */
    claim: this.method("mail.claim"),
  };
  trade = {
    /** Lists the open offers from and to the caller, newest first. */
    list: this.method("trade.list"),
    /** Offers another player a trade. Nothing moves until they accept it, and the offer cannot be changed. */
    offer: this.method("trade.offer"),
    /** Accepts an offer to the caller. Both sides move, or neither does. */
    accept: this.method("trade.accept"),
    /** Cancels an offer from the caller, or declines one to them. */
    cancel: this.method("trade.cancel"),
  };
  guild = {
    /** Creates a guild, with the caller as its leader. It gives `conflict` for a name that is taken. */
    create: this.method("guild.create"),
    /** Reads the caller's guild, or any other by its id. */
    get: this.method("guild.get"),
    /** Finds guilds by name or tag, or lists them all. */
    search: this.method("guild.search"),
    /** Joins a guild that is open or has invited the caller, and applies to one that takes applications. */
    join: this.method("guild.join"),
    /** Withdraws the caller's application to a guild, or turns down its invitation. */
    withdraw: this.method("guild.withdraw"),
    /** Lists the open applications and invitations: the guild's for an officer, and their own for a player in no guild. */
    requests: this.method("guild.requests"),
    /** Makes an applicant a member. For officers. */
    accept: this.method("guild.accept"),
    /** Turns down an application, or withdraws an invitation. For officers. */
    decline: this.method("guild.decline"),
    /** Lets a user join the caller's guild, and puts an invitation in their inbox. For officers. */
    invite: this.method("guild.invite"),
    /** Lists the members of the caller's guild. */
    members: this.method("guild.members"),
    /** Subscribes to the caller's guild and its members, which arrive as `guild.snapshot` and `guild.delta`. The watch follows the caller from one guild to the next. */
    watch: this.method("guild.watch"),
    /** Unsubscribes from the caller's guild. */
    unwatch: this.method("guild.unwatch"),
    /** Changes the caller's guild. An officer may change the notice, and the leader everything. */
    edit: this.method("guild.edit"),
    /** Gives a member a role. For the leader. */
    setRole: this.method("guild.set_role"),
    /** Removes a member whose role is below the caller's. For a day, only an invitation lets them back. */
    kick: this.method("guild.kick"),
    /** Leaves the caller's guild. A leader's role goes to another member, and a guild without members ends. */
    leave: this.method("guild.leave"),
    /** Ends the caller's guild. For the leader. */
    disband: this.method("guild.disband"),
    /** Reads who did what in the caller's guild, newest first. */
    log: this.method("guild.log"),
  };
};

// clients/typescript/src/live-list.ts
var LiveList = class extends Emitter {
  /** Best first. */
  rows = [];
  /** Whether a snapshot has arrived, which tells an empty list from one still loading. */
  loaded = false;
  /** Why the last watch was refused. */
  error = null;
  #context;
  #group;
  #subject;
  #isCurrent;
  #accepted = false;
  /** @internal */
  constructor(context, group, subject, isCurrent) {
    super(context.report);
    this.#context = context;
    this.#group = group;
    this.#subject = subject;
    this.#isCurrent = isCurrent;
  }
  stop() {
    if (!this.#isCurrent()) return;
    const op2 = `${this.#group}.unwatch`;
    this.#context.call(op2, { [SUBJECTS[op2]]: this.#subject }).catch(this.#context.report);
  }
  /** @internal */
  watch(fields) {
    return this.#context.requests.add({
      op: `${this.#group}.watch`,
      topic: `${this.#group} ${this.#subject}`,
      fields: () => fields,
      accepted: () => {
        this.#accepted = true;
        this.error = null;
      },
      refused: (error) => {
        this.error = error;
        this.emit("change");
      },
    });
  }
  /** @internal */
  receive(event) {
    const rows = this.#accepted && this.after(event);
    if (!rows) return;
    this.rows = rows;
    this.loaded = true;
    this.emit("change");
  }
};
function patched(rows, { upsert, remove }, key) {
  const stale = /* @__PURE__ */ new Set([...remove, ...upsert.map((row) => row[key])]);
  return [...rows.filter((row) => !stale.has(row[key])), ...upsert];
}

// clients/typescript/src/guild-roster.ts
var ROLE_ORDER = ["leader", "officer", "member"];
var GuildRoster = class extends Emitter {
  /** Null while the player is in no guild. */
  guild = null;
  /** The leader, the officers and then the others, each in the order in which they joined. */
  members = [];
  #context;
  #isCurrent;
  /** The calls of `watch` that wait for a snapshot. */
  #waiting = [];
  /** @internal */
  constructor(context, isCurrent) {
    super(context.report);
    this.#context = context;
    this.#isCurrent = isCurrent;
  }
  /** Stops following the guild. `guild` and `members` stay as they are. */
  close() {
    if (this.#isCurrent()) this.#context.call("guild.unwatch", {}).catch(this.#context.report);
  }
  /** @internal Watches now and on each new socket. Resolves at the next snapshot. */
  watch() {
    return new Promise((resolve, reject) => {
      const settle = (error) => (error ? reject(error) : resolve(this));
      this.#waiting.push(settle);
      this.#context.requests
        .add({ op: "guild.watch", topic: "guild", fields: () => ({}), refused: settle })
        .catch(settle);
    });
  }
  /** @internal Ends the wait for a snapshot. */
  settle(error) {
    for (const settle of this.#waiting.splice(0)) settle(error);
  }
  /** @internal */
  receive(event) {
    if (event.ev === "guild.snapshot") {
      this.show(event.guild, event.members);
      this.settle();
    } else if (event.ev === "guild.delta" && this.guild) {
      this.show(event.guild ?? this.guild, patched(this.members, event, "id"));
    }
  }
  /** @internal */
  show(guild, members) {
    this.guild = guild;
    this.members = [...members].sort(bySeniority);
    this.emit("change");
  }
};
function bySeniority(a, b) {
  const byRole = ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role);
  return byRole || a.joined - b.joined || (a.id < b.id ? -1 : 1);
}

// clients/typescript/src/inbox.ts
var Inbox = class extends Emitter {
  /** Newest first. */
  items = [];
  #context;
  /** What the server holds, by cursor and oldest first. */
  #held = /* @__PURE__ */ new Map();
  #announced = /* @__PURE__ */ new Set();
  /** Off the list already, while the server has yet to answer. */
  #dismissing = /* @__PURE__ */ new Set();
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  /** Takes items off the list, here at once and then on every device. If that fails, they return. */
  async dismiss(...items) {
    const gaps = [...this.#held.values()].filter(({ ev }) => ev === "inbox.gap");
    const removals = [...items, ...gaps].map(async ({ cursor }) => {
      this.#dismissing.add(cursor);
      try {
        await this.#context.call("inbox.remove", { cursor }).catch((error) => {
          if (error.code !== "not_found") throw error;
        });
        this.#forget(cursor);
      } finally {
        this.#dismissing.delete(cursor);
        this.#show();
      }
    });
    this.#show();
    await Promise.all(removals);
  }
  /** @internal */
  acknowledged(cursor) {
    const cursors = [...this.#held.keys()];
    for (const each of cursors.slice(0, cursors.indexOf(cursor) + 1)) this.#forget(each);
    this.#show();
  }
  /** @internal */
  watch() {
    return this.#context.requests.add({
      op: "inbox.watch",
      topic: "inbox",
      fields: () => ({}),
      // Whatever is left now arrives again.
      accepted: () => {
        this.#held.clear();
        this.#show();
      },
    });
  }
  /** @internal */
  receive(event) {
    if (event.ev === "inbox.removed") {
      this.#forget(event.cursor);
      this.#show();
    } else if (event.ev === "inbox.item" || event.ev === "inbox.gap") {
      this.#held.set(event.cursor, event);
      this.#show();
      if (this.#announced.has(event.cursor)) return;
      this.#announced.add(event.cursor);
      if (event.ev === "inbox.gap") this.emit("gap", event.reason);
      else this.emit("item", event);
    }
  }
  #forget(cursor) {
    this.#held.delete(cursor);
    this.#announced.delete(cursor);
  }
  #show() {
    const items = [...this.#held.values()].filter((held) => held.ev === "inbox.item");
    this.items = items.filter(({ cursor }) => !this.#dismissing.has(cursor)).reverse();
    this.emit("change");
  }
};

// clients/typescript/src/inventory.ts
var LiveInventory = class extends Emitter {
  /** Counts by item, without zeros. */
  items = {};
  #context;
  #isCurrent;
  #end;
  #counts = /* @__PURE__ */ new Map();
  /** By item, the version of its last update on this socket. An update may overtake a list. */
  #updated = /* @__PURE__ */ new Map();
  /** The version of this socket's last list. */
  #listed = 0;
  /** @internal */
  constructor(context, isCurrent, end) {
    super(context.report);
    this.#context = context;
    this.#isCurrent = isCurrent;
    this.#end = end;
  }
  /** 0 for an item that the player does not have. */
  count(item) {
    return this.#counts.get(item) ?? 0;
  }
  /** Stops following the player's items. `items` stays as it is. */
  close() {
    if (!this.#isCurrent()) return;
    this.#end();
    this.#context.requests.forget("items");
  }
  /** @internal Lists the items, now and on each new socket. */
  async watch() {
    const { requests } = this.#context;
    await requests.add({
      op: "item.list",
      topic: "items",
      fields: () => ({}),
      accepted: (list) => (this.#isCurrent() ? this.#replace(list) : requests.forget("items")),
    });
    return this;
  }
  /** @internal Versions start again after an erasure, so they count only within one socket. */
  welcome(userChanged) {
    this.#listed = 0;
    this.#updated.clear();
    if (userChanged) this.#replace({ items: {}, version: 0 });
  }
  /** @internal */
  receive(event) {
    if (event.ev !== "item.update" || event.version <= this.#listed) return;
    for (const [item, count] of Object.entries(event.items)) {
      if (this.#isNewer(item, event.version)) continue;
      this.#updated.set(item, event.version);
      this.#counts.set(item, count);
    }
    this.#show();
  }
  #isNewer(item, version) {
    return (this.#updated.get(item) ?? 0) > version;
  }
  #replace({ items, version }) {
    const newer = [...this.#counts].filter(([item]) => this.#isNewer(item, version));
    this.#counts = new Map([...Object.entries(items), ...newer]);
    this.#listed = version;
    this.#show();
  }
  #show() {
    this.items = Object.fromEntries([...this.#counts].filter(([, count]) => count));
    this.emit("change");
  }
};

// clients/typescript/src/last-location.ts
var op = "location.set";
var LastLocation = class {
  #requests;
  /** A clear replaces the object, so that the reply to an earlier request cannot undo it. */
  #last = {};
  constructor(requests) {
    this.#requests = requests;
  }
  set(fields) {
    const last = fields.location ? this.#last : (this.#last = {});
    const accepted = () => (last.location = fields.location);
    return this.#requests.add({ op, fields: () => fields, accepted });
  }
  welcome(userChanged) {
    if (userChanged) this.#last.location = null;
    const { location } = this.#last;
    if (location) this.#requests.repeat([{ op, fields: () => ({ location }) }]);
  }
};

// clients/typescript/src/leaderboard.ts
var place = (entry) => entry.position ?? entry.rank;
var Leaderboard = class extends LiveList {
  /** @internal */
  constructor(context, board, isCurrent) {
    super(context, "board", board, isCurrent);
    this.board = board;
  }
  board;
  /** The period that `rows` are of, or null until they are loaded. */
  period = null;
  /** @internal */
  after(event) {
    if (event.ev === "board.delta") {
      return patched(this.rows, event, "user").sort((a, b) => place(a) - place(b));
    }
    if (event.ev !== "board.snapshot") return void 0;
    this.period = event.period;
    return event.entries;
  }
};

// clients/typescript/src/membership.ts
var Membership = class {
  current = null;
  #context;
  #idOf;
  #changed;
  #ended;
  /** Whether a request to leave is sent and unanswered. */
  #leaving = false;
  constructor(context, idOf, changed, ended) {
    this.#context = context;
    this.#idOf = idOf;
    this.#changed = changed;
    this.#ended = ended;
  }
  /** Makes a request, and takes in its reply before the caller sees it, but after `first` has. */
  act(op2, fields, first = {}) {
    const leaves = op2.endsWith(".leave");
    const enters = /create|join/.test(op2);
    let left;
    return this.#context.requests.add({
      op: op2,
      fields: () => fields,
      starting: () => {
        first.starting?.();
        left = this.current;
        if (leaves) this.#leaving = true;
      },
      accepted: (reply) => {
        first.accepted?.(reply);
        const { party, entry: value = party } = reply;
        if (leaves) this.#leaving = false;
        if (leaves && this.#holds(left)) this.end("left");
        if (value && (enters || this.#holds(value))) this.show(value);
      },
      refused: (error) => {
        first.refused?.(error);
        if (leaves) this.#leaving = false;
      },
    });
  }
  /** `known` is why the one before has ended, where the welcome shows that. */
  welcome(value = null, known) {
    if (!this.#holds(value)) this.end(known ?? (this.#leaving ? "left" : "away"));
    if (value) this.#changed((this.current = value));
  }
  show(value) {
    if (this.#holds(value) && value.version <= this.current.version) return;
    this.#changed((this.current = value));
  }
  end(reason) {
    if (!this.current) return;
    this.current = null;
    this.#ended(reason);
    this.#changed(null);
  }
  #holds(value) {
    return value && this.current && this.#idOf(value) === this.#idOf(this.current);
  }
};

// clients/typescript/src/matchmaking.ts
var Matchmaking = class {
  party;
  entry;
  /** @internal */
  constructor(context, client) {
    this.party = new Membership(
      context,
      ({ id }) => id,
      (party) => client.emit("party", party),
      (reason) => client.emit("partyLeft", reason),
    );
    this.entry = new Membership(
      context,
      ({ queue, since }) => `${queue} ${since}`,
      (entry) => client.emit("entry", entry),
      (reason) => client.emit("queueLeft", reason),
    );
  }
  welcome({ party, entry, room }) {
    const matched = room?.bucket === `queue:${this.entry.current?.queue}`;
    this.party.welcome(party);
    this.entry.welcome(entry, matched ? "matched" : void 0);
  }
  receive(event) {
    const { party, entry } = this;
    if (event.ev === "party.state") party.show(event.party);
    if (event.ev === "party.left" && event.party === party.current?.id) party.end(event.reason);
    if (event.ev === "queue.state") entry.show(event.entry);
    if (event.ev === "queue.left" && event.queue === entry.current?.queue) entry.end(event.reason);
  }
};

// clients/typescript/src/online-users.ts
var OnlineUsers = class extends Emitter {
  /** Their ids. */
  online = /* @__PURE__ */ new Set();
  #context;
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  /** @internal `missed` takes each change that happened between two sockets. */
  watch(fields, missed) {
    let started = false;
    return this.#context.requests.add({
      op: "presence.watch",
      topic: "presence",
      fields: () => fields,
      accepted: ({ users }) => {
        if (started) {
          const changed = users.filter(({ id, online }) => online !== this.online.has(id));
          for (const { id, online } of changed) missed({ ev: "presence.update", user: id, online });
        } else {
          started = true;
          this.#show(users.filter(({ online }) => online).map(({ id }) => id));
        }
      },
    });
  }
  /** @internal */
  receive(event) {
    if (event.ev !== "presence.update") return;
    const others = [...this.online].filter((id) => id !== event.user);
    this.#show(event.online ? [...others, event.user] : others);
  }
  #show(online) {
    this.online = new Set(online);
    this.emit("change");
  }
};

// clients/typescript/src/relay.ts
var MARK = 255;
var AUDIENCES = ["others", "host", "team"];
var LARGEST_DATA_BYTES = 8 * 1024;
var LARGEST_FRAME_BYTES = 32 * 1024;
var MOST_IN_A_BYTE = 255;
var encoder = new TextEncoder();
var decoder = new TextDecoder();
var Relay = class extends Emitter {
  #context;
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  /**
   * Sends JSON, or an `ArrayBuffer` or any view of one as bytes. False if the message was dropped,
   * because the client is offline, the socket is backed up or the message is too large. Receivers
   * are not told of that.
   */
  send(data, to = "others") {
    const bytes = bytesOf(data);
    const frame = bytes ? binaryFrame(bytes, to) : textFrame(data, to);
    if (frame) return this.#context.link()?.sendUnlessBackedUp(frame) ?? false;
    const why = "a relay message has at most 8 KiB of data, and 100 ids";
    this.#refuse(new LobbydError("too_large", why, void 0, "relay.send"));
    return false;
  }
  /** @internal */
  receive(event) {
    if (event.ev === "relay.message") this.emit("message", event);
    else if (event.ev === "relay.gap") this.emit("gap", { from: event.from ?? null });
    else if (event.ev === "relay.refused") {
      this.#refuse(new LobbydError(event.code, event.message, void 0, "relay.send", event));
    }
  }
  /** @internal */
  receiveBytes(frame) {
    const start = 2 + (frame[1] ?? 0);
    if (frame[0] !== MARK || start > frame.length) return;
    const bytes = frame.slice(start);
    this.emit("bytes", { from: decoder.decode(frame.subarray(2, start)), bytes });
  }
  #refuse(error) {
    if (!this.emit("refused", error)) this.#context.report(error);
  }
};
function bytesOf(data) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  return ArrayBuffer.isView(data) && new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
function textFrame(data, to) {
  const json = JSON.stringify(data) ?? "null";
  const frame = `{"op":"relay.send","data":${json},"to":${JSON.stringify(to)}}`;
  return fits(encoder.encode(json), encoder.encode(frame)) && frame;
}
function binaryFrame(payload, to) {
  const header = [MARK];
  if (typeof to === "string") {
    header.push(AUDIENCES.indexOf(to));
  } else {
    const ids = to.map((id) => encoder.encode(id)).filter((id) => id.length <= MOST_IN_A_BYTE);
    if (ids.length > MOST_IN_A_BYTE) return false;
    header.push(AUDIENCES.length, ids.length);
    for (const id of ids) header.push(id.length, ...id);
  }
  const frame = new Uint8Array(header.length + payload.length);
  frame.set(header);
  frame.set(payload, header.length);
  return fits(payload, frame) && frame;
}
function fits(data, frame) {
  return data.length <= LARGEST_DATA_BYTES && frame.length <= LARGEST_FRAME_BYTES;
}

// clients/typescript/src/room-list.ts
var RoomList = class extends LiveList {
  /** @internal */
  constructor(context, bucket, isCurrent) {
    super(context, "lobby", bucket, isCurrent);
    this.bucket = bucket;
  }
  bucket;
  /** The same as `rows`. */
  get rooms() {
    return this.rows;
  }
  /** @internal */
  after(event) {
    if (event.ev === "lobby.delta") return patched(this.rows, event, "id").sort(byRank);
    return event.ev === "lobby.snapshot" ? event.rooms : void 0;
  }
};
function byRank(a, b) {
  return b.score - a.score || (a.id < b.id ? 1 : -1);
}

// clients/typescript/src/seat.ts
var ENTERING = ["room.create", "room.join", "room.quick_join"];
var Seat = class extends Emitter {
  room = null;
  #context;
  #ticket = null;
  /** Whether a request that gives the seat up is sent and unanswered. */
  #leaving = false;
  /** @internal */
  constructor(context) {
    super(context.report);
    this.#context = context;
  }
  /** The player's entry in `room.members`, which a spectator has not. */
  get me() {
    return this.room?.members.find(({ id }) => id === this.#context.me()?.id);
  }
  get isHost() {
    return !!this.room && this.room.host === this.#context.me()?.id;
  }
  get isSpectator() {
    return !!this.room?.spectators?.some(({ id }) => id === this.#context.me()?.id);
  }
  /** The way into the match being played. `client.room.get()` renews it. */
  get ticket() {
    const current = this.room?.state === "playing" && this.room.match === this.#ticket?.match;
    return current ? this.#ticket : null;
  }
  /** @internal Makes a `room.*` request, and takes in its reply before the caller sees it. */
  act(op2, fields) {
    const enters = ENTERING.includes(op2);
    const inOwnRoom = !enters && op2 !== "room.get";
    const leaves = op2 === "room.leave";
    let room;
    return this.#context.requests.add({
      op: op2,
      // The room is named so that a late retry cannot act on the player's next one.
      starting: () => {
        room = inOwnRoom ? this.room?.id : void 0;
        if (leaves) this.#leaving = true;
      },
      fields: () => ({ room, ...fields }),
      accepted: (reply) => {
        const place2 = reply;
        if (leaves) this.#leaving = false;
        if (leaves && room === this.room?.id) this.#end("left");
        if (place2.room && (!inOwnRoom || place2.room.id === this.room?.id))
          this.#show(place2.room);
        if (place2.ticket) this.#keep(place2.ticket);
      },
      refused: () => leaves && (this.#leaving = false),
    });
  }
  /** @internal For a `queue.join`, which takes the player out of a finished match's room. */
  queueing() {
    return {
      starting: () => (this.#leaving = true),
      accepted: ({ entry }) => {
        this.#leaving = false;
        if (entry) this.#end("left");
      },
      refused: () => (this.#leaving = false),
    };
  }
  /** @internal */
  welcome({ room, ticket }) {
    if (room?.id !== this.room?.id) this.#end(this.#leaving ? "left" : "away");
    if (room) {
      this.room = room;
      this.emit("change");
    }
    if (ticket) this.#keep(ticket);
  }
  /** @internal */
  receive(event) {
    if (event.ev === "room.state" && event.room) this.#show(event.room);
    else if (event.ev === "room.ticket") this.#keep(event);
    else if (event.ev === "room.left" && event.room === this.room?.id) this.#end(event.reason);
  }
  #show(room) {
    if (room.id === this.room?.id && room.version <= this.room.version) return;
    this.room = room;
    this.emit("change");
  }
  #keep(ticket) {
    const isNew = ticket.match !== this.#ticket?.match;
    this.#ticket = ticket;
    if (isNew) this.emit("ticket", ticket);
    this.emit("change");
  }
  #end(reason) {
    if (!this.room) return;
    if (this.room.match === this.#ticket?.match) this.#ticket = null;
    this.room = null;
    this.emit("left", reason);
    this.emit("change");
  }
};

// clients/typescript/src/shared-state.ts
var NOTHING = { room: void 0, version: 0, values: {} };
var SharedState = class extends Emitter {
  /** Replaced at each change, and empty outside a room. */
  values = {};
  /** That of the latest write that `values` shows, or 0. */
  version = 0;
  #context;
  #seat;
  #shownRoom;
  /** The sum of the server's updates. They may come before the seat in their room does. */
  #received = NOTHING;
  /** This client's accepted writes whose updates are still to come. */
  #written = [];
  /** @internal */
  constructor(context, seat) {
    super(context.report);
    this.#context = context;
    this.#seat = seat;
    seat.on("change", () => seat.room?.id !== this.#shownRoom && this.#show());
  }
  /**
   * Writes all of `values`, or rejects with `conflict` if any key in `expect` has another value.
   * When it resolves, `this.values` shows the write or something newer.
   */
  set(values, expect) {
    const fields = { values: withNulls(values), expect: expect && withNulls(expect) };
    return this.#context.call("shared.set", fields);
  }
  /** @internal */
  write(fields) {
    const { requests } = this.#context;
    let room = requests.has("room.leave") ? void 0 : this.#seat.room?.id;
    return requests.add({
      op: "shared.set",
      starting: () => (room ??= this.#seat.room?.id),
      fields: () => ({ room, ...fields }),
      accepted: ({ version }) => {
        this.#written.push({ room: room ?? this.#shownRoom, version, values: fields.values });
        this.#show();
      },
    });
  }
  /** @internal The new socket's first update replaces all that is shown, own writes included. */
  welcome() {
    this.#received = { room: this.#shownRoom, version: this.version, values: this.values };
    this.#written = [];
  }
  /** @internal */
  receive(event) {
    if (event.ev !== "shared.update") return;
    const { room, version, values, whole } = event;
    const last = this.#received;
    if (!whole && (room !== last.room || version <= last.version)) return;
    this.#received = { room, version, values: patched2(whole ? {} : last.values, values) };
    this.#show();
  }
  #show() {
    const room = this.#seat.room?.id;
    if (room !== this.#shownRoom && this.#received.room === this.#shownRoom) {
      this.#received = NOTHING;
    }
    this.#shownRoom = room;
    const base = this.#received.room === room ? this.#received : NOTHING;
    this.#written = this.#written.filter((own) => own.room === room && own.version > base.version);
    const before = this.values;
    const after = this.#written.reduce((sum, own) => patched2(sum, own.values), base.values);
    const changed = Object.keys({ ...before, ...after }).filter(
      (key) =>
        before[key] !== after[key] && JSON.stringify(before[key]) !== JSON.stringify(after[key]),
    );
    this.version = (this.#written.at(-1) ?? base).version;
    if (!changed.length) return;
    this.values = after;
    this.emit("change", changed);
  }
};
function patched2(values, changes) {
  const entries = Object.entries({ ...values, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}
function withNulls(values) {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ?? null]));
}

// clients/typescript/src/client.ts
var KEPT_RESULTS = 16;
function subscription(op2, fields) {
  const subject = SUBJECTS[op2];
  if (subject === void 0) return {};
  const [group, verb] = op2.split(".");
  return {
    topic: subject ? `${group} ${fields[subject]}` : group,
    ends: verb === "unwatch",
  };
}
var Client = class extends Methods {
  /** The id of the player's guild. `guild` has its ops. */
  myGuild = null;
  seat;
  relay;
  clock;
  #shared;
  #results = [];
  #lists = /* @__PURE__ */ new Map();
  #boards = /* @__PURE__ */ new Map();
  #matchmaking;
  #presence;
  #location;
  #friends;
  #inbox;
  #inventory;
  #roster;
  /** @param url Such as `wss://example.com/ws`. */
  constructor(url, options) {
    super(url, options);
    this.seat = new Seat(this.context);
    this.relay = new Relay(this.context);
    this.clock = new Clock(this.context);
    this.#shared = new SharedState(this.context, this.seat);
    this.#matchmaking = new Matchmaking(this.context, this);
    this.#presence = new OnlineUsers(this.context);
    this.#location = new LastLocation(this.context.requests);
  }
  /** The party that the player is in. `party` has its ops. */
  get myParty() {
    return this.#matchmaking.party.current;
  }
  /** The player's entry in a queue, with any match on offer. */
  get entry() {
    return this.#matchmaking.entry.current;
  }
  /** The shared state of whichever room the player is in, as the game's own type. */
  shared() {
    return this.#shared;
  }
  /** Any op by its name. It is repeated until answered, and takes effect once. */
  call(op2, ...[fields]) {
    return this.sendRequest(op2, fields);
  }
  /** Watches a bucket's rooms. Calling it again replaces the options of the same list. */
  watchRooms(bucket, options) {
    const list = this.#list(this.#lists, RoomList, bucket);
    list.watch(snapshot({ ...options, bucket })).catch(this.context.report);
    return list;
  }
  /** Watches a board's top. Calling it again replaces the options of the same list. */
  watchBoard(board, options) {
    const list = this.#list(this.#boards, Leaderboard, board);
    list.watch(snapshot({ ...options, board })).catch(this.context.report);
    return list;
  }
  /** Replaces the set of users whose presence is watched. */
  watchUsers(users) {
    this.presence.watch({ users }).catch(this.context.report);
    return this.#presence;
  }
  watchFriends() {
    return this.#watch("friend", (this.#friends ??= new Friends(this.context)));
  }
  watchInbox() {
    return this.#watch("inbox", (this.#inbox ??= new Inbox(this.context)));
  }
  /** Lists the player's items, and keeps them up to date. Until it is closed, it is one object. */
  inventory() {
    const inventory = (this.#inventory ??= new LiveInventory(
      this.context,
      () => this.#inventory === inventory,
      () => (this.#inventory = void 0),
    ));
    return inventory.watch();
  }
  /** Watches the player's guild, and resolves once that is known. Until it is closed, it is one object. */
  guildRoster() {
    const roster = (this.#roster ??= new GuildRoster(this.context, () => this.#roster === roster));
    return roster.watch();
  }
  /** @internal */
  isChange(op2) {
    return super.isChange(op2) || CHANGES.has(op2);
  }
  /** @internal */
  route(op2, fields) {
    if (isChatOp(op2)) return super.route(op2, fields);
    const { bucket, board, cursor } = fields;
    const send = (more) =>
      this.context.requests.add({
        op: op2,
        fields: () => fields,
        ...subscription(op2, fields),
        ...more,
      });
    switch (op2) {
      case "lobby.watch":
        return this.#list(this.#lists, RoomList, bucket).watch(fields);
      case "lobby.unwatch":
        this.#lists.delete(bucket);
        return send();
      case "board.watch":
        return this.#list(this.#boards, Leaderboard, board).watch(fields);
      case "board.unwatch":
        this.#boards.delete(board);
        return send();
      case "guild.unwatch":
        this.#roster?.settle();
        this.#roster = void 0;
        return send();
      case "location.set":
        return this.#location.set(fields);
      case "presence.watch":
        return this.#presence.watch(fields, (event) => this.receiveEvent(event));
      case "friend.watch":
        return (this.#friends ??= new Friends(this.context)).watch();
      case "inbox.watch":
        return (this.#inbox ??= new Inbox(this.context)).watch();
      case "inbox.ack":
        return send({ accepted: () => this.#inbox?.acknowledged(cursor) });
      case "queue.join":
        return this.#matchmaking.entry.act(op2, fields, this.seat.queueing());
      case "shared.set":
        return this.#shared.write(fields);
      case "relay.send":
        throw new LobbydError("bad_request", "use client.relay.send", void 0, op2);
      default:
        if (op2.startsWith("party.")) return this.#matchmaking.party.act(op2, fields);
        if (op2.startsWith("queue.")) return this.#matchmaking.entry.act(op2, fields);
        return op2.startsWith("room.") ? this.seat.act(op2, fields) : send();
    }
  }
  /** @internal */
  resumeOn(link, welcome, userChanged) {
    this.#shared.welcome();
    this.#location.welcome(userChanged);
    super.resumeOn(link, welcome, userChanged);
    this.clock.refresh();
    this.#matchmaking.welcome(welcome);
    this.seat.welcome(welcome);
    this.#inventory?.welcome(userChanged);
    if (userChanged) this.#roster?.show(null, []);
    this.#showGuild(welcome.guild);
  }
  /** @internal */
  receiveEvent(event) {
    if (event.ev !== "match.result" || !this.#isRepeat(event)) super.receiveEvent(event);
  }
  /** @internal */
  applyEvent(event) {
    if ("bucket" in event) this.#lists.get(event.bucket)?.receive(event);
    if ("board" in event) this.#boards.get(event.board)?.receive(event);
    if (event.ev === "guild.update") this.#showGuild(event.guild);
    this.#matchmaking.receive(event);
    this.relay.receive(event);
    this.#shared.receive(event);
    this.#inventory?.receive(event);
    this.#roster?.receive(event);
    const keepers = [this.seat, this.#presence, this.#friends, this.#inbox];
    for (const keeper of keepers) keeper?.receive(event);
    super.applyEvent(event);
  }
  /** @internal */
  receiveBytes(frame) {
    this.relay.receiveBytes(frame);
  }
  /** @internal */
  endPending(error) {
    super.endPending(error);
    this.clock.close(error);
    this.#roster?.settle(error);
  }
  /** Begins the watch, also anew after a refusal. */
  #watch(topic, keeper) {
    if (!this.context.requests.holds(topic)) keeper.watch()?.catch(this.context.report);
    return keeper;
  }
  #list(lists, Kind, name) {
    const isCurrent = () => lists.get(name) === list;
    const list = lists.get(name) ?? new Kind(this.context, name, isCurrent);
    lists.set(name, list);
    return list;
  }
  #showGuild(id = null) {
    if (id !== this.myGuild) this.emit("guild", (this.myGuild = id));
  }
  #isRepeat({ match, reason, result }) {
    const key = JSON.stringify([match, reason, result]);
    if (this.#results.includes(key)) return true;
    this.#results = [...this.#results, key].slice(-KEPT_RESULTS);
    return false;
  }
};

// clients/typescript/src/latency.ts
var LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
async function measureLatency(urls, { samples = 4, timeoutMs = 3e3 } = {}) {
  for (const [region, url] of Object.entries(urls)) {
    if (!isHttpUrl(url)) {
      throw new TypeError(`the URL of ${region} is not an http:// or https:// URL: ${url}`);
    }
  }
  if (!(timeoutMs >= 0)) throw new RangeError(`timeoutMs must be 0 or more, not ${timeoutMs}`);
  const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMEOUT_MS));
  const measure = async ([region, url]) => {
    const trips = [];
    try {
      while (trips.length <= samples) {
        const sentAt = performance.now();
        const answer = await fetch(url, { mode: "no-cors", cache: "no-store", signal });
        trips.push(performance.now() - sentAt);
        await answer.arrayBuffer();
      }
    } catch {}
    trips.shift();
    return [region, trips.length ? Math.round(Math.min(...trips)) : null];
  };
  return Object.fromEntries(await Promise.all(Object.entries(urls).map(measure)));
}
function isHttpUrl(url) {
  try {
    new URL(url);
  } catch {
    return false;
  }
  return /^https?:\/\//i.test(url);
}
export { ChatClient, Client, LobbydError, measureLatency };
