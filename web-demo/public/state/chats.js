/** @import { Channel, Client, User } from "../lobbyd.js" */
import { Signal } from "./signal.js";

const WORLD = "public:world";
const NOTICES = "system:notices";
const RECENT = 50;

/**
 * @typedef {object} Chat
 * @property {"world" | "notices" | "room" | "team" | "party" | "guild" | "public" | "whisper"} kind
 * @property {Channel} channel
 * @property {number} seen The last message's `seq` when the end of the log was last on show.
 * @property {boolean} endsInGap Messages are missing, and none has come since.
 * @property {User} [partner] The other side of a whisper.
 */

/** The chat tabs: the world's, the operator's, those of the player's seat, party and guild, and those opened. */
export class Chats {
  /** @type {Chat[]} */
  all = [];
  changed = new Signal();
  /** @type {Signal<Chat>} The player asked for this chat, which may have been selected already. */
  opened = new Signal();

  #client;
  #conversations;
  #world;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#conversations = client.watchConversations();
    this.#world = this.#add("world", WORLD);
    this.selected = this.#world;
    this.notices = this.#add("notices", NOTICES);
    this.#followSeat();
    client.seat.on("change", () => this.#followSeat());
    this.#followParty();
    client.on("party", () => this.#followParty());
    this.#followGuild();
    client.on("guild", () => this.#followGuild());
    this.#conversations.on("change", () => this.changed.emit());
  }

  /**
   * A whisper's count is the server's, and so the same on all of the player's devices.
   *
   * @param {Chat} chat
   */
  unreadIn({ partner, channel, seen }) {
    if (partner) return this.#conversations.get(channel.name)?.unread ?? 0;
    return channel.messages.filter(
      ({ seq, from, hidden, deleted }) =>
        seq > seen && !hidden && !deleted && from?.id !== this.#client.me?.id,
    ).length;
  }

  /** @param {Chat} chat */
  markRead(chat) {
    if (chat.partner) return void this.#conversations.markRead(chat.channel.name);
    const last = chat.channel.messages.at(-1)?.seq ?? 0;
    if (last === chat.seen) return;
    chat.seen = last;
    this.changed.emit();
  }

  /** @param {Chat} chat */
  select(chat) {
    this.selected = chat;
    this.opened.emit(chat);
    this.changed.emit();
  }

  /** @param {string} name Such as `public:trade`. */
  openPublic(name) {
    this.select(this.#find(name) ?? this.#add("public", name));
  }

  /**
   * @param {User} partner
   * @param {string} [name] The channel, if a conversation has named it already.
   */
  async openWhisper(partner, name) {
    name ??= (await this.#client.chat.dm({ user: partner.id })).channel;
    this.select(this.#find(name) ?? this.#add("whisper", name, partner));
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

  #followSeat() {
    const { room, me } = this.#client.seat;
    this.#follow("room", room ? `room:${room.id}` : undefined);
    this.#follow("team", room && me?.team ? `team:${room.id}:${me.team}` : undefined);
    this.changed.emit();
  }

  #followParty() {
    const party = this.#client.myParty;
    this.#follow("party", party ? `party:${party.id}` : undefined);
    this.changed.emit();
  }

  #followGuild() {
    const guild = this.#client.myGuild;
    this.#follow("guild", guild ? `guild:${guild}` : undefined);
    this.changed.emit();
  }

  /**
   * @param {"room" | "team" | "party" | "guild"} kind
   * @param {string | undefined} name
   */
  #follow(kind, name) {
    const current = this.all.find((chat) => chat.kind === kind);
    if (current?.channel.name === name) return;
    if (current) this.close(current);
    if (name) this.#add(kind, name);
  }

  /**
   * @param {Chat["kind"]} kind
   * @param {string} name
   * @param {User} [partner]
   */
  #add(kind, name, partner) {
    const channel = this.#client.join(name, { recent: RECENT });
    /** @type {Chat} */
    const chat = { kind, partner, channel, seen: 0, endsInGap: false };
    this.#listenTo(chat);
    this.all.push(chat);
    return chat;
  }

  /** @param {Chat} chat */
  #listenTo(chat) {
    chat.channel.on("change", () => this.changed.emit());
    chat.channel.on("message", () => {
      chat.endsInGap = false;
      this.changed.emit();
    });
    chat.channel.on("gap", (reason) => {
      if (reason === "reset") chat.seen = 0;
      chat.endsInGap = true;
      this.changed.emit();
    });
  }
}
