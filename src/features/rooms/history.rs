//! Reads past matches from the tables that `results` writes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    str::FromStr,
};

use schemars::JsonSchema;
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{
    matches::MatchId,
    results::{MATCH_PLAYERS, MATCHES, rating_change},
    service::Rooms,
};
use crate::{
    config::Rating,
    database::{Connection, Row, Table, Value, text, user, values},
    features::ratings::RatingChange,
    protocol::{Bucket, Code, Error, ErrorReason, MAX_MESSAGE_BYTES, Paging, Result, User, UserId, fitting},
    redis::Quota,
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 100;
/// Leaves room for a match's other fields, and for the page around it.
const MAX_PLAYERS_BYTES: usize = MAX_MESSAGE_BYTES - 6144;
const MAX_MATCH_BYTES: usize = MAX_MESSAGE_BYTES - 3072;
/// A page of large matches reads thousands of rows, on connections that saves need too.
const PAGES: Quota = Quota {
    name: "history_pages",
    limit: 60,
    window_ms: 60_000,
    reason: ErrorReason::TooManyRequests,
    exceeded: "you have read too many pages of past matches in the last minute",
};

/// The columns of `users` that matter here.
static NAMES: Table = Table { name: "users", columns: &[user("user_id"), text("name")], primary_key: 1 };

/// A page of past matches, newest first.
#[derive(Serialize, JsonSchema)]
pub struct MatchPage {
    matches: Vec<PastMatch>,
    /// The `cursor` for the next page. Null at the end.
    next: Option<String>,
}

/// A match that the backend finished, or whose host gave a result.
#[derive(Serialize, JsonSchema)]
pub struct PastMatch {
    #[serde(rename = "match")]
    match_id: String,
    room: String,
    bucket: String,
    /// The queue that chose its players. Null for any other match, such as a rematch.
    queue: Option<String>,
    region: Option<String>,
    /// The name of the rating that it moved. Null if it was not rated.
    rating: Option<String>,
    /// When it began, in Unix milliseconds.
    started: Option<i64>,
    /// When its result was given, in Unix milliseconds.
    finished: i64,
    /// The JSON that the backend gave, or null.
    result: serde_json::Value,
    /// The JSON that its host gave, or null. A modified client can claim anything.
    host_result: serde_json::Value,
    /// Each team's place. Null if the backend gave none, and in a free-for-all, where only players have places.
    ranks: Option<BTreeMap<String, u64>>,
    /// In order of place. A player who has been erased is missing.
    players: Vec<PastPlayer>,
    /// True if the results, and perhaps some players, were left out so that the page fits in one message.
    abridged: bool,
}

/// A player of a past match.
#[derive(Serialize, JsonSchema)]
pub struct PastPlayer {
    id: UserId,
    /// Their present name.
    name: String,
    team: Option<String>,
    role: Option<String>,
    /// Their team's place, or their own in a free-for-all. 1 is the best.
    place: Option<i64>,
    /// Whether they left, were removed or lost their seat before the end.
    left: bool,
    /// Whether their leaving counted as desertion.
    deserted: bool,
    /// Whether a queue put them into the match after it had begun.
    substitute: bool,
    /// Null if the match was not rated. Of a private rating, a player sees only their own.
    rating: Option<RatingChange>,
}

/// A page's cursor: the `finished` and the id of the last match before it.
struct Position(i64, String);

impl FromStr for Position {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (finished, id) = text.split_once(':').ok_or(())?;
        Ok(Self(finished.parse().map_err(drop)?, id.into()))
    }
}

impl Rooms {
    /// A player's own matches.
    pub async fn history(&self, user: &UserId, paging: Paging) -> Result<MatchPage> {
        self.context.quotas.take(&PAGES, user).await?;
        let paging = paging.within(DEFAULT_LIMIT, MAX_LIMIT);
        let mut matches = self.search_matches(Some(user), None, &paging).await?;
        for PastMatch { rating, players, .. } in &mut matches {
            if rating.as_ref().is_some_and(|rating| Rating::is_private(&self.context.config.ratings, rating)) {
                players.iter_mut().filter(|player| player.id != *user).for_each(|player| player.rating = None);
            }
        }
        Ok(page(matches, Some(user), &paging))
    }

    /// For the backend.
    pub async fn past_matches(
        &self,
        user: Option<&UserId>,
        bucket: Option<&Bucket>,
        paging: Paging,
    ) -> Result<MatchPage> {
        let paging = paging.within(DEFAULT_LIMIT, MAX_LIMIT);
        Ok(page(self.search_matches(user, bucket, &paging).await?, user, &paging))
    }

    pub async fn past_match(&self, id: &MatchId) -> Result<PastMatch> {
        let unknown = || Code::NotFound.because("id: no such match is on record").reason(ErrorReason::NoSuchMatch);
        let mut connection = self.context.database()?.connect().await?;
        read(&mut connection, &[values![&**id]]).await?.pop().ok_or_else(unknown)
    }

    /// One more than the page holds, which shows whether it is the last.
    async fn search_matches(
        &self,
        user: Option<&UserId>,
        bucket: Option<&Bucket>,
        paging: &Paging,
    ) -> Result<Vec<PastMatch>> {
        let Position(finished, id) = paging.parsed()?.unwrap_or(Position(i64::MAX, String::new()));
        let (table, condition) = match (user, bucket) {
            (None, None) => ("matches", "true"),
            (None, Some(_)) => ("matches", "bucket = $4"),
            (Some(_), None) => ("match_players", "user_id = $4"),
            (Some(_), Some(_)) => (
                "match_players",
                "user_id = $4 AND $5 = (SELECT bucket FROM matches WHERE matches.match_id = match_players.match_id)",
            ),
        };
        let query = format!(
            "SELECT match_id FROM {table} WHERE (finished_at, match_id) < ($1, $2) AND {condition} \
             ORDER BY finished_at DESC, match_id DESC LIMIT $3"
        );
        let mut given = values![finished, id, paging.size() as u64 + 1];
        given.extend(user.map(Value::from));
        given.extend(bucket.map(|bucket| Value::from(&**bucket)));
        let mut connection = self.context.database()?.connect().await?;
        let found = connection.fetch::<(String,)>(AssertSqlSafe(query), given).await?;
        let ids: Vec<Row> = found.into_iter().map(|(id,)| values![id]).collect();
        read(&mut connection, &ids).await
    }
}

fn page(mut matches: Vec<PastMatch>, user: Option<&UserId>, paging: &Paging) -> MatchPage {
    matches.iter_mut().for_each(|one| one.abridge(user));
    let (matches, next) = paging.cut(matches, |last| format!("{}:{}", last.finished, last.match_id));
    MatchPage { matches, next }
}

/// Newest first.
async fn read(connection: &mut Connection, ids: &[Row]) -> Result<Vec<PastMatch>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let rows = connection.select(&MATCHES, 1, ids).await?;
    let rosters = connection.select(&MATCH_PLAYERS, 1, ids).await?;
    let users = Vec::from_iter(rosters.iter().map(|row| &row[1..2]).collect::<BTreeSet<_>>());
    let names = connection.select(&NAMES, 1, &users).await?;

    let names: BTreeMap<_, _> = names.iter().map(|row| (&row[0], row[1].as_str())).collect();
    let mut players = BTreeMap::<_, Vec<_>>::new();
    for row in &rosters {
        let name = names.get(&row[1]).copied().flatten().unwrap_or_default();
        players.entry(&row[0]).or_default().push(PastPlayer::new(&Cells(&MATCH_PLAYERS, row), name)?);
    }
    let whole = |row: &Row| PastMatch::new(&Cells(&MATCHES, row), players.remove(&row[0]).unwrap_or_default());
    let mut matches: Vec<_> = rows.iter().map(whole).collect();
    matches.sort_by_cached_key(|one| Reverse((one.finished, one.match_id.clone())));
    Ok(matches)
}

/// A row of a table, read by its columns' names.
struct Cells<'a>(&'a Table, &'a Row);

impl Cells<'_> {
    fn text(&self, column: &str) -> Option<String> {
        self.1[self.0.position(column)?].as_str().map(String::from)
    }

    fn integer(&self, column: &str) -> Option<i64> {
        self.1[self.0.position(column)?].as_i64()
    }

    fn json<T: serde::de::DeserializeOwned + Default>(&self, column: &str) -> T {
        self.text(column).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }
}

impl PastMatch {
    fn new(row: &Cells, mut players: Vec<PastPlayer>) -> Self {
        players.sort_by_cached_key(|player| (player.place.unwrap_or(i64::MAX), player.team.clone()));
        Self {
            match_id: row.text("match_id").unwrap_or_default(),
            room: row.text("room_id").unwrap_or_default(),
            bucket: row.text("bucket").unwrap_or_default(),
            queue: row.text("queue"),
            region: row.text("region"),
            rating: row.text("rating"),
            started: row.integer("started_at"),
            finished: row.integer("finished_at").unwrap_or_default(),
            result: row.json("result"),
            host_result: row.json("host_result"),
            ranks: row.json("ranks"),
            players,
            abridged: false,
        }
    }

    /// A match that is larger than a page would hide all those before it. `user` stays among its players.
    fn abridge(&mut self, user: Option<&UserId>) {
        if fitting(std::slice::from_ref(self), MAX_MATCH_BYTES) == 1 {
            return;
        }
        (self.result, self.host_result, self.abridged) = (serde_json::Value::Null, serde_json::Value::Null, true);
        let mut others = fitting(&self.players, MAX_PLAYERS_BYTES);
        self.players.retain(|player| {
            let fits = others > 0;
            others = others.saturating_sub(1);
            fits || Some(&player.id) == user
        });
    }
}

impl PastPlayer {
    fn new(row: &Cells, name: &str) -> Result<Self> {
        let id: UserId = row.text("user_id").unwrap_or_default().parse().map_err(Error::internal)?;
        Ok(Self {
            name: User::new(id.clone(), name).name.to_string(),
            id,
            team: row.text("team"),
            role: row.text("role"),
            place: row.integer("place"),
            left: row.integer("has_left") == Some(1),
            deserted: row.integer("is_deserter") == Some(1),
            substitute: row.integer("is_substitute") == Some(1),
            rating: rating_change(row.integer("rating_before"), row.integer("rating_after")),
        })
    }
}
