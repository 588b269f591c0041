// Generated from clients/schema.json by `node clients/generate`. Do not edit.

export type Op = keyof Ops;
export type Fields<O extends Op> = Ops[O]["fields"];
export type Reply<O extends Op> = Ops[O]["reply"];
export type ServerEvent = Events[keyof Events];

export interface Ops {
  /** Logs in, and must be the first request. Give one of `token` (a JWT), `guest` (a new guest's name) and `session` (from an earlier `hello`). */
  hello: {
    fields: {
      /** A JWT from the game's backend or identity provider. */
      token?: string | null;
      /** The name for a new guest. */
      guest?: string | null;
      /** The `session` that an earlier `hello` answered with. */
      session?: string | null;
    };
    reply: Welcome;
  };
  /** Replaces the connection's token with a new one for the same user, so that the socket stays open. */
  "auth.refresh": {
    fields: {
      /** A JWT for the same user. */
      token: string;
    };
    reply: Refreshed;
  };
  /** Gives all that the calling guest owns to the user of `token`. The socket then closes with 4003, and the player logs in with the token. If both have progress, it answers `conflict` until `keep` says whose stays. */
  "account.link": {
    fields: {
      /** A JWT for the account, as `hello` takes it. */
      token: string;
      /** Whose friends, scores, card, ratings, saves, items, streaks and quests stay, if both the guest and the account have some. The other's are deleted, except that the account keeps each rating unless the guest's rests on more matches. */
      keep?: LinkSide | null;
      nonce?: string | null;
    };
    reply: Linked;
  };
  /** Reads the server's time, in Unix milliseconds. */
  ping: { fields: Record<string, never>; reply: Pong };
  /** Reads whether these users are online, and subscribes to their `presence.update`. The list replaces any earlier one. */
  "presence.watch": { fields: { users: string[] }; reply: Watched };
  /** Counts the users who are online in the whole game. */
  "presence.count": { fields: Record<string, never>; reply: Count };
  /** Subscribes to a channel's events. They start after the cursor `after`, with the last `recent` messages, or by default with the next message. Joining again restarts from the new position. */
  "chat.join": {
    fields: {
      channel: string;
      /** Delivers everything after this cursor. Give the last one that you got, to go on after a reconnection. */
      after?: string | null;
      /** Starts with so many of the latest messages. It cannot be given with `after`. */
      recent?: number | null;
    };
    reply: Joined;
  };
  /** Unsubscribes from a channel. */
  "chat.leave": { fields: { channel: string }; reply: Empty };
  /** Sends a message to a channel. The caller need not have joined it. */
  "chat.send": {
    fields: {
      channel: string;
      text: string;
      /** Any JSON of at most 2 KiB. */
      data?: unknown;
      nonce?: string | null;
    };
    reply: Sent;
  };
  /** Reads a channel's latest messages, or those before the cursor `before`. The oldest comes first. */
  "chat.history": {
    fields: {
      channel: string;
      /** Gives the messages before this cursor. Without it, the page has the latest messages. */
      before?: string | null;
      /** How many messages to give: 50 by default, and at most 200. */
      limit?: number | null;
    };
    reply: History;
  };
  /** Sends a signal, such as `typing`, to those who have joined a channel. A signal is not stored. */
  "chat.signal": {
    fields: {
      channel: string;
      type: string;
      /** Any JSON of at most 256 bytes. */
      data?: unknown;
    };
    reply: Empty;
  };
  /** Lists and counts the users who have joined a channel. */
  "chat.members": {
    fields: {
      channel: string;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: Members;
  };
  /** Lists the busiest public channels. */
  "chat.trending": {
    fields: {
      /** 20 by default, and at most 50. */
      limit?: number | null;
    };
    reply: TrendingChannels;
  };
  /** Gives the name of the channel for direct messages between the caller and another user. */
  "chat.dm": { fields: { user: string }; reply: Opened };
  /** Lists the caller's direct conversations, the most recently active first. */
  "dm.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: ConversationPage;
  };
  /** Marks a direct message and all earlier ones as read, on all of the caller's devices. */
  "dm.read": {
    fields: {
      /** A `dm:` channel. */
      channel: string;
      /** The last message that the user has read. */
      cursor: string;
      nonce?: string | null;
    };
    reply: InConversation;
  };
  /** Lists the rooms of a bucket that can be joined, highest `score` first. A bucket is a group of rooms that the game names, such as `ranked`. */
  "lobby.list": {
    fields: {
      bucket: string;
      /** 20 by default, and at most 50. */
      limit?: number | null;
      /** The `next` of the page before. */
      cursor?: string | null;
      filter?: Filter | null;
    };
    reply: Listings;
  };
  /** Subscribes to the first page of a bucket's room list, which arrives as `lobby.snapshot` and `lobby.delta`. Replaces any earlier watch of that bucket. */
  "lobby.watch": {
    fields: {
      bucket: string;
      /** How many rooms to show: 20 by default, and at most 50. */
      limit?: number | null;
      filter?: Filter | null;
    };
    reply: Empty;
  };
  /** Unsubscribes from a bucket's room list. */
  "lobby.unwatch": { fields: { bucket: string }; reply: Empty };
  /** Suggests a bucket's rooms that are near the caller's rating. With `hold`, it also reserves a seat for a short time in the best one. */
  "lobby.recommend": {
    fields: {
      bucket: string;
      /** 20 by default, and at most 50. */
      limit?: number | null;
      filter?: Filter | null;
      /** If true, a seat is held for the caller in the best room that has a free seat and no password. */
      hold?: boolean | null;
      nonce?: string | null;
    };
    reply: Recommended;
  };
  /** Lists the busiest buckets. */
  "lobby.trending": {
    fields: {
      /** 20 by default, and at most 50. */
      limit?: number | null;
    };
    reply: TrendingBuckets;
  };
  /** Creates a room, with the caller as its host. */
  "room.create": {
    fields: {
      bucket: string;
      name: string;
      capacity: number;
      /** At most 512 bytes, which listings show and filters search. */
      meta?: Record<string, unknown> | null;
      /** Any JSON of at most 2 KiB, which members see. */
      data?: unknown;
      visibility?: Visibility | null;
      password?: string | null;
      /** The id of the guild whose members alone can join it, which must be the caller's. The room is in no list. */
      guild?: string | null;
      /** The fewest members with whom a match can start. 1 if left out. */
      min_players?: number | null;
      /** Each team's size, by name. The sizes must add up to the capacity. */
      teams?: Record<string, number> | null;
      /** If true, new players can join while a match is playing. */
      late_join?: boolean | null;
      /** Seats for spectators: 0 if left out, and at most 100 together with the capacity. */
      spectators?: number | null;
      /** Where `lobby.nearby` finds the room. Nobody is shown it, and on the globe it is snapped to about a kilometre. */
      location?: Location | null;
      /** Leaves the caller's party behind. */
      solo?: boolean | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Joins a room by its id (`room`) or its `code`, as a player or with `spectate` as a spectator. Joining the room that the caller is already in succeeds, if it asks for the role that they have. */
  "room.join": {
    fields: {
      room?: string | null;
      code?: string | null;
      password?: string | null;
      /** If true, takes a spectator's seat, whatever the room's state. */
      spectate?: boolean | null;
      /** Leaves the caller's party behind. */
      solo?: boolean | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Joins the best listed room that matches `filter`. If there is none, it creates the room in `create`, or without that gives `not_found`. */
  "room.quick_join": {
    fields: {
      bucket: string;
      filter?: Filter | null;
      /** The room to make if none fits. */
      create?: NewRoom | null;
      /** Leaves the caller's party behind. */
      solo?: boolean | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Reads the caller's room. During a match, it also gives a fresh ticket for the game server. */
  "room.get": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
    };
    reply: Place;
  };
  /** Leaves the caller's room. */
  "room.leave": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Replaces the room's fields that are given. Only the host may. */
  "room.update": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      name?: string | null;
      capacity?: number | null;
      meta?: Record<string, unknown> | null;
      data?: unknown;
      visibility?: Visibility | null;
      locked?: boolean | null;
      /** Whether new players can join while a match is playing. */
      late_join?: boolean | null;
      /** Seats for spectators: no fewer than are taken, and at most 100 together with the capacity. */
      spectators?: number | null;
      /** An empty one clears it. */
      password?: string | null;
      /** Where `lobby.nearby` finds the room. An empty object clears it. */
      location?: Location | null;
      /** Refuses the changes unless the room is at this version. */
      if_version?: number | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Changes the caller's `ready`, `data` or `team`. The host may also move another member, with `user` and `team`. */
  "room.set_member": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      ready?: boolean | null;
      data?: unknown;
      team?: string | null;
      /** The member to change, if not the caller. */
      user?: string | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Removes a member, who cannot join the room again. Only the host may. */
  "room.kick": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      user: string;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Makes another member the host. Only the host may. */
  "room.transfer": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      user: string;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Starts a match: through the `relay`, at the `address` where a player runs the game, or else on a server that the backend assigns. Only the host may. */
  "room.start": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      /** Where a player runs the match. Without this or `relay`, the backend is asked for a game server. */
      address?: string | null;
      /** The match is played through `relay.send` and the shared state, and needs no address. */
      relay?: boolean | null;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Ends a match that was started with `address` or `relay`, and sends its players `match.result`. Only the host may. */
  "room.finish": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      /** Any JSON of at most 16 KiB. Every player of the match gets it in `match.result`. */
      result?: unknown;
      nonce?: string | null;
    };
    reply: InRoom;
  };
  /** Invites a user to the caller's room. The invitation arrives in their inbox. */
  "room.invite": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      user: string;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Sends `data` to other players in the caller's room, without storing it. It does not wait for earlier requests. Without an `id` it gets no reply, and a refusal comes as `relay.refused`. */
  "relay.send": {
    fields: {
      /** Any JSON of at most 8 KiB. */
      data: unknown;
      /** `"others"` (the default, which includes spectators), `"host"`, `"team"`, or a list of members' ids. */
      to?: "others" | "host" | "team" | string[] | null;
    };
    reply: Empty;
  };
  /** Changes keys of the room's shared state, all together. With `expect`, it changes nothing and gives `conflict` unless those keys have those values. */
  "shared.set": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
      /** The new value of each key, which is any JSON. Null deletes the key. */
      values: Record<string, unknown>;
      /** What these keys must hold for anything to change. Null means that the key is absent. */
      expect?: Record<string, unknown> | null;
      nonce?: string | null;
    };
    reply: SharedVersion;
  };
  /** Reads all of the room's shared state, which also arrives unasked as `shared.update`. */
  "shared.get": {
    fields: {
      /** The room that the caller expects to be in. If they are in another, the op is refused. */
      room?: string | null;
    };
    reply: SharedValues;
  };
  /** Creates a party, a group that joins rooms and queues together, with the caller as its leader. */
  "party.create": {
    fields: {
      /** If true, the members' friends may join without an invitation. */
      open?: boolean | null;
      nonce?: string | null;
    };
    reply: InParty;
  };
  /** Opens the party to its members' friends or closes it, and makes or removes its code. Only the leader may. */
  "party.update": {
    fields: {
      /** Whether the members' friends may join without an invitation. */
      open?: boolean | null;
      /** True gives the party a new code in place of any that it has, and false leaves it without one. */
      code?: boolean | null;
      nonce?: string | null;
    };
    reply: InParty;
  };
  /** Sets the `roles` and the `latency` with which the caller's leader takes them into a queue. A field that is left out stays as it is, and an empty one is cleared. */
  "party.set_member": {
    fields: {
      /** The roles that the player will play, first choice first. Without any, they play whichever is needed. */
      roles?: string[] | null;
      /** The round trip to each region, in milliseconds. The player is never matched in a region that is left out or null. Without any, every region will do. */
      latency?: Record<string, number | null> | null;
      nonce?: string | null;
    };
    reply: InParty;
  };
  /** Invites a user to the caller's party. The invitation arrives in their inbox. */
  "party.invite": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Joins a party by its id (`party`), by its `code`, or through a friend who is in it (`user`). Without a code, the caller needs an invitation, or the party must be open and have a friend of theirs. */
  "party.join": {
    fields: {
      /** The party's id, from the `party.invite` item or from a friend's `party`. */
      party?: string | null;
      /** The party's code, as the player typed it. */
      code?: string | null;
      /** A friend who is in an open party. */
      user?: string | null;
      nonce?: string | null;
    };
    reply: InParty;
  };
  /** Reads the caller's party. */
  "party.get": { fields: Record<string, never>; reply: InParty };
  /** Leaves the party. If the party was in a matchmaking queue, it leaves that queue. */
  "party.leave": { fields: { nonce?: string | null }; reply: Empty };
  /** Removes a member from the party. Only the leader may. */
  "party.kick": { fields: { user: string; nonce?: string | null }; reply: InParty };
  /** Makes another member the leader. Only the leader may. */
  "party.transfer": { fields: { user: string; nonce?: string | null }; reply: InParty };
  /** Lists the game's matchmaking queues. */
  "queue.list": { fields: Record<string, never>; reply: QueueList };
  /** Joins a matchmaking queue. The match arrives as `room.state`. Joining again with the same attributes and roles succeeds. Whoever is still in the room of a queue's match that is over leaves that room. */
  "queue.join": {
    fields: {
      queue: string;
      /** A value for each of the queue's attributes. */
      attributes?: Record<string, string> | null;
      /** The roles that the player will play, first choice first. Without any, they play whichever is needed. */
      roles?: string[] | null;
      /** The round trip to each region, in milliseconds. The player is never matched in a region that is left out or null. Without any, every region will do. */
      latency?: Record<string, number | null> | null;
      /** Leaves the caller's party behind. */
      solo?: boolean | null;
      nonce?: string | null;
    };
    reply: InQueue;
  };
  /** Accepts the match that the queue has offered in `queue.state`. */
  "queue.accept": { fields: { queue: string; nonce?: string | null }; reply: Empty };
  /** Takes the caller and their party out of the queue, and declines any match that was offered. */
  "queue.leave": { fields: { queue: string; nonce?: string | null }; reply: Empty };
  /** Reads the ratings of up to 100 users. */
  "rating.get": {
    fields: {
      /** The rating's name, as in the settings. */
      rating: string;
      /** The ids of up to 100 users. */
      users: string[];
    };
    reply: PlayerRatings;
  };
  /** Lists the caller's past matches, newest first: 20 by default and at most 100. It needs a database. */
  "match.history": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: MatchPage;
  };
  /** Sends a friend request. If the other user has already sent one to the caller, the two become friends. */
  "friend.request": { fields: { user: string; nonce?: string | null }; reply: Requested };
  /** Accepts a friend request from `user`. */
  "friend.accept": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Declines a friend request from `user`. */
  "friend.decline": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Ends a friendship, or removes a friend request in either direction. */
  "friend.remove": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Lists the caller's friends, in order of id. */
  "friend.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: FriendPage;
  };
  /** Lists the pending friend requests to and from the caller. */
  "friend.requests": { fields: Record<string, never>; reply: Requests };
  /** Lists the friends that the caller and another user have in common. */
  "friend.common": {
    fields: {
      user: string;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: FriendPage;
  };
  /** Subscribes to `friend.update`, `friend.removed` and `friend.pending`. The first events give the current friends and requests. */
  "friend.watch": { fields: Record<string, never>; reply: Empty };
  /** Changes the caller's status and privacy settings. A field that is left out keeps its value. */
  "status.set": {
    fields: {
      status?: OwnStatus | null;
      /** An empty one clears it. */
      text?: string | null;
      whispers?: Who | null;
      invitations?: Who | null;
      requests?: Who | null;
      presence?: Who | null;
      nonce?: string | null;
    };
    reply: Profile;
  };
  /** Reads the caller's status and privacy settings. */
  "status.get": { fields: Record<string, never>; reply: Profile };
  /** Finds the users with exactly this name, or the user with this id. It leaves out those who are banned, and those whom the caller may not contact. Without a database, a name finds only users who are online. */
  "user.find": {
    fields: {
      /** A whole name in any letter case, or an id. */
      name: string;
    };
    reply: FoundUsers;
  };
  /** Blocks a user. This also ends any friendship or friend request between the two. */
  "user.block": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Unblocks a user. */
  "user.unblock": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Lists the users whom the caller has blocked, in order of id. */
  "user.blocks": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: BlockPage;
  };
  /** Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`. */
  "user.report": {
    fields: {
      user?: string | null;
      channel?: string | null;
      /** The reported message's cursor. */
      target?: string | null;
      reason?: string | null;
      nonce?: string | null;
    };
    reply: Filed;
  };
  /** Subscribes to the caller's inbox of invitations and notices. Each item that is already there arrives first, as `inbox.item`. */
  "inbox.watch": { fields: Record<string, never>; reply: Empty };
  /** Removes an item and all earlier ones from the inbox, on all of the caller's devices. */
  "inbox.ack": { fields: { cursor: string; nonce?: string | null }; reply: Empty };
  /** Removes one item from the inbox, on all of the caller's devices. */
  "inbox.remove": { fields: { cursor: string; nonce?: string | null }; reply: Empty };
  /** Says where the caller is, or clears that. Others can then find the caller, until the caller goes offline. A location on the globe is snapped to about a kilometre. */
  "location.set": {
    fields: {
      /** Null or left out to clear it. */
      location?: Location | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Lists the players nearest to the caller, who must have set a location. It gives distances, and no coordinates. */
  "user.nearby": {
    fields: {
      /** In metres on the globe, and in its units on a map. */
      radius: number;
      /** The most to return: 20 by default, and at most the setting `nearby.max_results`. */
      limit?: number | null;
    };
    reply: NearbyUsers;
  };
  /** Lists the rooms of a bucket's list that are nearest to a location. It gives distances, and no coordinates. */
  "lobby.nearby": {
    fields: {
      bucket: string;
      filter?: Filter | null;
      /** The caller's own location if left out. It is not stored. */
      location?: Location | null;
      /** In metres on the globe, and in its units on a map. */
      radius: number;
      /** The most to return: 20 by default, and at most the setting `nearby.max_results`. */
      limit?: number | null;
    };
    reply: NearbyRooms;
  };
  /** Lists the backend's places, such as NPCs and events, that are nearest to a location. */
  "place.nearby": {
    fields: {
      /** The caller's own location if left out. It is not stored. */
      location?: Location | null;
      /** In metres on the globe, and in its units on a map. */
      radius: number;
      /** The most to return: 20 by default, and at most the setting `nearby.max_results`. */
      limit?: number | null;
    };
    reply: NearbyPlaces;
  };
  /** Lists the leaderboards and the patterns of leaderboards, each with its current period. */
  "board.list": { fields: Record<string, never>; reply: BoardList };
  /** Submits a score of the caller's, to a leaderboard whose setting `submit` is `players`. */
  "board.submit": {
    fields: { board: string; score: number; nonce?: string | null };
    reply: Submitted;
  };
  /** Reads a leaderboard, starting at the top rank. */
  "board.top": {
    fields: {
      board: string;
      /** `previous`, or a period's id. The current one by default. */
      period?: string | null;
      /** Ranks only the members of the guild with this id, or those whose scores the backend gave this label. */
      guild?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: BoardPage;
  };
  /** Reads the rank of the caller or of `user`, and `limit` entries with that rank in the middle. */
  "board.around": {
    fields: {
      board: string;
      /** `previous`, or a period's id. The current one by default. */
      period?: string | null;
      /** Ranks only the members of the guild with this id, or those whose scores the backend gave this label. */
      guild?: string | null;
      /** The caller by default. */
      user?: string | null;
      limit?: number | null;
    };
    reply: BoardNeighbours;
  };
  /** Reads a leaderboard of only the caller and their friends. */
  "board.friends": {
    fields: {
      board: string;
      /** `previous`, or a period's id. The current one by default. */
      period?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: BoardPage;
  };
  /** Ranks the guilds against each other, by their members' scores. */
  "board.guilds": {
    fields: {
      board: string;
      /** `previous`, or a period's id. The current one by default. */
      period?: string | null;
      /** Gives the page that has this guild in its middle, which is empty if no member has a score. */
      around?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: GuildStandings;
  };
  /** Counts a leaderboard's scores from `min` to `max`, both included. */
  "board.count": {
    fields: {
      board: string;
      /** `previous`, or a period's id. The current one by default. */
      period?: string | null;
      /** Ranks only the members of the guild with this id, or those whose scores the backend gave this label. */
      guild?: string | null;
      min?: number | null;
      max?: number | null;
    };
    reply: ScoreCount;
  };
  /** Subscribes to the top of a leaderboard, which arrives as `board.snapshot` and `board.delta`. Replaces any earlier watch of that board. */
  "board.watch": { fields: { board: string; limit?: number | null }; reply: Empty };
  /** Unsubscribes from a leaderboard. */
  "board.unwatch": { fields: { board: string }; reply: Empty };
  /** Reads the player cards of up to 100 users. A card holds numbers that the backend sets, such as a level. Only its owner sees a private field. */
  "card.get": {
    fields: {
      /** The ids of up to 100 users. */
      users: string[];
    };
    reply: PlayerCards;
  };
  /** Reads the profiles of up to 100 users, which lobbyd fetches from the game's backend and caches. */
  "profile.get": {
    fields: {
      /** The ids of up to 100 users. */
      users: string[];
    };
    reply: StudioProfiles;
  };
  /** Stores a JSON value under a key of the caller's. The reply comes once the database has it. */
  "save.put": {
    fields: {
      /** The save's name, which the game chooses. */
      key: string;
      /** Any JSON of at most 16 KiB. Null deletes the save. */
      value: unknown;
      /** The write gives `conflict` unless the save has this version. 0 means that the save must not exist. */
      if_version?: number | null;
      /** Whether other players may read it. If this is left out, a new save is private and an old one stays as it is. */
      public?: boolean | null;
      nonce?: string | null;
    };
    reply: SaveVersion;
  };
  /** Reads a save of the caller's, or a public save of `user`. */
  "save.get": {
    fields: {
      /** The save's name, which the game chooses. */
      key: string;
      /** Another player, whose public saves to read. The default is the caller. */
      user?: string | null;
    };
    reply: Save;
  };
  /** Lists the caller's saves, or the public saves of `user`, without their values. */
  "save.list": {
    fields: {
      /** Another player, whose public saves to read. The default is the caller. */
      user?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: SavePage;
  };
  /** Deletes a save of the caller's, as `save.put` with a null `value` does. */
  "save.delete": {
    fields: {
      /** The save's name, which the game chooses. */
      key: string;
      /** The deletion gives `conflict` unless the save has this version. */
      if_version?: number | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Reads the caller's items. Changes arrive unasked as `item.update`. */
  "item.list": { fields: Record<string, never>; reply: Inventory };
  /** Lists the game's items, with the most that a player can hold of each, and whether it can be traded. */
  "item.catalog": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: Catalog;
  };
  /** Reads where the caller stands in each of the game's daily check-ins. */
  "checkin.list": { fields: Record<string, never>; reply: CheckinList };
  /** Reads one month of a check-in, with the days on which the caller claimed it. */
  "checkin.calendar": {
    fields: {
      /** The check-in's name in the settings. */
      checkin: string;
      /** As in `2027-03`. The default is the month of `today`. */
      month?: string | null;
    };
    reply: CheckinCalendar;
  };
  /** Claims today's reward of a check-in. The second time in a day, it gives `conflict`. */
  "checkin.claim": {
    fields: {
      /** The check-in's name in the settings. */
      checkin: string;
      nonce?: string | null;
    };
    reply: CheckinClaimed;
  };
  /** Lists the game's quests, with the caller's progress. */
  "quest.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: QuestPage;
  };
  /** Claims a quest's reward. It gives `not_ready` until the quest is complete, and `conflict` once it is claimed. */
  "quest.claim": {
    fields: {
      /** The quest's name in the settings. */
      quest: string;
      nonce?: string | null;
    };
    reply: Rewarded;
  };
  /** Lists the shop's offers, with the caller's purchases and the stock that is left. */
  "shop.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: ShopPage;
  };
  /** Pays an offer's cost, and gets its reward. It gives `conflict` if the cost, the limit or the stock is in the way. */
  "shop.buy": {
    fields: {
      /** The offer's name in the settings. */
      offer: string;
      /** How many times to buy it, all or none: 1 by default. */
      count?: number | null;
      /** The `cost` of one, as the player saw it. If the offer now costs more of any item, the purchase is refused. */
      max_cost?: Record<string, number> | null;
      nonce?: string | null;
    };
    reply: Rewarded;
  };
  /** Lists the game's draws. */
  "draw.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: DrawList;
  };
  /** Reads the chance of each of a draw's prizes, with and without pity. */
  "draw.odds": {
    fields: {
      /** The draw's name in the settings. */
      draw: string;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: DrawOdds;
  };
  /** Pays a draw's cost, and gets a random prize. It gives `conflict` if the caller has room for none of the prizes. */
  "draw.pull": {
    fields: {
      /** The draw's name in the settings. */
      draw: string;
      nonce?: string | null;
    };
    reply: Pulled;
  };
  /** Lists the caller's last 5,000 pulls of a draw, newest first. */
  "draw.history": {
    fields: {
      /** The draw's name in the settings. */
      draw: string;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: PullPage;
  };
  /** Redeems a code. It gives `not_found` for one that is wrong or has expired, and `conflict` for one that is used. */
  "code.redeem": {
    fields: {
      /** As the player typed it. Letter case, spaces and hyphens do not count. */
      code: string;
      nonce?: string | null;
    };
    reply: Rewarded;
  };
  /** Lists the caller's mail, newest first. */
  "mail.list": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: MailPage;
  };
  /** Claims a mail's reward, or marks a mail without one as read. The mail stays in the list for 30 more days. */
  "mail.claim": {
    fields: {
      /** The mail's `id`. */
      mail: string;
      nonce?: string | null;
    };
    reply: Rewarded;
  };
  /** Lists the open offers from and to the caller, newest first. */
  "trade.list": {
    fields: {
      /** True also lists the trades that are no longer open. Each is kept until 30 days after its `expires`. */
      closed?: boolean | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: TradePage;
  };
  /** Offers another player a trade. Nothing moves until they accept it, and the offer cannot be changed. */
  "trade.offer": {
    fields: {
      /** The player who can accept it. */
      user: string;
      /** What the caller gives, by item: at most 100 items. */
      give?: Record<string, number> | null;
      /** What the caller gets. One of the two may be empty. */
      take?: Record<string, number> | null;
      nonce?: string | null;
    };
    reply: TradeId;
  };
  /** Accepts an offer to the caller. Both sides move, or neither does. */
  "trade.accept": {
    fields: {
      /** The trade's id. */
      trade: string;
      nonce?: string | null;
    };
    reply: TradeId;
  };
  /** Cancels an offer from the caller, or declines one to them. */
  "trade.cancel": {
    fields: {
      /** The trade's id. */
      trade: string;
      nonce?: string | null;
    };
    reply: TradeId;
  };
  /** Creates a guild, with the caller as its leader. It gives `conflict` for a name that is taken. */
  "guild.create": {
    fields: {
      /** At most 32 characters. It must not look like another guild's. */
      name: string;
      /** At most 6 characters. */
      tag?: string | null;
      /** At most 500 characters, which only members see. */
      notice?: string | null;
      /** An object of at most 1 KiB, which everybody sees. */
      meta?: Record<string, unknown> | null;
      /** `open` by default. */
      join?: JoinRule | null;
      nonce?: string | null;
    };
    reply: GuildAnswer;
  };
  /** Reads the caller's guild, or any other by its id. */
  "guild.get": {
    fields: {
      /** The caller's own by default. */
      guild?: string | null;
    };
    reply: FoundGuild;
  };
  /** Finds guilds by name or tag, or lists them all. */
  "guild.search": {
    fields: {
      /** Part of a name, a whole tag or an id, in any letter case. Without it, every guild is listed. */
      name?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: GuildPage;
  };
  /** Joins a guild that is open or has invited the caller, and applies to one that takes applications. */
  "guild.join": {
    fields: {
      /** The guild's id. */
      guild: string;
      nonce?: string | null;
    };
    reply: GuildJoined;
  };
  /** Withdraws the caller's application to a guild, or turns down its invitation. */
  "guild.withdraw": {
    fields: {
      /** The guild's id. */
      guild: string;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Lists the open applications and invitations: the guild's for an officer, and their own for a player in no guild. */
  "guild.requests": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: GuildRequestPage;
  };
  /** Makes an applicant a member. For officers. */
  "guild.accept": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Turns down an application, or withdraws an invitation. For officers. */
  "guild.decline": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Lets a user join the caller's guild, and puts an invitation in their inbox. For officers. */
  "guild.invite": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Lists the members of the caller's guild. */
  "guild.members": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: GuildMemberPage;
  };
  /** Subscribes to the caller's guild and its members, which arrive as `guild.snapshot` and `guild.delta`. The watch follows the caller from one guild to the next. */
  "guild.watch": { fields: Record<string, never>; reply: Empty };
  /** Unsubscribes from the caller's guild. */
  "guild.unwatch": { fields: Record<string, never>; reply: Empty };
  /** Changes the caller's guild. An officer may change the notice, and the leader everything. */
  "guild.edit": {
    fields: {
      name?: string | null;
      tag?: string | null;
      /** The only field that an officer may change. */
      notice?: string | null;
      meta?: Record<string, unknown> | null;
      join?: JoinRule | null;
      nonce?: string | null;
    };
    reply: GuildAnswer;
  };
  /** Gives a member a role. For the leader. */
  "guild.set_role": {
    fields: {
      user: string;
      /** `leader` hands the guild over, and makes the former leader an officer. */
      role: GuildRole;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Removes a member whose role is below the caller's. For a day, only an invitation lets them back. */
  "guild.kick": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Leaves the caller's guild. A leader's role goes to another member, and a guild without members ends. */
  "guild.leave": { fields: { nonce?: string | null }; reply: Empty };
  /** Ends the caller's guild. For the leader. */
  "guild.disband": { fields: { nonce?: string | null }; reply: Empty };
  /** Reads who did what in the caller's guild, newest first. */
  "guild.log": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: GuildLogPage;
  };
  /** Deletes the message that has the cursor `target` in `channel`. Every `mod.*` op is for moderators only, except that a guild's officers may delete, mute and unmute in its channel. */
  "mod.delete": {
    fields: {
      channel: string;
      /** The message's cursor. */
      target: string;
      reason?: string | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Mutes a user in one channel, or without `channel` in every channel. */
  "mod.mute": {
    fields: {
      user: string;
      /** Without it, the user is muted everywhere. */
      channel?: string | null;
      /** How long it lasts. Without this, it lasts until it is lifted. */
      duration_ms?: number | null;
      reason?: string | null;
      /** If true, the request is refused with `conflict` when the mute in force ends later. Otherwise the new one replaces it. */
      keep_longer?: boolean | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Lifts a user's mute in `channel`. Without `channel`, it lifts the mute that covers every channel. */
  "mod.unmute": {
    fields: {
      user: string;
      /** Without it, the mute that holds everywhere is lifted. */
      channel?: string | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Bans a user: closes their sockets, and refuses their logins. */
  "mod.ban": {
    fields: {
      user: string;
      /** How long it lasts. Without this, it lasts until it is lifted. */
      duration_ms?: number | null;
      reason?: string | null;
      /** If true, the ban of a guest also covers the guest's address. */
      address?: boolean | null;
      /** If true, the request is refused with `conflict` when the ban in force ends later. Otherwise the new one replaces it. */
      keep_longer?: boolean | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Lifts a user's ban. */
  "mod.unban": { fields: { user: string; nonce?: string | null }; reply: Empty };
  /** Sets a channel's slow mode: the least time between one user's messages. An `interval_ms` of 0 ends it. */
  "mod.slow": {
    fields: {
      channel: string;
      /** The least time between a player's messages. 0 ends slow mode. */
      interval_ms: number;
      /** How long slow mode lasts. Without this it lasts until it is ended, or for a day in a room's channel. */
      duration_ms?: number | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Closes a player's report. */
  "mod.resolve": {
    fields: {
      /** The report's id. */
      report: string;
      reason?: string | null;
      nonce?: string | null;
    };
    reply: Empty;
  };
  /** Lists the mutes in force, in order of user id. */
  "mod.mutes": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: SanctionPage;
  };
  /** Lists the bans in force, in order of user id. */
  "mod.bans": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: SanctionPage;
  };
  /** Reads a user's current ban and mutes, and whether lobbyd knows the user. */
  "mod.sanctions": { fields: { user: string }; reply: UserSanctions };
  /** Lists the open reports, oldest first. With `user`, it lists only those about that user. */
  "mod.reports": {
    fields: {
      /** Only the reports about this user. A page may then be short before the end. */
      user?: string | null;
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: ReportPage;
  };
  /** Reads the log of moderators' actions, newest first. */
  "mod.log": {
    fields: {
      /** The `next` of the previous page. Leave it out for the first page. */
      cursor?: string | null;
      /** The most items to return. */
      limit?: number | null;
    };
    reply: LogPage;
  };
}

export interface Events {
  /** A user named in `presence.watch` has come online or gone offline. */
  "presence.update": { ev: "presence.update"; user: string; online: boolean };
  /** The next message in a channel that the connection has joined. */
  "chat.message": {
    ev: "chat.message";
    channel: string;
    /** The message's position in the channel, for `chat.join`, `chat.history` and reports. */
    cursor: string;
    /** The message's number, which rises by exactly 1 in a channel. */
    seq: number;
    /** When it was sent, in Unix milliseconds. */
    ts: number;
    from: User;
    /** Absent if the message is hidden or deleted. */
    text?: string;
    data?: unknown;
    /** True if the reader has blocked the sender. */
    hidden?: boolean;
    /** True if a moderator has deleted the message, or its sender has been erased. */
    deleted?: boolean;
  };
  /** A moderator or the backend has deleted the message with the cursor `target`. Stop showing its text and data. */
  "chat.deleted": {
    ev: "chat.deleted";
    target: string;
    channel: string;
    cursor: string;
    /** Rises by exactly 1 in a channel. */
    seq: number;
    ts: number;
  };
  /** `user` has been erased. Stop showing the text and data of their earlier messages in the channel. */
  "chat.erased": {
    ev: "chat.erased";
    user: string;
    channel: string;
    cursor: string;
    /** Rises by exactly 1 in a channel. */
    seq: number;
    ts: number;
  };
  /** Some of the channel's events can no longer be delivered. Delivery continues from `cursor`. If the reason is `reset`, drop your copy of the channel. */
  "chat.gap": { ev: "chat.gap"; channel: string; reason: GapReason; cursor: string };
  /** The user may no longer read the channel, so its events have stopped. */
  "chat.left": { ev: "chat.left"; channel: string; reason: string };
  /** Somebody has sent a signal, such as `typing`, to the channel. A signal has no cursor, and may be lost. */
  "chat.signal": { ev: "chat.signal"; channel: string; from: User; type: string; data?: unknown };
  /** A direct conversation has a new message, or has been marked as read. After `hello`, one arrives for each conversation with unread messages. */
  "dm.update": { ev: "dm.update"; conversation: Conversation };
  /** The whole room list of a watched bucket. Replace your copy with it. */
  "lobby.snapshot": { ev: "lobby.snapshot"; bucket: string; rooms: Listing[] };
  /** A watched room list has changed. Add or replace the rooms in `upsert`, drop the ids in `remove`, and sort by `score` and then `id`, both descending. */
  "lobby.delta": {
    ev: "lobby.delta";
    bucket: string;
    /** The rows that are new or have changed. */
    upsert: Listing[];
    /** The ids of the rows that have left. */
    remove: string[];
  };
  /** The user has joined a room, or their room has changed. Ignore a state with an older `version` than you have. */
  "room.state": { ev: "room.state"; room: Room };
  /** The user is no longer in the room with this id. */
  "room.left": { ev: "room.left"; room: string; reason: LeaveReason };
  /** The room's match has begun. Connect to the game server at `address`, and show it `ticket`. */
  "room.ticket": {
    ev: "room.ticket";
    room: string;
    match: string;
    address: string;
    /** Whether the user only watches the match. */
    spectator: boolean;
    /** A JWT for the game server. Null without `rooms.ticket_secret`. */
    ticket: string | null;
  };
  /** A match that the user played or watched has ended. A player who is away gets this after their next `hello`. It can come twice. If the backend posts a result later, that comes too, and replaces this one. */
  "match.result": {
    ev: "match.result";
    /** The room in which the match was played. The user may have left it, and it may have ended. */
    room: string;
    match: string;
    /** The JSON that the host or the backend gave. Null if they gave none, or if the match did not finish. */
    result: unknown;
    reason: ResultReason;
    /** If the match was rated: how it moved each player's rating, by user id. It has only the user's own if the rating is private, or if those of over a hundred players would not fit. */
    ratings?: Record<string, RatingChange>;
  };
  /** What another member of the room has sent with `relay.send`. */
  "relay.message": {
    ev: "relay.message";
    /** The sender's id. */
    from: string;
    data: unknown;
  };
  /** Some relayed messages may be missing. It arrives before the next one. */
  "relay.gap": {
    ev: "relay.gap";
    /** The member whose messages may be missing. Null if anybody's may be. */
    from: string | null;
  };
  /** A relayed message that had no `id` was refused. It arrives at most once a second. */
  "relay.refused": {
    ev: "relay.refused";
    code: Code;
    /** An explanation for developers. Its wording may change from one version to the next. */
    message: string;
    /** Use this to choose what to tell the player. If it is absent or you do not know it, use `code`. */
    reason?: ErrorReason | null;
    /** The request's field that was refused, such as `name` or `create.capacity`. */
    field?: string | null;
    /** The member of the room or party because of whom the request was refused. */
    user?: User | null;
    /** The mute or ban because of which the request was refused. */
    sanction?: OwnSanction | null;
    /** How long to wait before trying again, in milliseconds. */
    retry_after_ms?: number | null;
  };
  /** The room's shared state has changed. Apply `values` to your copy, where null deletes a key. If `whole` is true, replace your copy with `values`. */
  "shared.update": {
    ev: "shared.update";
    room: string;
    version: number;
    /** The keys that have changed since the last update. Null means that the key was deleted. */
    values: Record<string, unknown>;
    /** True if `values` is all of the state. */
    whole?: boolean;
  };
  /** The user has joined a party, or their party has changed. Ignore a state with an older `version` than you have. */
  "party.state": { ev: "party.state"; party: Party };
  /** The user is no longer in the party with this id. */
  "party.left": { ev: "party.left"; party: string; reason: LeaveReason };
  /** The user has joined a matchmaking queue, or their entry has changed, as when a match is offered. */
  "queue.state": { ev: "queue.state"; entry: QueueEntry };
  /** The user is no longer in the queue. If the reason is `matched`, `room.state` follows. */
  "queue.left": { ev: "queue.left"; queue: string; reason: QueueOutcome };
  /** A friend's current state. After `friend.watch`, one arrives for each friend, and then whenever a friend changes or is added. */
  "friend.update": { ev: "friend.update"; friend: Friend };
  /** The user with this id is no longer a friend. */
  "friend.removed": { ev: "friend.removed"; user: string };
  /** All pending friend requests. It arrives after `friend.watch`, and whenever they change. */
  "friend.pending": {
    ev: "friend.pending";
    /** Those that the user has received. */
    incoming: PendingRequest[];
    /** Those that the user has sent. */
    outgoing: PendingRequest[];
  };
  /** The user has changed their own status or privacy settings, on this device or another. */
  "status.update": {
    ev: "status.update";
    status: OwnStatus;
    /** The status text that friends see. */
    text: string;
    /** Who may send the user direct messages. */
    whispers: Who;
    /** Who may invite the user to a room or party. */
    invitations: Who;
    /** Who may send the user friend requests. */
    requests: Who;
    /** Who may see whether the user is online. */
    presence: Who;
  };
  /** The user has blocked the user with this id, on this device or another. */
  "user.blocked": { ev: "user.blocked"; user: string };
  /** The user has unblocked the user with this id, on this device or another. */
  "user.unblocked": { ev: "user.unblocked"; user: string };
  /** The user has been muted. This replaces any earlier mute with the same `channel`. */
  "user.muted": { ev: "user.muted"; sanction: OwnSanction };
  /** This mute of the user has been lifted, or has expired. */
  "user.unmuted": { ev: "user.unmuted"; sanction: OwnSanction };
  /** The user has been banned. The socket closes next, with the code 4501. */
  "user.banned": { ev: "user.banned"; sanction: OwnSanction };
  /** The next item in the user's inbox, such as an invitation or a notice. */
  "inbox.item": {
    ev: "inbox.item";
    cursor: string;
    ts: number;
    /** `friend.request`, `friend.accepted`, `room.invite`, `party.invite`, `guild.invite` or `notice`. Later versions may add more. */
    type: string;
    from?: User;
    room?: InvitedRoom;
    /** The id for `party.join`. */
    party?: string;
    guild?: InvitingGuild;
    expires?: number;
    text?: string;
    data?: unknown;
  };
  /** The item with this `cursor` is no longer in the inbox. */
  "inbox.removed": { ev: "inbox.removed"; cursor: string };
  /** Some inbox items can no longer be delivered. Pass `cursor` to `inbox.ack`, as you would an item's. */
  "inbox.gap": { ev: "inbox.gap"; reason: GapReason; cursor: string };
  /** The whole top of a watched leaderboard. Replace your copy with it. It arrives first, and again when a new period begins. */
  "board.snapshot": {
    ev: "board.snapshot";
    board: string;
    period: BoardPeriod;
    entries: BoardEntry[];
  };
  /** The top of a watched leaderboard has changed. Add or replace the entries in `upsert`, drop the users in `remove`, and sort by `rank`. */
  "board.delta": {
    ev: "board.delta";
    board: string;
    /** The rows that are new or have changed. */
    upsert: BoardEntry[];
    /** The ids of the rows that have left. */
    remove: string[];
  };
  /** Some of the user's counts have changed, on any device or by the backend. Keep a count unless you have it from a higher `version`. */
  "item.update": {
    ev: "item.update";
    /** The counts that changed, by item. A count may be 0. */
    items: Record<string, number>;
    /** As in `item.list`. */
    version: number;
  };
  /** The user's mailbox may have changed. Read it again with `mail.list`. */
  "mail.update": { ev: "mail.update" };
  /** The user's quests may have changed. Read them again with `quest.list`. */
  "quest.update": { ev: "quest.update" };
  /** The user's trades may have changed. Read them again with `trade.list`. */
  "trade.update": { ev: "trade.update" };
  /** The user has joined a guild, has another role in it, or is no longer in one. */
  "guild.update": {
    ev: "guild.update";
    /** The guild's id. Null if the user is in none. */
    guild: string | null;
    role: GuildRole | null;
  };
  /** The watched guild and its members. Replace your copy with it. Members who do not fit follow at once in `guild.delta`. It arrives first, and again whenever the user's guild changes. */
  "guild.snapshot": {
    ev: "guild.snapshot";
    /** Null while the user is in no guild. */
    guild: Guild | null;
    members: GuildMember[];
  };
  /** The watched guild has changed. Add or replace the members in `upsert`, and drop the users in `remove`. */
  "guild.delta": {
    ev: "guild.delta";
    /** Null unless the guild itself has changed. */
    guild: Guild | null;
    upsert: GuildMember[];
    remove: string[];
  };
}

/** A friend's status. An invisible friend is `offline`. */
export type Availability = "online" | "away" | "offline";

/** A page of the users whom a user blocks, in order of id. */
export type BlockPage = {
  users: User[];
  /** Null at the end. */
  next: string | null;
};

/** A user's place on a board. */
export type BoardEntry = {
  user: string;
  name: string;
  score: number;
  /** 1 is the best. If the request named a guild or friends, this is the rank among them. */
  rank: number;
  /** Its place in the list, from 1. Only where ties share a rank, since `rank` then does not give the order. */
  position?: number;
  guild?: string;
};

/** Which of a user's scores a leaderboard keeps: the best, the latest, or the sum of all. */
export type BoardKeep = "best" | "latest" | "sum";

/** Every leaderboard of the game, in order of name. */
export type BoardList = {
  boards: BoardSummary[];
  /** Each stands for the boards whose names have any text in place of its `*`. */
  patterns: BoardSummary[];
};

/** A user's entry with the entries above and below it. */
export type BoardNeighbours = {
  /** The period's id. */
  period: string;
  /** How many entries the whole board has, or the guild. */
  total: number;
  /** Null if the user has no score or is banned, and then there are no entries. */
  rank: number | null;
  entries: BoardEntry[];
};

/** Whether the highest or the lowest score ranks first. */
export type BoardOrder = "highest" | "lowest";

/** A page of a ranking, best first. */
export type BoardPage = {
  /** The period's id. */
  period: string;
  /** How many entries all pages have together. */
  total: number;
  entries: BoardEntry[];
  /** The `cursor` for the next page. Null at the end. */
  next: string | null;
};

/** A day, week, month or season of a leaderboard. Each period has its own ranking. */
export type BoardPeriod = {
  id: string;
  /** When it starts, in Unix milliseconds. 0 for the first season, and on a board that never resets. */
  starts: number;
  /** When it ends, in Unix milliseconds. Null while no end is set. */
  ends: number | null;
};

/** Who may submit scores to a leaderboard: only the `backend`, or `players` too. */
export type BoardSubmitters = "backend" | "players";

/** A leaderboard and its settings. */
export type BoardSummary = {
  /** Its name or, in `patterns`, the pattern, such as `laps@*`. */
  board: string;
  keep: BoardKeep;
  order: BoardOrder;
  ties: BoardTies;
  submit: BoardSubmitters;
  /** The rating that the board follows. Such a board takes no other scores. */
  rating?: string;
  /** The current period. */
  period: BoardPeriod;
};

/** Whether of two equal scores the `earliest` ranks higher, or their rank is `shared`, as in 1, 2, 2, 4. */
export type BoardTies = "earliest" | "shared";

/** How busy one bucket is. */
export type BucketTrend = {
  bucket: string;
  /** The seats taken in the bucket. Each counts half as much after every `social.trending_half_life_ms`. */
  activity: number;
};

/** A page of the game's items. */
export type Catalog = {
  /** In order of name. */
  items: CatalogItem[];
  /** Null at the end. */
  next: string | null;
};

/** An item of the game's settings. */
export type CatalogItem = {
  item: string;
  /** The most that a player can hold. */
  max: number;
  tradable: boolean;
};

/** How likely something is, from 0 to 1. */
export type Chances = {
  /** By the weights alone. */
  base: number;
  /** In this player's next pull. */
  next_pull: number;
  /** Over many pulls, with those that pity makes rare. */
  overall: number;
};

/** How busy one public channel is. */
export type ChannelTrend = {
  channel: string;
  /** The channel's messages. Each counts half as much after every `social.trending_half_life_ms`. */
  activity: number;
};

/** One month of a player's check-in. */
export type CheckinCalendar = {
  checkin: string;
  /** The date by the check-in's time zone and hour, as in `2027-03-28`. */
  today: string;
  /** True while the player must wait for `ends` to claim again. */
  claimed: boolean;
  /** When the day ends, in Unix milliseconds. */
  ends: number;
  /** The days in a row that the player has claimed. 0 once they have missed one. */
  streak: number;
  /** What the next claim gives, if the streak holds. */
  reward: Record<string, number>;
  month: string;
  /** How many days the month has. */
  days: number;
  /** The weekday of its first day, from 1 for Monday to 7 for Sunday. */
  first_weekday: number;
  /** The days of the month on which the player claimed. */
  claimed_days: number[];
  /** By the day of the streak. After the last, they begin again. */
  rewards: Record<string, number>[];
};

/** A check-in that has just been claimed. */
export type CheckinClaimed = {
  /** The days in a row that the caller has claimed, with this one. */
  streak: number;
  reward: Record<string, number>;
};

/** Every check-in of the game, in order of name. */
export type CheckinList = { checkins: CheckinStatus[] };

/** Where a player stands in a check-in. */
export type CheckinStatus = {
  checkin: string;
  /** The date by the check-in's time zone and hour, as in `2027-03-28`. */
  today: string;
  /** True while the player must wait for `ends` to claim again. */
  claimed: boolean;
  /** When the day ends, in Unix milliseconds. */
  ends: number;
  /** The days in a row that the player has claimed. 0 once they have missed one. */
  streak: number;
  /** What the next claim gives, if the streak holds. */
  reward: Record<string, number>;
};

/** The broad kind of an error. The error's `reason` is more exact. */
export type Code =
  | "bad_request"
  | "unknown_op"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "too_large"
  | "rate_limited"
  | "room_full"
  | "room_locked"
  | "wrong_password"
  | "already_in_room"
  | "team_full"
  | "not_ready"
  | "conflict"
  | "internal"
  | "unavailable";

/** The direct messages between two users, as one of them sees them. */
export type Conversation = {
  channel: string;
  /** The other user. */
  user: User;
  /** How many messages the user has not read. */
  unread: number;
  /** The cursor up to which the user has read; null if they have marked nothing as read. */
  read: string | null;
  /** The last message, shaped as a `chat.message` event; null if none is kept. */
  last: Message | null;
};

/** A page of a user's conversations, latest first. */
export type ConversationPage = {
  conversations: Conversation[];
  /** The `cursor` for the next page; null at the end. */
  next: string | null;
};

/** How many users are online, on all nodes together. */
export type Count = { online: number };

/** A page of the game's draws. */
export type DrawList = {
  /** In order of name. */
  draws: DrawSummary[];
  /** Null at the end. */
  next: string | null;
};

/** A draw's odds for one player, with a page of its prizes. */
export type DrawOdds = {
  draw: string;
  cost: Record<string, number>;
  /** The pull with this number since a rare prize is rare. Null if there is no such promise. */
  pity: number | null;
  /** How many pulls the player has made since their last rare prize. */
  since_rare: number;
  /** Of any rare prize. */
  rare_chance: Chances;
  prizes: PrizeOdds[];
  /** Null at the end. */
  next: string | null;
};

/** A draw of the game's settings. */
export type DrawSummary = {
  draw: string;
  cost: Record<string, number>;
  /** The pull with this number since a rare prize is rare. Null if there is no such promise. */
  pity: number | null;
};

/** A success that has no fields. */
export type Empty = Record<string, unknown>;

/** Why a request failed. */
export type Failure = {
  code: Code;
  /** An explanation for developers. Its wording may change from one version to the next. */
  message: string;
  /** Use this to choose what to tell the player. If it is absent or you do not know it, use `code`. */
  reason?: ErrorReason | null;
  /** The request's field that was refused, such as `name` or `create.capacity`. */
  field?: string | null;
  /** The member of the room or party because of whom the request was refused. */
  user?: User | null;
  /** The mute or ban because of which the request was refused. */
  sanction?: OwnSanction | null;
  /** How long to wait before trying again, in milliseconds. */
  retry_after_ms?: number | null;
};

/** Why a request was refused, finely enough to choose a sentence for a player. A later server may add reasons. */
export type ErrorReason =
  /** The token, or the `hello` as a whole, is not valid. */
  | "invalid_credentials"
  /** The token has expired, or the session is unknown. */
  | "credentials_expired"
  /** The API key or the operator lacks the scope that the message names. */
  | "missing_scope"
  /** The backend has revoked the user's tokens and sessions. */
  | "revoked"
  /** The server does not allow guests. */
  | "no_guests"
  /** The user is banned; see `sanction`. */
  | "banned"
  /** A guest's ban covers the caller's address; see `sanction`. */
  | "address_banned"
  /** The op came before `hello`. */
  | "not_logged_in"
  /** The connection has already sent `hello`. */
  | "already_logged_in"
  /** Only a guest can link an account. */
  | "not_a_guest"
  /** Both the guest and the account have progress. Ask the player whose to keep, and send `keep`. */
  | "both_have_progress"
  /** The guest has linked an account, and their id is out of use. */
  | "guest_linked"
  /** Too many guests have linked this account. */
  | "too_many_links"
  /** A `field` is missing or malformed. */
  | "invalid_field"
  /** The `field` is empty or blank. */
  | "empty_field"
  /** The `field` is too long. */
  | "too_long"
  /** The `field` has a word that the game does not allow. */
  | "filtered_word"
  /** The op needs a user other than the caller. */
  | "yourself"
  /** The server's settings leave this feature off. */
  | "feature_off"
  /** The connection sends requests too fast, or the user asks for past matches, rewards or guilds too fast. */
  | "too_many_requests"
  /** The user has too many connections. */
  | "too_many_connections"
  /** Too many guests were made at this address. */
  | "too_many_guests"
  /** The connection follows too many channels, buckets, boards or users. */
  | "too_many_watches"
  /** The request names more users than one reply can hold. */
  | "too_many_users"
  /** The user's searches have looked through too many rooms, or for too many users, or came too fast. */
  | "too_many_searches"
  /** Too many codes or passwords were wrong. */
  | "too_many_guesses"
  /** The user has made too many rooms, parties or entries in a queue. */
  | "too_many_rooms"
  /** The user has started too many matches. */
  | "too_many_starts"
  /** The user sends too many messages or bytes through the relay. */
  | "too_many_moves"
  /** The user has started too many new channels. */
  | "too_many_channels"
  /** The user has sent too many friend requests and invitations. */
  | "too_many_approaches"
  /** The user has filed too many reports. */
  | "too_many_reports"
  /** Too many profiles had to be fetched for the user. */
  | "too_many_profiles"
  /** The user has written or read too many saves in the last minute. */
  | "too_many_save_requests"
  /** The user has written or read shared state too fast. */
  | "too_many_shared_requests"
  /** The user has submitted too many scores in the last minute. */
  | "too_many_scores"
  /** The user or the channel has had too many signals. */
  | "too_many_signals"
  /** The chat's rate limit or the channel's slow mode holds the message back. */
  | "sending_too_fast"
  /** The user has stored too much in the last hour. */
  | "storage_spent"
  /** The user is muted; see `sanction`. */
  | "muted"
  /** There is no such channel. */
  | "no_such_channel"
  /** The user is not a member of the channel. */
  | "not_in_channel"
  /** Only the backend writes to the channel. */
  | "read_only_channel"
  /** The channel has no such message. */
  | "no_such_message"
  /** The game's chat hook refused the message. The error's `message` is the hook's. */
  | "message_refused"
  /** The game's chat hook did not answer. */
  | "message_unchecked"
  /** The other user's privacy settings or blocks do not allow this. The caller is not told which. */
  | "unwelcome"
  /** The caller blocks the other user. */
  | "blocked_by_you"
  /** The caller blocks too many users. */
  | "block_list_full"
  /** The caller's friend list is full. */
  | "friend_list_full"
  /** The other user's friend list is full. */
  | "their_friend_list_full"
  /** The caller has too many pending friend requests. */
  | "friend_requests_full"
  /** The other user has too many pending friend requests. */
  | "their_friend_requests_full"
  /** The other user has no pending request to the caller. */
  | "no_such_friend_request"
  /** The other user has too many unread items. */
  | "their_inbox_full"
  /** The inbox has no such item. */
  | "no_such_item"
  /** Too many invitations to the room or party are open. */
  | "too_many_invitations"
  /** The game has no such bucket. */
  | "no_such_bucket"
  /** The bucket's rule keeps guests out. */
  | "accounts_only"
  /** The bucket's rule asks for a group that the user is not in. */
  | "groups_only"
  /** The user's rating is outside the range that the bucket allows. */
  | "rating_out_of_range"
  /** Only the backend or a queue may do this. */
  | "backend_only"
  /** The room has ended, or is not open to the caller. */
  | "no_such_room"
  /** A quick join found no room with seats. */
  | "no_room_fits"
  /** The room has a password, and none was given. */
  | "password_needed"
  /** The password is wrong. */
  | "wrong_password"
  /** The caller was kicked from the room, or lately from the guild. */
  | "kicked"
  /** The room is locked. */
  | "room_locked"
  /** The room's match is starting or in play. */
  | "in_match"
  /** Every seat is taken or held. */
  | "room_full"
  /** The room has no seats for spectators. */
  | "no_spectators"
  /** The room, or each of its teams, has too few seats for the party. */
  | "no_seats_for_party"
  /** The team has no free seat. */
  | "team_full"
  /** The room has no such team. */
  | "no_such_team"
  /** The request is a repeat of one that succeeded, but the caller has since lost that seat. */
  | "seat_ended"
  /** The caller must leave their room first. */
  | "in_room"
  /** The caller must leave their party first. */
  | "in_party"
  /** The caller must leave their queue first. */
  | "in_queue"
  /** The caller is not in that room, or in any. */
  | "not_in_room"
  /** A spectator may not do this. */
  | "spectating"
  /** The caller is not in that party, or in any. */
  | "not_in_party"
  /** The caller is not in that queue. */
  | "not_in_queue"
  /** Only the room's host may do this. */
  | "not_host"
  /** Only the party's leader may do this. */
  | "not_leader"
  /** Only the member may set their `ready` and `data`. */
  | "own_seat_only"
  /** The room belongs to a game server. */
  | "server_room"
  /** The room is not at `if_version`. */
  | "room_changed"
  /** The teams' sizes must add up to the capacity. */
  | "teams_mismatch"
  /** The room has more members than the new capacity, or more spectators than the new seats for them. */
  | "capacity_below_members"
  /** `min_players` must not exceed the capacity. */
  | "capacity_below_min_players"
  /** The limit of 100, the bucket's rule, or the size of the members' data does not allow so many seats. */
  | "capacity_too_large"
  /** The room has fewer than `min_players`. */
  | "too_few_players"
  /** The room is not playing a match that a player hosts. */
  | "not_player_hosted"
  /** The other user is not in the room or party. */
  | "user_not_member"
  /** The other user is in the room or party already. */
  | "user_already_member"
  /** The member `user` is not connected. */
  | "user_not_connected"
  /** The member `user` is not ready. */
  | "user_not_ready"
  /** The party's member `user` is in a room. */
  | "user_in_room"
  /** The party's member `user` is in a queue. */
  | "user_in_queue"
  /** The invited user, or the party's member `user`, was kicked from the room. */
  | "user_kicked"
  /** The bucket's rule keeps out the invited user, or the party's member `user`. */
  | "user_barred"
  /** The party has ended, or is not open to the caller. */
  | "no_such_party"
  /** The party is full. */
  | "party_full"
  /** Only the leader chooses the party's room or queue. A member can go alone with `solo`. */
  | "leader_chooses"
  /** The party is larger than the queue's teams, or the queue is a rated free-for-all. */
  | "party_too_large"
  /** The game has no such queue. */
  | "no_such_queue"
  /** The queue is full. */
  | "queue_full"
  /** No match is waiting for the caller to accept it. */
  | "no_offer"
  /** The caller, or the party's member `user`, declined or left a match, and must wait for `retry_after_ms`. */
  | "penalized"
  /** One team has no seats for the roles that the party's members will play. */
  | "roles_do_not_fit"
  /** There is no region in which the player, and all of their party, can play. */
  | "no_common_region"
  /** The game has no such rating. */
  | "no_such_rating"
  /** No queue takes its game servers from such a pool. */
  | "no_such_pool"
  /** No game server has that id. */
  | "no_such_server"
  /** As many game servers are registered as lobbyd allows. */
  | "too_many_servers"
  /** The game server has a match in play. */
  | "server_busy"
  /** The room is not in that match, or the match is not on record. */
  | "no_such_match"
  /** The match was called off before it had a game server. */
  | "match_called_off"
  /** The match has its result already. */
  | "match_finished"
  /** An entry of the proposed match no longer waits. */
  | "entry_gone"
  /** The proposed match breaks a rule of its queue. */
  | "invalid_match"
  /** The queue has lobbyd's own matcher. */
  | "not_external"
  /** No queue made the room's match. */
  | "not_queue_match"
  /** The game has no such board. */
  | "no_such_board"
  /** The board follows a rating, and takes no other scores. */
  | "follows_rating"
  /** The board keeps no such period. */
  | "no_such_period"
  /** The pattern has as many boards as players may make, or the player is on as many as one may be. */
  | "too_many_boards"
  /** The user's sum on the board would be too large. */
  | "sum_too_large"
  /** A key of the shared state does not have the value in `expect`. */
  | "shared_changed"
  /** The room's shared state would have too many keys or bytes. */
  | "shared_full"
  /** The save is not at `if_version`. */
  | "save_changed"
  /** The user's saves would have too many keys or bytes. */
  | "saves_full"
  /** The game has no such item. */
  | "unknown_item"
  /** The user has too little of an item. */
  | "not_enough_items"
  /** The user would have more of an item than its `max`. What was refused can be claimed once there is room. */
  | "inventory_full"
  /** The game has no such check-in. */
  | "no_such_checkin"
  /** The game has no such quest. */
  | "no_such_quest"
  /** The shop has no such offer. */
  | "no_such_shop_offer"
  /** The settings have no such entry, or no live change to it. */
  | "no_such_setting"
  /** A live change would make the settings invalid. The message names the setting. */
  | "invalid_setting"
  /** The game has no such draw. */
  | "no_such_draw"
  /** The user has claimed this already. */
  | "already_claimed"
  /** The quest has not reached its `count`. */
  | "quest_incomplete"
  /** The user may not buy so many more of the offer. */
  | "purchase_limit"
  /** The offer has too little stock left. */
  | "sold_out"
  /** The offer costs more than the request's `max_cost`. */
  | "price_raised"
  /** There is no such code or batch of codes. */
  | "no_such_code"
  /** The code has expired or been withdrawn. */
  | "code_expired"
  /** Somebody has redeemed this code, which is for one use. */
  | "code_used"
  /** The shared code has reached its `max_uses`. */
  | "code_used_up"
  /** Another shared code that is in force reads the same. */
  | "code_taken"
  /** The user has no such mail, or it has expired. */
  | "no_such_mail"
  /** The caller has no such trade, or is not the one who may accept it. */
  | "no_such_trade"
  /** An item of the trade is not `tradable`. */
  | "not_tradable"
  /** The trade has been accepted or cancelled, or has expired. */
  | "trade_closed"
  /** The other user no longer has what they offered, or has no room for what they asked for. */
  | "trade_unmet"
  /** The caller has too many open offers. */
  | "too_many_trades"
  /** There is no such guild. */
  | "no_such_guild"
  /** Another guild has this name, or one that looks like it. */
  | "guild_name_taken"
  /** The caller is in a guild already. */
  | "in_guild"
  /** The other user is in a guild already. */
  | "user_in_guild"
  /** The caller is in no guild, or not in the one that the room is for. */
  | "not_in_guild"
  /** The other user, or the party's member `user`, is not in the guild. */
  | "user_not_in_guild"
  /** The guild has `guilds.max_members` members. */
  | "guild_full"
  /** The guild takes only those whom it has invited. */
  | "not_invited"
  /** The caller's role in the guild does not allow this. */
  | "guild_role_too_low"
  /** The leader keeps their role until another member gets it. */
  | "guild_needs_leader"
  /** There is no such application or invitation, or it has expired. */
  | "no_such_guild_request"
  /** The caller or the guild has too many open applications or invitations. */
  | "too_many_guild_requests"
  /** The message is the backend's, and cannot be reported. */
  | "game_message"
  /** Too many reports await a moderator. */
  | "reports_full"
  /** Only a moderator may do this. */
  | "not_moderator"
  /** The report is not open. */
  | "no_such_report"
  /** The user is muted in too many single channels. */
  | "too_many_mutes"
  /** With `keep_longer`, the mute or ban in force ends later than the new one would. */
  | "would_shorten"
  /** The ban cannot cover an address: the user is not a guest, or their address is not known. */
  | "no_address"
  /** The search starts at the caller's location, and they have not set one. */
  | "no_location"
  /** The user has set their location too often in the last minute. */
  | "too_many_locations"
  /** No place has that id. */
  | "no_such_place"
  /** The backend has as many places as the settings allow. */
  | "too_many_places"
  /** The API has no such route, or the route has no such method. */
  | "no_such_route"
  /** The first request with this `Idempotency-Key` is still in progress. */
  | "request_in_progress"
  /** The `Idempotency-Key` was used for another request. */
  | "key_reused"
  /** The user was erased after the request first arrived. */
  | "user_erased"
  /** The backend decides too many groups for the user. */
  | "too_many_groups"
  /** The room is a player's, and not a game server's. */
  | "not_server_room"
  /** The backend has no profile of the user. */
  | "no_such_profile"
  /** A field of the card would leave its range. */
  | "out_of_range"
  /** No job that is waiting has that id. */
  | "no_such_job"
  /** Too many jobs are waiting, in all or for the user. */
  | "too_many_jobs"
  /** No failed event of the webhook has that id. */
  | "no_such_event"
  /** Too many events have been named in today's activity. */
  | "too_many_events";

/** The reply to a report. */
export type Filed = {
  /** The report's id. */
  report: string;
};

/** Which rooms to list or join. A room must meet every condition that is given. */
export type Filter = {
  /** Conditions on the room's `meta`, by key. Each is a value to equal, `{"in":[…]}`, or `{"gte":n,"lte":n}`. */
  meta?: Record<string, unknown> | null;
  /** The fewest free seats that the room may have. With `spectate`, these are spectators' seats. */
  min_free?: number | null;
  /** Whether the room must have a password, or must have none. */
  has_password?: boolean | null;
  /** Text that the room's name must contain, in any letter case. */
  name?: string | null;
  /** Only the rooms that wait for players, or only those in a match. */
  state?: ListedState | null;
  /** If true, lists the rooms with a free seat for a spectator, in place of those with one for a player. */
  spectate?: boolean | null;
};

/** A guild, and the user's role in it. */
export type FoundGuild = {
  /** Null if the user is in no guild, and the request named none. */
  guild: Guild | null;
  /** Null unless the user is a member. */
  role: GuildRole | null;
};

/** The users whom a player's search has found. */
export type FoundUsers = {
  /** Names are not unique. The user with that id comes first, and then at most 50 with that name, the online ones first. */
  users: User[];
  /** True if no offline user could be found by name, because the server has no database or it is down. */
  online_only?: boolean;
};

/** A user as their friend sees them. */
export type Friend = {
  id: string;
  name: string;
  online: boolean;
  /** When they were last online, in Unix milliseconds. Null while they are online. */
  last_seen: number | null;
  status: Availability;
  /** Their status text. Empty while they are offline. */
  text: string;
  /** The id of the room in which they can be joined. */
  room: string | null;
  /** The id of their party, while it is open and has a free seat. */
  party?: string | null;
};

/** A page of friends, in order of id. */
export type FriendPage = {
  friends: Friend[];
  /** Null at the end. */
  next: string | null;
};

/** Why events are missing. `trimmed`: they are too old to be kept. `reset`: the history was lost or rolled back. */
export type GapReason = "trimmed" | "reset";

/** A guild. */
export type Guild = {
  /** Its chat is the channel `guild:<id>`. */
  id: string;
  name: string;
  /** Empty if it has none. */
  tag: string;
  join: JoinRule;
  /** The game's own values, such as an emblem. */
  meta: Record<string, unknown>;
  leader: string;
  /** How many members it has. */
  members: number;
  max_members: number;
  /** In Unix milliseconds. */
  created: number;
  /** Null for a player who is not a member. */
  notice: string | null;
  /** How many players have applied. Null for a player who is not a member. */
  applications: number | null;
};

/** What has happened in a guild. Later versions may add more. */
export type GuildAction =
  | "created"
  | "renamed"
  | "updated"
  | "notice_set"
  | "invited"
  | "declined"
  | "joined"
  | "left"
  | "kicked"
  | "role_set"
  | "muted"
  | "unmuted"
  | "message_deleted"
  | "disbanded";

/** A guild after a request. */
export type GuildAnswer = { guild: Guild };

/** Whether a player is now a `member` of a guild, or has only `applied`. */
export type GuildJoinState = "member" | "applied";

/** What a request to join a guild has led to. */
export type GuildJoined = { state: GuildJoinState };

/** An entry in a guild's log. */
export type GuildLogEntry = {
  guild: string;
  /** Counts the guild's entries from 1. */
  number: number;
  /** In Unix milliseconds. */
  ts: number;
  action: GuildAction;
  /** Who did it. Null for the backend, for lobbyd itself, and for a user who has been erased. */
  by: User | null;
  /** Whom it was done to. */
  user: User | null;
  /** The new role, for `role_set`. */
  role: GuildRole | null;
  /** The end of a mute. */
  until: number | null;
  reason: string | null;
};

/** A page of a guild's log, newest first. */
export type GuildLogPage = {
  entries: GuildLogEntry[];
  /** Null at the end. */
  next: string | null;
};

/** A member of a guild. One who hides from the caller looks offline. */
export type GuildMember = {
  id: string;
  name: string;
  role: GuildRole;
  online: boolean;
  /** When they were last online, in Unix milliseconds. Null while they are online, or if that is not known. */
  last_seen: number | null;
  /** The id of the room in which they can be joined. */
  room: string | null;
  /** When they joined the guild. */
  joined: number;
  /** When an officer's mute ends. It may have passed. */
  muted_until: number | null;
};

/** A page of a guild's members, in order of id. */
export type GuildMemberPage = {
  members: GuildMember[];
  /** Null at the end. */
  next: string | null;
};

/** A page of guilds, in order of name. */
export type GuildPage = {
  guilds: Guild[];
  /** Null at the end. */
  next: string | null;
};

/** An application to a guild, or an invitation from one. */
export type GuildRequest = {
  kind: GuildRequestKind;
  guild: string;
  guild_name: string;
  /** Who would join. */
  user: User;
  /** When it was made, in Unix milliseconds. */
  ts: number;
  expires: number;
};

/** Whether a player has asked to join a guild, or the guild has asked the player. */
export type GuildRequestKind = "application" | "invitation";

/** A page of open applications and invitations. */
export type GuildRequestPage = {
  requests: GuildRequest[];
  /** Null at the end. */
  next: string | null;
};

/** A member's role in their guild. A guild has one leader. */
export type GuildRole = "member" | "officer" | "leader";

/** A guild's place on a board. */
export type GuildStanding = {
  guild: string;
  /** Null for a guild that has been disbanded since the period ended. */
  name: string | null;
  tag: string | null;
  /** The sum of its members' scores or, on a board where the lowest wins, the lowest of them. */
  score: number;
  /** How many of its members have a score. */
  members: number;
  /** 1 is the best. */
  rank: number;
};

/** A page of the ranking between guilds, best first. */
export type GuildStandings = {
  /** The period's id. */
  period: string;
  /** How many guilds all pages have together. */
  total: number;
  entries: GuildStanding[];
  /** The `cursor` for the next page. Null at the end. */
  next: string | null;
};

/** A page of a channel's messages. */
export type History = {
  /** Oldest first. Each is shaped as a `chat.message` event. */
  messages: Message[];
  /** Whether there are older messages. */
  more: boolean;
};

/** The conversation after its read marker has moved. */
export type InConversation = { conversation: Conversation };

/** The party that a user is in. */
export type InParty = {
  /** Null if they are in none. */
  party: Party | null;
};

/** A user's entry in a queue. */
export type InQueue = {
  /** Null if they wait in no queue. */
  entry: QueueEntry | null;
};

/** The caller's room after an op. */
export type InRoom = {
  /** Null only when a request is repeated after the caller's seat has ended. */
  room: Room | null;
};

/** A player's items. */
export type Inventory = {
  /** Counts by item, without zeros. */
  items: Record<string, number>;
  /** The `number` of the player's last entry in the ledger, or 0. */
  version: number;
};

/** The room to which a user is invited. */
export type InvitedRoom = { id: string; name: string };

/** The guild to which a user is invited. */
export type InvitingGuild = {
  /** The id for `guild.join`. */
  id: string;
  name: string;
};

/** Who can join a guild: anybody, those whom an officer accepts, or only those who are invited. */
export type JoinRule = "open" | "apply" | "invite";

/** The reply to `chat.join`. */
export type Joined = {
  /** The position after which delivery starts. */
  cursor: string;
};

/** Why a player's seat in a room or party ended. */
export type LeaveReason = "left" | "kicked" | "timeout" | "closed";

/** What made an entry in the ledger. */
export type LedgerSource =
  | "backend"
  | "checkin"
  | "quest"
  | "shop"
  | "draw"
  | "code"
  | "mail"
  | "trade"
  | "match"
  | "season"
  | "link"
  | "discard";

/** Whose progress stays when a guest links an account and both have some. */
export type LinkSide = "guest" | "token";

/** The reply to `account.link`. */
export type Linked = {
  /** The account, as which the player logs in from here on. */
  user: User;
};

/** Whether a listed room is `waiting` for players, or `playing` a match. */
export type ListedState = "waiting" | "playing";

/** A room as the room list shows it, to players who are not in it. */
export type Listing = {
  id: string;
  /** The group of rooms that it is listed in, such as `ranked`. */
  bucket: string;
  name: string;
  /** The host's user id. Null while a game server's room is empty. */
  host: string | null;
  /** How many members it has. */
  players: number;
  capacity: number;
  /** Its rank in the list, highest first. Fuller rooms and those that changed recently score higher. */
  score: number;
  /** In Unix milliseconds. */
  created: number;
  has_password: boolean;
  /** The game's own values, such as the map, which filters can search. */
  meta: Record<string, unknown>;
  /** A list shows a room that is `starting` as `playing`. */
  state: Phase;
  /** How many seats for spectators are free. Left out if the room has no such seats. */
  spectators_free?: number | null;
};

/** A page of a bucket's joinable rooms, best first. */
export type Listings = {
  rooms: Listing[];
  /** The `cursor` for the next page. Null at the end. */
  next: string | null;
};

/** A point on the globe (`lat` and `lon`), or on one of the game's own maps (`map`, `x` and `y`). */
export type Location = {
  /** Degrees north, from -90 to 90. */
  lat?: number | null;
  /** Degrees east, from -180 to 180. */
  lon?: number | null;
  /** A name that the game chooses. Nothing on one map is near anything on another. */
  map?: string | null;
  /** In the map's units, within ±10^9. */
  x?: number | null;
  /** In the map's units, within ±10^9. */
  y?: number | null;
};

/** A page of the moderators' log. */
export type LogPage = {
  /** Newest first. Each has `ts`, `by`, `action`, and the fields that the action was given. Where they apply, it also has `subject`, whom it is about; `message`, with `from`, `ts` and `text`; and `between`, a whisper's two users. */
  entries: Record<string, unknown>[];
  /** The `cursor` for the next page; null at the end. */
  next: string | null;
};

/** One mail in a player's mailbox. */
export type Mail = {
  id: string;
  /** `backend`, or `match`, `season` or `draw` for a reward that found the player's inventory full. */
  source: LedgerSource;
  /** Unless it is the backend's, this names the draw, the match or the board's period, as in `season:weekly:week-2027-03-22`. */
  text: string;
  /** Empty if it has none. */
  reward: Record<string, number>;
  claimed: boolean;
  /** When it was sent, in Unix milliseconds. */
  ts: number;
  /** When it leaves the mailbox. Null if it waits to be claimed. */
  expires: number | null;
};

/** A page of mail. */
export type MailPage = {
  /** Newest first. */
  mail: Mail[];
  /** Null at the end. */
  next: string | null;
};

/** A page of past matches, newest first. */
export type MatchPage = {
  matches: PastMatch[];
  /** The `cursor` for the next page. Null at the end. */
  next: string | null;
};

/** A player who has a seat in a room. */
export type Member = {
  id: string;
  name: string;
  /** Null in a room without teams. */
  team: string | null;
  ready: boolean;
  /** False while the seat is kept for a player who has lost their connection. */
  connected: boolean;
  /** Any JSON that the player has set with `room.set_member`. */
  data: unknown;
  /** What they play in the match, if a queue with roles made it. */
  role?: string | null;
};

/** A page of the users who have joined a channel. */
export type Members = {
  members: User[];
  /** How many members there are in all. Above 200, it is rounded down to a multiple of 10. */
  count: number;
  /** The `cursor` for the next page; null at the end. */
  next: string | null;
};

/** A chat message, as an event or from a channel's history. */
export type Message = {
  ev: "chat.message";
  channel: string;
  /** The message's position in the channel, for `chat.join`, `chat.history` and reports. */
  cursor: string;
  /** The message's number, which rises by exactly 1 in a channel. */
  seq: number;
  /** When it was sent, in Unix milliseconds. */
  ts: number;
  from: User;
  /** Absent if the message is hidden or deleted. */
  text?: string;
  data?: unknown;
  /** True if the reader has blocked the sender. */
  hidden?: boolean;
  /** True if a moderator has deleted the message, or its sender has been erased. */
  deleted?: boolean;
};

/** A place, with its distance. */
export type NearbyPlace = {
  id: string;
  /** Exactly as the backend gave it. */
  location: Location;
  /** The game's own values. */
  meta: Record<string, unknown>;
  /** When it disappears, in Unix milliseconds. Null if it stays. */
  expires: number | null;
  /** In the units of `radius`. */
  distance: number;
};

/** The backend's places near a location. */
export type NearbyPlaces = {
  /** Nearest first. */
  places: NearbyPlace[];
};

/** A room's listing, with its distance. */
export type NearbyRoom = {
  id: string;
  /** The group of rooms that it is listed in, such as `ranked`. */
  bucket: string;
  name: string;
  /** The host's user id. Null while a game server's room is empty. */
  host: string | null;
  /** How many members it has. */
  players: number;
  capacity: number;
  /** Its rank in the list, highest first. Fuller rooms and those that changed recently score higher. */
  score: number;
  /** In Unix milliseconds. */
  created: number;
  has_password: boolean;
  /** The game's own values, such as the map, which filters can search. */
  meta: Record<string, unknown>;
  /** A list shows a room that is `starting` as `playing`. */
  state: Phase;
  /** How many seats for spectators are free. Left out if the room has no such seats. */
  spectators_free?: number | null;
  /** In the units of `radius`. On the globe it is right to about a kilometre. */
  distance: number;
};

/** The rooms near a location. */
export type NearbyRooms = {
  /** Nearest first. */
  rooms: NearbyRoom[];
};

/** A player near the caller. */
export type NearbyUser = {
  id: string;
  name: string;
  /** In the units of `radius`. On the globe it is right to about a kilometre, and is 0 for many who are very near. */
  distance: number;
};

/** The players near the caller. */
export type NearbyUsers = {
  /** Nearest first. */
  users: NearbyUser[];
};

/** The settings of a room to create. */
export type NewRoom = {
  bucket?: string | null;
  name: string;
  capacity: number;
  /** At most 512 bytes, which listings show and filters search. */
  meta?: Record<string, unknown> | null;
  /** Any JSON of at most 2 KiB, which members see. */
  data?: unknown;
  visibility?: Visibility | null;
  password?: string | null;
  /** The id of the guild whose members alone can join it, which must be the caller's. The room is in no list. */
  guild?: string | null;
  /** The fewest members with whom a match can start. 1 if left out. */
  min_players?: number | null;
  /** Each team's size, by name. The sizes must add up to the capacity. */
  teams?: Record<string, number> | null;
  /** If true, new players can join while a match is playing. */
  late_join?: boolean | null;
  /** Seats for spectators: 0 if left out, and at most 100 together with the capacity. */
  spectators?: number | null;
  /** Where `lobby.nearby` finds the room. Nobody is shown it, and on the globe it is snapped to about a kilometre. */
  location?: Location | null;
  nonce?: string | null;
};

/** The reply to `chat.dm`. */
export type Opened = {
  /** The channel for whispers between the two users. */
  channel: string;
};

/** A mute or a ban, as the muted or banned user sees it. */
export type OwnSanction = {
  /** The channel of a mute. Null for a ban, and for a mute in every channel. */
  channel: string | null;
  /** The moderator's explanation, if they gave one. */
  reason: string | null;
  /** When it ends, in Unix milliseconds. Null if it is permanent. */
  until: number | null;
};

/** The status that a user has chosen. Others see an `invisible` user as offline. */
export type OwnStatus = "online" | "away" | "invisible";

/** Players who follow their leader into rooms and queues. */
export type Party = {
  /** Its chat is the channel `party:<id>`. */
  id: string;
  /** Rises with every change. */
  version: number;
  leader: string;
  capacity: number;
  /** Whether the members' friends may join without an invitation. */
  open: boolean;
  /** Lets in anybody who has it. Null unless the leader has asked for one with `party.update`. */
  code: string | null;
  /** In order of joining. */
  members: PartyMember[];
};

/** A player in a party. */
export type PartyMember = {
  id: string;
  name: string;
  /** False while their place is kept for a player who has lost their connection. */
  connected: boolean;
  /** The roles that the player will play, first choice first. Without any, they play whichever is needed. */
  roles?: string[] | null;
  /** The round trip to each region, in milliseconds. The player is never matched in a region that is left out or null. Without any, every region will do. */
  latency?: Record<string, number | null> | null;
};

/** A match that the backend finished, or whose host gave a result. */
export type PastMatch = {
  match: string;
  room: string;
  bucket: string;
  /** The queue that chose its players. Null for any other match, such as a rematch. */
  queue: string | null;
  region: string | null;
  /** The name of the rating that it moved. Null if it was not rated. */
  rating: string | null;
  /** When it began, in Unix milliseconds. */
  started: number | null;
  /** When its result was given, in Unix milliseconds. */
  finished: number;
  /** The JSON that the backend gave, or null. */
  result: unknown;
  /** The JSON that its host gave, or null. A modified client can claim anything. */
  host_result: unknown;
  /** Each team's place. Null if the backend gave none, and in a free-for-all, where only players have places. */
  ranks: Record<string, number> | null;
  /** In order of place. A player who has been erased is missing. */
  players: PastPlayer[];
  /** True if the results, and perhaps some players, were left out so that the page fits in one message. */
  abridged: boolean;
};

/** A player of a past match. */
export type PastPlayer = {
  id: string;
  /** Their present name. */
  name: string;
  team: string | null;
  role: string | null;
  /** Their team's place, or their own in a free-for-all. 1 is the best. */
  place: number | null;
  /** Whether they left, were removed or lost their seat before the end. */
  left: boolean;
  /** Whether their leaving counted as desertion. */
  deserted: boolean;
  /** Whether a queue put them into the match after it had begun. */
  substitute: boolean;
  /** Null if the match was not rated. Of a private rating, a player sees only their own. */
  rating: RatingChange | null;
};

/** A friend request that has not been answered, with the id and name of the other user. */
export type PendingRequest = {
  /** Empty only where the user is the game's backend, such as the sender of a notice. */
  id: string;
  name: string;
  /** When the request ends if nobody answers it. */
  expires: number;
};

/** Whether a room is `waiting` for players, `starting` a match that has no server yet, or `playing` a match. */
export type Phase = "waiting" | "starting" | "playing";

/** The caller's room, and their ticket while its match is playing. */
export type Place = { room: Room | null; ticket: Ticket | null };

/** A player's card: the value of each field, by the field's name. */
export type PlayerCard = Record<string, number>;

/** The player cards of the users who were asked for. */
export type PlayerCards = {
  /** By user id. */
  cards: Record<string, PlayerCard>;
};

/** An estimate of a player's skill. */
export type PlayerRating = {
  /** Higher is better. */
  rating: number;
  /** How far off `rating` may be. It falls with each match, and grows while the player is away. */
  deviation: number;
  /** How many rated matches they have played. */
  matches: number;
};

/** The ratings of the users who were asked for. */
export type PlayerRatings = {
  /** By user id. Of a private rating, it has only the caller's own. */
  ratings: Record<string, PlayerRating>;
};

/** The reply to `ping`. */
export type Pong = {
  /** The time by Redis's clock, in Unix milliseconds. */
  ts: number;
};

/** Whether a user is online, and when they were last seen. */
export type Presence = {
  id: string;
  online: boolean;
  /** In Unix milliseconds. Null for a user who is unknown, or whose presence is hidden from the caller. */
  last_seen: number | null;
};

/** One of a draw's prizes. */
export type PrizeOdds = {
  /** Its place in the settings, from 1. */
  number: number;
  reward: Record<string, number>;
  rare: boolean;
  chance: Chances;
};

/** A user's own status and privacy settings. */
export type Profile = {
  status: OwnStatus;
  /** The status text that friends see. */
  text: string;
  /** Who may send the user direct messages. */
  whispers: Who;
  /** Who may invite the user to a room or party. */
  invitations: Who;
  /** Who may send the user friend requests. */
  requests: Who;
  /** Who may see whether the user is online. */
  presence: Who;
};

/** One of a player's pulls. */
export type Pull = {
  draw: string;
  /** Counts the player's pulls of the draw from 1. */
  number: number;
  /** When it was made, in Unix milliseconds. */
  ts: number;
  reward: Record<string, number>;
  rare: boolean;
};

/** A page of a player's pulls of one draw. */
export type PullPage = {
  /** Newest first. */
  pulls: Pull[];
  /** Null at the end. */
  next: string | null;
};

/** The prize of a pull. */
export type Pulled = {
  reward: Record<string, number>;
  rare: boolean;
  /** True if the prize did not fit, and waits in the caller's mail. */
  mailed?: boolean;
};

/** A page of the game's quests. */
export type QuestPage = {
  /** In order of name. */
  quests: QuestStatus[];
  /** Null at the end. */
  next: string | null;
};

/** Where a player stands in a quest, in its current period. */
export type QuestStatus = {
  quest: string;
  event: string;
  /** How many events the quest asks for. */
  count: number;
  /** How many the player has, up to `count`. */
  progress: number;
  claimed: boolean;
  reward: Record<string, number>;
  /** When the quest starts again, in Unix milliseconds. Null if it never does. */
  ends: number | null;
};

/** A player or a party that waits in a queue. */
export type QueueEntry = {
  queue: string;
  /** Rises with every change. */
  version: number;
  /** When it joined the queue. */
  since: number;
  attributes: Record<string, string>;
  members: QueueMember[];
  /** While a match is on offer, the time by which every member must accept it. */
  accept_by: number | null;
};

/** A queue's settings, and how many wait in it. */
export type QueueInfo = {
  name: string;
  /** Each team's size, by name. */
  teams: Record<string, number>;
  /** The players of a match have the same value for each of these. */
  attributes: string[];
  /** The values allowed, for each attribute that limits them. */
  values: Record<string, string[]>;
  /** The fewest players with whom a match can start. Null if every seat must be filled. */
  min_players: number | null;
  /** The seats of each role in each team. Empty in a queue without roles. */
  roles: Record<string, number>;
  /** The regions for which `queue.join` takes a latency. */
  regions: string[];
  /** The name of the rating that its matches move, for `rating.get`. */
  rating: string | null;
  /** Whether a player may be put into a match that is in play. */
  backfill: boolean;
  /** How long players have to accept a match. 0 if a match needs no accepting. */
  accept_ms: number;
  /** The entries that can be matched now. A party is one entry. */
  waiting: number;
  /** The players in those entries. */
  players: number;
  /** How long a player who joins now can expect to wait. Null if the queue has made no match for an hour. */
  estimated_wait_ms: number | null;
};

/** The game's queues. */
export type QueueList = { queues: QueueInfo[] };

/** A player in a queue entry. */
export type QueueMember = {
  id: string;
  name: string;
  connected: boolean;
  /** Whether they have accepted the match on offer. */
  accepted: boolean;
  /** The roles that they will play, first choice first. Empty if any will do. */
  roles: string[];
};

/** Why a player's wait in a queue ended. If one member of a party ends the wait, it ends for the whole party. */
export type QueueOutcome = "matched" | "left" | "timeout" | "kicked" | "unaccepted" | "closed";

/** How a match moved a player's rating. */
export type RatingChange = { before: number; after: number };

/** The rooms that suit the caller, best first. */
export type Recommended = {
  rooms: Listing[];
  /** The room in which a seat is held for the caller, if any. */
  held: string | null;
};

/** The reply to `auth.refresh`. */
export type Refreshed = {
  /** When the new token expires. */
  expires: number;
};

/** A player's report, which waits for a moderator. */
export type Report = {
  id: string;
  ts: number;
  /** Who filed it. */
  by: User;
  /** Whom it is about. */
  user: User;
  reason: string | null;
  channel: string | null;
  /** The reported message's cursor; null if the report is about the user only. */
  target: string | null;
  /** The message and those around it, oldest first, each shaped as a `chat.message` event. One that has been deleted since has `deleted`, and keeps its text. */
  messages: Message[];
};

/** A page of the open reports, oldest first. */
export type ReportPage = {
  reports: Report[];
  /** The `cursor` for the next page; null at the end. */
  next: string | null;
};

/** The outcome of a friend request. */
export type Requested = {
  /** True if the other user had asked too, or the two were friends already. */
  friends: boolean;
};

/** A user's friend requests that have not been answered. */
export type Requests = {
  /** Those that the user has received. */
  incoming: PendingRequest[];
  /** Those that the user has sent. */
  outgoing: PendingRequest[];
};

/** Whether the host or the backend `finished` the match, it ran into its `timeout`, or its game server stopped answering: `server_lost`. */
export type ResultReason = "finished" | "timeout" | "server_lost";

/** What the caller has been given. */
export type Rewarded = {
  /** Amounts by item. */
  reward: Record<string, number>;
};

/** A room with its members, as those members and the backend see it. */
export type Room = {
  id: string;
  /** The group of rooms that it is listed in, such as `ranked`. */
  bucket: string;
  name: string;
  /** The host's user id. Null while a game server's room is empty. */
  host: string | null;
  /** How many members it has. */
  players: number;
  capacity: number;
  /** Its rank in the list, highest first. Fuller rooms and those that changed recently score higher. */
  score: number;
  /** In Unix milliseconds. */
  created: number;
  has_password: boolean;
  /** The game's own values, such as the map, which filters can search. */
  meta: Record<string, unknown>;
  /** A list shows a room that is `starting` as `playing`. */
  state: Phase;
  /** How many seats for spectators are free. Left out if the room has no such seats. */
  spectators_free?: number | null;
  /** Rises with every change. */
  version: number;
  visibility: Visibility;
  /** The id of the guild whose members alone can join it. */
  guild?: string;
  /** Nobody can join a locked room, except a player who comes back to its match. */
  locked: boolean;
  /** Lets a player join with `room.join`, even if the room is private. */
  code: string;
  /** Any JSON that the host has set. */
  data: unknown;
  /** The fewest members with whom a match can start. */
  min_players: number;
  /** Whether new players can join while a match is playing. */
  late_join: boolean;
  /** How many spectators it has seats for, beside its `capacity`. */
  spectator_seats: number;
  /** Each team's size, by name. Null in a room without teams. */
  teams: Record<string, number> | null;
  /** The id of the match that is starting or playing. */
  match: string | null;
  /** True while a player runs the match, which is when `room.finish` can end it. */
  player_hosted?: boolean;
  /** True while the match is played through the relay. */
  relay?: boolean;
  /** True while the queue that made the match fills its free seats. */
  backfill?: boolean;
  /** In order of joining. */
  members: Member[];
  /** In order of joining. They are not among the `members`, nor counted in `players`. */
  spectators: Spectator[];
  /** Left out where no player wrote any. */
  authors?: RoomAuthors;
};

/** The players who wrote a room's fields, and whose erasure clears them. */
export type RoomAuthors = { name?: string | null; meta?: string | null; data?: string | null };

/** A mute or a ban that is in force. */
export type Sanction = {
  /** Who is muted or banned. */
  user: User;
  /** The channel of a mute. Null for a ban, and for a mute in every channel. */
  channel: string | null;
  /** Who imposed it. */
  by: User;
  reason: string | null;
  /** When it was imposed. */
  since: number;
  /** When it ends. Null if it is permanent. */
  until: number | null;
  /** Whether it covers a guest's address. */
  address: boolean;
};

/** A page of the mutes or the bans that are in force, by user id. */
export type SanctionPage = {
  sanctions: Sanction[];
  /** The `cursor` for the next page. Null at the end. */
  next: string | null;
};

/** A save's value. */
export type Save = {
  /** Null if there is no such save that the caller may read. */
  value: unknown;
  /** 0 if `value` is null. */
  version: number;
};

/** A page of a player's saves. */
export type SavePage = {
  /** In order of key. */
  saves: SaveSummary[];
  /** Null at the end. */
  next: string | null;
};

/** A save without its value. */
export type SaveSummary = {
  key: string;
  version: number;
  /** Whether other players may read it. */
  public: boolean;
  /** The size of its value. */
  bytes: number;
  /** When it was last written, in Unix milliseconds. */
  updated: number;
};

/** A save's version after a write. */
export type SaveVersion = {
  /** Higher than any that the key has had, or 0 if the save was deleted. */
  version: number;
};

/** How many users have a score in a range. */
export type ScoreCount = {
  /** The period's id. */
  period: string;
  count: number;
};

/** Where a message was stored in its channel. */
export type Sent = {
  cursor: string;
  /** The message's number, which rises by exactly 1 in a channel. */
  seq: number;
};

/** All of a room's shared state. */
export type SharedValues = {
  values: Record<string, unknown>;
  /** Rises with every change. It is 0 if nothing has ever been set. */
  version: number;
};

/** The version that a change gave the shared state. */
export type SharedVersion = { version: number };

/** An offer in the shop, in its current period. */
export type ShopOffer = {
  offer: string;
  cost: Record<string, number>;
  reward: Record<string, number>;
  /** How often one player may buy it. Null if there is no limit. */
  limit: number | null;
  /** How often this player has. */
  bought: number;
  /** How many are left for all players. Null if there is no end to them. */
  stock: number | null;
  /** When the limit and the stock start again, in Unix milliseconds. Null if they never do. */
  ends: number | null;
};

/** A page of the shop. */
export type ShopPage = {
  /** In order of name. */
  offers: ShopOffer[];
  /** Null at the end. */
  next: string | null;
};

/** Somebody who watches a room, and takes no part in its matches. */
export type Spectator = {
  id: string;
  name: string;
  /** False while the seat is kept for a spectator who has lost their connection. */
  connected: boolean;
};

/** A user's profile from the game's backend: any JSON object, such as an avatar and a title. */
export type StudioProfile = Record<string, unknown>;

/** The profiles of the users who were asked for. */
export type StudioProfiles = {
  /** By user id. A user whom the backend does not know is left out. */
  profiles: Record<string, StudioProfile>;
  /** The users whose profile is not cached and could not be fetched. */
  unavailable: string[];
};

/** Where a user stands after a score. */
export type Submitted = {
  /** The id of the current period. */
  period: string;
  /** The user's entry. Null if the board is full of better ones, or the user is banned. */
  entry: BoardEntry | null;
};

/** Where a player's match is played, and the proof that they belong in it. */
export type Ticket = {
  room: string;
  match: string;
  address: string;
  /** Whether the user only watches the match. */
  spectator: boolean;
  /** A JWT for the game server. Null without `rooms.ticket_secret`. */
  ticket: string | null;
};

/** An offer from one player to another. */
export type Trade = {
  id: string;
  from: User;
  to: User;
  /** What `from` gives. */
  give: Record<string, number>;
  /** What `from` gets. */
  take: Record<string, number>;
  state: TradeState;
  /** When it was offered, in Unix milliseconds. */
  ts: number;
  /** When it can no longer be accepted. */
  expires: number;
};

/** The trade that a request has made or closed. */
export type TradeId = {
  /** Its id. */
  trade: string;
};

/** A page of the trades from and to a player. */
export type TradePage = {
  /** Newest first. */
  trades: Trade[];
  /** Null at the end. */
  next: string | null;
};

/** What has become of a trade. Its sender cancels it, and its recipient declines it. */
export type TradeState = "open" | "accepted" | "cancelled" | "declined" | "expired";

/** The buckets in which the most players have recently taken a seat, busiest first. */
export type TrendingBuckets = { buckets: BucketTrend[] };

/** The public channels with the most recent messages, busiest first. */
export type TrendingChannels = { channels: ChannelTrend[] };

/** A user's id and display name. */
export type User = {
  /** Empty only where the user is the game's backend, such as the sender of a notice. */
  id: string;
  name: string;
};

/** The ban and the mutes that are in force against a user. */
export type UserSanctions = {
  user: User;
  /** False for an id that has never logged in, or has been erased or forgotten. It can be banned all the same. */
  known: boolean;
  ban: Sanction | null;
  /** A mute that holds everywhere comes first. Those that do not fit in the reply are left out. */
  mutes: Sanction[];
};

/** A `public` room is in its bucket's list. A `private` room can be joined only with its code or an invitation. */
export type Visibility = "public" | "private";

/** The presence of each watched user when the watch began. */
export type Watched = { users: Presence[] };

/** The reply to `hello`: who is logged in, and the room, party and queue that they are already in. */
export type Welcome = {
  user: User;
  /** A secret with which a later `hello` logs the same user in again. */
  session: string;
  /** When the credentials expire, in Unix milliseconds. */
  expires: number;
  /** How often the server sends a WebSocket ping. */
  heartbeat_ms: number;
  /** True if the user may use the `mod.*` ops. */
  moderator?: boolean;
  /** The id of the user's guild, if they are in one. */
  guild?: string;
  room: Room | null;
  ticket: Ticket | null;
  party?: Party | null;
  /** Their entry in a queue. */
  entry?: QueueEntry | null;
};

/** Which users a privacy setting allows. */
export type Who = "everyone" | "friends" | "nobody";
