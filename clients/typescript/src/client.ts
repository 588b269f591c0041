import { Channel, type JoinOptions, LONGEST_PAGE } from "./channel.js";
import { Clock } from "./clock.js";
import { type Account, Connection } from "./connection.js";
import type { Context } from "./context.js";
import { Conversations } from "./conversations.js";
import { LobbydError } from "./error.js";
import { Friends } from "./friends.js";
import { GuildRoster } from "./guild-roster.js";
import { Inbox } from "./inbox.js";
import { LiveInventory } from "./inventory.js";
import { LastLocation } from "./last-location.js";
import { type BoardOptions, Leaderboard } from "./leaderboard.js";
import type { Frame, Link } from "./link.js";
import { Matchmaking, type MatchmakingEvents } from "./matchmaking.js";
import { type Arguments, type CallableOp, Methods, SUBJECTS } from "./methods.js";
import type { Options } from "./options.js";
import { OnlineUsers } from "./online-users.js";
import { Relay } from "./relay.js";
import { type Request, Requests, snapshot } from "./requests.js";
import { RoomList, type WatchOptions } from "./room-list.js";
import { Seat } from "./seat.js";
import { SharedState } from "./shared-state.js";
import { isModerator } from "./token.js";
import type { Events, Fields, Op, Party, QueueEntry, Reply, ServerEvent, User } from "./wire.js";

/** How many results are remembered, to drop their repeats. */
const KEPT_RESULTS = 16;

export type State = "connecting" | "online" | "reconnecting" | "closed";

export interface ClientEvents extends Events, MatchmakingEvents {
  state: State;
  /** The player is now somebody else: a guest linked an account or lost their session, or a token named another user. */
  userChanged: User;
  /** The new `myGuild`. */
  guild: string | null;
  /** Every text frame on the wire, credentials included. */
  frame: Frame;
  /** What had no caller to go to. With no handler, it is logged to the console. */
  error: unknown;
}

/** What makes a join or a watch outlive its socket, or ends that. Nothing for other ops. */
function subscription(op: Op, fields: Record<string, unknown>): Partial<Request> {
  const subject = SUBJECTS[op];
  if (subject === undefined) return {};
  const [group, verb] = op.split(".");
  return {
    topic: subject ? `${group} ${fields[subject]}` : group,
    ends: verb === "leave" || verb === "unwatch",
  };
}

/** One player's connection to lobbyd. It connects at once, and can be used before it is online. */
export class Client extends Methods<ClientEvents> {
  /** `closed` is final. */
  state: State = "connecting";
  /** Who last logged in. */
  me: User | null = null;
  moderator = false;
  /** The id of the player's guild. `guild` has its ops. */
  myGuild: string | null = null;
  /** Why the client closed, unless `close` did it. */
  error: LobbydError | null = null;
  readonly seat: Seat;
  readonly relay: Relay;
  readonly clock: Clock;

  #context: Context;
  #connection: Connection;
  #online: Link | undefined;
  #requests: Requests;
  #shared: SharedState;
  #results: string[] = [];
  #channels = new Map<string, Channel>();
  #lists = new Map<string, RoomList>();
  #boards = new Map<string, Leaderboard>();
  #matchmaking: Matchmaking;
  #presence: OnlineUsers;
  #location: LastLocation;
  #friends: Friends | undefined;
  #inbox: Inbox | undefined;
  #conversations: Conversations | undefined;
  #inventory: LiveInventory | undefined;
  #roster: GuildRoster | undefined;

  /** @param url Such as `wss://example.com/ws`. */
  constructor(url: string, options: Options) {
    const report = (error: unknown) => {
      const expected = error instanceof LobbydError && error.code === "closed";
      if (!expected && !this.emit("error", error)) console.error(error);
    };
    super(report);
    this.#requests = new Requests(report, options.retryForMs);
    this.#context = {
      requests: this.#requests,
      me: () => this.me,
      link: () => (this.#online?.isOpen ? this.#online : undefined),
      call: (op, fields) => this.#call(op, fields),
      report,
    };
    this.seat = new Seat(this.#context);
    this.relay = new Relay(this.#context);
    this.clock = new Clock(this.#context);
    this.#shared = new SharedState(this.#context, this.seat);
    this.#matchmaking = new Matchmaking(this.#context, this);
    this.#presence = new OnlineUsers(this.#context);
    this.#location = new LastLocation(this.#requests);
    this.#connection = new Connection(url, options, {
      welcomed: (link, welcome, newGuest) => this.#welcome(link, welcome, newGuest),
      refreshed: (token) => (this.moderator = isModerator(token)),
      lost: () => {
        this.#requests.pause();
        if (this.state === "online") this.#enter("reconnecting");
      },
      refused: (error) => {
        this.error = error;
        this.close();
      },
      frame: (frame) => this.emit("frame", frame),
      event: (event) => this.#receive(event),
      bytes: (frame) => this.relay.receiveBytes(frame),
      report,
    });
  }

  /** Pass it to a later client as `session` to stay the same user. */
  get session(): string | null {
    return this.#connection.session;
  }

  /** The party that the player is in. `party` has its ops. */
  get myParty(): Party | null {
    return this.#matchmaking.party.current;
  }

  /** The player's entry in a queue, with any match on offer. */
  get entry(): QueueEntry | null {
    return this.#matchmaking.entry.current;
  }

  /** The shared state of whichever room the player is in, as the game's own type. */
  shared<Values extends object = Record<string, unknown>>(): SharedState<Values> {
    return this.#shared as unknown as SharedState<Values>;
  }

  /** Resolves once online, and rejects if the client closes first. */
  ready(): Promise<User> {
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

  /** Any op by its name. It is repeated until answered, and takes effect once. */
  call<O extends CallableOp>(op: O, ...[fields]: Arguments<O>): Promise<Reply<O>> {
    return this.#call(op, fields ?? {});
  }

  /** As `account.link`, with a function that also gives the account's later tokens. */
  async link(
    getToken: () => string | Promise<string>,
    options?: Pick<Fields<"account.link">, "keep">,
  ): Promise<Reply<"account.link">> {
    const token = await getToken();
    return this.#link({ token, getToken }, snapshot({ ...options, token }));
  }

  /** Joins a channel, or gives the one already joined. */
  join(name: string, { keep, ...start }: JoinOptions = {}): Channel {
    const known = this.#channels.get(name);
    if (known) return known;
    const channel = this.#addChannel(name, keep);
    channel.ready = channel.join({ ...start, channel: name });
    channel.ready.catch(this.#context.report);
    return channel;
  }

  /** Watches a bucket's rooms. Calling it again replaces the options of the same list. */
  watchRooms(bucket: string, options?: WatchOptions): RoomList {
    const list = this.#list(this.#lists, RoomList, bucket);
    list.watch(snapshot({ ...options, bucket })).catch(this.#context.report);
    return list;
  }

  /** Watches a board's top. Calling it again replaces the options of the same list. */
  watchBoard(board: string, options?: BoardOptions): Leaderboard {
    const list = this.#list(this.#boards, Leaderboard, board);
    list.watch(snapshot({ ...options, board })).catch(this.#context.report);
    return list;
  }

  /** Replaces the set of users whose presence is watched. */
  watchUsers(users: string[]): OnlineUsers {
    this.presence.watch({ users }).catch(this.#context.report);
    return this.#presence;
  }

  watchFriends(): Friends {
    return this.#watch("friend", (this.#friends ??= new Friends(this.#context)));
  }

  watchInbox(): Inbox {
    return this.#watch("inbox", (this.#inbox ??= new Inbox(this.#context)));
  }

  watchConversations(): Conversations {
    return this.#watch("conversations", (this.#conversations ??= new Conversations(this.#context)));
  }

  /** Lists the player's items, and keeps them up to date. Until it is closed, it is one object. */
  inventory(): Promise<LiveInventory> {
    const inventory: LiveInventory = (this.#inventory ??= new LiveInventory(
      this.#context,
      () => this.#inventory === inventory,
      () => (this.#inventory = undefined),
    ));
    return inventory.watch();
  }

  /** Watches the player's guild, and resolves once that is known. Until it is closed, it is one object. */
  guildRoster(): Promise<GuildRoster> {
    const roster: GuildRoster = (this.#roster ??= new GuildRoster(
      this.#context,
      () => this.#roster === roster,
    ));
    return roster.watch();
  }

  /** Cuts the socket as a bad network would, and stays away for `forMs` if that is given. */
  drop(forMs?: number): void {
    this.#connection.drop(forMs);
  }

  /** Ends the wait before the next attempt to connect. */
  reconnect(): void {
    this.#connection.reconnect();
  }

  /** Ends the client for good, and rejects what is pending. */
  close(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.#connection.close();
    for (const channel of [...this.#channels.values()]) channel.end();
    this.#requests.close(this.#closedError());
    this.clock.close(this.#closedError());
    this.#roster?.settle(this.#closedError());
    this.emit("state", "closed");
    if (this.error) this.#context.report(this.error);
  }

  #closedError() {
    return new LobbydError("closed", this.error?.message ?? "the client is closed");
  }

  async #call<O extends Op>(op: O, fields: object): Promise<Reply<O>> {
    return this.#route(op, snapshot(fields) as never) as Promise<Reply<O>>;
  }

  /** Ops that touch state go through its keeper, so a plain call loses no guarantee. */
  #route(op: Op, fields: never): Promise<unknown> {
    const { channel, bucket, board, cursor, token } = fields as Record<
      "channel" | "bucket" | "board" | "cursor" | "token",
      string
    >;
    const send = (more?: Partial<Request>) =>
      this.#requests.add({ op, fields: () => fields, ...subscription(op, fields), ...more });

    switch (op) {
      case "chat.join": {
        const joining = this.#channels.get(channel) ?? this.#addChannel(channel);
        const joined = joining.join(fields);
        joining.ready ??= joined;
        return joined;
      }
      case "chat.leave": {
        // First, so that it precedes a join made by a handler of the channel's end.
        const left = send();
        this.#channels.get(channel)?.end();
        return left;
      }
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
        this.#roster = undefined;
        return send();
      case "location.set":
        return this.#location.set(fields);
      case "presence.watch":
        return this.#presence.watch(fields, (event) => this.#receive(event));
      case "friend.watch":
        return (this.#friends ??= new Friends(this.#context)).watch();
      case "inbox.watch":
        return (this.#inbox ??= new Inbox(this.#context)).watch();
      case "inbox.ack":
        return send({ accepted: () => this.#inbox?.acknowledged(cursor) });
      case "queue.join":
        return this.#matchmaking.entry.act(op, fields, this.seat.queueing());
      case "shared.set":
        return this.#shared.write(fields);
      case "relay.send":
        throw new LobbydError("bad_request", "use client.relay.send", undefined, op);
      case "account.link":
        return this.#link({ token }, fields);
      case "auth.refresh":
        return send({
          accepted: (reply: Reply<"auth.refresh">) => this.#connection.refreshed(token, reply),
        });
      default:
        if (op.startsWith("party.")) return this.#matchmaking.party.act(op, fields);
        if (op.startsWith("queue.")) return this.#matchmaking.entry.act(op, fields);
        return op.startsWith("room.") ? this.seat.act(op, fields) : send();
    }
  }

  #link(account: Account, fields: object) {
    const connection = this.#connection;
    return this.#requests.add({
      op: "account.link",
      fields: () => fields,
      starting: () => this.me?.id.startsWith("guest:") && connection.expectLink(account),
      accepted: () => connection.linked(),
      refused: ({ code }) => {
        // After these the outcome is unknown.
        if (code !== "disconnected" && code !== "internal") connection.linkRefused(account);
      },
    });
  }

  /** Begins the watch, also anew after a refusal. */
  #watch<Keeper extends { watch(): Promise<unknown> | void }>(topic: string, keeper: Keeper) {
    if (!this.#requests.holds(topic)) keeper.watch()?.catch(this.#context.report);
    return keeper;
  }

  #addChannel(name: string, keep?: number) {
    const channel = new Channel(this.#context, name, keep, () => this.#channels.delete(name));
    this.#channels.set(name, channel);
    return channel;
  }

  #list<List>(
    lists: Map<string, List>,
    Kind: new (context: Context, name: string, isCurrent: () => boolean) => List,
    name: string,
  ) {
    const isCurrent = () => lists.get(name) === list;
    const list: List = lists.get(name) ?? new Kind(this.#context, name, isCurrent);
    lists.set(name, list);
    return list;
  }

  #applyBlock(user: string, blocked: boolean) {
    for (const channel of this.#channels.values()) {
      if (blocked) channel.hide(user);
      else channel.reveal(user).catch(this.#context.report);
    }
    // A block changes what a conversation's last message shows.
    this.#conversations?.watch();
  }

  /** Another device may have changed the blocks while this one was away, which no event says. */
  async #catchUpOnBlocks() {
    const held = [...this.#channels.values()].flatMap(({ messages }) => messages);
    if (!held.length) return;
    const blocked = new Set<string>();
    let cursor: string | undefined;
    do {
      const page = await this.user.blocks({ cursor, limit: LONGEST_PAGE });
      for (const { id } of page.users) blocked.add(id);
      cursor = page.next ?? undefined;
    } while (cursor);
    const wrong = held.filter(
      ({ from, hidden, deleted }) => from && !deleted && !!hidden !== blocked.has(from.id),
    );
    for (const id of new Set(wrong.map(({ from }) => from?.id ?? ""))) {
      this.#applyBlock(id, blocked.has(id));
    }
  }

  #welcome(link: Link, welcome: Reply<"hello">, newGuest: boolean) {
    const userChanged = newGuest || (!!this.me && this.me.id !== welcome.user.id);
    this.me = welcome.user;
    this.moderator = !!welcome.moderator;
    this.#online = link;
    this.#shared.welcome();
    this.#location.welcome(userChanged);
    this.#requests.resume(link, !userChanged);
    this.clock.refresh();
    this.#matchmaking.welcome(welcome);
    this.seat.welcome(welcome);
    this.#inventory?.welcome(userChanged);
    if (userChanged) this.#roster?.show(null, []);
    this.#showGuild(welcome.guild);
    this.#catchUpOnBlocks().catch(this.#context.report);
    if (userChanged) {
      this.#conversations?.clear();
      this.emit("userChanged", welcome.user);
    }
    // A handler may have closed or dropped the link by now.
    if (link.isOpen) this.#enter("online");
  }

  #showGuild(id: string | null = null) {
    if (id !== this.myGuild) this.emit("guild", (this.myGuild = id));
  }

  #enter(state: State) {
    this.state = state;
    this.emit("state", state);
  }

  #isRepeat({ match, reason, result }: Events["match.result"]) {
    const key = JSON.stringify([match, reason, result]);
    if (this.#results.includes(key)) return true;
    this.#results = [...this.#results, key].slice(-KEPT_RESULTS);
    return false;
  }

  #receive(event: ServerEvent) {
    if (event.ev === "match.result" && this.#isRepeat(event)) return;
    if (event.ev === "chat.left") this.#requests.forget(`chat ${event.channel}`);
    const channel = "channel" in event ? this.#channels.get(event.channel) : undefined;
    if (channel && !channel.admits(event, (gap) => this.#receive(gap))) return;
    channel?.receive(event);
    if ("bucket" in event) this.#lists.get(event.bucket)?.receive(event);
    if ("board" in event) this.#boards.get(event.board)?.receive(event);
    if (event.ev === "user.blocked" || event.ev === "user.unblocked") {
      this.#applyBlock(event.user, event.ev === "user.blocked");
    }
    if (event.ev === "guild.update") this.#showGuild(event.guild);
    this.#matchmaking.receive(event);
    this.relay.receive(event);
    this.#shared.receive(event);
    this.#inventory?.receive(event);
    this.#roster?.receive(event);
    const keepers = [this.seat, this.#presence, this.#friends, this.#inbox, this.#conversations];
    for (const keeper of keepers) keeper?.receive(event);
    // The protocol's names have a dot, so that none can pass for one of the client's own.
    if (event.ev.includes(".")) this.emit(event.ev, event);
  }
}
