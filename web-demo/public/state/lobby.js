/** @import { Client } from "../lobbyd.js" */
/** @import { Wire } from "./wire.js" */
import { Blocks } from "./blocks.js";
import { Board } from "./board.js";
import { Careers } from "./careers.js";
import { ChannelMembers } from "./channel-members.js";
import { Chats } from "./chats.js";
import { CoinRush } from "./coin-rush.js";
import { Guilds } from "./guilds.js";
import { Moderation } from "./moderation.js";
import { Nearby } from "./nearby.js";
import { Notices } from "./notices.js";
import { Outage } from "./outage.js";
import { Outbox } from "./outbox.js";
import { OwnStatus } from "./own-status.js";
import { OwnParty } from "./own-party.js";
import { OwnRoles } from "./own-roles.js";
import { Presence } from "./presence.js";
import { Queues } from "./queues.js";
import { Ratings } from "./ratings.js";
import { Rewards } from "./rewards.js";
import { RoomBrowser } from "./room-browser.js";
import { Trending } from "./trending.js";

/** All that the views draw: the library's state, and this page's own. */
export class Lobby {
  /**
   * @param {Client} client
   * @param {Wire} wire
   */
  constructor(client, wire) {
    this.client = client;
    this.seat = client.seat;
    this.friends = client.watchFriends();
    this.conversations = client.watchConversations();
    this.inbox = client.watchInbox();

    this.wire = wire;
    this.outage = new Outage(client, wire);
    this.browser = new RoomBrowser(client);
    this.blocks = new Blocks(client);
    this.chats = new Chats(client);
    this.outbox = new Outbox(client);
    this.notices = new Notices(client, this.chats);
    this.members = new ChannelMembers(client, this.chats);
    this.presence = new Presence(client, this.browser, this.members);
    this.ownStatus = new OwnStatus(client);
    this.trending = new Trending(client);
    this.moderation = new Moderation(client);
    this.party = new OwnParty(client);
    this.queues = new Queues(client);
    this.roles = new OwnRoles(client);
    this.ratings = new Ratings(client, this.queues);
    this.board = new Board(client);
    this.careers = new Careers(client, this.board);
    this.rewards = new Rewards(client);
    this.guilds = new Guilds(client);
    this.nearby = new Nearby(client, this.browser);
    this.game = new CoinRush(client);
  }

  /** @param {string} user */
  relationTo(user) {
    const { friends } = this;
    if (friends.get(user)) return "friend";
    if (friends.incoming.some(({ id }) => id === user)) return "incoming";
    return friends.outgoing.some(({ id }) => id === user) ? "outgoing" : "none";
  }
}
