//! Runs the code with which `serve` starts, so that `check` refuses whatever `serve` would.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::{runtime, time::timeout};

use crate::{
    app::Node,
    config::Config,
    context,
    features::cards::Cards,
    recorder::{Identity, identity_in_redis},
};

const PATIENCE: Duration = Duration::from_secs(10);

/// Builds a node on a runtime that is never run, so that none of its workers touches Redis or sends a webhook.
pub fn build_node(config: &Config) -> Result<()> {
    let idle = runtime::Builder::new_current_thread().enable_all().build()?;
    let built = {
        let _entered = idle.enter();
        Node::start(config.clone()).map(drop)
    };
    idle.shutdown_background();
    built
}

/// Compares the settings with what Redis holds, and gives the database that Redis names.
pub async fn open_data(config: &Config) -> Result<Option<Identity>> {
    let context = context::Context::start(config.clone())?;
    let open = async {
        context.redis.check_format().await?;
        Cards::new(&context).check_stored().await.map(|()| identity_in_redis(&context.redis))
    };
    let opened = timeout(PATIENCE, open).await;
    context.redis.close();
    opened.context("Redis does not answer")?
}
