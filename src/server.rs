//! A node from its start to the end of its drain.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::Router;
use futures::future::{join3, join5};
use tokio::{net::TcpListener, time::timeout};

use crate::{
    api,
    app::{Features, Node},
    config::Config,
    gateway::Gateway,
    pages,
    protocol::REQUEST_DEADLINE,
    runtime::Importance,
};

const MAX_FILE_LIMIT: u64 = 1 << 24;
/// How long Redis gets to hear who has left. Failing that, their leases run out.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// Runs a node on `listener` until `shutdown` completes, and then drains it.
///
/// Some of the node's background tasks end only with the runtime, so give each node a runtime of its own.
pub async fn serve(config: Config, listener: TcpListener, shutdown: impl Future<Output = ()>) -> Result<()> {
    serve_with(Router::new(), config, listener, shutdown).await
}

pub(crate) async fn serve_with(
    more_routes: Router,
    config: Config,
    listener: TcpListener,
    shutdown: impl Future<Output = ()>,
) -> Result<()> {
    let file_limit = rlimit::increase_nofile_limit(MAX_FILE_LIMIT).context("cannot read the file limit")?;
    let node = Node::start(config)?;
    let routes = pages::routes(&node).merge(api::routes(&node)).merge(more_routes);
    let gateway = Gateway::new(&node, routes, file_limit.min(MAX_FILE_LIMIT) as usize);
    tracing::info!(address = %listener.local_addr()?, "listening");
    // It goes on during the drain, to answer probes.
    let state = (gateway.clone(), Arc::new(listener));
    node.context
        .supervisor
        .spawn_worker("accept", Importance::Essential, state, |(gateway, listener)| gateway.accept(listener));

    let outcome = tokio::select! {
        () = shutdown => Ok(()),
        Err(foreign_format) = node.context.redis.guard_format() => Err(foreign_format),
        Err(unusable) = node.features.recorder.keep_migrated() => Err(unusable),
        Err(misfit) = node.features.cards.check_stored() => Err(misfit),
    };
    drain(&node, &gateway).await;
    outcome
}

async fn drain(node: &Node, gateway: &Gateway) {
    tracing::info!("draining");
    node.begin_draining();
    gateway.sockets.drain(Duration::from_millis(node.context.config.http.drain_ms)).await;
    timeout(REQUEST_DEADLINE + Duration::from_millis(500), async {
        gateway.sockets.all_closed().await;
        gateway.finish_http().await;
    })
    .await
    .ok();
    let Features { presence, seating, chat, webhooks, jobs, activity, recorder, .. } = &*node.features;
    let departures = join3(presence.flush(), seating.flush(), chat.flush());
    let flushes =
        join5(departures, webhooks.flush(), jobs.flush(), activity.flush(), node.context.quotas.storage.flush());
    timeout(FLUSH_TIMEOUT, flushes).await.ok();
    // This may be the last node, and the database is what a backup is made from.
    timeout(FLUSH_TIMEOUT, recorder.flush(recorder.checkpoint())).await.ok();
    node.context.redis.close();
    node.context.supervisor.stop();
    if let Some(database) = &node.context.database {
        database.close().await;
    }
    tracing::info!("stopped");
}
