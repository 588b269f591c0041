//! Leaderboards, for the backend.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::boards::{
        Around, AroundGuild, BoardList, BoardNeighbours, BoardPage, GuildStandings, InGuild, InPeriod, PatternBoards,
        Range, Score, ScoreCount, SharedPage, Submission, Submitted,
    },
    protocol::{
        BoardName, Empty, GuildLabel, Paging, PatternName, UserId,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "boards";
    /// List the boards
    get "/boards" [Read] => list_boards, "Each leaderboard and each pattern, with its current period";
    /// List a pattern's boards
    get "/board-patterns/{pattern}" [Read] => list_pattern, "A page of the boards that have scores in the period, by name";
    /// Submit a score
    post "/boards/{board}/scores" [Scores] => submit_score, "The user's entry after the score was applied";
    /// Read a board from the top
    get "/boards/{board}/scores" [Read] => list_scores, "A page of entries, best first";
    /// Read a user's rank, and those around it
    get "/boards/{board}/scores/{user}" [Read] => read_score, "The user's rank, and the entries around it";
    /// Remove a user's score
    delete "/boards/{board}/scores/{user}" [Scores] => remove_score, "The user has no score in that period";
    /// Rank a user among their friends
    get "/boards/{board}/friends/{user}" [Read] => list_friends_scores,
        "A page of the user's and their friends' entries, best first";
    /// Rank the guilds against each other
    get "/boards/{board}/guilds" [Read] => list_guild_scores, "A page of guilds, best first";
    /// Count the scores in a range
    get "/boards/{board}/count" [Read] => count_scores, "How many scores are in the range";
}

#[derive(Deserialize, JsonSchema)]
struct OnBoard {
    /// The leaderboard's name: one in the settings, or one that fits a pattern there.
    board: BoardName,
}

#[derive(Deserialize, JsonSchema)]
struct OfPattern {
    /// What stands before the `@`: `laps` for the pattern `laps@*`.
    pattern: PatternName,
}

#[derive(Deserialize, JsonSchema)]
struct UserOnBoard {
    /// The leaderboard's name: one in the settings, or one that fits a pattern there.
    board: BoardName,
    /// The user's id.
    user: UserId,
}

#[derive(Deserialize, JsonSchema)]
struct Period {
    /// Which period of the board: `previous`, or a period's id. The current period by default.
    #[serde(default, deserialize_with = "blank_is_none")]
    period: Option<String>,
}

impl Query<Period> {
    fn of(self, board: BoardName) -> InPeriod {
        InPeriod { board, period: self.0.period }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Guild {
    /// Rank only the members of the guild with this id, or the users whose scores were submitted with this label.
    #[serde(default, deserialize_with = "blank_is_none")]
    guild: Option<GuildLabel>,
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<String>,
    /// The most items to return: 20 by default. More than 100 counts as 100.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Span {
    /// How many entries to return, with the user's in the middle: 1 by default. More than 100 counts as 100.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Bounds {
    /// The lowest score to count.
    #[serde(default, deserialize_with = "score")]
    min: Option<Score>,
    /// The highest score to count.
    #[serde(default, deserialize_with = "score")]
    max: Option<Score>,
}

fn score<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Option<Score>, D::Error> {
    String::deserialize(text)?.parse().map(Some).map_err(serde::de::Error::custom)
}

async fn list_boards(node: State<Arc<Node>>) -> Answer<BoardList> {
    node.features.boards.list().await.map(Json)
}

async fn list_pattern(
    node: State<Arc<Node>>,
    Path(OfPattern { pattern }): Path<OfPattern>,
    Query(Period { period }): Query<Period>,
    Query(Page { cursor, limit }): Query<Page>,
) -> Answer<PatternBoards> {
    node.features.boards.of_pattern(&pattern, period.as_deref(), Paging { cursor, limit }).await.map(Json)
}

async fn submit_score(
    node: State<Arc<Node>>,
    Path(path): Path<OnBoard>,
    Key(key): Key,
    body: Body<Submission>,
) -> Answer<Submitted> {
    node.features.boards.submit(&path.board, body.fields()?, key).await.map(Json)
}

async fn list_scores(
    node: State<Arc<Node>>,
    Path(path): Path<OnBoard>,
    period: Query<Period>,
    Query(Guild { guild }): Query<Guild>,
    Query(Page { cursor, limit }): Query<Page>,
) -> Answer<SharedPage> {
    node.features.boards.top(period.of(path.board), InGuild { guild }, Paging { cursor, limit }).await.map(Json)
}

async fn list_guild_scores(
    node: State<Arc<Node>>,
    Path(path): Path<OnBoard>,
    period: Query<Period>,
    Query(around): Query<AroundGuild>,
    Query(Page { cursor, limit }): Query<Page>,
) -> Answer<GuildStandings> {
    let (features, paging) = (&node.features, Paging { cursor, limit });
    features.boards.among_guilds(&features.guilds, period.of(path.board), around, paging).await.map(Json)
}

async fn read_score(
    node: State<Arc<Node>>,
    Path(UserOnBoard { board, user }): Path<UserOnBoard>,
    period: Query<Period>,
    Query(Guild { guild }): Query<Guild>,
    Query(Span { limit }): Query<Span>,
) -> Answer<BoardNeighbours> {
    let around = Around { user: None, limit: limit.or(Some(Int(1))) };
    node.features.boards.around(&user, period.of(board), InGuild { guild }, around).await.map(Json)
}

async fn remove_score(
    node: State<Arc<Node>>,
    Path(path): Path<UserOnBoard>,
    Query(Period { period }): Query<Period>,
    Key(key): Key,
) -> Answer<Empty> {
    node.features.boards.remove(&path.board, &path.user, period.as_deref(), key).await.map(Json)
}

async fn list_friends_scores(
    node: State<Arc<Node>>,
    Path(UserOnBoard { board, user }): Path<UserOnBoard>,
    period: Query<Period>,
    Query(Page { cursor, limit }): Query<Page>,
) -> Answer<BoardPage> {
    node.features
        .boards
        .among_friends(&node.features.social.friendships, &user, period.of(board), Paging { cursor, limit })
        .await
        .map(Json)
}

async fn count_scores(
    node: State<Arc<Node>>,
    Path(path): Path<OnBoard>,
    period: Query<Period>,
    Query(Guild { guild }): Query<Guild>,
    Query(Bounds { min, max }): Query<Bounds>,
) -> Answer<ScoreCount> {
    node.features.boards.count(period.of(path.board), InGuild { guild }, Range { min, max }).await.map(Json)
}
