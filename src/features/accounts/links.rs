//! Which guests have linked an account, and how far their data has moved. `app::linking` moves it.

use std::{collections::HashMap, str::FromStr, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::scripts::HAS_SESSION;
use crate::{
    context::Context,
    database::{Connection, Row, Table, integer, text, user, values},
    protocol::{Code, Error, REQUEST_DEADLINE, Result, UserId},
    redis::{IdempotencyKey, KeyPrefix},
};

pub static LINKS: Table = Table {
    name: "links",
    columns: &[user("guest_id"), user("user_id"), text("kept"), text("stage"), integer("linked_at")],
    primary_key: 1,
};

const INVOLVING: &str = "SELECT guest_id, user_id, kept, stage, linked_at FROM links \
    WHERE guest_id = $1 OR user_id = $2 ORDER BY guest_id";
const ADD: &str = "INSERT INTO links (guest_id, user_id, kept, stage, linked_at) VALUES ($1, $2, $3, $4, $5)";
const ADVANCE: &str = "UPDATE links SET stage = $3 WHERE guest_id = $1 AND stage = $2";
const REMOVE: &str = "DELETE FROM links WHERE guest_id = $1";
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Whose progress stays when a guest links an account and both have some.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LinkSide {
    Guest,
    Token,
}

impl FromStr for LinkSide {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Guest, Self::Token].into_iter().find(|side| text == <&str>::from(side)).ok_or("must be guest or token")
    }
}

/// The last step of a link that the database has whole.
#[derive(Clone, Copy, PartialEq, PartialOrd, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum LinkStage {
    /// Both have progress, and one side's is to go.
    Chosen,
    /// At most one side has progress.
    Cleared,
    /// The account has the guest's data.
    Copied,
    /// The guest has nothing left.
    Done,
}

#[derive(Clone, PartialEq)]
pub struct StoredLink {
    pub guest: UserId,
    pub account: UserId,
    /// None unless both had progress.
    pub kept: Option<LinkSide>,
    pub stage: LinkStage,
    pub linked_ms: u64,
}

impl StoredLink {
    /// The guest's link, and those of the account.
    pub async fn involving(connection: &mut Connection, guest: &UserId, account: &UserId) -> Result<Vec<Self>> {
        let rows: Vec<(String, String, Option<String>, String, i64)> =
            connection.fetch(INVOLVING, values![guest, account]).await?;
        let read = |(guest, account, kept, stage, at): (String, String, Option<String>, String, i64)| {
            Ok(Self {
                guest: guest.parse().map_err(Error::internal)?,
                account: account.parse().map_err(Error::internal)?,
                kept: kept.map(|kept| kept.parse()).transpose().map_err(Error::internal)?,
                stage: stage.parse().map_err(Error::internal)?,
                linked_ms: at as u64,
            })
        };
        rows.into_iter().map(read).collect()
    }

    /// Refuses a write under the id of a linked guest. The transaction must hold the user's lock.
    pub async fn check_none_of(transaction: &mut Connection, user: &UserId) -> Result<()> {
        if user.is_guest() && !Self::involving(transaction, user, user).await?.is_empty() {
            Err(moving())
        } else {
            Ok(())
        }
    }

    /// The accounts of the linked guests among `users`, however far their data in Redis has moved.
    pub async fn accounts_of(connection: &mut Connection, users: &[&UserId]) -> Result<HashMap<UserId, UserId>> {
        let guests: Vec<_> = users.iter().filter(|user| user.is_guest()).collect();
        let read = |row: &Row| Some((row[0].as_str()?.parse().ok()?, row[1].as_str()?.parse().ok()?));
        Ok(connection.select_few(&LINKS, &guests).await?.iter().filter_map(read).collect())
    }

    pub async fn add(&self, transaction: &mut Connection) -> Result<()> {
        let (kept, stage) = (self.kept.map(<&str>::from), <&str>::from(self.stage));
        transaction.execute(ADD, values![&self.guest, &self.account, kept, stage, self.linked_ms]).await.map(drop)
    }
}

#[derive(Clone)]
pub struct Links(Context);

impl Links {
    pub fn new(context: &Context) -> Self {
        Self(context.clone())
    }

    /// False without a database, and while it is away.
    pub fn are_readable(&self) -> bool {
        self.0.database().is_ok()
    }

    /// The id that a change to `user` must be made under: their own, or for a linked guest the account's.
    /// It waits while the guest's data is moving.
    pub async fn current_id(&self, user: &UserId) -> Result<UserId> {
        let Context { database, redis, .. } = &self.0;
        // A link first ends the guest's session, so a guest who still has one needs no query.
        if !user.is_guest() || database.is_none() || HAS_SESSION.run(redis, &redis.shard(user), user).await? {
            return Ok(user.clone());
        }
        Ok(self.when_done(user, user).await?.pop().map_or_else(|| user.clone(), |link| link.account))
    }

    /// As [`Self::current_id`], unless the write is a repeat of one that the guest got. The script that has its nonce,
    /// under `guests_prefix`, must then answer it, or the account would get it twice.
    pub async fn id_for_write(
        &self,
        user: &UserId,
        nonce: &Option<IdempotencyKey>,
        guests_prefix: &KeyPrefix,
    ) -> Result<UserId> {
        let current = self.current_id(user).await?;
        let is_repeat = current != *user && IdempotencyKey::was_used(nonce, &self.0.redis, guests_prefix).await?;
        Ok(if is_repeat { user.clone() } else { current })
    }

    /// The guests who have linked this account. If `user` is a guest, it only waits for any link of theirs.
    pub async fn guests_of(&self, user: &UserId) -> Result<Vec<UserId>> {
        let links = self.when_done(user, user).await?;
        Ok(links.into_iter().filter(|link| link.account == *user).map(|link| link.guest).collect())
    }

    /// As [`StoredLink::involving`], once the data of them all has moved.
    pub async fn when_done(&self, guest: &UserId, account: &UserId) -> Result<Vec<StoredLink>> {
        let done = async {
            loop {
                let links = self.involving(guest, account).await?;
                if links.iter().all(|link| link.stage == LinkStage::Done) {
                    return Ok(links);
                }
                sleep(POLL_INTERVAL).await;
            }
        };
        timeout(REQUEST_DEADLINE, done).await.unwrap_or_else(|_| Err(moving()))
    }

    pub async fn of_guest(&self, guest: &UserId) -> Result<Option<StoredLink>> {
        Ok(self.involving(guest, guest).await?.pop())
    }

    /// The accounts of the linked guests among `users`. It leaves out an account whose progress is about to be dropped,
    /// because what the caller gave it would go too.
    pub async fn accounts_of(&self, users: &[&UserId]) -> Result<HashMap<UserId, UserId>> {
        let guests: Vec<Row> = users.iter().filter(|user| user.is_guest()).map(|guest| values![*guest]).collect();
        if guests.is_empty() {
            return Ok(HashMap::new());
        }
        let rows = self.0.database()?.connect().await?.select(&LINKS, 1, &guests).await?;
        let read = |row: Row| {
            let id = |column: usize| row[column].as_str()?.parse().ok();
            id(0).zip(id(1)).filter(|_| row[3].as_str() != Some(LinkStage::Chosen.into()))
        };
        Ok(rows.into_iter().filter_map(read).collect())
    }

    /// Fails if another node has taken the link further, or an erasure has removed it.
    pub async fn advance(&self, link: &mut StoredLink, stage: LinkStage) -> Result<()> {
        let row = values![&link.guest, <&str>::from(link.stage), <&str>::from(stage)];
        if self.0.database()?.execute(ADVANCE, row).await? == 0 {
            return Err(Code::Unavailable.because("another node has taken the link over"));
        }
        link.stage = stage;
        Ok(())
    }

    pub async fn remove(&self, guest: &UserId) -> Result<()> {
        self.0.database()?.execute(REMOVE, values![guest]).await.map(drop)
    }

    async fn involving(&self, guest: &UserId, account: &UserId) -> Result<Vec<StoredLink>> {
        if self.0.database.is_none() {
            return Ok(Vec::new());
        }
        StoredLink::involving(&mut self.0.database()?.connect().await?, guest, account).await
    }
}

pub fn moving() -> Error {
    Code::Unavailable.because("a guest's data is moving to their account; try again")
}
