//! Keeps the results of the backend and of hosts in the database, for the studio to query. Nothing loads them back.
//!
//! The script that takes a result also stores it in the room's bucket, so the request does not wait for the database.
//! The node then writes it. If that fails or the node dies, each sweep of the bucket reminds a node of it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::scripts::READ_RESULTS;
use crate::{
    context::Context,
    database::{Connection, Database, Table, integer, text, user, values},
    features::seats::Buckets,
    personal_data::Export,
    protocol::{Bucket, Result, RoomId, UserId},
    redis::{Each, decode},
    runtime::{DirtySet, Importance},
};

/// Lets results gather, so that a busy node writes many in each transaction.
const PAUSE: Duration = Duration::from_millis(100);
const PRUNE_INTERVAL: Duration = Duration::from_secs(30);
const BUCKETS_AT_ONCE: usize = 16;
const MATCHES_PER_TRANSACTION: usize = 100;
/// Held while results are written and while players are erased from them, so that neither misses the other.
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
    ],
    primary_key: 1,
};

pub static MATCH_PLAYERS: Table = Table {
    name: "match_players",
    columns: &[text("match_id"), user("user_id"), text("team"), integer("has_left")],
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
}

impl WaitingResult {
    /// Its field in the bucket's Hash.
    fn field(&self) -> String {
        if self.host.is_some() { format!("{}:host", self.id) } else { self.id.clone() }
    }
}

#[derive(Deserialize)]
struct Player {
    id: String,
    team: Option<String>,
    left: bool,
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
            insert(database, results).await?;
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

/// Leaves out the players who were erased after their match began. A match's results from its host and from the
/// backend share a row, and may come in either order.
async fn insert(database: &Database, results: &[&WaitingResult]) -> Result<()> {
    const ADD_HOSTS: &str = "UPDATE matches SET host_id = $2, host_result = $3 WHERE match_id = $1";
    const ADD_BACKENDS: &str = "UPDATE matches SET finished_at = $2, is_late = $3, result = $4 WHERE match_id = $1";
    /// The columns of `erasures` that matter here.
    static ERASURES: Table =
        Table { name: "erasures", columns: &[user("user_id"), integer("erased_at")], primary_key: 1 };

    let mut transaction = database.begin().await?;
    transaction.lock(vec![LOCK.into()]).await?;
    let ids: Vec<_> = results.iter().map(|result| [&result.id]).collect();
    let known = transaction.select(&MATCHES, 1, &ids).await?;
    let mut known: HashSet<_> = known.iter().filter_map(|row| row[0].as_str()).collect();
    let players = results.iter().flat_map(|result| &result.players).map(|player| &player.id);
    let users: Vec<_> = players.chain(results.iter().flat_map(|result| &result.host)).map(|user| [user]).collect();
    let erasures = transaction.select(&ERASURES, 1, &users).await?;
    let erased_at: HashMap<_, _> = erasures.iter().map(|row| (row[0].as_str(), row[1].as_i64())).collect();

    let (mut matches, mut players, mut updates) = (Vec::new(), Vec::new(), Vec::new());
    for WaitingResult { id, room, started, finished, late, result, host, players: roster } in results {
        let stays = |user: &str| erased_at.get(&Some(user)).is_none_or(|erased_at| erased_at < started);
        let author = host.clone().filter(|host| stays(host));
        let (posted, claimed) =
            (result.clone().filter(|_| host.is_none()), result.clone().filter(|_| author.is_some()));
        if known.insert(id.as_str()) {
            let (bucket, room) = (room.bucket().to_string(), room.to_string());
            matches.push(values![id, room, bucket, *started, *finished, *late, posted, author, claimed]);
            let staying = roster.iter().filter(|one| stays(&one.id));
            players.extend(staying.map(|one| values![id, &one.id, one.team.clone(), one.left]));
        } else if host.is_some() {
            updates.push((ADD_HOSTS, values![id, author, claimed]));
        } else {
            updates.push((ADD_BACKENDS, values![id, *finished, *late, posted]));
        }
    }
    transaction.insert_new(&MATCHES, &matches).await?;
    transaction.insert_new(&MATCH_PLAYERS, &players).await?;
    for (update, values) in updates {
        transaction.execute(update, values).await?;
    }
    transaction.commit().await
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
        const PLAYED: &str = "SELECT match_id, room_id, finished_at, team, has_left, \
                              CASE WHEN host_id = user_id THEN host_result END FROM match_players \
                              JOIN matches USING (match_id) WHERE user_id = $1 ORDER BY finished_at, match_id";
        if self.context.database.is_none() {
            return Ok(Vec::new());
        }
        let rows = self.context.database()?.fetch::<(_, _, _, _, i64, Option<String>)>(PLAYED, values![user]).await?;
        let played = |(match_id, room, ts, team, left, written): (_, _, _, _, _, Option<String>)| {
            let host_result = written.and_then(|json| serde_json::from_str(&json).ok());
            PlayedMatch { match_id, room, ts, team, left: left == 1, host_result }
        };
        Ok(rows.into_iter().map(played).collect())
    }
}
