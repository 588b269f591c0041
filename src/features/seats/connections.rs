//! What each connection on this node has been told of its user's seat.

use std::sync::{Arc, Weak};

use super::{
    kind::{Kind, NextSeat, SeatEnd},
    lock::SeatLock,
    observer::{Arrival, Observers},
    snapshot::Snapshot,
};
use crate::{
    delivery::{Frame, Handle},
    protocol::UserId,
    session::{SeatAccess, SeatCategory, Session, SessionMap},
};

/// The reason in `chat.left` when a member's change of team closes a channel.
const MOVED: &str = "moved";

/// What a connection tells its group's feed.
pub enum Command {
    Attach(UserId, Arc<dyn Snapshot>),
    /// A connection has been shown a change of its team. The feed may skip that version, and miss a move back.
    Moved(UserId, Arc<dyn Snapshot>),
    /// One of the user's connections has closed, or their seat has ended.
    Detach {
        user: UserId,
        is_moving: bool,
    },
}

pub struct Connections {
    category: SeatCategory,
    seats: SessionMap<Option<Seat>>,
    pub observers: Arc<Observers>,
}

struct Seat {
    /// The latest state that the connection has been sent.
    shown: Arc<dyn Snapshot>,
    kind: Arc<dyn Kind>,
    /// Keeps the group's feed running.
    feed: Handle<Command>,
    user: UserId,
    session: Weak<Session>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let is_moving = self.session.upgrade().is_some_and(|session| session.is_moving());
        self.feed.send(Command::Detach { user: self.user.clone(), is_moving });
    }
}

impl Connections {
    pub fn new(category: SeatCategory) -> Self {
        Self { category, seats: SessionMap::default(), observers: Arc::default() }
    }

    pub fn shown(&self, session: &Session) -> Option<Arc<dyn Snapshot>> {
        self.seats.update(session, |seat| seat.as_ref().map(|seat| seat.shown.clone())).flatten()
    }

    /// The group in which this node last saw the user.
    pub fn cached(&self, lock: &SeatLock) -> Option<Arc<dyn Snapshot>> {
        lock.sessions().iter().find_map(|session| self.shown(session))
    }

    /// Gives the seat to a connection that has none. Without a `frame`, the reply to its `hello` has shown the state.
    pub fn attach(
        &self,
        session: &Arc<Session>,
        kind: &Arc<dyn Kind>,
        snapshot: &Arc<dyn Snapshot>,
        frame: Option<&Frame>,
        arrival: Arrival,
        open_feed: impl FnOnce() -> Handle<Command>,
    ) {
        self.seats.upsert(session, |seat| {
            if seat.is_some() {
                return;
            }
            let (user, feed) = (session.user.id.clone(), open_feed());
            feed.send(Command::Attach(user.clone(), snapshot.clone()));
            let (shown, kind) = (snapshot.clone(), kind.clone());
            let seat = seat.insert(Seat { shown, kind, feed, user, session: Arc::downgrade(session) });
            self.grant_access(session, &*seat.shown, || ());
            if let Some(frame) = frame {
                session.outbox.push_state(snapshot.id(), frame.clone());
                seat.kind.state_sent(session, &*seat.shown, None);
            }
            self.observers.each(|observer| observer.seat_taken(session, snapshot, arrival));
        });
    }

    /// Sends the state to a connection that has a seat in the group, unless it has seen this version or a later one.
    pub fn show(&self, session: &Session, snapshot: &Arc<dyn Snapshot>, frame: &Frame) {
        self.seats.update(session, |seat| {
            let Some(seat) = seat.as_mut().filter(|seat| is_newer(&**snapshot, &*seat.shown)) else { return };
            let Some(member) = snapshot.member(&seat.user) else { return };
            let previous = std::mem::replace(&mut seat.shown, snapshot.clone());
            self.observers.each(|observer| observer.state_coming(snapshot));
            let send_state = || session.outbox.push_state(snapshot.id(), frame.clone());
            if previous.member(&seat.user).is_none_or(|before| before.team != member.team) {
                seat.feed.send(Command::Moved(seat.user.clone(), snapshot.clone()));
                self.grant_access(session, &**snapshot, send_state);
            } else {
                send_state();
            }
            seat.kind.state_sent(session, &**snapshot, Some(&*previous));
            self.observers.each(|observer| observer.state_sent(session, snapshot));
        });
    }

    /// Ends the user's seat if this snapshot of their group is newer than what they have seen, and lacks them.
    pub fn end_if_absent(&self, lock: &SeatLock, snapshot: &dyn Snapshot) {
        if snapshot.member(&lock.user).is_none() && self.cached(lock).is_some_and(|shown| is_newer(snapshot, &*shown)) {
            self.end(lock, snapshot, NextSeat::Unknown);
        }
    }

    /// Tells the user's connections that their seat in the group of `last` has ended.
    pub fn end(&self, lock: &SeatLock, last: &dyn Snapshot, next: NextSeat) {
        for session in lock.sessions() {
            let has_ended = self.seats.update(&session, |category| {
                let Some(seat) = category.as_ref().filter(|seat| seat.shown.id() == last.id()) else { return false };
                let leave_event = seat.kind.leave_event(&SeatEnd { user: &lock.user, shown: &*seat.shown, last, next });
                if leave_event.needs_refresh {
                    lock.request_refresh();
                }
                let Some(frame) = leave_event.frame else { return false };
                self.observers.each(|observer| observer.seat_ended(&session, last.id()));
                session
                    .set_seat(self.category, None, last.leave_reason(&lock.user).into(), || session.outbox.push(frame));
                *category = None;
                true
            });
            if has_ended == Some(true) {
                self.seats.remove(&session);
                session.request_updates();
            }
        }
    }

    pub fn remove(&self, session: &Session) {
        if let Some(seat) = self.seats.remove(session).flatten() {
            self.observers.each(|observer| observer.seat_ended(session, seat.shown.id()));
        }
    }

    fn grant_access(&self, session: &Session, snapshot: &dyn Snapshot, announce: impl FnOnce()) {
        let room = snapshot.has_chat().then(|| snapshot.id().clone());
        let team = snapshot.member(&session.user.id).and_then(|member| member.team.clone());
        session.set_seat(self.category, Some(SeatAccess { room, team }), MOVED, announce);
    }
}

pub fn is_newer(snapshot: &dyn Snapshot, than: &dyn Snapshot) -> bool {
    snapshot.id() == than.id() && snapshot.version() > than.version()
}
