//! Keeps the results of the backend and of hosts in the database, for `history` and the studio to query.
//!
//! The script that takes a result also stores it in the room's bucket, so the request does not wait for the database.
//! The node then writes it. If that fails or the node dies, each sweep of the bucket reminds a node of it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::scripts::READ_RESULTS;
use crate::{
    config::Game,
    context::Context,
    database::{Connection, Database, Row, Table, integer, text, user, values},
    features::{
        accounts::LINKS,
        ratings::{RatedMatch, RatingChange},
        rewards::{MatchPlayer, count_matches},
        seats::Buckets,
    },
    personal_data::Export,
    protocol::{Bucket, Result, RoomId, UserId},
    redis::{Each, decode, embedded},
    runtime::{DirtySet, Importance},
};

/// Lets results gather, so that a busy node writes many in each transaction.
const PAUSE: Duration = Duration::from_millis(100);
const PRUNE_INTERVAL: Duration = Duration::from_secs(30);
const BUCKETS_AT_ONCE: usize = 16;
const MATCHES_PER_TRANSACTION: usize = 100;
/// Held while results are written and while players are erased or linked, so that neither misses the other.
const LOCK: &str = "match_players";

pub static MATCHES: Table = Table {
    name: "matches",
    columns: &[
        text("match_id"),
        text("room_id"),
        text("bucket"),
        integer("started_at"),
        integer("finished_at"),
        integer("is_late"),
        text("result"),
        user("host_id"),
        text("host_result"),
        text("queue"),
        text("region"),
        text("rating"),
        text("ranks"),
    ],
    primary_key: 1,
};

pub static MATCH_PLAYERS: Table = Table {
    name: "match_players",
    columns: &[
        text("match_id"),
        user("user_id"),
        text("team"),
        integer("has_left"),
        integer("finished_at"),
        text("role"),
        integer("place"),
        integer("is_deserter"),
        integer("is_substitute"),
        integer("rating_before"),
        integer("rating_after"),
    ],
    primary_key: 2,
};

/// As `lua/rooms/lib/result_log.lua` stores it.
#[derive(Deserialize)]
struct WaitingResult {
    id: String,
    room: RoomId,
    /// None for a match that an older node began.
    started: Option<i64>,
    finished: i64,
    late: bool,
    result: Option<String>,
    /// Who wrote `result`, if the backend did not.
    host: Option<String>,
    #[serde(default)]
    players: Vec<Player>,
    queue: Option<String>,
    region: Option<String>,
    /// Places by team, or by player in a free-for-all.
    #[serde(default, deserialize_with = "embedded")]
    ranks: Option<BTreeMap<String, i64>>,
    #[serde(default, deserialize_with = "embedded")]
    rated: Option<RatedMatch>,
}

impl WaitingResult {
    /// Its field in the bucket's Hash.
    fn field(&self) -> String {
        if self.host.is_some() { format!("{}:host", self.id) } else { self.id.clone() }
    }

    /// None in a free-for-all, whose ranks have players' ids, which an erasure would miss.
    fn team_ranks(&self) -> Option<&BTreeMap<String, i64>> {
        self.ranks.as_ref().filter(|_| self.players.iter().any(|player| player.team != self.players[0].team))
    }

    fn place(&self, player: &Player) -> Option<i64> {
        match self.team_ranks() {
            Some(ranks) => ranks.get(player.team.as_ref()?).copied(),
            None => self.ranks.as_ref()?.get(&*player.id).copied(),
        }
    }

    fn players_for_quests(&self, fates: &Fates) -> Vec<MatchPlayer> {
        let for_quests = |player: &Player| MatchPlayer {
            user: fates.owner(&player.id, self).and_then(|owner| owner.parse().ok()),
            place: self.place(player),
            is_deserter: player.deserted,
        };
        self.players.iter().map(for_quests).collect()
    }

    /// `owner` gives the id under which a player's row goes, or None to leave them out.
    fn player_rows(&self, owner: impl Fn(&str) -> Option<String>) -> Vec<Row> {
        let changes = self.rated.as_ref().map(RatedMatch::shown).unwrap_or_default();
        let row = |player @ Player { id, team, left, role, deserted, substitute }: &Player| {
            let (before, after) = changes.get(id).map(|it| (i64::from(it.before), i64::from(it.after))).unzip();
            let mut row = values![&self.id, owner(id)?, team.clone(), *left, self.finished];
            row.extend(values![role.clone(), self.place(player), *deserted, *substitute, before, after]);
            Some(row)
        };
        self.players.iter().filter_map(row).collect()
    }
}

#[derive(Deserialize)]
struct Player {
    id: UserId,
    team: Option<String>,
    left: bool,
    role: Option<String>,
    #[serde(default)]
    deserted: bool,
    #[serde(default)]
    substitute: bool,
}

/// A match that the user played, and whose result the database has.
#[derive(Serialize, JsonSchema)]
pub struct PlayedMatch {
    #[serde(rename = "match")]
    match_id: String,
    room: String,
    /// When its result was posted.
    ts: i64,
    team: Option<String>,
    /// Whether they left, were removed or lost their seat before the end.
    left: bool,
    /// The result that they gave as its host.
    #[serde(skip_serializing_if = "Option::is_none")]
    host_result: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// Their team's place, or their own in a free-for-all.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deserted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    substitute: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<RatingChange>,
}

pub struct Results {
    context: Context,
    buckets: Arc<Buckets>,
    /// The buckets in which results wait.
    pub(super) waiting: DirtySet<Bucket>,
}

impl Results {
    pub(super) fn start(context: &Context, buckets: &Arc<Buckets>) -> Arc<Self> {
        let results =
            Arc::new(Self { context: context.clone(), buckets: buckets.clone(), waiting: DirtySet::default() });
        if let Some(database) = &context.database {
            let (supervisor, state) = (&context.supervisor, (results.clone(), database.clone()));
            supervisor.spawn_worker("result_writer", Importance::Ordinary, state.clone(), Self::keep_writing);
            supervisor.spawn_worker("result_pruner", Importance::Ordinary, state, Self::keep_pruning);
        }
        results
    }

    async fn keep_writing((this, database): (Arc<Self>, Arc<Database>)) {
        loop {
            let buckets = Vec::from_iter(this.waiting.take().await);
            for some in buckets.chunks(BUCKETS_AT_ONCE) {
                if !database.is_up() || this.write_some(&database, some).await.is_err() {
                    // A late result can come to a bucket that has no rooms left, and so is not swept.
                    some.iter().for_each(|bucket| this.buckets.note_use(bucket));
                }
            }
            sleep(PAUSE).await;
        }
    }

    async fn write_some(&self, database: &Database, buckets: &[Bucket]) -> Result<()> {
        let reads: Vec<_> = buckets.iter().map(|bucket| self.read(bucket, &[])).collect();
        let answers: Vec<_> = stream::iter(reads).buffered(BUCKETS_AT_ONCE).collect().await;
        // One bucket's Redis may be away, which must not hold up the others.
        let (mut found, mut outcome) = (Vec::new(), Ok(()));
        for (bucket, answer) in buckets.iter().zip(answers) {
            match answer {
                Ok(results) => found.push((bucket, results)),
                Err(error) => outcome = Err(error),
            }
        }
        let all: Vec<_> = found.iter().flat_map(|(_, results)| results).collect();
        for results in all.chunks(MATCHES_PER_TRANSACTION) {
            self.context.game.loaded().await;
            insert(database, &self.context.game.get(), results).await?;
        }
        for (bucket, results) in &found {
            let written: Vec<_> = results.iter().map(WaitingResult::field).collect();
            if !written.is_empty() && !self.read(bucket, &written).await?.is_empty() {
                self.waiting.add((*bucket).clone());
            }
        }
        outcome
    }

    async fn read(&self, bucket: &Bucket, written: &[String]) -> Result<Vec<WaitingResult>> {
        let found = READ_RESULTS.run(&self.context.redis, &self.buckets.prefix(bucket), &Each(written)).await?;
        found.iter().map(|json| decode(json.as_bytes())).collect()
    }

    async fn keep_pruning((this, database): (Arc<Self>, Arc<Database>)) {
        const OF_OLD_MATCH: &str = "match_id IN (SELECT match_id FROM matches WHERE finished_at < $1)";
        let Context { config, redis, .. } = &this.context;
        loop {
            while !database.is_up() {
                sleep(PAUSE).await;
            }
            let oldest = redis.now_ms().saturating_sub(config.rooms.result_retention_ms);
            if database.delete_where(&MATCH_PLAYERS, OF_OLD_MATCH, values![oldest]).await.is_ok() {
                database.delete_where(&MATCHES, "finished_at < $1", values![oldest]).await.ok();
            }
            sleep(PRUNE_INTERVAL).await;
        }
    }
}

/// What has become of some players since their matches.
struct Fates {
    /// By guest, the account that they have linked.
    accounts: HashMap<String, String>,
    erased_at: HashMap<String, Option<i64>>,
}

impl Fates {
    async fn read(transaction: &mut Connection, results: &[&WaitingResult]) -> Result<Self> {
        /// The columns of `erasures` that matter here.
        static ERASURES: Table =
            Table { name: "erasures", columns: &[user("user_id"), integer("erased_at")], primary_key: 1 };

        let mut users: Vec<Row> = Vec::new();
        for WaitingResult { players, host, .. } in results {
            users.extend(players.iter().map(|player| values![&player.id]));
            users.extend(host.iter().map(|host| values![host]));
        }
        let links = transaction.select(&LINKS, 1, &users).await?;
        users.extend(links.iter().map(|link| vec![link[1].clone()]));
        let erasures = transaction.select(&ERASURES, 1, &users).await?;
        let id = |row: &Row, column: usize| row[column].as_str().unwrap_or_default().to_owned();
        Ok(Self {
            accounts: links.iter().map(|link| (id(link, 0), id(link, 1))).collect(),
            erased_at: erasures.iter().map(|erasure| (id(erasure, 0), erasure[1].as_i64())).collect(),
        })
    }

    /// The id under which the user is recorded in this match. None if they were erased after it began.
    fn owner(&self, user: &str, result: &WaitingResult) -> Option<String> {
        let owner = self.accounts.get(user).map_or(user, String::as_str);
        let stays = |user: &str| self.erased_at.get(user).is_none_or(|erased_at| *erased_at < result.started);
        // As in `move_matches`, a guest keeps the row if their account has one of its own.
        let has_own_row = result.players.iter().any(|player| *player.id == *owner);
        (stays(user) && stays(owner)).then(|| if has_own_row { user.into() } else { owner.into() })
    }
}

/// A match's results from its host and from the backend share a row, and may come in either order.
async fn insert(database: &Database, game: &Game, results: &[&WaitingResult]) -> Result<()> {
    const ADD_HOSTS: &str = "UPDATE matches SET host_id = $2, host_result = $3 WHERE match_id = $1";
    const ADD_BACKENDS: &str =
        "UPDATE matches SET finished_at = $2, is_late = $3, result = $4, rating = $5, ranks = $6 WHERE match_id = $1";

    let mut transaction = database.begin().await?;
    transaction.lock(vec![LOCK.into()]).await?;
    let ids: Vec<_> = results.iter().map(|result| [&result.id]).collect();
    let known = transaction.select(&MATCHES, 1, &ids).await?;
    let mut known: HashSet<_> = known.iter().filter_map(|row| row[0].as_str()).collect();
    let fates = Fates::read(&mut transaction, results).await?;

    let (mut matches, mut players, mut updates) = (Vec::new(), BTreeMap::new(), Vec::new());
    for waiting in results {
        let WaitingResult { id, room, started, finished, late, result, host, queue, region, rated, .. } = waiting;
        let author = host.as_ref().and_then(|host| fates.owner(host, waiting));
        let (posted, claimed) =
            (result.clone().filter(|_| host.is_none()), result.clone().filter(|_| author.is_some()));
        let rating = rated.as_ref().map(|rated| rated.rating.to_string());
        let ranks = waiting.team_ranks().map(|ranks| serde_json::json!(ranks).to_string());
        if known.insert(id.as_str()) {
            let (bucket, room) = (room.bucket().to_string(), room.to_string());
            let mut row = values![id, room, bucket, *started, *finished, *late, posted, author, claimed];
            row.extend(values![queue.clone(), region.clone(), rating, ranks]);
            matches.push(row);
        } else if host.is_some() {
            updates.push((ADD_HOSTS, values![id, author, claimed]));
            continue;
        } else {
            updates.push((ADD_BACKENDS, values![id, *finished, *late, posted, rating, ranks]));
        }
        for row in waiting.player_rows(|user| fates.owner(user, waiting)) {
            players.insert(row[..MATCH_PLAYERS.primary_key].to_vec(), row);
        }
    }
    transaction.insert_new(&MATCHES, &matches).await?;
    transaction.upsert(&MATCH_PLAYERS, &Vec::from_iter(players.into_values())).await?;
    for (update, values) in updates {
        transaction.execute(update, values).await?;
    }
    // A host's result is a player's word, and so earns nothing.
    let posted = results.iter().filter(|result| result.host.is_none());
    let played = posted.map(|result| (result.id.clone(), result.finished as u64, result.players_for_quests(&fates)));
    count_matches(&mut transaction, game, played.collect()).await?;
    transaction.commit().await
}

/// Gives an account its guest's matches. Call it in the transaction that records the link.
pub async fn move_matches(transaction: &mut Connection, guest: &UserId, account: &UserId) -> Result<()> {
    const MOVE: &str = "UPDATE match_players SET user_id = $2 WHERE user_id = $1 AND NOT EXISTS \
                        (SELECT 1 FROM match_players AS own WHERE own.match_id = match_players.match_id \
                         AND own.user_id = $2)";
    const MOVE_WRITTEN: &str = "UPDATE matches SET host_id = $2 WHERE host_id = $1";
    transaction.lock(vec![LOCK.into()]).await?;
    transaction.execute(MOVE_WRITTEN, values![guest, account]).await?;
    transaction.execute(MOVE, values![guest, account]).await.map(drop)
}

/// From the columns `rating_before` and `rating_after`.
pub fn rating_change(before: Option<i64>, after: Option<i64>) -> Option<RatingChange> {
    Some(RatingChange { before: before?.try_into().ok()?, after: after?.try_into().ok()? })
}

/// Takes the user out of the matches that began before their erasure. Call it in the transaction that records that.
pub async fn erase_from_matches(transaction: &mut Connection, user: &UserId, erased_at: u64) -> Result<()> {
    const ERASE: &str = "DELETE FROM match_players WHERE user_id = $1 AND NOT EXISTS \
                         (SELECT 1 FROM matches WHERE matches.match_id = match_players.match_id AND started_at > $2)";
    const ERASE_WRITTEN: &str = "UPDATE matches SET host_id = NULL, host_result = NULL \
                                 WHERE host_id = $1 AND (started_at IS NULL OR started_at <= $2)";
    transaction.lock(vec![LOCK.into()]).await?;
    transaction.execute(ERASE_WRITTEN, values![user, erased_at]).await?;
    transaction.execute(ERASE, values![user, erased_at]).await.map(drop)
}

impl Export for Results {
    type Data = Vec<PlayedMatch>;

    /// Without the backend's results, which are the studio's own and tell of other players.
    async fn export(&self, user: &UserId) -> Result<Vec<PlayedMatch>> {
        const PLAYED: &str = "SELECT match_id, room_id, matches.finished_at, team, has_left, \
                              CASE WHEN host_id = user_id THEN host_result END, \
                              role, place, is_deserter, is_substitute, rating_before, rating_after \
                              FROM match_players JOIN matches USING (match_id) WHERE user_id = $1 \
                              ORDER BY matches.finished_at, match_id";
        type Text = Option<String>;
        type Integer = Option<i64>;
        type Played = (String, String, i64, Text, i64, Text, Text, Integer, Integer, Integer, Integer, Integer);

        if self.context.database.is_none() {
            return Ok(Vec::new());
        }
        let rows = self.context.database()?.fetch::<Played>(PLAYED, values![user]).await?;
        let played =
            |(match_id, room, ts, team, left, written, role, place, deserted, substitute, before, after): Played| {
                let host_result = written.and_then(|json| serde_json::from_str(&json).ok());
                let [deserted, substitute] = [deserted, substitute].map(|flag| (flag == Some(1)).then_some(true));
                let (left, rating) = (left == 1, rating_change(before, after));
                PlayedMatch { match_id, room, ts, team, left, host_result, role, place, deserted, substitute, rating }
            };
        Ok(rows.into_iter().map(played).collect())
    }
}
