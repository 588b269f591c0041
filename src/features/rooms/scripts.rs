//! The scripts in `lua/rooms`. All but `CODE` run in a bucket.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    matches::{Assignment, Backfill, Ending, MatchId, Offence, RosterEntry},
    room::Team,
    stored_fields::{RoomFields, Update},
    types::{AuthoredRoom, RoomPage},
};
use crate::{
    config::Score,
    features::{
        lobby::Hold,
        seats::{ActScript, BucketScript, Invite, JoinScript, KindScripts, NoFields, OnMember, SeatOp},
    },
    protocol::{ErrorReason, GuildId, JoinCode, ListedState, RatingName, RoomId, TeamName, UserId, input::Address},
    redis::{BatchScript, Each, IdempotencyKey, KeyPrefix, PositionalScript, Redis, arguments, replies, script},
};

pub static KIND: KindScripts = KindScripts {
    find: script!("rooms/find"),
    heartbeat: script!("rooms/heartbeat"),
    evict: script!("rooms/evict"),
    expel: script!("rooms/expel"),
    leave: script!("rooms/leave"),
    sweep: script!("rooms/sweep"),
};

pub static CREATE: JoinScript<Create> = script!("rooms/create");
pub static JOIN: JoinScript<Join> = script!("rooms/join");
pub static QUICK_JOIN: JoinScript<QuickJoin> = script!("rooms/quick_join");
pub static HOLD: BucketScript<Hold, Held> = script!("rooms/hold");
pub static CODE: BatchScript<CodeRequest, Option<RoomId>> = script!("rooms/code");

pub static UPDATE: ActScript<Update> = script!("rooms/update");
/// An update that stores nothing new, and so must not fail on a full Redis and cost a game server its room.
pub static RENEW: ActScript<Update> = script!("rooms/renew");
pub static SET_MEMBER: ActScript<SetMember> = script!("rooms/set_member");
pub static KICK: ActScript<OnMember> = script!("rooms/kick");
pub static TRANSFER: ActScript<OnMember> = script!("rooms/transfer");
pub static INVITE: ActScript<Invite> = script!("rooms/invite");
pub static CLOSE: ActScript<NoFields> = script!("rooms/close");

pub static START: ActScript<StartMatch> = script!("rooms/start");
pub static ASSIGN: ActScript<Assignment> = script!("rooms/assign");
pub static FINISH: ActScript<FinishMatch> = script!("rooms/finish");
pub static REPORT_PLAYERS: BucketScript<ReportPlayers, Reported> = script!("rooms/report_players");
pub static SET_BACKFILL: ActScript<Backfill> = script!("rooms/set_backfill");
pub static READ_ROSTER: BucketScript<OfMatch, Roster> = script!("rooms/read_roster");
pub static POST_RESULT: BucketScript<PostResult> = script!("rooms/post_result");
/// Takes the fields of the results to remove, and answers with some of the other results.
pub static READ_RESULTS: PositionalScript<Each<String>, Vec<String>> = script!("rooms/read_results");

pub static OPEN: BucketScript<Open> = script!("rooms/open");
pub static READ: BucketScript<Read> = script!("rooms/read");
pub static ALL: BucketScript<Page, RoomPage> = script!("rooms/all");
pub static NAMES: PositionalScript<NamesAfter, Vec<Named>> = script!("rooms/names");

pub static FIND_AUTHORED: AuthorScript = script!("rooms/authored");
pub static ERASE: AuthorScript = script!("rooms/erase");
pub static ERASE_ROOMLESS: AuthorScript = script!("rooms/erase_roomless");

/// A script that includes `rooms/lib/authored`.
pub type AuthorScript<Found = AuthoredRoom> = BucketScript<'static, ByAuthor<'static>, AuthorStep<Found>>;

pub const LEAVE_OP: SeatOp = op("rooms/leave");
pub const UPDATE_OP: SeatOp = op("rooms/update");
pub const SET_MEMBER_OP: SeatOp = op("rooms/set_member");
pub const KICK_OP: SeatOp = op("rooms/kick");
pub const TRANSFER_OP: SeatOp = op("rooms/transfer");
pub const INVITE_OP: SeatOp = op("rooms/invite");
pub const START_OP: SeatOp = op("rooms/start");
pub const FINISH_OP: SeatOp = op("rooms/finish");

const fn op(stored_name: &'static str) -> SeatOp {
    SeatOp { stored_name, noun: "room", not_member: ErrorReason::NotInRoom }
}

pub fn code_prefix(redis: &Redis, code: &JoinCode) -> KeyPrefix {
    redis.prefix(&format!("code:{}", code.as_str()))
}

/// The settings that rooms' Lua reads.
#[derive(Serialize)]
pub struct RoomRules<'a> {
    pub hold_ms: u64,
    pub start_timeout_ms: u64,
    pub match_max_ms: u64,
    pub score: &'a Score,
    pub webhook: bool,
    /// How many results may wait for the database in one bucket. None without a database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_results: Option<u64>,
}

/// What a script leaves for its node to do.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Effects {
    /// The bucket has events for the webhook.
    pub(super) has_events: bool,
    /// The bucket has results for the database.
    pub(super) has_results: bool,
    /// The bucket has results for players.
    pub(super) has_undelivered: bool,
    pub(super) charge: Option<Charge>,
    pub(super) endings: Vec<Ending>,
    pub(super) offences: Vec<Offence>,
    pub(super) substitutes: u64,
    /// Join codes to register again.
    pub(super) codes: Vec<CodeOfRoom>,
}

/// What a script has stored on a player's account.
#[derive(Deserialize)]
pub struct Charge {
    pub user: UserId,
    pub address: IpAddr,
    pub bytes: usize,
}

#[derive(Deserialize)]
pub struct CodeOfRoom {
    pub code: JoinCode,
    pub room: RoomId,
}

#[derive(Serialize)]
pub struct Create {
    pub create: RoomFields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guildmates: Option<Guildmates>,
}

/// The joiner's guild, and those of their party who are in it.
#[derive(Clone, Serialize)]
pub struct Guildmates {
    pub guild: GuildId,
    pub party: Vec<UserId>,
}

#[derive(Serialize)]
pub struct Open {
    pub create: RoomFields,
    pub nonce: Option<IdempotencyKey>,
}

#[derive(Serialize)]
pub struct Join<'a> {
    pub room: &'a RoomId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<JoinCode>,
    /// Its digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub spectate: bool,
    /// Only says whether the room would refuse them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_rehearsal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guildmates: Option<Guildmates>,
}

#[derive(Serialize)]
pub struct QuickJoin<'a> {
    pub candidates: Vec<&'a RoomId>,
    pub seen: u64,
    pub min_free: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ListedState>,
    /// From `Filter::canonical`.
    pub filter: &'a Value,
    pub create: Option<&'a RoomFields>,
}

#[derive(Deserialize)]
pub struct Held {
    pub held: Option<RoomId>,
}

#[derive(Serialize)]
pub struct SetMember {
    pub target: Option<UserId>,
    pub ready: Option<bool>,
    pub data: Option<String>,
    pub team: Option<TeamName>,
}

#[derive(Serialize)]
pub struct StartMatch {
    #[serde(rename = "match")]
    pub match_id: MatchId,
    pub address: Option<Address>,
    pub relay: bool,
}

#[derive(Serialize)]
pub struct FinishMatch {
    pub result: Option<String>,
    pub client_address: IpAddr,
    /// Set if the host's storage budget is spent. The script refuses, since only it can tell a repeat.
    pub storage_wait_ms: Option<u64>,
}

#[derive(Serialize)]
pub struct ReportPlayers {
    pub silent: Vec<UserId>,
    /// The rooms that some of them host.
    pub silent_hosts: Vec<RoomId>,
    pub may_judge: bool,
}

#[derive(Deserialize)]
pub struct Reported {
    /// The node's previous report was recent.
    pub was_live: bool,
    pub more: bool,
}

#[derive(Serialize)]
pub struct PostResult<'a> {
    pub group: &'a RoomId,
    #[serde(rename = "match")]
    pub match_id: &'a MatchId,
    pub result: Option<String>,
    #[serde(flatten)]
    pub ranking: Ranking,
    pub nonce: &'a Option<IdempotencyKey>,
}

/// `lua/rooms/post_result.lua` explains each.
#[derive(Default, Serialize)]
pub struct Ranking {
    pub ranks: Option<String>,
    pub stamp: Option<String>,
    pub rated: Option<String>,
    pub ratings: Option<String>,
}

#[derive(Serialize)]
pub struct OfMatch<'a> {
    pub group: &'a RoomId,
    #[serde(rename = "match")]
    pub match_id: &'a MatchId,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Roster {
    /// None if the match takes no result.
    pub stamp: Option<String>,
    pub roster: Vec<RosterEntry>,
    pub teams: Vec<Team>,
    pub rating: Option<RatingName>,
    /// Of a finished match whose ratings may not have moved yet: its `RatedMatch` as JSON, and when it began.
    pub rated: Option<String>,
    pub started: Option<u64>,
}

#[derive(Serialize)]
pub struct Read<'a> {
    pub group: &'a RoomId,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Page {
    After { after: Option<RoomId>, count: usize },
    Among { ids: Vec<RoomId>, count: usize },
}

#[derive(Serialize)]
pub struct ByAuthor<'a> {
    pub author: &'a UserId,
    pub needle: &'a str,
    pub after: Option<String>,
}

#[derive(Deserialize)]
pub struct AuthorStep<Found> {
    #[serde(default = "Vec::new")]
    pub rooms: Vec<Found>,
    /// Whether the bucket has matches whose rooms have ended.
    #[serde(default)]
    pub roomless: bool,
    pub next: Option<String>,
}

arguments! {
    pub struct CodeRequest {
        /// The room to which the code should lead from now on.
        pub room: Option<RoomId>,
        pub ttl_ms: u64,
    }

    pub struct NamesAfter {
        pub after: Option<RoomId>,
        pub count: usize,
    }
}

replies! {
    pub struct Named {
        pub id: RoomId,
        /// None if the room has gone.
        pub name: Option<String>,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_has_the_idempotency_key_that_earlier_versions_stored() {
        let key = LEAVE_OP.key(&"ada".parse().unwrap(), &Some("n1".parse().unwrap())).unwrap();
        assert_eq!(key.digest, "2b2c1b1658ee9ec1bfa3d03376a5cc63");
    }
}
