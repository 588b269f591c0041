//! What moderators and the backend get, and how other features describe a sanction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::protocol::{Channel, User};

/// A mute or a ban that is in force.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sanction {
    /// Who is muted or banned.
    pub(super) user: User,
    /// The channel of a mute. Null for a ban, and for a mute in every channel.
    pub channel: Option<Channel>,
    /// Who imposed it.
    #[serde(deserialize_with = "User::or_server")]
    by: User,
    reason: Option<String>,
    /// When it was imposed.
    since: u64,
    /// When it ends. Null if it is permanent.
    pub until: Option<u64>,
    /// Whether it covers a guest's address.
    #[serde(default, serialize_with = "is_some")]
    #[schemars(with = "bool")]
    pub(super) address: Option<String>,
    /// When that guest was made. It is copied here because the ban may outlast the guest's record.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub(super) guest_since: Option<u64>,
}

fn is_some<S: Serializer>(digest: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bool(digest.is_some())
}

/// A page of the mutes or the bans that are in force, by user id.
#[derive(Serialize, JsonSchema)]
pub struct SanctionPage {
    pub(super) sanctions: Vec<Sanction>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}

/// The sanctions in force on one user.
pub struct ActiveSanctions {
    pub ban: Option<Sanction>,
    pub mutes: Vec<Sanction>,
}

impl ActiveSanctions {
    /// The name of a key or an operator is not for players, and may be an email address.
    pub(super) fn without_callers(mut self) -> Self {
        for sanction in self.ban.iter_mut().chain(&mut self.mutes).filter(|sanction| sanction.by.id.is_empty()) {
            sanction.by = User::server();
        }
        self
    }
}

/// Whether a user was banned at one moment.
#[derive(Clone, Copy, Serialize)]
pub struct BanReading {
    pub(super) is_banned: bool,
    /// In microseconds, by the clock of the user's shard.
    pub(super) read_at: u64,
}

/// A user has at most one sanction of each kind.
#[derive(Clone, Copy)]
pub enum SanctionKind<'a> {
    /// In one channel, or everywhere.
    Mute(Option<&'a Channel>),
    Ban,
}

impl SanctionKind<'_> {
    /// Its field in the user's Hash of sanctions.
    pub(super) fn field(self) -> String {
        match self {
            Self::Mute(None) => "mute".into(),
            Self::Mute(Some(channel)) => format!("mute {channel}"),
            Self::Ban => "ban".into(),
        }
    }
}

/// What a moderator decides about a new sanction.
pub struct Terms<'a> {
    pub by: &'a User,
    pub reason: Option<&'a str>,
    /// None for a permanent sanction.
    pub duration_ms: Option<u64>,
    /// Whether a guest's ban covers their address.
    pub address: bool,
    /// Whether to refuse the request if it would shorten a sanction that is in force.
    pub keep_longer: bool,
}
