//! The scripts of inboxes. `lua/social/lib/inbox.lua` has the layout.

use serde::{Deserialize, Serialize};

use super::rules::UserScript;
use crate::{
    features::social::types::{InvitedRoom, InvitingGuild, Notice, Notified},
    protocol::{Cursor, Empty, RoomId, User, UserId},
    redis::{BatchScript, IdempotencyKey, KeyPrefix, PositionalScript, Redis, arguments, replies, script},
};

pub static ADD_ITEM: UserScript<AddItem, Notified> = script!("social/add_item");
pub static ACK_ITEM: UserScript<AckItem, Empty> = script!("social/ack_item");
pub static READ_INBOX: UserScript<ReadInbox, Contents> = script!("social/read_inbox");
/// Runs in the inbox's log.
pub static POLL_INBOX: BatchScript<PollInbox, InboxSummary> = script!("social/poll_inbox");
pub static CHECK_INVITATION: UserScript<CheckInvitation, Empty> = script!("social/check_invitation");
pub static DROP_INVITATIONS: PositionalScript<DropInvitations, ()> = script!("social/drop_invitations");
pub static NOTE_RECIPIENT: UserScript<NoteRecipient, Empty> = script!("social/note_recipient");
pub static LIST_RECIPIENTS: PositionalScript<UserId, Vec<Recipient>> = script!("social/list_recipients");
pub static ERASE_ITEMS: PositionalScript<EraseItems, ()> = script!("social/erase_items");

/// The log of a user's inbox, which is also the channel of its changes.
pub fn inbox_log(redis: &Redis, user: &UserId) -> KeyPrefix {
    redis.shard(user).child(format_args!("inbox:{user}:box"))
}

/// An item as it is stored. `lua/social/lib/friendship_update.lua` makes those of friendships.
#[derive(Serialize)]
#[serde(tag = "type")]
pub enum ItemBody<'a> {
    #[serde(rename = "notice")]
    Notice(Notice),
    #[serde(rename = "room.invite")]
    RoomInvitation { from: &'a User, room: InvitedRoom, expires: u64 },
    #[serde(rename = "party.invite")]
    PartyInvitation { from: &'a User, party: RoomId, expires: u64 },
    #[serde(rename = "guild.invite")]
    GuildInvitation { from: &'a User, guild: InvitingGuild, expires: u64 },
}

#[derive(Serialize)]
pub struct AddItem<'a> {
    /// An [`ItemBody`] as JSON text, which Lua stores without decoding it.
    pub body: String,
    /// None for the backend.
    pub sender: Option<&'a UserId>,
    pub nonce: Option<IdempotencyKey>,
}

#[derive(Serialize)]
pub struct AckItem {
    pub cursor: Cursor,
    pub keeps_earlier: bool,
}

#[derive(Serialize)]
pub struct ReadInbox {
    /// Bodies are wanted of the items after this one. By default, of all that are unacknowledged.
    pub after_seq: Option<u64>,
    pub max_bytes: usize,
}

#[derive(Deserialize)]
pub struct Contents {
    /// Everything up to here has been acknowledged.
    pub acked: Cursor,
    /// The position before the oldest item.
    pub start: Cursor,
    /// The position of the newest item that was ever added.
    pub head: Cursor,
    #[serde(default)]
    pub items: Vec<Item>,
}

#[derive(Deserialize)]
pub struct Item {
    pub cursor: Cursor,
    pub previous: Cursor,
    pub body: Option<String>,
}

#[derive(Serialize)]
pub struct CheckInvitation<'a> {
    pub sender: &'a UserId,
    pub adds_item: bool,
    pub nonce: Option<&'a IdempotencyKey>,
}

#[derive(Serialize)]
pub struct NoteRecipient<'a> {
    pub recipient: &'a UserId,
    /// Set if the item is somebody else's invitation to this room, whose name the user wrote.
    pub room: Option<&'a RoomId>,
}

arguments! {
    pub struct PollInbox {
        pub ttl_ms: u64,
    }

    pub struct DropInvitations<'a> {
        pub user: &'a UserId,
        pub group: &'a str,
    }

    pub struct EraseItems<'a> {
        pub recipient: &'a str,
        pub sender: &'a UserId,
        pub room: Option<&'a str>,
    }
}

replies! {
    /// Adding an item changes `head`, and removing one changes `len`.
    #[derive(Clone, Copy, PartialEq)]
    pub struct InboxSummary {
        pub head: Cursor,
        pub len: usize,
    }

    pub struct Recipient {
        pub user: String,
        pub room: Option<String>,
    }
}
