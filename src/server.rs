//! A node from its start to the end of its drain.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::Router;
use futures::future::{join, join3, join5};
use tokio::{net::TcpListener, time::timeout};

use crate::{
    api,
    app::{Features, Node},
    config::Config,
    gateway::{Gateway, Port, bind},
    pages::{self, Audience},
    protocol::REQUEST_DEADLINE,
    runtime::Importance,
    tls::{CertificateFiles, CurrentCertificate},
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
    let certificate = CertificateFiles::of(&config.http).map(CurrentCertificate::load).transpose()?;
    let admin_listener = config.http.admin_listen.map(bind).transpose().context("http.admin_listen")?;
    let node = Node::start(config)?;
    let supervisor = &node.context.supervisor;
    if let Some(certificate) = &certificate {
        let state = (certificate.clone(), node.context.metrics.clone());
        supervisor.spawn_worker("certificate", Importance::Ordinary, state, |(certificate, metrics)| {
            certificate.follow_files(metrics)
        });
    }
    let gateway = Gateway::new(&node, file_limit.min(MAX_FILE_LIMIT) as usize);
    // It goes on during the drain, to answer probes.
    let accept = |port: Port| {
        let state = (gateway.clone(), Arc::new(port));
        supervisor.spawn_worker("accept", Importance::Essential, state, |(gateway, port)| gateway.accept(port));
    };
    let routes = match admin_listener {
        Some(listener) => {
            let certificate = certificate.clone().filter(|_| node.context.config.http.admin_has_tls());
            tracing::info!(address = %listener.local_addr()?, tls = certificate.is_some(), "admin port open");
            let routes = pages::routes(&node, Audience::Staff).merge(api::routes(&node));
            accept(Port { listener, routes, certificate, is_for_players: false });
            pages::routes(&node, Audience::Players)
        }
        None => pages::routes(&node, Audience::Everybody).merge(api::routes(&node)),
    };
    tracing::info!(address = %listener.local_addr()?, "listening");
    accept(Port { listener, routes: routes.merge(more_routes), certificate, is_for_players: true });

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
    timeout(FLUSH_TIMEOUT, join(recorder.flush(recorder.checkpoint()), node.features.audit.flush())).await.ok();
    node.context.redis.close();
    node.context.supervisor.stop();
    if let Some(database) = &node.context.database {
        database.close().await;
    }
    tracing::info!("stopped");
}
