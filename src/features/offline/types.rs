//! What is counted, and the webhook event that is made of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    protocol::{User, UserId},
    webhooks::{EventData, EventType, Expiry, Storage},
};

const MAX_SENDERS: usize = 5;

pub(super) const USER_MISSED: EventType = EventType {
    name: "user.missed",
    storage: Storage::Job,
    is_result: false,
    expiry: Some(Expiry { after_ms: 3_600_000, reason: "a push notification would come over an hour late" }),
};

/// What can come for a player who is offline.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MissedKind {
    Whisper,
    Invitation,
    FriendRequest,
    Trade,
    Mail,
}

/// How many things of one kind have come from one sender.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MissedEntry {
    pub(super) kind: MissedKind,
    /// Null for mail, and once a player has about 50 of these entries.
    pub(super) sender: Option<UserId>,
    pub(super) count: u64,
}

/// How many things of each kind have come.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MissedCounts {
    whispers: u64,
    /// To a room, a party or a guild.
    invitations: u64,
    friend_requests: u64,
    /// Offers of a trade.
    trades: u64,
    /// Mail to everybody is not counted.
    mail: u64,
}

/// The data of `user.missed`: something has come for a player who is offline. It never has the text of a message.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UserMissed {
    /// The player who is offline.
    user: UserId,
    /// When the first of these things came, in Unix milliseconds.
    since: u64,
    counts: MissedCounts,
    /// Up to five of the players who sent them, the latest first.
    senders: Vec<User>,
}

impl UserMissed {
    pub(super) fn new(user: &UserId, since: u64) -> Self {
        Self { user: user.clone(), since, counts: MissedCounts::default(), senders: Vec::new() }
    }

    pub(super) fn add(&mut self, kind: MissedKind, count: u64, sender: Option<&User>) {
        *match kind {
            MissedKind::Whisper => &mut self.counts.whispers,
            MissedKind::Invitation => &mut self.counts.invitations,
            MissedKind::FriendRequest => &mut self.counts.friend_requests,
            MissedKind::Trade => &mut self.counts.trades,
            MissedKind::Mail => &mut self.counts.mail,
        } += count;
        let is_new = |sender: &&User| self.senders.iter().all(|listed| listed.id != sender.id);
        if let Some(sender) = sender.filter(is_new).filter(|_| self.senders.len() < MAX_SENDERS) {
            self.senders.push(sender.clone());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counts == MissedCounts::default()
    }
}

impl EventData for UserMissed {
    fn subject(&self) -> [String; 2] {
        [self.user.to_string(), self.since.to_string()]
    }
}
