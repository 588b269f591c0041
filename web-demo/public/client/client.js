import { Blocks } from "./blocks.js";
import { ChannelMembers } from "./channel-members.js";
import { Chats } from "./chats.js";
import { Connection } from "./connection.js";
import { Conversations } from "./conversations.js";
import { Friends } from "./friends.js";
import { Inbox } from "./inbox.js";
import { Moderation } from "./moderation.js";
import { OwnStatus } from "./own-status.js";
import { Presence } from "./presence.js";
import { RoomList } from "./room-list.js";
import { Seat } from "./seat.js";
import { Trending } from "./trending.js";

/** All of one player's state, over one connection. */
export class Client {
  /**
   * @param {string} url
   * @param {string} bucket The first whose rooms are listed.
   */
  constructor(url, bucket) {
    const connection = new Connection(url);
    this.connection = connection;
    this.list = new RoomList(connection, bucket);
    this.presence = new Presence(connection);
    this.seat = new Seat(connection);
    this.blocks = new Blocks(connection);
    this.chats = new Chats(connection, this.seat, this.blocks);
    this.members = new ChannelMembers(connection, this.chats.selected.channel.name);
    this.conversations = new Conversations(connection, this.blocks);
    this.friends = new Friends(connection);
    this.ownStatus = new OwnStatus(connection);
    this.inbox = new Inbox(connection);
    this.trending = new Trending(connection);
    this.moderation = new Moderation(connection);

    this.chats.changed.listen(() => this.members.watch(this.chats.selected.channel.name));
    this.#watchWhoeverTurnsUp();
  }

  /** The protocol has no list of everybody online. */
  #watchWhoeverTurnsUp() {
    const { connection, presence, list, seat } = this;
    connection.welcomed.listen(({ user }) => presence.meet(user));
    connection.events.listen((event) => {
      if (event.ev === "chat.message" && event.from?.id) presence.meet(event.from);
    });
    list.changed.listen(() =>
      list.rooms?.forEach(({ host }) => host && presence.meet({ id: host })),
    );
    seat.changed.listen(() => seat.room?.members.forEach((member) => presence.meet(member)));
  }
}
