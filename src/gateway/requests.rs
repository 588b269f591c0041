//! One request's way from a message to its reply.

use std::{
    net::IpAddr,
    sync::{Arc, LazyLock},
    time::Duration,
};

use bytes::Bytes;
use dashmap::DashMap;
use tokio::time::{Instant, timeout_at};
use tracing::{Instrument, Level, Span};

use super::ops;
use crate::{
    app::{self, Node, Player},
    auth::Rejection,
    delivery::Outbox,
    protocol::{Close, Code, Error, ErrorReason, REQUEST_DEADLINE, Request, Result},
    session::Reply,
};

/// A request that has waited this long behind its connection's others is refused. Begun nearer its deadline, it would
/// cost Redis the work and still time out, and under lasting overload so would every request.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub struct Received {
    pub message: Bytes,
    pub at: Instant,
    /// Set if it came too soon after the others.
    pub retry_after_ms: Option<u64>,
    /// It is for the relay.
    pub is_move: bool,
}

pub struct Requests {
    pub node: Arc<Node>,
    pub outbox: Arc<Outbox>,
    pub address: IpAddr,
    pub player: Option<Box<Player>>,
}

impl Requests {
    pub async fn handle(mut self, received: Received) -> Self {
        let (id, request) = Request::parse(&received.message);
        let op = request.as_ref().map_or(ops::UNKNOWN, |request| ops::label(&request.op));
        let (outbox, deadline) = (self.outbox.clone(), received.at + REQUEST_DEADLINE);
        let mut reply = Reply::new(&outbox, id);
        let mut close = None;
        let outcome = match (request, received.retry_after_ms) {
            (_, Some(retry_after_ms)) => Err(Error::rate_limited(
                ErrorReason::TooManyRequests,
                "too many requests on this connection",
                retry_after_ms,
            )),
            (Err(error), _) => Err(error),
            _ if received.at.elapsed() >= LONGEST_WAIT => Err(Error::unavailable()),
            (Ok(request), _) => {
                let span = self.span(op);
                let outcome = timeout_at(deadline, self.run(&request, &mut reply, &mut close)).instrument(span).await;
                outcome.unwrap_or_else(|_| Err(Error::unavailable()))
            }
        };
        // A handler may fail after its reply, in tidying up.
        let failure = outcome.err().filter(|error| reply.error(error));
        let outcome = failure.map_or("ok", |error| error.code.into());
        let metrics = &self.node.context.metrics;
        metrics.requests.get_or_create(&[("op", op), ("outcome", outcome)]).inc();
        metrics.request_latency.get_or_create(&[("op", op)]).observe(received.at.elapsed().as_secs_f64());
        if op == "hello" && self.player.is_none() {
            outbox.close(close.unwrap_or(Close::TryAgainLater));
        } else if let Some(player) = self.player.as_ref().filter(|_| op == "account.link") {
            player.session.end_link_request();
        }
        self
    }

    /// At the `debug` level each request has a span of its own. Otherwise the requests of one op share a span, because
    /// the logger never frees the memory of spans, and a burst opens thousands at once.
    fn span(&self, op: &'static str) -> Span {
        static BY_OP: LazyLock<DashMap<&str, Span>> = LazyLock::new(DashMap::new);
        if tracing::enabled!(Level::DEBUG) {
            tracing::debug_span!("request", op, session = self.player.as_ref().map(|player| player.session.id()))
        } else {
            // At the level of errors, so that every `log.level` keeps it.
            BY_OP.entry(op).or_insert_with(|| tracing::error_span!(parent: None, "request", op)).clone()
        }
    }

    async fn run(&mut self, request: &Request<'_>, reply: &mut Reply<'_>, close: &mut Option<Close>) -> Result<()> {
        match &mut self.player {
            Some(player) => ops::dispatch(&self.node, player, request, reply).await,
            None if request.op == "hello" => Box::pin(self.hello(request, reply)).await.map_err(|rejection| {
                *close = Some(rejection.close);
                rejection.error
            }),
            None => Err(Code::Unauthorized.because("say hello first").reason(ErrorReason::NotLoggedIn)),
        }
    }

    async fn hello(&mut self, request: &Request<'_>, reply: &mut Reply<'_>) -> Result<(), Rejection> {
        let hello = request.fields().map_err(|error| Rejection::invalid(error.message))?;
        self.player = Some(Box::new(app::hello(&self.node, hello, self.address, &self.outbox, reply).await?));
        Ok(())
    }
}
