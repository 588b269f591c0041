//! The way of a relayed message, a *move*, from a socket to the relay. It passes the connection's queue of requests.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use memchr::memmem::Finder;
use tokio::time::Instant;

use crate::{
    delivery::Outbox,
    features::relay::{self, Event, Message, Relay},
    protocol::{Close, Code, ErrorReason, Request, RequestId, Result},
    session::{Reply, Session},
};

const OP: &str = "relay.send";
const REFUSAL_INTERVAL: Duration = Duration::from_secs(1);
/// A game loop that sends in every frame is only told. These many refusals make a flood, where a message counts once
/// more for each KiB.
const TOLERATED_REFUSALS: f64 = 10_000.0;
const TOLERATED_REFUSALS_PER_SECOND: f64 = 1000.0;

pub struct Move<'a> {
    id: Option<RequestId>,
    message: Result<Message<'a>>,
    bytes: usize,
}

impl<'a> Move<'a> {
    /// None for any other request.
    pub fn read(received: &'a [u8]) -> Option<Self> {
        static NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""relay.send""#));
        let (id, message) = if relay::is_binary(received) {
            (None, Message::of_binary(received))
        } else {
            NAME.find(received)?;
            let (id, request) = Request::parse_as(OP, received)?;
            (id, request.and_then(|request| request.fields()).and_then(Message::of_request))
        };
        Some(Self { id, message, bytes: received.len() })
    }
}

/// One connection's state for its moves.
#[derive(Default)]
pub struct Moves {
    /// From the reply to `hello` on.
    pub session: Option<Arc<Session>>,
    refusals: Option<Box<Refusals>>,
}

struct Refusals {
    /// A leaky bucket.
    recent: f64,
    counted_at: Instant,
    quiet_until: Instant,
}

impl Moves {
    pub fn has_seat(&self, relay: &Relay) -> bool {
        self.session.as_ref().is_some_and(|session| relay.has_seat(session))
    }

    /// Fails if the socket must be closed.
    pub fn send(
        &mut self,
        relay: &Relay,
        outbox: &Arc<Outbox>,
        Move { id, message, bytes }: Move,
    ) -> Result<(), Close> {
        let outcome = match &self.session {
            Some(session) => relay.send(session, message),
            None => Err(Code::Unauthorized.because("say hello first").reason(ErrorReason::NotLoggedIn)),
        };
        let error = match outcome {
            Ok(empty) => {
                id.map(|id| Reply::new(outbox, id).ok(empty));
                return Ok(());
            }
            Err(error) => error,
        };
        let now = Instant::now();
        let refusals =
            self.refusals.get_or_insert_with(|| Box::new(Refusals { recent: 0.0, counted_at: now, quiet_until: now }));
        if let Some(id) = id {
            Reply::new(outbox, id).error(&error);
        } else {
            self.session.iter().for_each(|session| relay.note_drop(session));
            if now >= refusals.quiet_until {
                refusals.quiet_until = now + REFUSAL_INTERVAL;
                outbox.send(&Event::Refused { error: &error });
            }
        }
        refusals.count(bytes, now)
    }
}

impl Refusals {
    fn count(&mut self, bytes: usize, now: Instant) -> Result<(), Close> {
        let seconds = (now - std::mem::replace(&mut self.counted_at, now)).as_secs_f64();
        self.recent = (self.recent - seconds * TOLERATED_REFUSALS_PER_SECOND).max(0.0) + (1 + bytes / 1024) as f64;
        if self.recent > TOLERATED_REFUSALS { Err(Close::Flooding) } else { Ok(()) }
    }
}
