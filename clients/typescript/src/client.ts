import { type ChatClientEvents, isChatOp } from "./chat-client.js";
import type { Arguments } from "./chat-methods.js";
import { Clock } from "./clock.js";
import type { Context } from "./context.js";
import { LobbydError } from "./error.js";
import { Friends } from "./friends.js";
import { GuildRoster } from "./guild-roster.js";
import { Inbox } from "./inbox.js";
import { LiveInventory } from "./inventory.js";
import { LastLocation } from "./last-location.js";
import { type BoardOptions, Leaderboard } from "./leaderboard.js";
import type { Link } from "./link.js";
import { Matchmaking, type MatchmakingEvents } from "./matchmaking.js";
import { type CallableOp, CHANGES, Methods, SUBJECTS } from "./methods.js";
import type { Options } from "./options.js";
import { OnlineUsers } from "./online-users.js";
import { Relay } from "./relay.js";
import { type Request, snapshot } from "./requests.js";
import { RoomList, type WatchOptions } from "./room-list.js";
import { Seat } from "./seat.js";
import { SharedState } from "./shared-state.js";
import type { Events, Op, Party, QueueEntry, Reply, ServerEvent } from "./wire.js";

/** How many results are remembered, to drop their repeats. */
const KEPT_RESULTS = 16;

export interface ClientEvents extends ChatClientEvents, MatchmakingEvents {
  /** The new `myGuild`. */
  guild: string | null;
}

/** What makes a watch outlive its socket, or ends that. Nothing for other ops. */
function subscription(op: Op, fields: Record<string, unknown>): Partial<Request> {
  const subject = SUBJECTS[op];
  if (subject === undefined) return {};
  const [group, verb] = op.split(".");
  return {
    topic: subject ? `${group} ${fields[subject]}` : group,
    ends: verb === "unwatch",
  };
}

/** One player's connection to lobbyd. It connects at once, and can be used before it is online. */
export class Client extends Methods<ClientEvents> {
  /** The id of the player's guild. `guild` has its ops. */
  myGuild: string | null = null;
  readonly seat: Seat;
  readonly relay: Relay;
  readonly clock: Clock;

  #shared: SharedState;
  #results: string[] = [];
  #lists = new Map<string, RoomList>();
  #boards = new Map<string, Leaderboard>();
  #matchmaking: Matchmaking;
  #presence: OnlineUsers;
  #location: LastLocation;
  #friends: Friends | undefined;
  #inbox: Inbox | undefined;
  #inventory: LiveInventory | undefined;
  #roster: GuildRoster | undefined;

  /** @param url Such as `wss://example.com/ws`. */
  constructor(url: string, options: Options) {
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

  /** Any op by its name. It is repeated until answered, and takes effect once. */
  override call<O extends CallableOp>(op: O, ...[fields]: Arguments<O>): Promise<Reply<O>> {
    return this.sendRequest(op, fields);
  }

  /** Watches a bucket's rooms. Calling it again replaces the options of the same list. */
  watchRooms(bucket: string, options?: WatchOptions): RoomList {
    const list = this.#list(this.#lists, RoomList, bucket);
    list.watch(snapshot({ ...options, bucket })).catch(this.context.report);
    return list;
  }

  /** Watches a board's top. Calling it again replaces the options of the same list. */
  watchBoard(board: string, options?: BoardOptions): Leaderboard {
    const list = this.#list(this.#boards, Leaderboard, board);
    list.watch(snapshot({ ...options, board })).catch(this.context.report);
    return list;
  }

  /** Replaces the set of users whose presence is watched. */
  watchUsers(users: string[]): OnlineUsers {
    this.presence.watch({ users }).catch(this.context.report);
    return this.#presence;
  }

  watchFriends(): Friends {
    return this.#watch("friend", (this.#friends ??= new Friends(this.context)));
  }

  watchInbox(): Inbox {
    return this.#watch("inbox", (this.#inbox ??= new Inbox(this.context)));
  }

  /** Lists the player's items, and keeps them up to date. Until it is closed, it is one object. */
  inventory(): Promise<LiveInventory> {
    const inventory: LiveInventory = (this.#inventory ??= new LiveInventory(
      this.context,
      () => this.#inventory === inventory,
      () => (this.#inventory = undefined),
    ));
    return inventory.watch();
  }

  /** Watches the player's guild, and resolves once that is known. Until it is closed, it is one object. */
  guildRoster(): Promise<GuildRoster> {
    const roster: GuildRoster = (this.#roster ??= new GuildRoster(
      this.context,
      () => this.#roster === roster,
    ));
    return roster.watch();
  }

  /** @internal */
  protected override isChange(op: Op): boolean {
    return super.isChange(op) || CHANGES.has(op);
  }

  /** @internal */
  protected override route(op: Op, fields: never): Promise<unknown> {
    if (isChatOp(op)) return super.route(op, fields);
    const { bucket, board, cursor } = fields as Record<"bucket" | "board" | "cursor", string>;
    const send = (more?: Partial<Request>) =>
      this.context.requests.add({ op, fields: () => fields, ...subscription(op, fields), ...more });

    switch (op) {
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
        return this.#presence.watch(fields, (event) => this.receiveEvent(event));
      case "friend.watch":
        return (this.#friends ??= new Friends(this.context)).watch();
      case "inbox.watch":
        return (this.#inbox ??= new Inbox(this.context)).watch();
      case "inbox.ack":
        return send({ accepted: () => this.#inbox?.acknowledged(cursor) });
      case "queue.join":
        return this.#matchmaking.entry.act(op, fields, this.seat.queueing());
      case "shared.set":
        return this.#shared.write(fields);
      case "relay.send":
        throw new LobbydError("bad_request", "use client.relay.send", undefined, op);
      default:
        if (op.startsWith("party.")) return this.#matchmaking.party.act(op, fields);
        if (op.startsWith("queue.")) return this.#matchmaking.entry.act(op, fields);
        return op.startsWith("room.") ? this.seat.act(op, fields) : send();
    }
  }

  /** @internal */
  protected override resumeOn(link: Link, welcome: Reply<"hello">, userChanged: boolean): void {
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
  protected override receiveEvent(event: ServerEvent): void {
    if (event.ev !== "match.result" || !this.#isRepeat(event)) super.receiveEvent(event);
  }

  /** @internal */
  protected override applyEvent(event: ServerEvent): void {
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
  protected override receiveBytes(frame: Uint8Array): void {
    this.relay.receiveBytes(frame);
  }

  /** @internal */
  protected override endPending(error: LobbydError): void {
    super.endPending(error);
    this.clock.close(error);
    this.#roster?.settle(error);
  }

  /** Begins the watch, also anew after a refusal. */
  #watch<Keeper extends { watch(): Promise<unknown> | void }>(topic: string, keeper: Keeper) {
    if (!this.context.requests.holds(topic)) keeper.watch()?.catch(this.context.report);
    return keeper;
  }

  #list<List>(
    lists: Map<string, List>,
    Kind: new (context: Context, name: string, isCurrent: () => boolean) => List,
    name: string,
  ) {
    const isCurrent = () => lists.get(name) === list;
    const list: List = lists.get(name) ?? new Kind(this.context, name, isCurrent);
    lists.set(name, list);
    return list;
  }

  #showGuild(id: string | null = null) {
    if (id !== this.myGuild) this.emit("guild", (this.myGuild = id));
  }

  #isRepeat({ match, reason, result }: Events["match.result"]) {
    const key = JSON.stringify([match, reason, result]);
    if (this.#results.includes(key)) return true;
    this.#results = [...this.#results, key].slice(-KEPT_RESULTS);
    return false;
  }
}
