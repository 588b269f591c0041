//! Sockets: accepting them, upgrading them, and serving each until it closes.

mod addresses;
mod admission;
#[cfg(test)]
#[path = "../../tests/autobahn/suite.rs"]
mod autobahn;
mod connection;
mod events;
mod handshake;
mod http_stream;
mod moves;
mod ops;
mod port;
mod reader;
mod requests;
pub mod schema;
mod socket;
mod throttle;
mod upgrade;

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

pub use admission::Sockets;
use axum::http::{HeaderMap, StatusCode};
use futures::future::{Either, ready};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
    upgrade::OnUpgrade,
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use parking_lot::Mutex;
pub use port::{Port, bind};
use tokio::{
    net::TcpStream,
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{
    addresses::Addresses,
    http_stream::{HeadTimer, HttpStream, Stream},
    requests::Requests,
    socket::{Ending, Socket},
};
use crate::{
    app::Node,
    config::Config,
    delivery::Writers,
    protocol::{Close, MAX_REQUEST_BYTES},
};

/// A balancer that reuses a connection just as the node closes it answers 502, so the balancer must close first.
/// Google's keeps an idle connection for 600 s.
const PROXY_IDLE_TIMEOUT: Duration = Duration::from_secs(620);
/// Above an ALB's 60 s and the 90 s of common HTTP clients. Each idle connection takes a descriptor from the players.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_HEADER_BYTES: usize = 32 * 1024;
/// A low `limits.connections_per_ip` must leave room for a backend, a page's files, and telling a socket why it is
/// refused.
const MIN_HTTP_PER_ADDRESS: usize = 128;
const ACCEPT_RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub struct Gateway {
    pub sockets: Arc<Sockets>,
    node: Arc<Node>,
    writers: Writers,
    descriptors: Arc<Semaphore>,
    /// Only for `http.admin_listen`, so that a crowd on the public port cannot lock the operators out.
    admin_descriptors: Arc<Semaphore>,
    http: TaskTracker,
    http_ends: CancellationToken,
    /// Connections that are not WebSockets, or not yet.
    http_peers: Mutex<Addresses>,
}

impl Gateway {
    /// `file_limit` is the process's. Some of it is kept for Redis, and some for probes when the node is full.
    pub fn new(node: &Arc<Node>, file_limit: usize) -> Arc<Self> {
        let Config { http, limits, .. } = &*node.context.config;
        let for_admin = http.admin_listen.map_or(0, |_| (file_limit / 16).min(64));
        let for_clients = file_limit - (file_limit / 2).min(256) - for_admin;
        let for_websockets = for_clients - (for_clients / 4).min(128);
        let most = limits.connections.map_or(for_websockets, |wanted| wanted.min(for_websockets));
        tracing::info!(connections = most, file_limit, "capacity");
        Arc::new(Self {
            sockets: Sockets::new(most, limits.connections_per_ip, &node.context.metrics),
            node: node.clone(),
            writers: Writers::start(&node.context.supervisor, limits.outbox_bytes),
            descriptors: Arc::new(Semaphore::new(for_clients)),
            admin_descriptors: Arc::new(Semaphore::new(for_admin)),
            http: TaskTracker::new(),
            http_ends: CancellationToken::new(),
            http_peers: Mutex::default(),
        })
    }

    pub async fn accept(self: Arc<Self>, port: Arc<Port>) {
        while let Some(descriptor) = self.descriptor_for(&port).await {
            match port.listener.accept().await {
                Ok((tcp, peer)) => {
                    drop(self.http.spawn(self.clone().serve_peer(port.clone(), tcp, peer.ip(), descriptor)))
                }
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(ACCEPT_RETRY_INTERVAL).await;
                }
            }
        }
    }

    /// Lets the HTTP requests under way finish.
    pub async fn finish_http(&self) {
        self.http_ends.cancel();
        self.http.close();
        self.http.wait().await;
    }

    async fn descriptor_for(&self, port: &Port) -> Option<OwnedSemaphorePermit> {
        tokio::select! {
            biased;
            shared = self.descriptors.clone().acquire_owned() => shared.ok(),
            kept = self.admin_descriptors.clone().acquire_owned(), if !port.is_for_players => kept.ok(),
        }
    }

    async fn serve_peer(
        self: Arc<Self>,
        port: Arc<Port>,
        tcp: TcpStream,
        peer: IpAddr,
        descriptor: OwnedSemaphorePermit,
    ) {
        let Config { http, limits, .. } = &*self.node.context.config;
        let most = if http.trusts(peer) { usize::MAX } else { limits.connections_per_ip.max(MIN_HTTP_PER_ADDRESS) };
        let address = upgrade::client_address(http, peer, &HeaderMap::new());
        if self.http_peers.lock().add(address, most) {
            if let Some(stream) = self.secure(&port, tcp).await {
                self.serve_http(&port, stream, peer, descriptor).await;
            }
            self.http_peers.lock().remove(address);
        } else {
            self.node.context.metrics.closes.get_or_create(&[("reason", "full")]).inc();
        }
    }

    /// Makes the TLS handshake, if the port has a certificate.
    async fn secure(&self, port: &Port, tcp: TcpStream) -> Option<Stream> {
        tcp.set_nodelay(true).ok();
        let Some(certificate) = &port.certificate else { return Some(Stream::Left(tcp)) };
        // Boxed, or every plain connection would keep room for it.
        let handshake = Box::pin(handshake::accept(tcp, certificate, &self.node.context.metrics));
        self.http_ends.run_until_cancelled(handshake).await?.map(Stream::Right)
    }

    async fn serve_http(&self, port: &Port, stream: Stream, peer: IpAddr, descriptor: OwnedSemaphorePermit) {
        let (upgrade, routes) = (Mutex::new(None), TowerToHyperService::new(port.routes.clone()));
        let timer = HeadTimer::start();
        let service = service_fn(|mut request| {
            timer.head_has_come();
            if request.uri().path() != "/ws" || !port.is_for_players {
                return Either::Left(routes.call(request));
            }
            let response = upgrade::answer(&self.node, &request);
            if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                let address = upgrade::client_address(&self.node.context.config.http, peer, request.headers());
                *upgrade.lock() = Some((hyper::upgrade::on(&mut request), address));
            }
            Either::Right(ready(Ok::<_, Infallible>(response)))
        });
        let idle_timeout = if self.node.context.config.http.trusts(peer) { PROXY_IDLE_TIMEOUT } else { IDLE_TIMEOUT };
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(idle_timeout).max_buf_size(MAX_HEADER_BYTES);
        let stream = TokioIo::new(HttpStream { stream, timer: timer.clone() });
        let mut http = pin!(builder.serve_connection(stream, service).with_upgrades());
        let serving = async {
            if self.http_ends.run_until_cancelled(http.as_mut()).await.is_none() {
                http.as_mut().graceful_shutdown();
                http.await.ok();
            }
        };
        tokio::select! {
            biased;
            () = serving => {}
            () = timer.runs_out() => return,
        }
        let upgraded = upgrade.lock().take();
        if let Some((upgraded, address)) = upgraded {
            self.open(upgraded, address, descriptor).await;
        }
    }

    fn websocket(&self, stream: Stream, early: Vec<u8>) -> Socket {
        let (tcp, tls) = match stream {
            Stream::Left(tcp) => (tcp, None),
            Stream::Right(stream) => {
                let (tcp, tls) = stream.into_inner();
                (tcp, Some(tls))
            }
        };
        Socket::new(tcp, tls, early, &self.writers, MAX_REQUEST_BYTES)
    }

    async fn open(&self, upgraded: OnUpgrade, address: IpAddr, descriptor: OwnedSemaphorePermit) {
        let Ok(Ok(parts)) = upgraded.await.map(|upgraded| upgraded.downcast::<TokioIo<HttpStream>>()) else { return };
        let socket = self.websocket(parts.io.into_inner().stream, parts.read_buf.to_vec());
        match self.sockets.admit(address, &socket.outbox, descriptor) {
            Ok(admission) => {
                let requests =
                    Requests { node: self.node.clone(), outbox: socket.outbox.clone(), address, player: None };
                // A task of its own, so that the memory of HTTP is given back.
                self.node.context.supervisor.spawn_task("connection", connection::run(socket, requests, admission));
            }
            // Upgraded all the same: a browser can read a close code, but not an HTTP status.
            Err(_descriptor) => {
                self.node.context.metrics.closes.get_or_create(&[("reason", "full")]).inc();
                socket.finish(Ending::Server(Close::TryAgainLater)).await;
            }
        }
    }
}
