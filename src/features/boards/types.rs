//! The requests, replies and events of boards.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use super::score::Score;
use crate::{
    config::{Keep, Order, Period, Submitters, Ties},
    delivery::{Delta, Row},
    protocol::{
        BoardName, Encoded, GuildLabel, UserId,
        input::{Int, Nonce, blank_is_none, optional_list},
    },
};

/// A leaderboard and its settings.
#[derive(Serialize, JsonSchema)]
pub struct BoardSummary {
    /// Its name or, in `patterns`, the pattern, such as `laps@*`.
    pub(super) board: String,
    pub(super) keep: Keep,
    pub(super) order: Order,
    pub(super) ties: Ties,
    pub(super) submit: Submitters,
    /// The rating that the board follows. Such a board takes no other scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub(super) rating: Option<String>,
    /// The current period.
    pub(super) period: Period,
}

/// Every leaderboard of the game, in order of name.
#[derive(Serialize, JsonSchema)]
pub struct BoardList {
    pub(super) boards: Vec<BoardSummary>,
    /// Each stands for the boards whose names have any text in place of its `*`.
    pub(super) patterns: Vec<BoardSummary>,
}

// The limits on its fields make 100 of these fit in one message.
/// A user's place on a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "BoardEntry")]
pub struct Entry {
    pub user: UserId,
    pub name: String,
    pub score: i64,
    /// 1 is the best. If the request named a guild or friends, this is the rank among them.
    pub rank: u64,
    /// Its place in the list, from 1. Only where ties share a rank, since `rank` then does not give the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "u64")]
    pub position: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub guild: Option<String>,
}

impl Row for Entry {
    fn id(&self) -> &str {
        &self.user
    }
}

/// Selects a board and one of its periods.
#[derive(Deserialize, JsonSchema)]
pub struct InPeriod {
    pub board: BoardName,
    /// `previous`, or a period's id. The current one by default.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub period: Option<String>,
}

/// Narrows a ranking to one guild.
#[derive(Deserialize, JsonSchema)]
pub struct InGuild {
    /// Ranks only the members of the guild with this id, or those whose scores the backend gave this label.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub guild: Option<GuildLabel>,
}

/// Asks for the entries above and below one user's.
#[derive(Deserialize, JsonSchema)]
pub struct Around {
    /// The caller by default.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub user: Option<UserId>,
    pub limit: Option<Int<1>>,
}

/// A range of scores, with both ends included. An end that is left out is open.
#[derive(Deserialize, JsonSchema)]
pub struct Range {
    pub min: Option<Score>,
    pub max: Option<Score>,
}

/// A page of a ranking, best first.
#[derive(Serialize, JsonSchema)]
pub struct BoardPage {
    /// The period's id.
    pub(super) period: String,
    /// How many entries all pages have together.
    pub(super) total: u64,
    pub(super) entries: Vec<Entry>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}

/// A page that goes to all who asked for it together.
pub type SharedPage = Arc<Encoded<BoardPage>>;

/// A user's entry with the entries above and below it.
#[derive(Serialize, JsonSchema)]
pub struct BoardNeighbours {
    /// The period's id.
    pub(super) period: String,
    /// How many entries the whole board has, or the guild.
    pub(super) total: u64,
    /// Null if the user has no score or is banned, and then there are no entries.
    pub(super) rank: Option<u64>,
    pub(super) entries: Vec<Entry>,
}

/// How many users have a score in a range.
#[derive(Serialize, JsonSchema)]
pub struct ScoreCount {
    /// The period's id.
    pub(super) period: String,
    pub(super) count: u64,
}

/// Starts live updates of a board's top entries.
#[derive(Deserialize, JsonSchema)]
pub struct WatchRequest {
    pub(super) board: BoardName,
    pub(super) limit: Option<Int<1>>,
}

/// Ends the live updates of a board.
#[derive(Deserialize, JsonSchema)]
pub struct UnwatchRequest {
    pub(super) board: BoardName,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event<'a> {
    #[serde(rename = "board.snapshot")]
    Snapshot { board: &'a str, period: &'a Period, entries: &'a [Arc<Entry>] },
    #[serde(rename = "board.delta")]
    Delta {
        board: &'a str,
        #[serde(flatten)]
        delta: Delta<'a, Entry>,
    },
}

/// A score for one user, which goes into the board's current period.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ScoreSubmission")]
pub struct Submission {
    pub(super) user: UserId,
    pub(super) score: Score,
    /// What the board shows; by default, the name under which the user last connected.
    pub(super) name: Option<String>,
    /// A label to rank the user under, in place of their guild; `""` for none. By default it stays as it is.
    #[serde(default, deserialize_with = "guild_or_blank")]
    #[schemars(with = "Option<GuildLabel>")]
    pub(super) guild: Option<String>,
    /// For a day, another score for this user and board with the same nonce changes nothing.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) nonce: Option<Nonce>,
}

/// A score that a player submits for themselves.
#[derive(Deserialize, JsonSchema)]
pub struct OwnScore {
    pub(super) board: BoardName,
    pub(super) score: Score,
}

fn guild_or_blank<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let guild = Option::<String>::deserialize(input)?;
    if let Some(name) = guild.as_ref().filter(|name| !name.is_empty()) {
        name.parse::<GuildLabel>().map_err(D::Error::custom)?;
    }
    Ok(guild)
}

/// Where a user stands after a score.
#[derive(Serialize, JsonSchema)]
pub struct Submitted {
    /// The id of the current period.
    pub(super) period: String,
    /// The user's entry. Null if the board is full of better ones, or the user is banned.
    pub(super) entry: Option<Entry>,
}

// A job stores it, so its JSON is part of the stored format.
/// One player's score on one board, as part of a match's result.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MatchScore {
    pub(super) board: BoardName,
    pub(super) user: UserId,
    pub(super) score: Score,
    /// What the board shows; by default, the name under which the user last connected.
    pub(super) name: Option<String>,
    /// A label to rank the user under, in place of their guild; `""` for none. By default it stays as it is.
    #[serde(default, deserialize_with = "guild_or_blank")]
    #[schemars(with = "Option<GuildLabel>")]
    pub(super) guild: Option<String>,
}

/// The scores in a match's result.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MatchScores {
    /// Posted if the match finishes, and once only. At most 100 for a board, and one for each user.
    #[serde(default, deserialize_with = "optional_list")]
    pub scores: Option<Vec<MatchScore>>,
}

/// The data of `board.ended`: the ranking with which a period ended.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FinalStandings {
    pub(super) board: String,
    pub(super) period: Period,
    /// How many users had a score. The API has those beyond `entries`, for as long as the period is kept.
    pub(super) total: u64,
    /// The first 100.
    pub(super) entries: Vec<Entry>,
}

/// A user's entry in one period of one board.
#[derive(Serialize, JsonSchema)]
pub struct ExportedScore {
    pub(super) board: String,
    /// The period's id.
    pub(super) period: String,
    pub(super) user: UserId,
    pub(super) name: String,
    pub(super) score: i64,
    /// 1 is the best. Null while the user is banned.
    pub(super) rank: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub(super) guild: Option<String>,
}
