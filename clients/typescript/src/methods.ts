// Generated from clients/schema.json by `node clients/generate`. Do not edit.

import { ChatClient, type ChatClientEvents } from "./chat-client.js";
import type { Op } from "./wire.js";

/** The ops beyond chat that take a nonce. */
export const CHANGES: ReadonlySet<Op> = new Set([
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

/** The ops that begin or end a subscription, with the field, if any, that tells several apart. */
export const SUBJECTS: Partial<Record<Op, string>> = {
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

export type CallableOp = Exclude<Op, "hello" | "relay.send">;

/** Adds a method for each op beyond chat. */
export abstract class Methods<Values extends ChatClientEvents> extends ChatClient<Values> {
  readonly presence = {
    /** Reads whether these users are online, and subscribes to their `presence.update`. The list replaces any earlier one. */
    watch: this.method("presence.watch"),
    /** Counts the users who are online in the whole game. */
    count: this.method("presence.count"),
  };

  readonly lobby = {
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

  readonly room = {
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

  readonly party = {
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

  readonly queue = {
    /** Lists the game's matchmaking queues. */
    list: this.method("queue.list"),
    /** Joins a matchmaking queue. The match arrives as `room.state`. Joining again with the same attributes and roles succeeds. Whoever is still in the room of a queue's match that is over leaves that room. */
    join: this.method("queue.join"),
    /** Accepts the match that the queue has offered in `queue.state`. */
    accept: this.method("queue.accept"),
    /** Takes the caller and their party out of the queue, and declines any match that was offered. */
    leave: this.method("queue.leave"),
  };

  readonly rating = {
    /** Reads the ratings of up to 100 users. */
    get: this.method("rating.get"),
  };

  readonly match = {
    /** Lists the caller's past matches, newest first: 20 by default and at most 100. It needs a database. */
    history: this.method("match.history"),
  };

  readonly friend = {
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

  readonly user = {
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

  readonly inbox = {
    /** Subscribes to the caller's inbox of invitations and notices. Each item that is already there arrives first, as `inbox.item`. */
    watch: this.method("inbox.watch"),
    /** Removes an item and all earlier ones from the inbox, on all of the caller's devices. */
    ack: this.method("inbox.ack"),
    /** Removes one item from the inbox, on all of the caller's devices. */
    remove: this.method("inbox.remove"),
  };

  readonly location = {
    /** Says where the caller is, or clears that. Others can then find the caller, until the caller goes offline. A location on the globe is snapped to about a kilometre. */
    set: this.method("location.set"),
  };

  readonly place = {
    /** Lists the backend's places, such as NPCs and events, that are nearest to a location. */
    nearby: this.method("place.nearby"),
  };

  readonly board = {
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

  readonly card = {
    /** Reads the player cards of up to 100 users. A card holds numbers that the backend sets, such as a level. Only its owner sees a private field. */
    get: this.method("card.get"),
  };

  readonly profile = {
    /** Reads the profiles of up to 100 users, which lobbyd fetches from the game's backend and caches. */
    get: this.method("profile.get"),
  };

  readonly save = {
    /** Stores a JSON value under a key of the caller's. The reply comes once the database has it. */
    put: this.method("save.put"),
    /** Reads a save of the caller's, or a public save of `user`. */
    get: this.method("save.get"),
    /** Lists the caller's saves, or the public saves of `user`, without their values. */
    list: this.method("save.list"),
    /** Deletes a save of the caller's, as `save.put` with a null `value` does. */
    delete: this.method("save.delete"),
  };

  readonly item = {
    /** Reads the caller's items. Changes arrive unasked as `item.update`. */
    list: this.method("item.list"),
    /** Lists the game's items, with the most that a player can hold of each, and whether it can be traded. */
    catalog: this.method("item.catalog"),
  };

  readonly checkin = {
    /** Reads where the caller stands in each of the game's daily check-ins. */
    list: this.method("checkin.list"),
    /** Reads one month of a check-in, with the days on which the caller claimed it. */
    calendar: this.method("checkin.calendar"),
    /** Claims today's reward of a check-in. The second time in a day, it gives `conflict`. */
    claim: this.method("checkin.claim"),
  };

  readonly quest = {
    /** Lists the game's quests, with the caller's progress. */
    list: this.method("quest.list"),
    /** Claims a quest's reward. It gives `not_ready` until the quest is complete, and `conflict` once it is claimed. */
    claim: this.method("quest.claim"),
  };

  readonly shop = {
    /** Lists the shop's offers, with the caller's purchases and the stock that is left. */
    list: this.method("shop.list"),
    /** Pays an offer's cost, and gets its reward. It gives `conflict` if the cost, the limit or the stock is in the way. */
    buy: this.method("shop.buy"),
  };

  readonly draw = {
    /** Lists the game's draws. */
    list: this.method("draw.list"),
    /** Reads the chance of each of a draw's prizes, with and without pity. */
    odds: this.method("draw.odds"),
    /** Pays a draw's cost, and gets a random prize. It gives `conflict` if the caller has room for none of the prizes. */
    pull: this.method("draw.pull"),
    /** Lists the caller's last 5,000 pulls of a draw, newest first. */
    history: this.method("draw.history"),
  };

  readonly code = {
    /** Redeems a code. It gives `not_found` for one that is wrong or has expired, and `conflict` for one that is used. */
    redeem: this.method("code.redeem"),
  };

  readonly mail = {
    /** Lists the caller's mail, newest first. */
    list: this.method("mail.list"),
    /** Claims a mail's reward, or marks a mail without one as read. The mail stays in the list for 30 more days. */
    claim: this.method("mail.claim"),
  };

  readonly trade = {
    /** Lists the open offers from and to the caller, newest first. */
    list: this.method("trade.list"),
    /** Offers another player a trade. Nothing moves until they accept it, and the offer cannot be changed. */
    offer: this.method("trade.offer"),
    /** Accepts an offer to the caller. Both sides move, or neither does. */
    accept: this.method("trade.accept"),
    /** Cancels an offer from the caller, or declines one to them. */
    cancel: this.method("trade.cancel"),
  };

  readonly guild = {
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
}
