//! The task of one WebSocket: it reads ahead, runs requests one at a time, relays moves, and keeps the timers.

use std::{collections::VecDeque, future::poll_fn, pin::pin, time::Duration};

use futures::future::{BoxFuture, OptionFuture};
use tokio::time::{Instant, sleep_until};

use super::{
    admission::Admission,
    moves::{Move, Moves},
    requests::{Received, Requests},
    socket::{Ending, Incoming, Socket},
    throttle::{Throttle, Verdict},
};
use crate::{
    app::Node,
    clock,
    config::Config,
    delivery::CloseState,
    features::relay::Relay,
    protocol::{Close, REQUEST_DEADLINE},
};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// Reading ahead lets a pipelined request's deadline run from its arrival. Past these, the kernel holds the rest.
const MAX_WAITING_REQUESTS: usize = 256;
const MAX_WAITING_BYTES: usize = 128 * 1024;

enum Work {
    Idle(Requests),
    Busy(BoxFuture<'static, Requests>),
}

struct Connection {
    socket: Socket,
    waiting: VecDeque<Received>,
    waiting_bytes: usize,
    throttle: Throttle,
    moves: Moves,
    /// Once set, the requests that were accepted are answered and then the socket is closed.
    ending: Option<Ending>,
    timers: Timers,
}

struct Timers {
    /// The next ping; before `hello`, its deadline.
    beat_at: Instant,
    /// Counted, not timed, so that a node that stood still does not blame its clients.
    silent_beats: u64,
    welcomed: bool,
    expires: Option<u64>,
}

/// Takes its arguments by value in an async block: an async fn would keep room for each twice.
pub fn run(socket: Socket, requests: Requests, admission: Admission) -> impl Future<Output = ()> {
    let (now, node) = (Instant::now(), requests.node.clone());
    let mut connection = Connection {
        socket,
        waiting: VecDeque::new(),
        waiting_bytes: 0,
        throttle: Throttle::new(node.context.config.limits.requests_per_second, now),
        moves: Moves::default(),
        ending: None,
        timers: Timers { beat_at: now + HELLO_TIMEOUT, silent_beats: 0, welcomed: false, expires: None },
    };
    let mut work = Some(Work::Idle(requests));
    async move {
        let ending = connection.serve(&mut work, &node).await;
        connection.moves = Moves::default();
        let by_client = if matches!(ending, Ending::Client(_)) { "client" } else { "lost" };
        admission.count_close(connection.socket.outbox.close_reason().map_or(by_client, Into::into));
        Box::pin(connection.socket.finish(ending)).await;
        drop(admission);
    }
}

impl Connection {
    /// Leaves `work` empty. It is borrowed so that the task keeps room for it once.
    async fn serve(&mut self, work: &mut Option<Work>, node: &Node) -> Ending {
        let outbox = self.socket.outbox.clone();
        let mut timer = pin!(sleep_until(self.timers.beat_at));
        let mut closing = false;
        loop {
            if let Some(Work::Idle(requests)) = work.take_if(|work| matches!(work, Work::Idle(_))) {
                *work = Some(match self.next_request(&node.features.relay) {
                    Some(request) => Work::Busy(Box::pin(requests.handle(request))),
                    None if self.ending.is_none() => Work::Idle(requests),
                    None => {
                        // Before the player is dropped, whose features ask why the socket closed.
                        if let Some(Ending::Server(reason)) = self.ending {
                            outbox.close(reason);
                        }
                        return self.ending.take().unwrap_or(Ending::Lost);
                    }
                });
            }
            let is_busy = matches!(work, Some(Work::Busy(_)));
            let reads = self.ending.is_none()
                && self.waiting.len() < MAX_WAITING_REQUESTS
                && self.waiting_bytes < MAX_WAITING_BYTES;
            let request = OptionFuture::from(if let Some(Work::Busy(request)) = work { Some(request) } else { None });
            tokio::select! {
                biased;
                Some(requests) = request => {
                    if self.timers.update_deadlines(&requests, &node.context.config) {
                        timer.as_mut().reset(self.timers.next());
                        self.moves.session = requests.player.as_ref().map(|player| player.session.clone());
                    }
                    *work = Some(Work::Idle(requests));
                }
                close_state = poll_fn(|context| outbox.poll_close_state(context)), if !closing => {
                    closing = close_state == CloseState::Closing;
                    let reason = if closing { outbox.close_reason() } else { Some(Close::Draining) };
                    self.ending.get_or_insert(reason.map_or(Ending::Lost, Ending::Server));
                }
                () = &mut timer, if self.ending.is_none() => {
                    self.ending = self.timers.on_timer(&self.socket, is_busy, &node.context.config).map(Ending::Server);
                    timer.as_mut().reset(self.timers.next());
                }
                incoming = self.socket.next(), if reads => self.receive(incoming, is_busy, &node.features.relay),
            }
        }
    }

    /// Relays the moves that wait before it.
    fn next_request(&mut self, relay: &Relay) -> Option<Received> {
        loop {
            let request = self.waiting.pop_front()?;
            self.waiting_bytes -= request.message.len();
            if self.waiting.is_empty() {
                self.waiting = VecDeque::new();
            }
            // What follows a failed hello or a revocation is dropped. What came before the client's own close is not.
            if self.socket.outbox.close_reason().is_some() {
                return None;
            }
            match request.is_move.then(|| Move::read(&request.message)).flatten() {
                Some(waiting) => self.send_move(waiting, relay),
                None => return Some(request),
            }
        }
    }

    fn receive(&mut self, incoming: Incoming, is_busy: bool, relay: &Relay) {
        self.timers.silent_beats = 0;
        self.socket.outbox.note_heard();
        let message = match incoming {
            Incoming::End(ending) => return self.ending = Some(ending),
            Incoming::Control if self.throttle.control_frame(Instant::now()) => return,
            Incoming::Control => return self.ending = Some(Ending::Server(Close::Flooding)),
            Incoming::Message(message) => message.into_data(),
        };
        let is_move = match Move::read(&message) {
            Some(read) if !self.move_must_wait(is_busy, relay) => return self.send_move(read, relay),
            read => read.is_some(),
        };
        let at = Instant::now();
        let retry_after_ms = match if is_move { Verdict::Allowed } else { self.throttle.request(at) } {
            Verdict::Allowed => None,
            Verdict::Limited { retry_after_ms } => Some(retry_after_ms),
            Verdict::Flooding => return self.ending = Some(Ending::Server(Close::Flooding)),
        };
        self.waiting_bytes += message.len();
        self.waiting.push_back(Received { message, at, retry_after_ms, is_move });
    }

    /// Only for a request that may give the connection its seat, and then for earlier moves.
    fn move_must_wait(&self, is_busy: bool, relay: &Relay) -> bool {
        is_busy && (!self.moves.has_seat(relay) || self.waiting.iter().any(|waiting| waiting.is_move))
    }

    fn send_move(&mut self, read: Move, relay: &Relay) {
        if let Err(reason) = self.moves.send(relay, &self.socket.outbox, read) {
            self.ending.get_or_insert(Ending::Server(reason));
        }
    }
}

impl Timers {
    /// True if a `hello` or a new token has moved a deadline.
    fn update_deadlines(&mut self, requests: &Requests, config: &Config) -> bool {
        let Some(player) = requests.player.as_ref().filter(|player| !self.welcomed || player.expires != self.expires)
        else {
            return false;
        };
        if !std::mem::replace(&mut self.welcomed, true) {
            self.beat_at = Instant::now() + config.presence.heartbeat();
        }
        self.expires = player.expires;
        true
    }

    fn next(&self) -> Instant {
        let left = self.expires.map(|expires| Duration::from_millis(expires.saturating_sub(clock::unix_ms())));
        left.and_then(|left| Instant::now().checked_add(left)).map_or(self.beat_at, |expiry| expiry.min(self.beat_at))
    }

    fn on_timer(&mut self, socket: &Socket, is_busy: bool, config: &Config) -> Option<Close> {
        let (now, presence) = (Instant::now(), &config.presence);
        if self.expires.is_some_and(|expires| expires <= clock::unix_ms()) {
            return Some(Close::CredentialsExpired);
        } else if now < self.beat_at {
            return None;
        } else if !self.welcomed {
            // Only a hello can be under way, and it ends in a welcome or a close.
            self.beat_at = now + REQUEST_DEADLINE;
            return (!is_busy).then_some(Close::NoHello);
        }
        (self.beat_at, self.silent_beats) = (now + presence.heartbeat(), self.silent_beats + 1);
        if self.silent_beats * presence.heartbeat_ms > presence.timeout_ms.max(2 * presence.heartbeat_ms) {
            return Some(Close::HeartbeatTimeout);
        }
        socket.outbox.ping();
        None
    }
}
