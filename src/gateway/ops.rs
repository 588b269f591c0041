//! Every op: its fields, its reply and its handler. The protocol's schema is made from this table.

mod description;
mod strict;

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;

pub(super) use self::description::Description;
use self::strict::ModeratorSchemas;
use crate::{
    app::{self, Node, Player, Welcome},
    features::{
        accounts, activity,
        boards::{self, InGuild, InPeriod},
        cards, chat,
        guilds::{self, GuildActor},
        items, lobby, matchmaking,
        moderation::{self, Actor},
        nearby,
        parties::{self, InParty},
        presence, profiles, ratings, relay,
        rewards::{self, Rewarded},
        rooms::{self, InRoom},
        sanctions::SanctionPage,
        saves::{self, Caller},
        seats::{NonceField, OwnRoomFields, PartyMode},
        shared_state,
        social::{self, FriendAction, Target},
    },
    protocol::{Code, Empty, ErrorReason, Lookup, Paging, Preferences, Request, Result},
    redis::IdempotencyKey,
    session::{Profile, Reply},
};

pub const UNKNOWN: &str = "unknown";

static MODERATOR_SCHEMAS: LazyLock<ModeratorSchemas> = LazyLock::new(|| ModeratorSchemas::new(describe()));

/// The reply to `ping`.
#[derive(Serialize, JsonSchema)]
struct Pong {
    /// The time by Redis's clock, in Unix milliseconds.
    ts: u64,
}

/// `= value` replies with it. `=> handler` replies by itself, because its reply must come before the events that it
/// starts.
macro_rules! ops {
    (
        |$node:ident, $player:ident, $request:ident, $reply:ident| { $($setup:stmt;)* }
        $(
            $(#[doc = $doc:literal])+
            $op:literal $($changes:ident)? ($($fields:ident: $type:ty),*) -> $answer:ty $(= $value:expr,)? $(=> $handler:expr,)?
        )*
    ) => {
        /// The op as a metric's label, of which there are only so many.
        pub fn label(op: &str) -> &'static str {
            match op {
                $($op => $op,)*
                _ => UNKNOWN,
            }
        }

        pub async fn dispatch($node: &Node, $player: &mut Player, $request: &Request<'_>, $reply: &mut Reply<'_>) -> Result<()> {
            $($setup)*
            match &*$request.op {
                // Boxed one by one, so that a small request does not allocate for the largest.
                $($op => Box::pin(async {
                    if $op.starts_with("mod.") {
                        moderation::check_may_moderate(&$player.session, $request)?;
                        MODERATOR_SCHEMAS.refuse_unknown_fields($request)?;
                    }
                    $(let $fields: $type = $request.fields()?;)*
                    $(let answer: $answer = $value; $reply.ok(answer))?
                    $($handler)?
                }).await,)*
                _ => Err(Code::UnknownOp.because("op: this server has no such op")),
            }
        }

        pub(super) fn describe() -> Description {
            let mut description = Description::default();
            $(
                let fields = vec![$(description.fields::<$type>()),*];
                description.op::<$answer>($op, concat!($($doc),+), stringify!($($changes)?) == "changes", fields);
            )*
            description
        }
    };
}

ops! {
    |node, player, request, reply| {
        let (features, session) = (&*node.features, &player.session.clone());
        let (chat, rooms, social, moderation) = (&features.chat, &features.rooms, &features.social, &features.moderation);
        let nonce = || IdempotencyKey::of_request(&session.user.id, request);
        let links = &features.accounts.links;
        let (me, rewards) = (&session.user.id, &features.rewards);
        let (guilds, member) = (&features.guilds, GuildActor::Player(session));
        let reader = || async { features.items.admit(me).await.map(|()| me) };
        let current = |target: Target| async move { links.current_id(&target.user).await.map(|user| Target { user }) };
        let moderator = || nonce().map(|nonce| Actor { user: session.user.current(), nonce });
    }
    /// Logs in, and must be the first request. Give one of `token` (a JWT), `guest` (a new guest's name) and `session`
    /// (from an earlier `hello`).
    "hello" (_hello: accounts::Hello) -> Welcome
        => Err(Code::Conflict.because("this connection has said hello; auth.refresh changes its token").reason(ErrorReason::AlreadyLoggedIn)),
    /// Replaces the connection's token with a new one for the same user, so that the socket stays open.
    "auth.refresh" (token: accounts::Refresh) -> accounts::Refreshed
        = app::refresh_token(&features.accounts, &features.sessions, player, token).await?,
    /// Gives all that the calling guest owns to the user of `token`. The socket then closes with 4003, and the player
    /// logs in with the token. If both have progress, it answers `conflict` until `keep` says whose stays.
    "account.link" changes (link: app::LinkRequest) -> app::Linked
        = app::link_account(&node.context, features, session, request, link).await?,
    /// Reads the server's time, in Unix milliseconds.
    "ping" () -> Pong = Pong { ts: node.context.redis.now_ms() },
    /// Reads whether these users are online, and subscribes to their `presence.update`. The list replaces any earlier
    /// one.
    "presence.watch" (users: presence::WatchRequest) -> presence::Watched
        => features.presence.watch(session, &mut player.watched_users, users, reply).await,
    /// Counts the users who are online in the whole game.
    "presence.count" () -> presence::Count = features.presence.count().await?,
    /// Subscribes to a channel's events. They start after the cursor `after`, with the last `recent` messages, or by
    /// default with the next message. Joining again restarts from the new position.
    "chat.join" (join: chat::JoinRequest) -> chat::Joined => chat.join(session, join, reply).await,
    /// Unsubscribes from a channel.
    "chat.leave" (leave: chat::LeaveRequest) -> Empty = chat.leave(session, leave),
    /// Sends a message to a channel. The caller need not have joined it.
    "chat.send" changes (message: chat::SendRequest) -> chat::Sent
        = chat.messages.send(session, &mut player.noted_channels, message).await?,
    /// Reads a channel's latest messages, or those before the cursor `before`. The oldest comes first.
    "chat.history" (page: chat::HistoryRequest) -> chat::History = chat.history_for(session, page).await?,
    /// Sends a signal, such as `typing`, to those who have joined a channel. A signal is not stored.
    "chat.signal" (signal: chat::SignalRequest) -> Empty = chat.signals.send(session, signal).await?,
    /// Lists and counts the users who have joined a channel.
    "chat.members" (channel: chat::MembersRequest, paging: Paging) -> chat::Members
        = chat.members.list(session, channel, paging).await?,
    /// Lists the busiest public channels.
    "chat.trending" (top: activity::TrendingRequest) -> activity::TrendingChannels
        = features.activity.trending.channels(top).await?,
    /// Gives the name of the channel for direct messages between the caller and another user.
    "chat.dm" (user: Target) -> chat::Opened = chat.whispers.open(session, current(user).await?)?,
    /// Lists the caller's direct conversations, the most recently active first.
    "dm.list" (paging: Paging) -> chat::ConversationPage = chat.whispers.list(session, paging).await?,
    /// Marks a direct message and all earlier ones as read, on all of the caller's devices.
    "dm.read" changes (marker: chat::ReadRequest) -> chat::InConversation
        = chat.whispers.mark_read(session, marker).await?,
    /// Lists the rooms of a bucket that can be joined, highest `score` first. A bucket is a group of rooms that the
    /// game names, such as `ranked`.
    "lobby.list" (page: lobby::ListRequest) -> lobby::Listings
        = features.lobby.list(Some(&session.user.id), page).await?,
    /// Subscribes to the first page of a bucket's room list, which arrives as `lobby.snapshot` and `lobby.delta`.
    /// Replaces any earlier watch of that bucket.
    "lobby.watch" (window: lobby::WatchRequest) -> Empty
        => features.lobby.watch(session, &mut player.watched_buckets, window, reply).await,
    /// Unsubscribes from a bucket's room list.
    "lobby.unwatch" (bucket: lobby::UnwatchRequest) -> Empty = player.watched_buckets.end(bucket),
    /// Suggests a bucket's rooms that are near the caller's rating. With `hold`, it also reserves a seat for a short
    /// time in the best one.
    "lobby.recommend" changes (search: lobby::RecommendRequest) -> lobby::Recommended
        = features.lobby.recommend(session, search, &*features.rooms).await?,
    /// Lists the busiest buckets.
    "lobby.trending" (top: activity::TrendingRequest) -> activity::TrendingBuckets
        = features.activity.trending.buckets(top).await?,
    /// Creates a room, with the caller as its host.
    "room.create" changes (new: rooms::NewRoom, party_mode: PartyMode) -> InRoom
        => rooms.create(session, new, party_mode, reply).await,
    /// Joins a room by its id (`room`) or its `code`, as a player or with `spectate` as a spectator. Joining the room
    /// that the caller is already in succeeds, if it asks for the role that they have.
    "room.join" changes (join: rooms::JoinRequest, party_mode: PartyMode) -> InRoom
        => rooms.join(session, join, party_mode, reply).await,
    /// Joins the best listed room that matches `filter`. If there is none, it creates the room in `create`, or without
    /// that gives `not_found`.
    "room.quick_join" changes (search: rooms::QuickJoinRequest, party_mode: PartyMode) -> InRoom
        => rooms.quick_join(session, search, party_mode, reply).await,
    /// Reads the caller's room. During a match, it also gives a fresh ticket for the game server.
    "room.get" (own: OwnRoomFields) -> rooms::Place => rooms.get(session, own, reply).await,
    /// Leaves the caller's room.
    "room.leave" changes (own: OwnRoomFields) -> Empty => rooms.leave(session, own, reply).await,
    /// Replaces the room's fields that are given. Only the host may.
    "room.update" changes (own: OwnRoomFields, changes: rooms::Changes) -> InRoom
        => rooms.update(session, own, changes, reply).await,
    /// Changes the caller's `ready`, `data` or `team`. The host may also move another member, with `user` and `team`.
    "room.set_member" changes (own: OwnRoomFields, changes: rooms::MemberChanges) -> InRoom
        => rooms.set_member(session, own, changes, reply).await,
    /// Removes a member, who cannot join the room again. Only the host may.
    "room.kick" changes (own: OwnRoomFields, user: rooms::Target) -> InRoom => rooms.kick(session, own, user, reply).await,
    /// Makes another member the host. Only the host may.
    "room.transfer" changes (own: OwnRoomFields, user: rooms::Target) -> InRoom => rooms.transfer(session, own, user, reply).await,
    /// Starts a match: through the `relay`, at the `address` where a player runs the game, or else on a server that the
    /// backend assigns. Only the host may.
    "room.start" changes (own: OwnRoomFields, start: rooms::Start) -> InRoom
        => rooms.start_match(session, own, start, reply).await,
    /// Ends a match that was started with `address` or `relay`, and sends its players `match.result`. Only the host may.
    "room.finish" changes (own: OwnRoomFields, finish: rooms::Finish) -> InRoom
        => rooms.finish_match(session, own, finish, reply).await,
    /// Invites a user to the caller's room. The invitation arrives in their inbox.
    "room.invite" changes (own: OwnRoomFields, user: Target) -> Empty
        = app::invite_to_room(social, rooms, session, own, current(user).await?, nonce()?).await?,
    /// Sends `data` to other players in the caller's room, without storing it. It does not wait for earlier requests.
    /// Without an `id` it gets no reply, and a refusal comes as `relay.refused`.
    "relay.send" (message: relay::SendRequest) -> Empty = features.relay.send(session, relay::Message::of_request(message))?,
    /// Changes keys of the room's shared state, all together. With `expect`, it changes nothing and gives `conflict`
    /// unless those keys have those values.
    "shared.set" changes (own: OwnRoomFields, changes: shared_state::SetRequest) -> shared_state::SharedVersion
        = features.shared_state.set(session, own, changes).await?,
    /// Reads all of the room's shared state, which also arrives unasked as `shared.update`.
    "shared.get" (own: OwnRoomFields) -> shared_state::SharedValues = features.shared_state.get(session, own).await?,
    /// Creates a party, a group that joins rooms and queues together, with the caller as its leader.
    "party.create" changes (new: parties::NewParty) -> InParty
        => features.parties.create(session, new, nonce()?, reply).await,
    /// Opens the party to its members' friends or closes it, and makes or removes its code. Only the leader may.
    "party.update" changes (own: NonceField, changes: parties::PartyChanges) -> InParty
        => features.parties.update(session, OwnRoomFields::any(own), changes, reply).await,
    /// Sets the `roles` and the `latency` with which the caller's leader takes them into a queue. A field that is left
    /// out stays as it is, and an empty one is cleared.
    "party.set_member" changes (own: NonceField, preferences: Preferences) -> InParty
        => features.parties.set_member(session, OwnRoomFields::any(own), preferences, reply).await,
    /// Invites a user to the caller's party. The invitation arrives in their inbox.
    "party.invite" changes (own: NonceField, user: Target) -> Empty
        = app::invite_to_party(social, &features.parties, session, OwnRoomFields::any(own), current(user).await?, nonce()?).await?,
    /// Joins a party by its id (`party`), by its `code`, or through a friend who is in it (`user`). Without a code, the
    /// caller needs an invitation, or the party must be open and have a friend of theirs.
    "party.join" changes (join: parties::JoinRequest) -> InParty
        => features.parties.join(session, join, nonce()?, reply).await,
    /// Reads the caller's party.
    "party.get" () -> InParty = features.parties.get(session).await?,
    /// Leaves the party. If the party was in a matchmaking queue, it leaves that queue.
    "party.leave" changes (own: NonceField) -> Empty => features.parties.leave(session, OwnRoomFields::any(own), reply).await,
    /// Removes a member from the party. Only the leader may.
    "party.kick" changes (own: NonceField, user: Target) -> InParty
        => features.parties.kick(session, OwnRoomFields::any(own), user, reply).await,
    /// Makes another member the leader. Only the leader may.
    "party.transfer" changes (own: NonceField, user: Target) -> InParty
        => features.parties.transfer(session, OwnRoomFields::any(own), user, reply).await,
    /// Lists the game's matchmaking queues.
    "queue.list" () -> matchmaking::QueueList = features.matchmaking.list().await?,
    /// Joins a matchmaking queue. The match arrives as `room.state`. Joining again with the same attributes and roles
    /// succeeds. Whoever is still in the room of a queue's match that is over leaves that room.
    "queue.join" changes (join: matchmaking::JoinRequest, preferences: Preferences, party_mode: PartyMode) -> matchmaking::InQueue
        => features.matchmaking.join(session, join, preferences, party_mode, nonce()?, reply).await,
    /// Accepts the match that the queue has offered in `queue.state`.
    "queue.accept" changes (own: NonceField, queue: matchmaking::OfQueue) -> Empty
        => features.matchmaking.accept(session, OwnRoomFields::any(own), queue, reply).await,
    /// Takes the caller and their party out of the queue, and declines any match that was offered.
    "queue.leave" changes (own: NonceField, queue: matchmaking::OfQueue) -> Empty
        => features.matchmaking.leave(session, OwnRoomFields::any(own), queue, reply).await,
    /// Reads the ratings of up to 100 users.
    "rating.get" (rating: ratings::OfRating, users: Lookup) -> ratings::PlayerRatings
        = features.ratings.get(&session.user.id, rating, users).await?,
    /// Lists the caller's past matches, newest first: 20 by default and at most 100. It needs a database.
    "match.history" (paging: Paging) -> rooms::MatchPage = rooms.history(&session.user.id, paging).await?,
    /// Sends a friend request. If the other user has already sent one to the caller, the two become friends.
    "friend.request" changes (user: Target) -> social::Requested
        = social.friends.request(session, current(user).await?, nonce()?).await?,
    /// Accepts a friend request from `user`.
    "friend.accept" changes (user: Target) -> Empty
        = social.friends.change(session, FriendAction::Accept, current(user).await?, nonce()?).await?,
    /// Declines a friend request from `user`.
    "friend.decline" changes (user: Target) -> Empty
        = social.friends.change(session, FriendAction::Decline, current(user).await?, nonce()?).await?,
    /// Ends a friendship, or removes a friend request in either direction.
    "friend.remove" changes (user: Target) -> Empty
        = social.friends.change(session, FriendAction::Remove, current(user).await?, nonce()?).await?,
    /// Lists the caller's friends, in order of id.
    "friend.list" (paging: Paging) -> social::FriendPage = social.friends.list(&session.user.id, paging).await?,
    /// Lists the pending friend requests to and from the caller.
    "friend.requests" () -> social::Requests = social.friends.requests(&session.user.id).await?.within_a_message(),
    /// Lists the friends that the caller and another user have in common.
    "friend.common" (user: Target, paging: Paging) -> social::FriendPage
        = social.friends.in_common(session, user, paging).await?,
    /// Subscribes to `friend.update`, `friend.removed` and `friend.pending`. The first events give the current friends
    /// and requests.
    "friend.watch" () -> Empty => social.friend_watches.start(session, reply),
    /// Changes the caller's status and privacy settings. A field that is left out keeps its value.
    "status.set" changes (changes: social::StatusChanges) -> Profile
        = social.statuses.set(session, changes, nonce()?).await?,
    /// Reads the caller's status and privacy settings.
    "status.get" () -> Profile = social.statuses.get(&session.user.id).await?,
    /// Finds the users with exactly this name, or the user with this id. It leaves out those who are banned, and those
    /// whom the caller may not contact. Without a database, a name finds only users who are online.
    "user.find" (search: social::FindRequest) -> social::FoundUsers
        = social.search.find(&session.user.id, search).await?,
    /// Blocks a user. This also ends any friendship or friend request between the two.
    "user.block" changes (user: Target) -> Empty = app::block(links, social, &features.seating, session, user, nonce()?).await?,
    /// Unblocks a user.
    "user.unblock" changes (user: Target) -> Empty = social.blocks.remove(session, user, nonce()?).await?,
    /// Lists the users whom the caller has blocked, in order of id.
    "user.blocks" (paging: Paging) -> social::BlockPage = social.blocks.list(&session.user.id, paging).await?,
    /// Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`.
    "user.report" changes (report: moderation::ReportRequest) -> moderation::Filed
        = moderation.reports.file(session, report, nonce()?).await?,
    /// Subscribes to the caller's inbox of invitations and notices. Each item that is already there arrives first, as
    /// `inbox.item`.
    "inbox.watch" () -> Empty => social.inboxes.watch(session, &mut player.watched_inbox, reply),
    /// Removes an item and all earlier ones from the inbox, on all of the caller's devices.
    "inbox.ack" changes (item: social::AckRequest) -> Empty = social.inboxes.acknowledge(&session.user.id, item).await?,
    /// Removes one item from the inbox, on all of the caller's devices.
    "inbox.remove" changes (item: social::AckRequest) -> Empty = social.inboxes.remove(&session.user.id, item).await?,
    /// Says where the caller is, or clears that. Others can then find the caller, until the caller goes offline. A
    /// location on the globe is snapped to about a kilometre.
    "location.set" changes (location: nearby::NewLocation) -> Empty
        = features.nearby.set_location(&session.user.id, location).await?,
    /// Lists the players nearest to the caller, who must have set a location. It gives distances, and no coordinates.
    "user.nearby" (circle: nearby::Circle) -> nearby::NearbyUsers = features.nearby.users(session, circle).await?,
    /// Lists the rooms of a bucket's list that are nearest to a location. It gives distances, and no coordinates.
    "lobby.nearby" (rooms: nearby::RoomSearch, origin: nearby::Origin, circle: nearby::Circle) -> nearby::NearbyRooms
        = features.nearby.rooms(session, rooms, origin, circle).await?,
    /// Lists the backend's places, such as NPCs and events, that are nearest to a location.
    "place.nearby" (origin: nearby::Origin, circle: nearby::Circle) -> nearby::NearbyPlaces
        = features.nearby.places_for(&session.user.id, origin, circle).await?,
    /// Lists the leaderboards and the patterns of leaderboards, each with its current period.
    "board.list" () -> boards::BoardList = features.boards.list().await?,
    /// Submits a score of the caller's, to a leaderboard whose setting `submit` is `players`.
    "board.submit" changes (score: boards::OwnScore) -> boards::Submitted
        = features.boards.submit_own(&session.user.id, score, nonce()?).await?,
    /// Reads a leaderboard, starting at the top rank.
    "board.top" (board: InPeriod, guild: InGuild, paging: Paging) -> boards::SharedPage
        = features.boards.top(board, guild, paging).await?,
    /// Reads the rank of the caller or of `user`, and `limit` entries with that rank in the middle.
    "board.around" (board: InPeriod, guild: InGuild, around: boards::Around) -> boards::BoardNeighbours
        = features.boards.around(&session.user.id, board, guild, around).await?,
    /// Reads a leaderboard of only the caller and their friends.
    "board.friends" (board: InPeriod, paging: Paging) -> boards::BoardPage
        = features.boards.among_friends(&features.social.friendships, &session.user.id, board, paging).await?,
    /// Ranks the guilds against each other, by their members' scores.
    "board.guilds" (board: InPeriod, around: boards::AroundGuild, paging: Paging) -> boards::GuildStandings
        = features.boards.among_guilds(guilds.admit(Some(session)).await.map(|_| guilds)?, board, around, paging).await?,
    /// Counts a leaderboard's scores from `min` to `max`, both included.
    "board.count" (board: InPeriod, guild: InGuild, range: boards::Range) -> boards::ScoreCount
        = features.boards.count(board, guild, range).await?,
    /// Subscribes to the top of a leaderboard, which arrives as `board.snapshot` and `board.delta`. Replaces any
    /// earlier watch of that board.
    "board.watch" (window: boards::WatchRequest) -> Empty
        => features.boards.watch(session, &mut player.watched_boards, window, reply).await,
    /// Unsubscribes from a leaderboard.
    "board.unwatch" (board: boards::UnwatchRequest) -> Empty = player.watched_boards.end(board),
    /// Reads the player cards of up to 100 users. A card holds numbers that the backend sets, such as a level. Only its
    /// owner sees a private field.
    "card.get" (users: Lookup) -> cards::PlayerCards = features.cards.get(&session.user.id, users).await?,
    /// Reads the profiles of up to 100 users, which lobbyd fetches from the game's backend and caches.
    "profile.get" (users: Lookup) -> profiles::StudioProfiles
        = features.profiles.get(&session.user.id, users).await?,
    /// Stores a JSON value under a key of the caller's. The reply comes once the database has it.
    "save.put" changes (save: saves::OfKey, value: saves::NewValue) -> saves::SaveVersion
        = features.saves.put(Caller::Player(&session.user.id), &session.user.id, &save.key, value, nonce()?).await?,
    /// Reads a save of the caller's, or a public save of `user`.
    "save.get" (save: saves::OfKey, owner: saves::Owner) -> saves::Save
        = features.saves.get(Caller::Player(&session.user.id), owner.or(&session.user.id), &save.key).await?,
    /// Lists the caller's saves, or the public saves of `user`, without their values.
    "save.list" (owner: saves::Owner, paging: Paging) -> saves::SavePage
        = features.saves.list(Caller::Player(&session.user.id), owner.or(&session.user.id), paging).await?,
    /// Deletes a save of the caller's, as `save.put` with a null `value` does.
    "save.delete" changes (save: saves::OfKey, version: saves::IfVersion) -> Empty
        = features.saves.delete(Caller::Player(&session.user.id), &session.user.id, &save.key, version, nonce()?).await?,
    /// Reads the caller's items. Changes arrive unasked as `item.update`.
    "item.list" () -> items::Inventory = features.items.own_inventory(me).await?,
    /// Lists the game's items, with the most that a player can hold of each, and whether it can be traded.
    "item.catalog" (paging: Paging) -> items::Catalog = features.items.catalog(paging)?,
    /// Reads where the caller stands in each of the game's daily check-ins.
    "checkin.list" () -> rewards::CheckinList = rewards.checkins(reader().await?).await?,
    /// Reads one month of a check-in, with the days on which the caller claimed it.
    "checkin.calendar" (checkin: rewards::OfCheckin, month: rewards::InMonth) -> rewards::CheckinCalendar
        = rewards.checkin_calendar(reader().await?, checkin, month).await?,
    /// Claims today's reward of a check-in. The second time in a day, it gives `conflict`.
    "checkin.claim" changes (checkin: rewards::OfCheckin) -> rewards::CheckinClaimed
        = rewards.claim_checkin(me, checkin, nonce()?).await?,
    /// Lists the game's quests, with the caller's progress.
    "quest.list" (paging: Paging) -> rewards::QuestPage = rewards.quests(reader().await?, paging).await?,
    /// Claims a quest's reward. It gives `not_ready` until the quest is complete, and `conflict` once it is claimed.
    "quest.claim" changes (quest: rewards::OfQuest) -> Rewarded = rewards.claim_quest(me, quest, nonce()?).await?,
    /// Lists the shop's offers, with the caller's purchases and the stock that is left.
    "shop.list" (paging: Paging) -> rewards::ShopPage = rewards.shop(reader().await?, paging).await?,
    /// Pays an offer's cost, and gets its reward. It gives `conflict` if the cost, the limit or the stock is in the way.
    "shop.buy" changes (purchase: rewards::Purchase) -> Rewarded = rewards.buy(me, purchase, nonce()?).await?,
    /// Lists the game's draws.
    "draw.list" (paging: Paging) -> rewards::DrawList = rewards.draws(paging)?,
    /// Reads the chance of each of a draw's prizes, with and without pity.
    "draw.odds" (draw: rewards::OfDraw, paging: Paging) -> rewards::DrawOdds
        = rewards.draw_odds(reader().await?, draw, paging).await?,
    /// Pays a draw's cost, and gets a random prize. It gives `conflict` if the caller has room for none of the prizes.
    "draw.pull" changes (draw: rewards::OfDraw) -> rewards::Pulled = rewards.pull(me, draw, nonce()?).await?,
    /// Lists the caller's last 5,000 pulls of a draw, newest first.
    "draw.history" (draw: rewards::OfDraw, paging: Paging) -> rewards::PullPage
        = rewards.draw_history(reader().await?, draw, paging).await?,
    /// Redeems a code. It gives `not_found` for one that is wrong or has expired, and `conflict` for one that is used.
    "code.redeem" changes (code: rewards::Redemption) -> Rewarded = rewards.redeem(session, code, nonce()?).await?,
    /// Lists the caller's mail, newest first.
    "mail.list" (paging: Paging) -> rewards::MailPage = rewards.mail(reader().await?, paging).await?,
    /// Claims a mail's reward, or marks a mail without one as read. The mail stays in the list for 30 more days.
    "mail.claim" changes (mail: rewards::OfMail) -> Rewarded = rewards.claim_mail(me, mail, nonce()?).await?,
    /// Lists the open offers from and to the caller, newest first.
    "trade.list" (filter: rewards::TradeFilter, paging: Paging) -> rewards::TradePage
        = rewards.own_trades(session, filter, paging).await?,
    /// Offers another player a trade. Nothing moves until they accept it, and the offer cannot be changed.
    "trade.offer" changes (offer: rewards::TradeOffer) -> rewards::TradeId
        = rewards.offer_trade(session, offer, nonce()?).await?,
    /// Accepts an offer to the caller. Both sides move, or neither does.
    "trade.accept" changes (trade: rewards::OfTrade) -> rewards::TradeId = rewards.accept_trade(me, trade, nonce()?).await?,
    /// Cancels an offer from the caller, or declines one to them.
    "trade.cancel" changes (trade: rewards::OfTrade) -> rewards::TradeId = rewards.cancel_trade(me, trade, nonce()?).await?,
    /// Creates a guild, with the caller as its leader. It gives `conflict` for a name that is taken.
    "guild.create" changes (guild: guilds::NewGuild) -> guilds::GuildAnswer
        = guilds.create(Some(session), me, guild, nonce()?).await?,
    /// Reads the caller's guild, or any other by its id.
    "guild.get" (guild: guilds::AnyGuild) -> guilds::FoundGuild = guilds.get(session, guild).await?,
    /// Finds guilds by name or tag, or lists them all.
    "guild.search" (search: guilds::GuildSearch, paging: Paging) -> guilds::GuildPage
        = guilds.search(Some(session), search, paging).await?,
    /// Joins a guild that is open or has invited the caller, and applies to one that takes applications.
    "guild.join" changes (of: guilds::OfGuild) -> guilds::GuildJoined = guilds.join(session, &of.guild, nonce()?).await?,
    /// Withdraws the caller's application to a guild, or turns down its invitation.
    "guild.withdraw" changes (of: guilds::OfGuild) -> Empty = guilds.withdraw(session, &of.guild, nonce()?).await?,
    /// Lists the open applications and invitations: the guild's for an officer, and their own for a player in no guild.
    "guild.requests" (paging: Paging) -> guilds::GuildRequestPage = guilds.requests(member, paging).await?,
    /// Makes an applicant a member. For officers.
    "guild.accept" changes (target: Target) -> Empty = guilds.accept(session, &current(target).await?.user, nonce()?).await?,
    /// Turns down an application, or withdraws an invitation. For officers.
    "guild.decline" changes (target: Target) -> Empty = guilds.decline(member, &current(target).await?.user, nonce()?).await?,
    /// Lets a user join the caller's guild, and puts an invitation in their inbox. For officers.
    "guild.invite" changes (target: Target) -> Empty
        = app::invite_to_guild(social, guilds, session, current(target).await?, nonce()?).await?,
    /// Lists the members of the caller's guild.
    "guild.members" (paging: Paging) -> guilds::MemberPage = guilds.members(member, paging).await?,
    /// Subscribes to the caller's guild and its members, which arrive as `guild.snapshot` and `guild.delta`. The watch
    /// follows the caller from one guild to the next.
    "guild.watch" () -> Empty => guilds.watch(session, reply).await,
    /// Unsubscribes from the caller's guild.
    "guild.unwatch" () -> Empty = guilds.watches.stop(session),
    /// Changes the caller's guild. An officer may change the notice, and the leader everything.
    "guild.edit" changes (changes: guilds::GuildChanges) -> guilds::GuildAnswer = guilds.update(member, changes, nonce()?).await?,
    /// Gives a member a role. For the leader.
    "guild.set_role" changes (target: Target, new: guilds::NewRole) -> Empty
        = guilds.set_role(session, &current(target).await?.user, new.role, nonce()?).await?,
    /// Removes a member whose role is below the caller's. For a day, only an invitation lets them back.
    "guild.kick" changes (target: Target) -> Empty = guilds.kick(member, &current(target).await?.user, nonce()?).await?,
    /// Leaves the caller's guild. A leader's role goes to another member, and a guild without members ends.
    "guild.leave" changes () -> Empty = guilds.leave(session, nonce()?).await?,
    /// Ends the caller's guild. For the leader.
    "guild.disband" changes () -> Empty = guilds.disband(member, nonce()?).await?,
    /// Reads who did what in the caller's guild, newest first.
    "guild.log" (paging: Paging) -> guilds::GuildLogPage = guilds.log(member, paging).await?,
    /// Deletes the message that has the cursor `target` in `channel`. Every `mod.*` op is for moderators only, except that
    /// a guild's officers may delete, mute and unmute in its channel.
    "mod.delete" changes (deletion: moderation::Deletion) -> Empty = moderation.delete_for(session, moderator()?, deletion).await?,
    /// Mutes a user in one channel, or without `channel` in every channel.
    "mod.mute" changes (mute: moderation::Mute) -> Empty = moderation.mute_for(session, moderator()?, mute).await?,
    /// Lifts a user's mute in `channel`. Without `channel`, it lifts the mute that covers every channel.
    "mod.unmute" changes (mute: moderation::Unmute) -> Empty = moderation.unmute_for(session, moderator()?, mute).await?,
    /// Bans a user: closes their sockets, and refuses their logins.
    "mod.ban" changes (ban: moderation::Ban) -> Empty = moderation.ban(moderator()?, ban).await?,
    /// Lifts a user's ban.
    "mod.unban" changes (ban: moderation::Unban) -> Empty = moderation.unban(moderator()?, ban).await?,
    /// Sets a channel's slow mode: the least time between one user's messages. An `interval_ms` of 0 ends it.
    "mod.slow" changes (mode: moderation::SlowMode) -> Empty = moderation.slow(moderator()?, mode).await?,
    /// Closes a player's report.
    "mod.resolve" changes (report: moderation::Resolution) -> Empty = moderation.resolve(moderator()?, report).await?,
    /// Lists the mutes in force, in order of user id.
    "mod.mutes" (paging: Paging) -> SanctionPage = features.sanctions.mutes(paging).await?,
    /// Lists the bans in force, in order of user id.
    "mod.bans" (paging: Paging) -> SanctionPage = features.sanctions.bans(paging).await?,
    /// Reads a user's current ban and mutes, and whether lobbyd knows the user.
    "mod.sanctions" (user: Target) -> moderation::UserSanctions = moderation.sanctions_of(&user.user).await?,
    /// Lists the open reports, oldest first. With `user`, it lists only those about that user.
    "mod.reports" (about: moderation::ReportFilter, paging: Paging) -> moderation::ReportPage
        = moderation.reports.list(about.user, paging).await?,
    /// Reads the log of moderators' actions, newest first.
    "mod.log" (paging: Paging) -> moderation::LogPage = moderation.log.read(paging).await?,
}
