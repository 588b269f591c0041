//! The tables of privacy settings, friends and blocks. `lua/social/lib/tables.lua` reads and loads their rows.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};

use super::friendships::SettleFriendship;
use crate::{
    database::{Connection, Database, Row, Table, integer, text, user, values},
    jobs::{Job, UserJobs},
    protocol::{Result, UserId},
    recorder::{Record, Recorded},
    redis::Redis,
};

/// The search goes through every relation.
const SEARCH_DEADLINE: Duration = Duration::from_secs(600);

static USER_SETTINGS: Table = Table {
    name: "user_settings",
    columns: &[
        user("user_id"),
        text("name"),
        text("status"),
        text("status_text"),
        text("whispers"),
        text("invitations"),
        text("requests"),
        text("presence"),
    ],
    primary_key: 1,
};

static RELATIONS: Table = Table {
    name: "relations",
    columns: &[user("user_id"), text("kind"), user("other_id"), integer("at")],
    primary_key: 3,
};

/// One user's side of a friendship.
pub struct Friendship {
    pub user: UserId,
    pub friend: UserId,
    pub since_ms: u64,
}

/// Runs in the transaction that writes some users' relations, with all of their friendships.
pub type OnFriendships =
    Box<dyn for<'a> Fn(&'a mut Connection, Vec<Friendship>) -> BoxFuture<'a, Result<()>> + Send + Sync>;

pub fn tables(on_friendships: OnFriendships) -> Vec<Box<dyn Recorded>> {
    vec![Box::new(UserSettings), Box::new(Relations(on_friendships))]
}

struct UserSettings;

impl Recorded for UserSettings {
    fn table(&self) -> &'static Table {
        &USER_SETTINGS
    }
}

struct Relations(OnFriendships);

impl Recorded for Relations {
    fn table(&self) -> &'static Table {
        &RELATIONS
    }

    fn after_write<'a>(&'a self, transaction: &'a mut Connection, records: &'a [&Record]) -> BoxFuture<'a, Result<()>> {
        let read = |row: &Row| {
            let id = |column: usize| row[column].as_str()?.parse().ok();
            Some(Friendship { user: id(0)?, friend: id(2)?, since_ms: row[3].as_i64()? as u64 })
        };
        let friends = records.iter().flat_map(|record| &record.rows).filter(|row| row[1].as_str() == Some("friend"));
        self.0(transaction, friends.filter_map(read).collect())
    }

    /// A friendship is stored once for each user, and a loss may have left only one side of a change.
    fn repair<'a>(&'a self, redis: &'a Arc<Redis>, database: &'a Database) -> BoxFuture<'a, Result<()>> {
        const ONE_SIDED: &str = "\
            SELECT own.user_id, own.other_id FROM relations AS own WHERE own.kind <> 'block' AND NOT EXISTS ( \
              SELECT 1 FROM relations AS other WHERE other.user_id = own.other_id AND other.other_id = own.user_id \
              AND other.kind = CASE own.kind WHEN 'incoming' THEN 'outgoing' WHEN 'outgoing' THEN 'incoming' \
                ELSE 'friend' END) \
            UNION \
            SELECT own.user_id, own.other_id FROM relations AS own WHERE own.kind = 'block' AND EXISTS ( \
              SELECT 1 FROM relations AS other WHERE other.user_id = own.user_id AND other.other_id = own.other_id \
              AND other.kind IN ('friend', 'incoming', 'outgoing'))";
        async move {
            let mut connection = database.connect().await?.with_deadline(SEARCH_DEADLINE);
            for (one, other) in connection.fetch::<(String, String)>(ONE_SIDED, values![]).await? {
                let (Ok(one), Ok(other)) = (one.parse::<UserId>(), other.parse()) else { continue };
                let mut users = [one, other];
                users.sort();
                UserJobs::new(redis).add(redis.shard(&users[0]), SettleFriendship(users).id(), 0).await?;
            }
            Ok(())
        }
        .boxed()
    }

    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        database.delete_where(&RELATIONS, "kind IN ('incoming', 'outgoing') AND at < $1", values![now_ms]).boxed()
    }
}
