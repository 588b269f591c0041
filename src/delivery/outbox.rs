//! Everything that is sent to a socket goes through its outbox, so a pong or a close never lands inside another frame.

use std::{
    hash::Hash,
    io::{self, ErrorKind, IoSlice},
    sync::{Arc, atomic::AtomicU64},
    task::{Context, Poll, Waker},
};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{Notify, mpsc};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, frame};

use super::{
    backlog::{Backlog, Role, Subject},
    blocked_authors::BlockedAuthors,
    frame::{Frame, control_frame, text_frame},
    lane::Lane,
    receipts::Receipts,
    spool::{self, Spool},
    transport::WriteHalf,
};
use crate::protocol::{Close, Error, Result};

const MAX_SLICES: usize = 128;
/// The most that a replay queues ahead of its reader.
const MAX_REPLAY_BYTES: usize = 128 * 1024;
/// Apart from `limits.outbox_bytes`, so that other players' moves never close a socket.
const MAX_DROPPABLE_BYTES: usize = 64 * 1024;
const LONGEST_WAIT_FOR_ROOM: std::time::Duration = std::time::Duration::from_millis(50);
/// A client that finds several pings waiting may answer only the last, so a ping that matters is repeated.
const PING_AGAIN_AFTER: std::time::Duration = std::time::Duration::from_secs(5);

/// Tells a connection's task that its socket is to be closed.
#[derive(PartialEq)]
pub enum CloseState {
    /// The close frame is queued, or the socket has failed.
    Closing,
    /// The node is shutting down: answer the requests that were accepted, and then close.
    Drain,
}

/// Where outboxes with something to write wait for a writer.
pub(super) struct WriterQueues {
    /// An outbox is in each at most once, which bounds them.
    pub by_lane: [mpsc::UnboundedSender<Arc<Outbox>>; Lane::ALL.len()],
    /// A reader who falls further behind than this is disconnected.
    pub outbox_bytes: usize,
    /// The crowd's writer keeps it open while it is busy. Replies use it too, for the events that are queued with them.
    pub spool: Mutex<Spool>,
    pub receipts: Receipts,
    /// How long these writers have run in all.
    pub nanos_writing: AtomicU64,
}

pub struct Outbox {
    queue: Mutex<Queue>,
    writers: Arc<WriterQueues>,
    emptied: Notify,
}

struct Queue {
    /// None once nothing more can be written.
    socket: Option<WriteHalf>,
    backlog: Backlog,
    /// Kept here because a feed takes this lock for each push anyway.
    blocked_authors: Option<Arc<BlockedAuthors>>,
    /// For each lane, whether this outbox is waiting for that lane's writer.
    scheduled: [bool; Lane::ALL.len()],
    /// The kernel has refused bytes. The connection's own task then waits for room, so that no writer has to.
    is_socket_full: bool,
    closing: bool,
    /// The close frame waits for [`Outbox::release_close`].
    holds_close: bool,
    drain_asked: bool,
    was_heard: bool,
    reason: Option<Close>,
    connection_task: Option<Waker>,
}

impl Outbox {
    /// The payload of the ping that comes before a close frame which is held back.
    pub const LAST_PING: &[u8] = b"last";

    pub(super) fn new(socket: WriteHalf, writers: Arc<WriterQueues>) -> Arc<Self> {
        let queue = Queue {
            socket: Some(socket),
            backlog: Backlog::default(),
            blocked_authors: None,
            scheduled: [false; Lane::ALL.len()],
            is_socket_full: false,
            closing: false,
            holds_close: false,
            drain_asked: false,
            was_heard: false,
            reason: None,
            connection_task: None,
        };
        Arc::new(Self { queue: Mutex::new(queue), writers, emptied: Notify::new() })
    }

    pub fn send(self: &Arc<Self>, message: &impl Serialize) {
        self.push(text_frame(message));
    }

    /// The states that were queued before this frame are sent too, even to a slow reader.
    pub fn push(self: &Arc<Self>, frame: Frame) {
        self.push_as(Role::Barrier, |_| Some(frame), Lane::Direct);
    }

    /// For a frame that says all about its subject. A reader who lags gets only the newest.
    pub fn push_state(self: &Arc<Self>, subject: impl Hash, frame: Frame) {
        self.push_as(Role::State(Subject::of(subject)), |_| Some(frame), Lane::Direct);
    }

    /// A reader who lags loses the oldest of these frames, and gets `notice` in their place.
    pub fn push_droppable(self: &Arc<Self>, frame: Frame, notice: impl FnOnce() -> Frame) {
        let mut queue = self.queue.lock();
        if queue.closing {
            return;
        }
        queue.backlog.push(frame, Role::Droppable);
        if queue.backlog.droppable_bytes() > MAX_DROPPABLE_BYTES {
            self.write(&mut queue);
            if queue.backlog.droppable_bytes() > MAX_DROPPABLE_BYTES {
                queue.backlog.drop_oldest(MAX_DROPPABLE_BYTES / 2, notice);
            }
        }
        self.schedule(&mut queue, Lane::Relay);
    }

    /// The kernel would hold megabytes for a slow reader, and nothing can be dropped from those.
    pub fn keep_kernel_queue_short(&self) {
        #[cfg(target_os = "linux")]
        if let Some(socket) = &self.queue.lock().socket {
            socket2::SockRef::from(socket.tcp()).set_tcp_notsent_lowat(MAX_DROPPABLE_BYTES as u32).ok();
        }
    }

    /// Keeps the states that are queued from being replaced.
    pub fn keep_states(&self) {
        self.queue.lock().backlog.seal();
    }

    /// Whether the kernel has refused bytes that still wait.
    pub(super) fn is_socket_full(&self) -> bool {
        self.queue.lock().is_socket_full
    }

    /// For a long run of events, which could overflow the outbox if all were queued at once. Fails for a slow reader.
    pub async fn send_when_there_is_room(self: &Arc<Self>, message: &impl Serialize) -> Result<()> {
        if self.queue.lock().backlog.required_bytes() > self.writers.outbox_bytes / 4 {
            tokio::time::timeout(LONGEST_WAIT_FOR_ROOM, self.emptied()).await.map_err(|_| Error::unavailable())?;
        }
        self.send(message);
        Ok(())
    }

    pub fn set_blocked_authors(&self, authors: Option<BlockedAuthors>) {
        self.queue.lock().blocked_authors = authors.map(Arc::new);
    }

    pub fn blocked_authors(&self) -> Option<Arc<BlockedAuthors>> {
        self.queue.lock().blocked_authors.clone()
    }

    pub fn ping(self: &Arc<Self>) {
        self.push_if(|_| Some(Frame::from_static(&[0x89, 0])), Lane::Direct);
    }

    /// Waits until the client has read all that is queued now. False if the socket closes first.
    pub async fn confirm_read(self: &Arc<Self>) -> bool {
        let mut receipt = self.writers.receipts.expect();
        let ping = control_frame(frame::Frame::ping(receipt.payload()));
        while self.push_if(|_| Some(ping.clone()), Lane::Direct) {
            if tokio::time::timeout(PING_AGAIN_AFTER, &mut receipt.answered).await.is_ok() {
                return true;
            }
        }
        false
    }

    pub fn receive_pong(&self, payload: &[u8]) {
        self.writers.receipts.receive(payload);
    }

    pub fn note_heard(&self) {
        self.queue.lock().was_heard = true;
    }

    /// Whether the client has sent anything since the last call.
    pub fn take_heard(&self) -> bool {
        std::mem::take(&mut self.queue.lock().was_heard)
    }

    pub fn pong(self: &Arc<Self>, payload: bytes::Bytes) {
        self.push(control_frame(frame::Frame::pong(payload)));
    }

    /// `wanted` runs under the lock, so no event is queued after the reply to the request that unsubscribed from it.
    pub(super) fn push_if(
        self: &Arc<Self>,
        wanted: impl FnOnce(Option<&BlockedAuthors>) -> Option<Frame>,
        lane: Lane,
    ) -> bool {
        self.push_as(Role::Event, wanted, lane)
    }

    pub(super) fn push_as(
        self: &Arc<Self>,
        role: Role,
        wanted: impl FnOnce(Option<&BlockedAuthors>) -> Option<Frame>,
        lane: Lane,
    ) -> bool {
        let mut queue = self.queue.lock();
        let Some(frame) = (!queue.closing).then(|| wanted(queue.blocked_authors.as_deref())).flatten() else {
            return false;
        };
        if frame.is_empty() {
            return true;
        }
        if let Role::State(subject) = role
            && queue.is_socket_full
        {
            queue.backlog.forget(subject);
        }
        queue.backlog.push(frame, role);
        if queue.backlog.required_bytes() > self.writers.outbox_bytes {
            // A burst alone does not make a reader slow: only what the kernel refuses counts against it.
            self.write(&mut queue);
            if queue.backlog.required_bytes() > self.writers.outbox_bytes {
                queue.backlog.abandon();
                self.begin_closing(&mut queue, Some(Close::SlowReader), close_frame(Close::SlowReader));
                return false;
            }
        }
        self.schedule(&mut queue, lane);
        true
    }

    fn schedule(self: &Arc<Self>, queue: &mut Queue, lane: Lane) {
        if !queue.is_socket_full && !std::mem::replace(&mut queue.scheduled[lane as usize], true) {
            self.writers.by_lane[lane as usize].send(self.clone()).ok();
        }
    }

    /// Sends what is queued and then a close frame. Only the first close counts.
    pub fn close(&self, reason: Close) {
        self.begin_closing(&mut self.queue.lock(), Some(reason), close_frame(reason));
    }

    /// Godot drops messages that it reads together with a close frame, so a player would never learn of their ban or
    /// their link. So a ping is sent first, and the close frame is held until the pong shows that all has been read.
    pub fn holds_close(&self) -> bool {
        self.queue.lock().holds_close
    }

    pub fn release_close(&self) {
        let mut queue = self.queue.lock();
        if std::mem::take(&mut queue.holds_close) {
            let close = frame::Frame::close(queue.reason.and_then(close_frame));
            queue.backlog.push(control_frame(close), Role::Barrier);
            self.write(&mut queue);
        }
    }

    /// Answers the client's close frame.
    pub fn echo_close(&self, frame: Option<CloseFrame>) {
        self.begin_closing(&mut self.queue.lock(), None, frame);
    }

    /// Why the server closed the socket, if it did.
    pub fn close_reason(&self) -> Option<Close> {
        self.queue.lock().reason
    }

    pub fn ask_to_drain(&self) {
        let mut queue = self.queue.lock();
        queue.drain_asked = true;
        queue.wake_connection_task();
    }

    /// Drops the socket at once, with whatever is queued. Feeds may hold the outbox for a while yet.
    pub fn abort(&self) {
        self.end(&mut self.queue.lock());
    }

    /// For the connection's task: writes when a full socket has room again, and is ready once it must close.
    pub fn poll_close_state(&self, context: &mut Context) -> Poll<CloseState> {
        let mut queue = self.poll_writes(context);
        if queue.closing {
            Poll::Ready(CloseState::Closing)
        } else if std::mem::take(&mut queue.drain_asked) {
            Poll::Ready(CloseState::Drain)
        } else {
            Poll::Pending
        }
    }

    /// As [`Self::poll_close_state`], but ready only when the last byte is written.
    pub fn poll_closed(&self, context: &mut Context) -> Poll<()> {
        if self.poll_writes(context).socket.is_none() { Poll::Ready(()) } else { Poll::Pending }
    }

    /// How much a replay may queue now. It leaves half of the limit to replies and live events.
    pub(super) fn replay_allowance(&self) -> usize {
        let queued = self.queue.lock().backlog.required_bytes();
        if queued == 0 { MAX_REPLAY_BYTES.min(self.writers.outbox_bytes / 2) } else { 0 }
    }

    pub(super) async fn emptied(&self) {
        let emptied = self.emptied.notified();
        if self.queue.lock().backlog.required_bytes() > 0 {
            emptied.await;
        }
    }

    pub(super) fn flush(&self, lane: Lane) {
        let mut queue = self.queue.lock();
        queue.scheduled[lane as usize] = false;
        self.write(&mut queue);
    }

    fn poll_writes(&self, context: &mut Context) -> parking_lot::MutexGuard<'_, Queue> {
        let mut queue = self.queue.lock();
        if !queue.connection_task.as_ref().is_some_and(|connection_task| connection_task.will_wake(context.waker())) {
            queue.connection_task = Some(context.waker().clone());
        }
        while queue.is_socket_full {
            match queue.socket.as_ref().map(|socket| socket.tcp().poll_write_ready(context)) {
                Some(Poll::Pending) => break,
                Some(Poll::Ready(Ok(()))) => self.write(&mut queue),
                Some(Poll::Ready(Err(_))) | None => self.end(&mut queue),
            }
        }
        queue
    }

    fn begin_closing(&self, queue: &mut Queue, reason: Option<Close>, frame: Option<CloseFrame>) {
        if !std::mem::replace(&mut queue.closing, true) {
            (queue.reason, queue.holds_close) = (reason, matches!(reason, Some(Close::Revoked | Close::Linked)));
            let last = if queue.holds_close { frame::Frame::ping(Self::LAST_PING) } else { frame::Frame::close(frame) };
            queue.backlog.push(control_frame(last), Role::Barrier);
            self.write(queue);
            queue.wake_connection_task();
        }
    }

    fn write(&self, queue: &mut Queue) {
        while let Some(socket) = queue.socket.as_ref().filter(|socket| queue.backlog.bytes() > 0 || socket.has_unsent())
        {
            match self.write_some(socket, &queue.backlog) {
                Ok(written) => queue.backlog.advance(written),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    if !std::mem::replace(&mut queue.is_socket_full, true) {
                        queue.wake_connection_task();
                    }
                    // A replay must not wait for droppable frames, of which a slow reader may always have some.
                    if queue.backlog.required_bytes() == 0 {
                        self.emptied.notify_waiters();
                    }
                    return;
                }
                Err(_) => return self.end(queue),
            }
        }
        queue.is_socket_full = false;
        if queue.closing && !queue.holds_close { self.end(queue) } else { self.emptied.notify_waiters() }
    }

    fn write_some(&self, socket: &WriteHalf, backlog: &Backlog) -> io::Result<usize> {
        let mut count = MAX_SLICES;
        if backlog.bytes() >= spool::MIN_BYTES
            && let WriteHalf::Plain(tcp) = socket
            && let Some(mut spool) = self.writers.spool.try_lock().filter(|spool| spool.is_open())
        {
            if let Some(sent) = spool.try_send(tcp.as_ref(), backlog.chunks()) {
                return sent;
            }
            // Stops before the next large chunk, which the spool may take.
            count = 1 + backlog.chunks().take(count).skip(1).take_while(|chunk| chunk.len() < spool::MIN_BYTES).count();
        }
        let mut slices = [IoSlice::new(&[]); MAX_SLICES];
        socket.try_write(backlog.front(&mut slices[..count]))
    }

    /// Dropping the write half sends the FIN.
    fn end(&self, queue: &mut Queue) {
        (queue.socket, queue.backlog, queue.is_socket_full, queue.closing) = (None, Backlog::default(), false, true);
        queue.holds_close = false;
        queue.wake_connection_task();
        self.emptied.notify_waiters();
    }
}

impl Queue {
    fn wake_connection_task(&mut self) {
        if let Some(connection_task) = self.connection_task.take() {
            connection_task.wake();
        }
    }
}

fn close_frame(reason: Close) -> Option<CloseFrame> {
    Some(CloseFrame { code: reason.code().into(), reason: <&str>::from(reason).into() })
}
