//! Which database a Redis belongs to. Redis names it, so that nodes cannot disagree.

use std::{fmt, time::Duration};

use tokio::time::sleep;

use tokio::time::Instant;

use super::scripts::{ATTACH, ATTACHED_TTL, Attach, DETACH, format_prefix};
use crate::{
    config::Config,
    context::Context,
    database::{Connection, Database, Table, integer, text, values},
    protocol::Result,
    redis::{Redis, digest},
};

const ATTACH_INTERVAL: Duration = Duration::from_secs(2);
const OTHER_DATABASE: &str = "Redis belongs to a different database than database.url names: give every node the same \
                              one, or run `lobbyd detach` if that one is gone for good";

pub static IDENTITY: Table =
    Table { name: "identity", columns: &[integer("only_row"), text("id"), integer("generation")], primary_key: 1 };

#[derive(Clone, PartialEq)]
pub struct Identity {
    pub id: String,
    pub generation: i64,
}

impl Identity {
    /// None until a node has used the database.
    pub async fn read(connection: &mut Connection) -> Result<Option<Self>> {
        let mut rows = connection.fetch("SELECT id, generation FROM identity", values![]).await?;
        Ok(rows.pop().map(|(id, generation)| Self { id, generation }))
    }

    /// Gives the database one, unless it has one.
    pub(super) async fn create(database: &Database) -> Result<()> {
        const CREATE: &str = "INSERT INTO identity (only_row, id, generation) VALUES (1, $1, 0) ON CONFLICT DO NOTHING";
        database.execute(CREATE, values![hex::encode(rand::random::<[u8; 12]>())]).await.map(drop)
    }

    /// Whether nodes with this database may use a Redis that names `stored`. `lua/recorder/lib/identity.lua` agrees.
    pub fn may_use(&self, stored: &Self) -> bool {
        self.id == stored.id && self.generation >= stored.generation
    }

    fn parse(name: &str) -> Option<Self> {
        let (id, generation) = name.split_once(' ')?;
        Some(Self { id: id.into(), generation: generation.parse().ok()? })
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.id, self.generation)
    }
}

/// The database that Redis named when [`Redis::check_format`] looked.
pub fn identity_in_redis(redis: &Redis) -> Option<Identity> {
    Identity::parse(&redis.named_database()?)
}

/// Whether this node's database is the one that Redis names.
#[derive(Default)]
pub(super) struct Attachment {
    /// As last read from the database.
    pub own: Option<Identity>,
    /// The database that this node and Redis agree on, and when they last did.
    agreed: Option<(Identity, Instant)>,
    /// Found not to be Redis's. It stays refused, or it could take over a Redis that restarts empty.
    refused: Option<Identity>,
}

impl Attachment {
    /// The name of the database, if the two agree on it.
    pub async fn check(&mut self, context: &Context) -> Option<String> {
        let own = self.own.clone();
        if own.is_some() && own == self.refused {
            return None;
        }
        self.agreed.take_if(|(agreed, _)| own.as_ref().is_some_and(|own| own != agreed));
        if self.agreed.as_ref().is_none_or(|(_, at)| at.elapsed() > ATTACH_INTERVAL) {
            match attach(&context.redis, &context.config, own.as_ref()).await {
                Ok(named) if own.is_some() && named != own => self.refuse(),
                Ok(Some(named)) => (self.agreed, self.refused) = (Some((named, Instant::now())), None),
                Ok(None) | Err(_) => {}
            }
        }
        self.agreed.as_ref().map(|(identity, _)| identity.to_string())
    }

    pub fn refuse(&mut self) {
        tracing::error!("{OTHER_DATABASE}");
        (self.agreed, self.refused) = (None, self.own.clone());
    }

    pub fn refusal(&self) -> Option<&'static str> {
        self.refused.as_ref().map(|_| OTHER_DATABASE)
    }
}

/// Names the database in Redis, unless Redis names another, and gives the one that Redis then names.
/// A node that has yet to reach its database has no `own`. It gets one only if a running node has the same address.
async fn attach(redis: &Redis, config: &Config, own: Option<&Identity>) -> Result<Option<Identity>> {
    let url = config.database.url.as_ref().map(|url| url.expose()).unwrap_or_default();
    // Without the password, which could be guessed from the digest.
    let (own, address) = (own.map(Identity::to_string), url.rsplit('@').next().and_then(|rest| rest.split('?').next()));
    let request = Attach { database: own.as_deref(), address: &digest(&[address.unwrap_or_default()]) };
    Ok(ATTACH.run(redis, &format_prefix(redis), &request).await?.as_deref().and_then(Identity::parse))
}

/// Whether a node with a database is running. Each attaches every 2 s, so this watches for up to 5 s.
pub async fn is_in_use(redis: &Redis) -> Result<bool> {
    /// `lua/recorder/attach.lua` gives the key 30 s.
    const QUIET_BELOW_MS: u64 = 25_000;
    let (prefix, mut least) = (format_prefix(redis), u64::MAX);
    loop {
        match ATTACHED_TTL.run(redis, &prefix, &()).await? {
            ..QUIET_BELOW_MS => return Ok(false),
            left if left > least => return Ok(true),
            left => least = left,
        }
        sleep(Duration::from_millis(200)).await;
    }
}

/// Makes Redis forget its database, and keeps all its other data. No node may be running.
pub async fn detach(redis: &Redis) -> Result<()> {
    for tag in redis.tags_with_key("sql").await? {
        DETACH.run(redis, &redis.prefix(&tag), &()).await?;
    }
    DETACH.run(redis, &format_prefix(redis), &()).await
}
