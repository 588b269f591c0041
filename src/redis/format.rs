//! The version of the layout of the data in Redis.
//!
//! A node raises the stored version to its own. Older nodes then stop, so two formats' nodes never work side by side.
//! Scripts bring older data up to date as they meet it.

use std::{convert::Infallible, sync::atomic::Ordering, time::Duration};

use anyhow::ensure;
use redis::FromRedisValue;
use tokio::time::sleep;

use super::{
    call::convert,
    client::Redis,
    key_prefix::KeyPrefix,
    positional::{Arguments, arguments},
    primary::REDIAL_INTERVAL,
    script::{PositionalScript, script},
};
use crate::protocol::{Code, Result};

const VERSION: u64 = 2;
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// How long older nodes get to notice a new version. They look every [`CHECK_INTERVAL`].
const NOTICE_MS: u64 = 2500;

arguments! {
    struct Raise {
        version: u64,
        notice_ms: u64,
    }
}

/// Answers with the stored version, whether older nodes may still be at work, and the database that Redis names.
static FORMAT: PositionalScript<Raise, (String, bool, Option<String>)> = script!("redis/format");
/// Takes this node's version, and answers with the stored one and the database that Redis names.
static READ_FORMAT: PositionalScript<u64, (String, Option<String>)> = script!("redis/read_format");

impl Redis {
    /// Lets calls through once Redis is known to hold this format. It keeps checking, and fails if it finds a newer one.
    /// At the start it also fails if Redis evicts keys. A later change of that policy is no reason to drop the players.
    pub async fn guard_format(&self) -> anyhow::Result<Infallible> {
        let prefix = self.prefix("format");
        // Before the version is raised, so that a node which cannot start does not stop the older ones.
        self.run_until_answered(&READ_FORMAT, &prefix, &VERSION).await;
        if !self.allows_eviction {
            self.refuse_eviction().await?;
        }
        loop {
            let raise = Raise { version: VERSION, notice_ms: NOTICE_MS };
            let (stored, is_upgrading, database) = self.run_until_answered(&FORMAT, &prefix, &raise).await;
            if is_upgrading && stored == VERSION.to_string() {
                sleep(REDIAL_INTERVAL).await;
                continue;
            }
            if database.is_some() {
                self.partitions.note_database_in_redis(!self.format_checked.load(Ordering::Relaxed));
            }
            self.accept_format(&prefix, &stored)?;
            sleep(CHECK_INTERVAL).await;
        }
    }

    /// As `guard_format`, but it looks once and writes nothing.
    pub async fn check_format(&self) -> anyhow::Result<()> {
        let prefix = self.prefix("format");
        let (stored, database) = self.run_unchecked(&READ_FORMAT, &prefix, &VERSION).await?;
        self.named_database.store(database.map(Into::into));
        self.accept_format(&prefix, &stored)
    }

    async fn run_until_answered<Request: Arguments, Reply: FromRedisValue>(
        &self,
        script: &PositionalScript<Request, Reply>,
        prefix: &KeyPrefix,
        request: &Request,
    ) -> Reply {
        loop {
            match self.run_unchecked(script, prefix, request).await {
                Ok(reply) => return reply,
                Err(error) if error.code == Code::Unavailable => sleep(REDIAL_INTERVAL).await,
                // Any other error, such as a missing permission, is logged each time and will not pass soon.
                Err(_) => sleep(CHECK_INTERVAL).await,
            }
        }
    }

    /// Every other call waits until the format has been accepted.
    async fn run_unchecked<Request: Arguments, Reply: FromRedisValue>(
        &self,
        script: &PositionalScript<Request, Reply>,
        prefix: &KeyPrefix,
        request: &Request,
    ) -> Result<Reply> {
        convert(&script.0, self.call_unchecked(&script.0, &[(prefix, &request.to_command())]).await?)
    }

    fn accept_format(&self, prefix: &KeyPrefix, stored: &str) -> anyhow::Result<()> {
        let readable = stored.parse::<u64>().is_ok_and(|stored| stored <= VERSION);
        self.format_checked.store(readable, Ordering::Relaxed);
        ensure!(
            readable,
            "Redis holds format version {stored:?} at {}, newer than this lobbyd's {VERSION}: \
             upgrade lobbyd, or use another redis.prefix",
            prefix.name()
        );
        Ok(())
    }
}
