use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why a request was refused, finely enough to choose a sentence for a player. A later server may add reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorReason {
    /// The token, or the `hello` as a whole, is not valid.
    InvalidCredentials,
    /// The token has expired, or the session is unknown.
    CredentialsExpired,
    /// The API key or the operator lacks the scope that the message names.
    MissingScope,
    /// The backend has revoked the user's tokens and sessions.
    Revoked,
    /// The server does not allow guests.
    NoGuests,
    /// The user is banned; see `sanction`.
    Banned,
    /// A guest's ban covers the caller's address; see `sanction`.
    AddressBanned,
    /// The op came before `hello`.
    NotLoggedIn,
    /// The connection has already sent `hello`.
    AlreadyLoggedIn,
    /// Only a guest can link an account.
    NotAGuest,
    /// Both the guest and the account have progress. Ask the player whose to keep, and send `keep`.
    BothHaveProgress,
    /// The guest has linked an account, and their id is out of use.
    GuestLinked,
    /// Too many guests have linked this account.
    TooManyLinks,

    /// A `field` is missing or malformed.
    InvalidField,
    /// The `field` is empty or blank.
    EmptyField,
    /// The `field` is too long.
    TooLong,
    /// The `field` has a word that the game does not allow.
    FilteredWord,
    /// The op needs a user other than the caller.
    Yourself,
    /// The server's settings leave this feature off.
    FeatureOff,

    /// The connection sends requests too fast, or the user asks for past matches, rewards or guilds too fast.
    TooManyRequests,
    /// The user has too many connections.
    TooManyConnections,
    /// Too many guests were made at this address.
    TooManyGuests,
    /// The connection follows too many channels, buckets, boards or users.
    TooManyWatches,
    /// The request names more users than one reply can hold.
    TooManyUsers,
    /// The user's searches have looked through too many rooms, or for too many users, or came too fast.
    TooManySearches,
    /// Too many codes or passwords were wrong.
    TooManyGuesses,
    /// The user has made too many rooms, parties or entries in a queue.
    TooManyRooms,
    /// The user has started too many matches.
    TooManyStarts,
    /// The user sends too many messages or bytes through the relay.
    TooManyMoves,
    /// The user has started too many new channels.
    TooManyChannels,
    /// The user has sent too many friend requests and invitations.
    TooManyApproaches,
    /// The user has filed too many reports.
    TooManyReports,
    /// Too many profiles had to be fetched for the user.
    TooManyProfiles,
    /// The user has written or read too many saves in the last minute.
    TooManySaveRequests,
    /// The user has written or read shared state too fast.
    TooManySharedRequests,
    /// The user has submitted too many scores in the last minute.
    TooManyScores,
    /// The user or the channel has had too many signals.
    TooManySignals,
    /// The chat's rate limit or the channel's slow mode holds the message back.
    SendingTooFast,
    /// The user has stored too much in the last hour.
    StorageSpent,

    /// The user is muted; see `sanction`.
    Muted,
    /// There is no such channel.
    NoSuchChannel,
    /// The user is not a member of the channel.
    NotInChannel,
    /// Only the backend writes to the channel.
    ReadOnlyChannel,
    /// The channel has no such message.
    NoSuchMessage,
    /// The game's chat hook refused the message. The error's `message` is the hook's.
    MessageRefused,
    /// The game's chat hook did not answer.
    MessageUnchecked,

    /// The other user's privacy settings or blocks do not allow this. The caller is not told which.
    Unwelcome,
    /// The caller blocks the other user.
    BlockedByYou,
    /// The caller blocks too many users.
    BlockListFull,
    /// The caller's friend list is full.
    FriendListFull,
    /// The other user's friend list is full.
    TheirFriendListFull,
    /// The caller has too many pending friend requests.
    FriendRequestsFull,
    /// The other user has too many pending friend requests.
    TheirFriendRequestsFull,
    /// The other user has no pending request to the caller.
    NoSuchFriendRequest,
    /// The other user has too many unread items.
    TheirInboxFull,
    /// The inbox has no such item.
    NoSuchItem,
    /// Too many invitations to the room or party are open.
    TooManyInvitations,

    /// The game has no such bucket.
    NoSuchBucket,
    /// The bucket's rule keeps guests out.
    AccountsOnly,
    /// The bucket's rule asks for a group that the user is not in.
    GroupsOnly,
    /// The user's rating is outside the range that the bucket allows.
    RatingOutOfRange,
    /// Only the backend or a queue may do this.
    BackendOnly,
    /// The room has ended, or is not open to the caller.
    NoSuchRoom,
    /// A quick join found no room with seats.
    NoRoomFits,
    /// The room has a password, and none was given.
    PasswordNeeded,
    /// The password is wrong.
    WrongPassword,
    /// The caller was kicked from the room, or lately from the guild.
    Kicked,
    /// The room is locked.
    RoomLocked,
    /// The room's match is starting or in play.
    InMatch,
    /// Every seat is taken or held.
    RoomFull,
    /// The room has no seats for spectators.
    NoSpectators,
    /// The room, or each of its teams, has too few seats for the party.
    NoSeatsForParty,
    /// The team has no free seat.
    TeamFull,
    /// The room has no such team.
    NoSuchTeam,
    /// The request is a repeat of one that succeeded, but the caller has since lost that seat.
    SeatEnded,
    /// The caller must leave their room first.
    InRoom,
    /// The caller must leave their party first.
    InParty,
    /// The caller must leave their queue first.
    InQueue,
    /// The caller is not in that room, or in any.
    NotInRoom,
    /// A spectator may not do this.
    Spectating,
    /// The caller is not in that party, or in any.
    NotInParty,
    /// The caller is not in that queue.
    NotInQueue,
    /// Only the room's host may do this.
    NotHost,
    /// Only the party's leader may do this.
    NotLeader,
    /// Only the member may set their `ready` and `data`.
    OwnSeatOnly,
    /// The room belongs to a game server.
    ServerRoom,
    /// The room is not at `if_version`.
    RoomChanged,
    /// The teams' sizes must add up to the capacity.
    TeamsMismatch,
    /// The room has more members than the new capacity, or more spectators than the new seats for them.
    CapacityBelowMembers,
    /// `min_players` must not exceed the capacity.
    CapacityBelowMinPlayers,
    /// The limit of 100, the bucket's rule, or the size of the members' data does not allow so many seats.
    CapacityTooLarge,
    /// The room has fewer than `min_players`.
    TooFewPlayers,
    /// The room is not playing a match that a player hosts.
    NotPlayerHosted,

    /// The other user is not in the room or party.
    UserNotMember,
    /// The other user is in the room or party already.
    UserAlreadyMember,
    /// The member `user` is not connected.
    UserNotConnected,
    /// The member `user` is not ready.
    UserNotReady,
    /// The party's member `user` is in a room.
    UserInRoom,
    /// The party's member `user` is in a queue.
    UserInQueue,
    /// The invited user, or the party's member `user`, was kicked from the room.
    UserKicked,
    /// The bucket's rule keeps out the invited user, or the party's member `user`.
    UserBarred,

    /// The party has ended, or is not open to the caller.
    NoSuchParty,
    /// The party is full.
    PartyFull,
    /// Only the leader chooses the party's room or queue. A member can go alone with `solo`.
    LeaderChooses,
    /// The party is larger than the queue's teams, or the queue is a rated free-for-all.
    PartyTooLarge,
    /// The game has no such queue.
    NoSuchQueue,
    /// The queue is full.
    QueueFull,
    /// No match is waiting for the caller to accept it.
    NoOffer,
    /// The caller, or the party's member `user`, declined or left a match, and must wait for `retry_after_ms`.
    Penalized,
    /// One team has no seats for the roles that the party's members will play.
    RolesDoNotFit,
    /// There is no region in which the player, and all of their party, can play.
    NoCommonRegion,
    /// The game has no such rating.
    NoSuchRating,
    /// No queue takes its game servers from such a pool.
    NoSuchPool,
    /// No game server has that id.
    NoSuchServer,
    /// As many game servers are registered as lobbyd allows.
    TooManyServers,
    /// The game server has a match in play.
    ServerBusy,
    /// The room is not in that match, or the match is not on record.
    NoSuchMatch,
    /// The match was called off before it had a game server.
    MatchCalledOff,
    /// The match has its result already.
    MatchFinished,
    /// An entry of the proposed match no longer waits.
    EntryGone,
    /// The proposed match breaks a rule of its queue.
    InvalidMatch,
    /// The queue has lobbyd's own matcher.
    NotExternal,
    /// No queue made the room's match.
    NotQueueMatch,

    /// The game has no such board.
    NoSuchBoard,
    /// The board follows a rating, and takes no other scores.
    FollowsRating,
    /// The board keeps no such period.
    NoSuchPeriod,
    /// The pattern has as many boards as players may make, or the player is on as many as one may be.
    TooManyBoards,
    /// The user's sum on the board would be too large.
    SumTooLarge,

    /// A key of the shared state does not have the value in `expect`.
    SharedChanged,
    /// The room's shared state would have too many keys or bytes.
    SharedFull,

    /// The save is not at `if_version`.
    SaveChanged,
    /// The user's saves would have too many keys or bytes.
    SavesFull,

    /// The game has no such item.
    UnknownItem,
    /// The user has too little of an item.
    NotEnoughItems,
    /// The user would have more of an item than its `max`. What was refused can be claimed once there is room.
    InventoryFull,
    /// The game has no such check-in.
    NoSuchCheckin,
    /// The game has no such quest.
    NoSuchQuest,
    /// The shop has no such offer.
    NoSuchShopOffer,
    /// The settings have no such entry, or no live change to it.
    NoSuchSetting,
    /// A live change would make the settings invalid. The message names the setting.
    InvalidSetting,
    /// The game has no such draw.
    NoSuchDraw,
    /// The user has claimed this already.
    AlreadyClaimed,
    /// The quest has not reached its `count`.
    QuestIncomplete,
    /// The user may not buy so many more of the offer.
    PurchaseLimit,
    /// The offer has too little stock left.
    SoldOut,
    /// The offer costs more than the request's `max_cost`.
    PriceRaised,
    /// There is no such code or batch of codes.
    NoSuchCode,
    /// The code has expired or been withdrawn.
    CodeExpired,
    /// Somebody has redeemed this code, which is for one use.
    CodeUsed,
    /// The shared code has reached its `max_uses`.
    CodeUsedUp,
    /// Another shared code that is in force reads the same.
    CodeTaken,
    /// The user has no such mail, or it has expired.
    NoSuchMail,
    /// The caller has no such trade, or is not the one who may accept it.
    NoSuchTrade,
    /// An item of the trade is not `tradable`.
    NotTradable,
    /// The trade has been accepted or cancelled, or has expired.
    TradeClosed,
    /// The other user no longer has what they offered, or has no room for what they asked for.
    TradeUnmet,
    /// The caller has too many open offers.
    TooManyTrades,

    /// There is no such guild.
    NoSuchGuild,
    /// Another guild has this name, or one that looks like it.
    GuildNameTaken,
    /// The caller is in a guild already.
    InGuild,
    /// The other user is in a guild already.
    UserInGuild,
    /// The caller is in no guild, or not in the one that the room is for.
    NotInGuild,
    /// The other user, or the party's member `user`, is not in the guild.
    UserNotInGuild,
    /// The guild has `guilds.max_members` members.
    GuildFull,
    /// The guild takes only those whom it has invited.
    NotInvited,
    /// The caller's role in the guild does not allow this.
    GuildRoleTooLow,
    /// The leader keeps their role until another member gets it.
    GuildNeedsLeader,
    /// There is no such application or invitation, or it has expired.
    NoSuchGuildRequest,
    /// The caller or the guild has too many open applications or invitations.
    TooManyGuildRequests,

    /// The message is the backend's, and cannot be reported.
    GameMessage,
    /// Too many reports await a moderator.
    ReportsFull,
    /// Only a moderator may do this.
    NotModerator,
    /// The report is not open.
    NoSuchReport,
    /// The user is muted in too many single channels.
    TooManyMutes,
    /// With `keep_longer`, the mute or ban in force ends later than the new one would.
    WouldShorten,
    /// The ban cannot cover an address: the user is not a guest, or their address is not known.
    NoAddress,

    /// The search starts at the caller's location, and they have not set one.
    NoLocation,
    /// The user has set their location too often in the last minute.
    TooManyLocations,
    /// No place has that id.
    NoSuchPlace,
    /// The backend has as many places as the settings allow.
    TooManyPlaces,

    /// The API has no such route, or the route has no such method.
    NoSuchRoute,
    /// The first request with this `Idempotency-Key` is still in progress.
    RequestInProgress,
    /// The `Idempotency-Key` was used for another request.
    KeyReused,
    /// The user was erased after the request first arrived.
    UserErased,
    /// The backend decides too many groups for the user.
    TooManyGroups,
    /// The room is a player's, and not a game server's.
    NotServerRoom,
    /// The backend has no profile of the user.
    NoSuchProfile,
    /// A field of the card would leave its range.
    OutOfRange,
    /// No job that is waiting has that id.
    NoSuchJob,
    /// Too many jobs are waiting, in all or for the user.
    TooManyJobs,
    /// No failed event of the webhook has that id.
    NoSuchEvent,
    /// Too many events have been named in today's activity.
    TooManyEvents,
}
