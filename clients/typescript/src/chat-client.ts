import { Channel, type JoinOptions, LONGEST_PAGE } from "./channel.js";
import {
  type Arguments,
  CHAT_CHANGES,
  CHAT_OPS,
  ChatMethods,
  type ChatOp,
} from "./chat-methods.js";
import { type Account, Connection } from "./connection.js";
import type { Context } from "./context.js";
import { Conversations } from "./conversations.js";
import type { Emitter } from "./emitter.js";
import { LobbydError } from "./error.js";
import type { Frame, Link } from "./link.js";
import type { Options } from "./options.js";
import { type Request, Requests, snapshot } from "./requests.js";
import { isModerator } from "./token.js";
import type { Events, Fields, Op, Reply, ServerEvent, User } from "./wire.js";

export type State = "connecting" | "online" | "reconnecting" | "closed";

export interface ChatClientEvents extends Events {
  state: State;
  /** The player is now somebody else: a guest linked an account or lost their session, or a token named another user. */
  userChanged: User;
  /** Every text frame on the wire, credentials included. */
  frame: Frame;
  /** What had no caller to go to. With no handler, it is logged to the console. */
  error: unknown;
}

/** @internal */
export function isChatOp(op: string): op is ChatOp {
  return CHAT_OPS.includes(op as ChatOp);
}

/**
 * One player's connection to lobbyd, for a game that only chats. It connects at once, and can be used
 * before it is online. `Client` extends it with everything else.
 */
export class ChatClient<
  Values extends ChatClientEvents = ChatClientEvents,
> extends ChatMethods<Values> {
  /** `closed` is final. */
  state: State = "connecting";
  /** Who last logged in. */
  me: User | null = null;
  moderator = false;
  /** Why the client closed, unless `close` did it. */
  error: LobbydError | null = null;

  /** @internal */
  protected readonly context: Context;

  /** This object, typed so that the compiler can check the events that this class emits. */
  #events = this as unknown as Emitter<ChatClientEvents>;
  #connection: Connection;
  #online: Link | undefined;
  #channels = new Map<string, Channel>();
  #conversations: Conversations | undefined;

  /** @param url Such as `wss://example.com/ws`. */
  constructor(url: string, options: Options) {
    const report = (error: unknown) => {
      const expected = error instanceof LobbydError && error.code === "closed";
      if (!expected && !this.#events.emit("error", error)) console.error(error);
    };
    super(report);
    this.context = {
      requests: new Requests(report, (op) => this.isChange(op), options.retryForMs),
      me: () => this.me,
      link: () => (this.#online?.isOpen ? this.#online : undefined),
      call: (op, fields) => this.sendRequest(op, fields),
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
  get session(): string | null {
    return this.#connection.session;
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

  /** An op by its name. It is repeated until answered, and takes effect once. */
  async call<O extends ChatOp>(op: O, ...[fields]: Arguments<O>): Promise<Reply<O>> {
    // This class does not know which other ops need a nonce, so a retry could take effect twice.
    if (!isChatOp(op)) {
      throw new LobbydError("bad_request", "use Client for this op", undefined, op);
    }
    return this.sendRequest(op, fields);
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
    channel.ready.catch(this.context.report);
    return channel;
  }

  watchConversations(): Conversations {
    const conversations = (this.#conversations ??= new Conversations(this.context));
    if (!this.context.requests.holds("conversations")) conversations.watch();
    return conversations;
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
    this.endPending(this.#closedError());
    this.#events.emit("state", "closed");
    if (this.error) this.context.report(this.error);
  }

  /** @internal */
  protected async sendRequest<O extends Op>(op: O, fields?: object): Promise<Reply<O>> {
    return this.route(op, snapshot(fields ?? {}) as never) as Promise<Reply<O>>;
  }

  /** @internal Whether the op takes a nonce. */
  protected isChange(op: Op): boolean {
    return CHAT_CHANGES.has(op);
  }

  /** @internal Ops that touch state go through its keeper, so a plain call loses no guarantee. */
  protected route(op: Op, fields: never): Promise<unknown> {
    const { channel, token } = fields as Record<"channel" | "token", string>;
    const send = (more?: Partial<Request>) =>
      this.context.requests.add({ op, fields: () => fields, ...more });

    switch (op) {
      case "chat.join": {
        const joining = this.#channels.get(channel) ?? this.#addChannel(channel);
        const joined = joining.join(fields);
        joining.ready ??= joined;
        return joined;
      }
      case "chat.leave": {
        // First, so that it precedes a join made by a handler of the channel's end.
        const left = send({ topic: `chat ${channel}`, ends: true });
        this.#channels.get(channel)?.end();
        return left;
      }
      case "account.link":
        return this.#link({ token }, fields);
      case "auth.refresh":
        return send({
          accepted: (reply: Reply<"auth.refresh">) => this.#connection.refreshed(token, reply),
        });
      default:
        return send();
    }
  }

  /** @internal Brings back on a new socket what the last one had. */
  protected resumeOn(link: Link, _welcome: Reply<"hello">, userChanged: boolean): void {
    this.context.requests.resume(link, !userChanged);
  }

  /** @internal */
  protected receiveEvent(event: ServerEvent): void {
    if (event.ev === "chat.left") this.context.requests.forget(`chat ${event.channel}`);
    const channel = "channel" in event ? this.#channels.get(event.channel) : undefined;
    if (channel && !channel.admits(event, (gap) => this.receiveEvent(gap))) return;
    channel?.receive(event);
    if (event.ev === "user.blocked" || event.ev === "user.unblocked") {
      this.#applyBlock(event.user, event.ev === "user.blocked");
    }
    this.applyEvent(event);
    // The protocol's names have a dot, so that none can pass for one of the client's own.
    if (event.ev.includes(".")) this.#events.emit(event.ev, event);
  }

  /** @internal Updates the state, before the game's handlers get the event. */
  protected applyEvent(event: ServerEvent): void {
    this.#conversations?.receive(event);
  }

  /** @internal Chat has no binary frames. */
  protected receiveBytes?(frame: Uint8Array): void;

  /** @internal Ends all that is pending. */
  protected endPending(error: LobbydError): void {
    for (const channel of [...this.#channels.values()]) channel.end();
    this.context.requests.close(error);
  }

  #closedError() {
    return new LobbydError("closed", this.error?.message ?? "the client is closed");
  }

  #link(account: Account, fields: object) {
    const connection = this.#connection;
    return this.context.requests.add({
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

  #addChannel(name: string, keep?: number) {
    const channel = new Channel(this.context, name, keep, () => this.#channels.delete(name));
    this.#channels.set(name, channel);
    return channel;
  }

  #applyBlock(user: string, blocked: boolean) {
    for (const channel of this.#channels.values()) {
      if (blocked) channel.hide(user);
      else channel.reveal(user).catch(this.context.report);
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
    this.resumeOn(link, welcome, userChanged);
    this.#catchUpOnBlocks().catch(this.context.report);
    if (userChanged) {
      this.#conversations?.clear();
      this.#events.emit("userChanged", welcome.user);
    }
    // A handler may have closed or dropped the link by now.
    if (link.isOpen) this.#enter("online");
  }

  #enter(state: State) {
    this.state = state;
    this.#events.emit("state", state);
  }
}
