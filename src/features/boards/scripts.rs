//! The scripts in `lua/boards`. `lua/boards/lib/board.lua` has the layout.

use std::collections::BTreeMap;

use redis::{Cmd, FromRedisValue, ParsingError, Value};
use serde::{Deserialize, Serialize};

use super::score::{Score, SortKey, from_text};
use crate::{
    config::{Keep, Order, Period, board_table},
    features::sanctions::BanReading,
    protocol::{Empty, GuildLabel, UserId},
    redis::{Arguments, Each, IdempotencyKey, KeyPrefix, PositionalScript, Redis, Script, arguments, script},
};

pub const REGISTER_TAG: &str = "boards";

/// A pattern's boards have the pattern's.
pub fn board_tag(board: &str) -> String {
    format!("l:{}", board_table(board))
}

pub fn board_partition(redis: &Redis, board: &str) -> KeyPrefix {
    redis.partition(&board_tag(board))
}

pub fn register_prefix(redis: &Redis) -> KeyPrefix {
    redis.partition(REGISTER_TAG)
}

pub type BoardScript<Request, Reply> = Script<OnBoard<Request>, Reply>;
/// A script that may run only in the current period.
pub type CurrentScript<Request, Reply> = BoardScript<InCurrent<Request>, IfCurrent<Reply>>;
/// A script that goes through one user's entries. On a pattern it may take several calls.
pub type UserScript<Request> = BoardScript<FromCursor<Request>, Visited>;

pub static PAGE: BoardScript<ReadPage, Page> = script!("boards/page");
pub static READ_USERS: BoardScript<ReadUsers, Rows> = script!("boards/read_users");
pub static COUNT: BoardScript<Count, Counted> = script!("boards/count");
pub static OF_USER: UserScript<OfUser> = script!("boards/of_user");
pub static RENAME: UserScript<Rename> = script!("boards/rename");
pub static ERASE: UserScript<OfUser> = script!("boards/erase");
pub static REMOVE: BoardScript<Remove, Empty> = script!("boards/remove");
pub static SUBMIT: CurrentScript<Submit, Stored> = script!("boards/submit");
pub static ROLL_OVER: CurrentScript<RollOverStep, RolledOver> = script!("boards/roll_over");
/// Answers with every board that any node has registered.
pub static REGISTER: PositionalScript<Each<Registration>, BTreeMap<String, Order>> = script!("boards/register");

#[derive(Serialize)]
pub struct OnBoard<Request> {
    /// Whether the highest score ranks first.
    pub descending: bool,
    pub shares_ranks: bool,
    /// Only for one of a pattern's boards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
    #[serde(flatten)]
    pub request: Request,
}

#[derive(Clone, Serialize)]
pub struct FromCursor<Request> {
    pub cursor: Option<EntryCursor>,
    #[serde(flatten)]
    pub request: Request,
}

/// The last of a user's entries that a call has visited.
#[derive(Clone, Serialize, Deserialize)]
pub struct EntryCursor {
    period: String,
    board: String,
}

#[derive(Deserialize)]
pub struct Visited {
    #[serde(default)]
    pub rows: Vec<Row>,
    /// None at the end.
    pub cursor: Option<EntryCursor>,
}

#[derive(Serialize)]
pub struct InCurrent<Request> {
    /// The period that this node takes to be the current one.
    pub current: Period,
    #[serde(flatten)]
    pub request: Request,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum IfCurrent<Reply> {
    /// Nothing was done, because Redis's clock is in another period.
    WrongPeriod {
        now: u64,
    },
    Done(Reply),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct SelectedPeriod {
    /// Its id.
    pub period: String,
    /// Whether the caller gave the id, which then must be that of a period that is kept.
    pub named: bool,
}

/// An entry as scripts give it.
#[derive(Deserialize)]
pub struct Row {
    pub user: UserId,
    /// Empty if it was not known when the user scored.
    pub name: String,
    #[serde(deserialize_with = "from_text")]
    pub score: i64,
    #[serde(deserialize_with = "from_text")]
    stamp: i64,
    /// 0 where the script gives none.
    #[serde(default)]
    pub rank: u64,
    pub position: Option<u64>,
    pub guild: Option<String>,
    /// Only from [`OF_USER`], as is the period.
    #[serde(default)]
    pub board: String,
    #[serde(default)]
    pub period: String,
}

impl Row {
    pub fn sort_key(&self) -> SortKey {
        SortKey { score: self.score, stamp: self.stamp }
    }
}

#[derive(Deserialize)]
pub struct Rows {
    #[serde(default)]
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct ReadPage<'a> {
    #[serde(flatten)]
    pub within: &'a SelectedPeriod,
    pub guild: Option<&'a GuildLabel>,
    pub count: usize,
    /// With neither this nor `around`, the page starts at the top.
    pub after: Option<After>,
    pub around: Option<&'a UserId>,
}

#[derive(Serialize)]
pub struct After {
    /// In digits, because Lua writes only 14 of a number's.
    score: String,
    stamp: i64,
}

impl From<SortKey> for After {
    fn from(SortKey { score, stamp }: SortKey) -> Self {
        Self { score: score.to_string(), stamp }
    }
}

#[derive(Deserialize)]
pub struct Page {
    /// It changes whenever the top of the board does.
    pub version: u64,
    pub total: u64,
    #[serde(default)]
    pub rows: Vec<Row>,
    pub has_more: bool,
    /// That of the user in `around`, if they have a score.
    pub rank: Option<u64>,
}

#[derive(Serialize)]
pub struct ReadUsers<'a> {
    #[serde(flatten)]
    pub within: &'a SelectedPeriod,
    pub users: &'a [UserId],
}

#[derive(Serialize)]
pub struct Count<'a> {
    #[serde(flatten)]
    pub within: &'a SelectedPeriod,
    pub guild: Option<GuildLabel>,
    pub min: Option<Score>,
    pub max: Option<Score>,
}

#[derive(Deserialize)]
pub struct Counted {
    pub count: u64,
}

#[derive(Clone, Serialize)]
pub struct OfUser<'a> {
    pub user: &'a UserId,
}

#[derive(Clone, Serialize)]
pub struct Rename<'a> {
    pub user: &'a UserId,
    pub name: &'a str,
    pub former: &'a str,
}

#[derive(Clone, Serialize)]
pub struct Remove<'a> {
    pub user: &'a UserId,
    #[serde(flatten)]
    pub within: &'a SelectedPeriod,
    pub nonce: Option<&'a IdempotencyKey>,
}

#[derive(Clone, Serialize)]
pub struct Submit<'a> {
    /// At least one, and at most one for each user.
    pub scores: &'a [NewScore<'a>],
    pub keep: Keep,
    pub max_entries: u64,
    pub on_overflow: OnOverflow,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<PlayerLimits>,
    pub nonce: Option<&'a IdempotencyKey>,
}

/// How many of a pattern's boards players can make, and one of them can be on.
#[derive(Clone, Copy, Serialize)]
pub struct PlayerLimits {
    pub boards: u64,
    pub per_player: u64,
}

#[derive(Serialize)]
pub struct NewScore<'a> {
    pub user: UserId,
    pub score: Score,
    /// Empty if it is not known.
    pub name: String,
    /// Whether the name is the user's own, and so changes when theirs does.
    pub follows: bool,
    pub guild: Option<&'a str>,
    /// Counts only where `guild` is None. Empty for a user who is in no guild.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_guild: Option<String>,
    /// For a rating, when it took this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<u64>,
    /// None for a player's own score, since a banned player is not connected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ban: Option<BanReading>,
}

/// What becomes of a sum that would be too large to rank exactly.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnOverflow {
    /// The request is refused.
    Refuse,
    /// As `Refuse`, but at half of that size. A player who filled their sum could have the backend's results refused.
    RefuseAtHalf,
    /// The request is refused, and stores nothing even if every sum fits.
    CheckOnly,
    /// That score is left out.
    Skip,
}

#[derive(Deserialize)]
pub struct Stored {
    /// The first user's.
    pub entry: Option<Row>,
    #[serde(default)]
    pub skipped: Vec<UserId>,
}

#[derive(Clone, Serialize)]
pub struct RollOverStep<'a> {
    pub past_periods: u64,
    /// A period whose final standings have now been sent.
    pub reported: Option<&'a str>,
    /// Those of a pattern's boards have been sent only as far as this one.
    pub through: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(tag = "step", rename_all = "lowercase")]
pub enum RolledOver {
    /// This period is over, and its final standings have yet to be sent.
    Report {
        id: String,
        starts: u64,
        /// The next of a pattern's boards to report.
        #[serde(default)]
        boards: Vec<String>,
    },
    /// Part of a period that is too old was deleted.
    Deleted,
    Finished,
}

arguments! {
    pub struct Registration {
        pub board: String,
        pub order: Order,
    }
}

const HIGHEST: &str = "highest";
const LOWEST: &str = "lowest";

impl Arguments for Order {
    fn write(&self, out: &mut Cmd) {
        out.arg(if *self == Self::Highest { HIGHEST } else { LOWEST });
    }
}

impl FromRedisValue for Order {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        Ok(if String::from_redis_value(value)? == HIGHEST { Self::Highest } else { Self::Lowest })
    }
}
