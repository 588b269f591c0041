//! The requests, replies and events of guilds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{
    Code, Error, ErrorReason, GuildId, GuildRole, SearchText, User, UserId,
    input::{GuildName, GuildNotice, GuildTag, Json, Object, blank_is_none},
};

pub(super) type Meta = Object<Json<1024>>;

/// Who can join a guild: anybody, those whom an officer accepts, or only those who are invited.
#[derive(
    Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::EnumString, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum JoinRule {
    #[default]
    Open,
    Apply,
    Invite,
}

/// A guild.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Guild {
    /// Its chat is the channel `guild:<id>`.
    pub(super) id: GuildId,
    pub(super) name: String,
    /// Empty if it has none.
    pub(super) tag: String,
    pub(super) join: JoinRule,
    /// The game's own values, such as an emblem.
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub(super) meta: Value,
    pub(super) leader: UserId,
    /// How many members it has.
    pub(super) members: u64,
    pub(super) max_members: u64,
    /// In Unix milliseconds.
    pub(super) created: u64,
    /// Null for a player who is not a member.
    pub(super) notice: Option<String>,
    /// How many players have applied. Null for a player who is not a member.
    pub(super) applications: Option<u64>,
}

impl Guild {
    pub(super) fn for_outsider(self) -> Self {
        Self { notice: None, applications: None, ..self }
    }
}

/// A member of a guild. One who hides from the caller looks offline.
#[derive(PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "GuildMember")]
pub struct Member {
    pub(super) id: UserId,
    pub(super) name: String,
    pub(super) role: GuildRole,
    pub(super) online: bool,
    /// When they were last online, in Unix milliseconds. Null while they are online, or if that is not known.
    pub(super) last_seen: Option<u64>,
    /// The id of the room in which they can be joined.
    pub(super) room: Option<String>,
    /// When they joined the guild.
    pub(super) joined: u64,
    /// When an officer's mute ends. It may have passed.
    pub(super) muted_until: Option<u64>,
}

/// A guild to create.
#[derive(Deserialize, JsonSchema)]
pub struct NewGuild {
    /// At most 32 characters. It must not look like another guild's.
    pub(super) name: GuildName,
    /// At most 6 characters.
    pub(super) tag: Option<GuildTag>,
    /// At most 500 characters, which only members see.
    pub(super) notice: Option<GuildNotice>,
    /// An object of at most 1 KiB, which everybody sees.
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub(super) meta: Option<Meta>,
    /// `open` by default.
    pub(super) join: Option<JoinRule>,
}

/// Changes to a guild. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct GuildChanges {
    pub(super) name: Option<GuildName>,
    pub(super) tag: Option<GuildTag>,
    /// The only field that an officer may change.
    pub(super) notice: Option<GuildNotice>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub(super) meta: Option<Meta>,
    pub(super) join: Option<JoinRule>,
}

/// Names a guild.
#[derive(Deserialize, JsonSchema)]
pub struct OfGuild {
    /// The guild's id.
    pub guild: GuildId,
}

/// Names a guild, or leaves it to be the caller's.
#[derive(Deserialize, JsonSchema)]
pub struct AnyGuild {
    /// The caller's own by default.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) guild: Option<GuildId>,
}

/// A member's new role.
#[derive(Deserialize, JsonSchema)]
pub struct NewRole {
    /// `leader` hands the guild over, and makes the former leader an officer.
    pub role: GuildRole,
}

/// What to look for among the guilds.
#[derive(Deserialize, JsonSchema)]
pub struct GuildSearch {
    /// Part of a name, a whole tag or an id, in any letter case. Without it, every guild is listed.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) name: Option<SearchText>,
}

/// A guild after a request.
#[derive(Serialize, JsonSchema)]
pub struct GuildAnswer {
    pub(super) guild: Guild,
}

/// A guild, and the user's role in it.
#[derive(Default, Serialize, JsonSchema)]
pub struct FoundGuild {
    /// Null if the user is in no guild, and the request named none.
    pub(super) guild: Option<Guild>,
    /// Null unless the user is a member.
    pub(super) role: Option<GuildRole>,
}

/// Whether a player is now a `member` of a guild, or has only `applied`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GuildJoinState {
    Member,
    Applied,
}

/// What a request to join a guild has led to.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GuildJoined {
    pub(super) state: GuildJoinState,
}

/// A page of guilds, in order of name.
#[derive(Serialize, JsonSchema)]
pub struct GuildPage {
    pub(super) guilds: Vec<Guild>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// A page of a guild's members, in order of id.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "GuildMemberPage")]
pub struct MemberPage {
    pub(super) members: Vec<Member>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// Whether a player has asked to join a guild, or the guild has asked the player.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "GuildRequestKind")]
pub enum RequestKind {
    Application,
    Invitation,
}

/// An application to a guild, or an invitation from one.
#[derive(Serialize, JsonSchema)]
pub struct GuildRequest {
    pub(super) kind: RequestKind,
    pub(super) guild: GuildId,
    pub(super) guild_name: String,
    /// Who would join.
    pub(super) user: User,
    /// When it was made, in Unix milliseconds.
    pub(super) ts: u64,
    pub(super) expires: u64,
}

/// A page of open applications and invitations.
#[derive(Serialize, JsonSchema)]
pub struct GuildRequestPage {
    pub(super) requests: Vec<GuildRequest>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// What has happened in a guild. Later versions may add more.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "GuildAction")]
pub enum Action {
    Created,
    Renamed,
    Updated,
    NoticeSet,
    Invited,
    Declined,
    Joined,
    Left,
    Kicked,
    RoleSet,
    Muted,
    Unmuted,
    MessageDeleted,
    Disbanded,
}

/// An entry in a guild's log.
#[derive(Serialize, JsonSchema)]
pub struct GuildLogEntry {
    pub(super) guild: GuildId,
    /// Counts the guild's entries from 1.
    pub(super) number: u64,
    /// In Unix milliseconds.
    pub(super) ts: u64,
    pub(super) action: Action,
    /// Who did it. Null for the backend, for lobbyd itself, and for a user who has been erased.
    pub(super) by: Option<User>,
    /// Whom it was done to.
    pub(super) user: Option<User>,
    /// The new role, for `role_set`.
    pub(super) role: Option<GuildRole>,
    /// The end of a mute.
    pub(super) until: Option<u64>,
    pub(super) reason: Option<String>,
}

/// A page of a guild's log, newest first.
#[derive(Serialize, JsonSchema)]
pub struct GuildLogPage {
    pub(super) entries: Vec<GuildLogEntry>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum RosterEvent<'a> {
    #[serde(rename = "guild.snapshot")]
    Snapshot {
        /// Null while the user is in no guild.
        guild: Option<&'a Guild>,
        members: &'a [&'a Member],
    },
    #[serde(rename = "guild.delta")]
    Delta {
        /// Null unless the guild itself has changed.
        guild: Option<&'a Guild>,
        upsert: &'a [&'a Member],
        remove: &'a [UserId],
    },
}

pub(super) fn no_such_guild() -> Error {
    Code::NotFound.because("guild: there is no such guild").reason(ErrorReason::NoSuchGuild)
}

pub(super) fn not_in_guild() -> Error {
    Code::NotFound.because("you are in no guild").reason(ErrorReason::NotInGuild)
}

pub(super) fn role_too_low(cause: &'static str) -> Error {
    Code::Forbidden.because(cause).reason(ErrorReason::GuildRoleTooLow)
}
