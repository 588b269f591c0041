//! Every event: its meaning and its fields. The protocol's schema is made from this table.

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

use crate::{
    features::{
        boards, chat, guilds, items, lobby, matchmaking, parties, player_results, presence, relay, rooms, shared_state,
        social,
    },
    protocol::schemas::{merge_objects, schema_of},
    session,
};

/// An event has the fields of all of its types. Of an enum, it has those of the variant with the event's name.
macro_rules! events {
    ($($(#[doc = $doc:literal])+ $name:literal: $($type:ty),+;)+) => {
        pub fn describe(generator: &mut SchemaGenerator) -> Map<String, Value> {
            let names = [$($name),+];
            let mut events = Map::new();
            $(
                let ev = json!({"properties": {"ev": {"const": $name}}, "required": ["ev"]});
                let mut event = merge_objects(&[ev, $(fields($name, schema_of::<$type>(generator), &names)),+]);
                event["description"] = concat!($($doc),+).trim().into();
                events.insert($name.into(), event);
            )+
            events
        }
    };
}

events! {
    /// A user named in `presence.watch` has come online or gone offline.
    "presence.update": presence::PresenceEvent;
    /// The next message in a channel that the connection has joined.
    "chat.message": chat::Message;
    /// A moderator or the backend has deleted the message with the cursor `target`. Stop showing its text and data.
    "chat.deleted": chat::Redaction, chat::Position;
    /// `user` has been erased. Stop showing the text and data of their earlier messages in the channel.
    "chat.erased": chat::Redaction, chat::Position;
    /// Some of the channel's events can no longer be delivered. Delivery continues from `cursor`. If the reason is
    /// `reset`, drop your copy of the channel.
    "chat.gap": chat::GapEvent;
    /// The user may no longer read the channel, so its events have stopped.
    "chat.left": session::ChatLeft;
    /// Somebody has sent a signal, such as `typing`, to the channel. A signal has no cursor, and may be lost.
    "chat.signal": chat::Signal;
    /// A direct conversation has a new message, or has been marked as read. After `hello`, one arrives for each
    /// conversation with unread messages.
    "dm.update": chat::Update;
    /// The whole room list of a watched bucket. Replace your copy with it.
    "lobby.snapshot": lobby::Event;
    /// A watched room list has changed. Add or replace the rooms in `upsert`, drop the ids in `remove`, and sort by
    /// `score` and then `id`, both descending.
    "lobby.delta": lobby::Event;
    /// The user has joined a room, or their room has changed. Ignore a state with an older `version` than you have.
    "room.state": rooms::Event;
    /// The user is no longer in the room with this id.
    "room.left": rooms::Event;
    /// The room's match has begun. Connect to the game server at `address`, and show it `ticket`.
    "room.ticket": rooms::Ticket;
    /// A match that the user played or watched has ended. A player who is away gets this after their next `hello`. It
    /// can come twice. If the backend posts a result later, that comes too, and replaces this one.
    "match.result": player_results::ResultEvent;
    /// What another member of the room has sent with `relay.send`.
    "relay.message": relay::Event;
    /// Some relayed messages may be missing. It arrives before the next one.
    "relay.gap": relay::Event;
    /// A relayed message that had no `id` was refused. It arrives at most once a second.
    "relay.refused": relay::Event;
    /// The room's shared state has changed. Apply `values` to your copy, where null deletes a key. If `whole` is true,
    /// replace your copy with `values`.
    "shared.update": shared_state::Update;
    /// The user has joined a party, or their party has changed. Ignore a state with an older `version` than you have.
    "party.state": parties::Event;
    /// The user is no longer in the party with this id.
    "party.left": parties::Event;
    /// The user has joined a matchmaking queue, or their entry has changed, as when a match is offered.
    "queue.state": matchmaking::Event;
    /// The user is no longer in the queue. If the reason is `matched`, `room.state` follows.
    "queue.left": matchmaking::Event;
    /// A friend's current state. After `friend.watch`, one arrives for each friend, and then whenever a friend changes
    /// or is added.
    "friend.update": presence::PresenceEvent;
    /// The user with this id is no longer a friend.
    "friend.removed": presence::PresenceEvent;
    /// All pending friend requests. It arrives after `friend.watch`, and whenever they change.
    "friend.pending": social::PendingEvent;
    /// The user has changed their own status or privacy settings, on this device or another.
    "status.update": session::UserEvent;
    /// The user has blocked the user with this id, on this device or another.
    "user.blocked": session::UserEvent;
    /// The user has unblocked the user with this id, on this device or another.
    "user.unblocked": session::UserEvent;
    /// The user has been muted. This replaces any earlier mute with the same `channel`.
    "user.muted": session::UserEvent;
    /// This mute of the user has been lifted, or has expired.
    "user.unmuted": session::UserEvent;
    /// The user has been banned. The socket closes next, with the code 4501.
    "user.banned": session::UserEvent;
    /// The next item in the user's inbox, such as an invitation or a notice.
    "inbox.item": social::InboxItem;
    /// The item with this `cursor` is no longer in the inbox.
    "inbox.removed": social::InboxEvent;
    /// Some inbox items can no longer be delivered. Pass `cursor` to `inbox.ack`, as you would an item's.
    "inbox.gap": social::InboxGap;
    /// The whole top of a watched leaderboard. Replace your copy with it. It arrives first, and again when a new period
    /// begins.
    "board.snapshot": boards::Event;
    /// The top of a watched leaderboard has changed. Add or replace the entries in `upsert`, drop the users in
    /// `remove`, and sort by `rank`.
    "board.delta": boards::Event;
    /// Some of the user's counts have changed, on any device or by the backend. Keep a count unless you have it from a
    /// higher `version`.
    "item.update": items::ItemEvent;
    /// The user's mailbox may have changed. Read it again with `mail.list`.
    "mail.update": items::ItemEvent;
    /// The user's quests may have changed. Read them again with `quest.list`.
    "quest.update": items::ItemEvent;
    /// The user's trades may have changed. Read them again with `trade.list`.
    "trade.update": items::ItemEvent;
    /// The user has joined a guild, has another role in it, or is no longer in one.
    "guild.update": session::UserEvent;
    /// The watched guild and its members. Replace your copy with it. Members who do not fit follow at once in
    /// `guild.delta`. It arrives first, and again whenever the user's guild changes.
    "guild.snapshot": guilds::RosterEvent;
    /// The watched guild has changed. Add or replace the members in `upsert`, and drop the users in `remove`.
    "guild.delta": guilds::RosterEvent;
}

/// Panics if the table and an enum of events disagree, which fails every test that reads the schema.
fn fields(event: &str, schema: Value, listed: &[&str]) -> Value {
    let Some(variants) = schema["oneOf"].as_array() else { return schema };
    let name = |variant: &Value| variant["properties"]["ev"]["const"].as_str().unwrap_or_default().to_owned();
    for name in variants.iter().map(name) {
        assert!(listed.contains(&&*name), "add {name} to the table of events");
    }
    let variant = variants.iter().find(|variant| name(variant) == event);
    variant.unwrap_or_else(|| panic!("the type of {event} has no such variant")).clone()
}
