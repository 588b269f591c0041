//! The tables of boards, their periods and their scores. `lua/boards/lib/tables.lua` reads and loads their rows.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};

use super::scripts::{REGISTER_TAG, board_tag};
use crate::{
    config::{Config, pattern_name},
    database::{Connection, Database, Table, Value, integer, text, user, values},
    features::sanctions::BanChanged,
    protocol::Result,
    recorder::{Record, Recorded, add_partitions},
    redis::Redis,
};

/// A search goes through all scores.
const SEARCH_DEADLINE: Duration = Duration::from_secs(60);
const OF_BOARD: &str = "board = $1 AND period = $2";

static BOARDS: Table = Table { name: "boards", columns: &[text("board"), text("best")], primary_key: 1 };

static BOARD_PERIODS: Table = Table {
    name: "board_periods",
    columns: &[text("board"), text("period"), integer("starts_at"), integer("is_reported")],
    primary_key: 2,
};

static SCORES: Table = Table {
    name: "scores",
    columns: &[
        text("board"),
        text("period"),
        user("user_id"),
        integer("score"),
        integer("tie_break"),
        text("name"),
        text("guild"),
        integer("is_own_name"),
        integer("is_hidden"),
    ],
    primary_key: 3,
};

pub fn tables(config: &Config) -> Vec<Box<dyn Recorded>> {
    vec![Box::new(Register(config.game.boards.keys().cloned().collect())), Box::new(Periods), Box::new(Scores)]
}

fn partition_of_board(key: &[Value]) -> String {
    board_tag(key[0].as_str().unwrap_or_default())
}

/// Has the names of the boards in the file.
struct Register(Vec<String>);

impl Recorded for Register {
    fn table(&self) -> &'static Table {
        &BOARDS
    }

    fn partition(&self, _: &[Value]) -> String {
        REGISTER_TAG.into()
    }

    fn partitions(&self) -> Vec<String> {
        self.0.iter().map(|board| board_tag(board)).chain([REGISTER_TAG.into()]).collect()
    }

    /// A board that has left the settings still has scores to record.
    fn after_write<'a>(&'a self, transaction: &'a mut Connection, boards: &'a [&Record]) -> BoxFuture<'a, Result<()>> {
        let tags: Vec<_> = boards.iter().map(|board| partition_of_board(&board.key)).collect();
        async move { add_partitions(transaction, &tags).await }.boxed()
    }
}

struct Periods;

impl Recorded for Periods {
    fn table(&self) -> &'static Table {
        &BOARD_PERIODS
    }

    fn key_len(&self) -> usize {
        2
    }

    fn partition(&self, key: &[Value]) -> String {
        partition_of_board(key)
    }

    /// Deletes the scores of the periods that Redis has dropped. They can be too many for a batch's transaction.
    fn prune<'a>(&'a self, database: &'a Database, _: u64) -> BoxFuture<'a, Result<()>> {
        const DROPPED: &str =
            "SELECT board, period FROM board_periods WHERE starts_at IS NULL AND is_reported IS NOT NULL";
        const DONE: &str =
            "UPDATE board_periods SET is_reported = NULL WHERE board = $1 AND period = $2 AND starts_at IS NULL";
        async move {
            for (board, period) in database.fetch::<(String, String)>(DROPPED, values![]).await? {
                match pattern_name(&board) {
                    Some(name) => delete_of_pattern(database, name, &period).await?,
                    None => {
                        database.delete_where(&SCORES, OF_BOARD, values![&board, &period]).await?;
                    }
                }
                database.execute(DONE, values![board, period]).await?;
            }
            Ok(())
        }
        .boxed()
    }
}

/// Whether a board, or any board of a pattern, has a score in any period.
pub fn has_scores<'a>(connection: &'a mut Connection, table: &'a str) -> BoxFuture<'a, Result<bool>> {
    const ANY: &str = "SELECT board FROM scores WHERE board >= $1 AND board <= $2 LIMIT 1";
    let range = match pattern_name(table) {
        Some(name) => values![format!("{name}@"), format!("{name}@~")],
        None => values![table, table],
    };
    async move { Ok(!connection.fetch::<(String,)>(ANY, range).await?.is_empty()) }.boxed()
}

/// Deletes a period's scores from a range of boards at a time. Over the whole pattern, each statement would first pass
/// the kept periods of all the boards that are done.
async fn delete_of_pattern(database: &Database, pattern: &str, period: &str) -> Result<()> {
    const END_OF_RANGE: &str =
        "SELECT board FROM scores WHERE board > $1 AND board < $2 ORDER BY board LIMIT 1 OFFSET 5000";
    // The range bounds it. `delete_where` would add a join, which PostgreSQL makes quadratic if it expects few rows.
    const BEFORE_END: &str = "DELETE FROM scores WHERE board > $1 AND board < $2 AND period = $3";
    // `~` comes after every character of a board's name.
    let (mut after, end) = (format!("{pattern}@"), format!("{pattern}@~"));
    while after != end {
        let found = database.fetch::<(String,)>(END_OF_RANGE, values![&after, &end]).await?.pop();
        let last = found.map_or_else(|| end.clone(), |(board,)| board);
        database.execute(BEFORE_END, values![&after, &last, period]).await?;
        // The board at the end can have any number of rows.
        database.delete_where(&SCORES, OF_BOARD, values![&last, period]).await?;
        after = last;
    }
    Ok(())
}

struct Scores;

impl Recorded for Scores {
    fn table(&self) -> &'static Table {
        &SCORES
    }

    fn key_len(&self) -> usize {
        3
    }

    fn partition(&self, key: &[Value]) -> String {
        partition_of_board(key)
    }

    /// Bans and scores are in different partitions, and the job that keeps them in step is not recorded. A backup may
    /// also be from before boards followed bans.
    fn repair<'a>(&'a self, redis: &'a Arc<Redis>, database: &'a Database) -> BoxFuture<'a, Result<()>> {
        const OUT_OF_STEP: &str = "\
            SELECT DISTINCT scores.user_id FROM scores \
            LEFT JOIN sanctions ON sanctions.user_id = scores.user_id AND sanctions.kind = 'ban' \
            WHERE (scores.is_hidden IS NULL) <> (sanctions.user_id IS NULL)";
        async move {
            let mut connection = database.connect().await?.with_deadline(SEARCH_DEADLINE);
            for (user,) in connection.fetch::<(String,)>(OUT_OF_STEP, values![]).await? {
                let Ok(user) = user.parse() else { continue };
                BanChanged(user).add(redis).await?;
            }
            Ok(())
        }
        .boxed()
    }
}
