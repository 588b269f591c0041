/** @import { User } from "../../protocol.js" */
/** @import { Blocks } from "./blocks.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Seat } from "./seat.js" */
import { Channel } from "./channel.js";
import { Signal } from "./signal.js";

const WORLD = "public:world";

/**
 * @typedef {object} Chat
 * @property {"world" | "room" | "team" | "public" | "whisper"} kind
 * @property {Channel} channel
 * @property {User} [partner] The other side of a whisper.
 */

/** The channels that the player is in: the world's, their seat's, and those that they opened. */
export class Chats {
  /** @type {Chat[]} */
  all = [];
  changed = new Signal();
  /** @type {Signal<Chat>} The player asked for this chat, which may have been selected already. */
  opened = new Signal();

  #connection;
  #world;

  /**
   * @param {Connection} connection
   * @param {Seat} seat
   * @param {Blocks} blocks
   */
  constructor(connection, seat, blocks) {
    this.#connection = connection;
    this.#world = this.#join("world", WORLD);
    this.selected = this.#world;
    seat.changed.listen(() => {
      const { room, me } = seat;
      this.#follow("room", room ? `room:${room.id}` : undefined);
      this.#follow("team", room && me?.team ? `team:${room.id}:${me.team}` : undefined);
      this.changed.emit();
    });
    blocks.added.listen((user) => this.all.forEach(({ channel }) => channel.hide(user)));
    blocks.lifted.listen(() => this.all.forEach(({ channel }) => channel.reveal()));
    connection.userReplaced.listen(() => {
      for (const chat of this.all) if (chat.partner) this.close(chat);
    });
  }

  /** @param {Chat} chat */
  select(chat) {
    this.selected = chat;
    this.opened.emit(chat);
    this.changed.emit();
  }

  /** @param {string} name Such as `public:trade`. */
  openPublic(name) {
    this.select(this.#find(name) ?? this.#join("public", name));
  }

  /**
   * @param {User} partner
   * @param {string} [name] The channel, if a conversation has named it already.
   */
  async openWhisper(partner, name) {
    name ??= (await this.#connection.request("chat.dm", { user: partner.id })).channel;
    this.select(this.#find(name) ?? this.#join("whisper", name, partner));
  }

  /** @param {Chat} chat */
  close(chat) {
    chat.channel.leave();
    this.all = this.all.filter((other) => other !== chat);
    if (this.selected === chat) this.selected = this.#world;
    this.changed.emit();
  }

  /** @param {string} name */
  #find(name) {
    return this.all.find(({ channel }) => channel.name === name);
  }

  /**
   * @param {"room" | "team"} kind
   * @param {string | undefined} name
   */
  #follow(kind, name) {
    const current = this.all.find((chat) => chat.kind === kind);
    if (current?.channel.name === name) return;
    if (current) this.close(current);
    if (name) this.#join(kind, name);
  }

  /**
   * @param {Chat["kind"]} kind
   * @param {string} name
   * @param {User} [partner]
   * @returns {Chat}
   */
  #join(kind, name, partner) {
    const chat = { kind, partner, channel: new Channel(this.#connection, name) };
    chat.channel.changed.listen(() => this.changed.emit());
    chat.channel.typing.changed.listen(() => this.changed.emit());
    this.all.push(chat);
    return chat;
  }
}
