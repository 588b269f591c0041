//! `lobbyd detach`: makes Redis forget its database.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use tokio::time::timeout;

use crate::{config::Config, context::Context, recorder, redis::Redis};

const PATIENCE: Duration = Duration::from_secs(10);

pub async fn run(config: Config) -> Result<()> {
    let redis = Context::start(config)?.redis;
    let outcome = detach(&redis).await;
    redis.close();
    outcome
}

async fn detach(redis: &Redis) -> Result<()> {
    let checked = timeout(PATIENCE, redis.check_format()).await.context("Redis does not answer");
    checked.flatten().context("cannot use Redis; `lobbyd check` says why")?;
    let named = recorder::identity_in_redis(redis);
    ensure!(
        !recorder::is_in_use(redis).await?,
        "a node with a database is running on this Redis, and would attach it again: stop every node first"
    );
    // Even if it names none, since a Cluster may have lost only the primary that had the name.
    recorder::detach(redis).await.context("Redis may be only partly detached: run this again")?;
    match named {
        Some(identity) => eprintln!("Redis has forgotten the database {}, and keeps all its own data.", identity.id),
        None => eprintln!("Redis names no database."),
    }
    Ok(())
}
