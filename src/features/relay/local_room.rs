//! One room as this node relays for it.

use std::sync::Arc;

use super::{
    batch::{Audience, Entry, Header},
    inbound::{Inbound, Order},
    listener::{Cause, Listener, Role},
    message::Message,
    outbound::Outbound,
    sources::Sources,
    types::To,
};
use crate::{
    delivery::Frame,
    features::{
        rooms::{Room, RoomSnapshot},
        seats::{Arrival, LeaveReason, Snapshot},
    },
    protocol::{Code, Error, ErrorReason, Result, UserId},
    session::Session,
    telemetry::Metrics,
};

pub struct LocalRoom {
    /// The newest state that this node knows.
    view: Arc<dyn Snapshot>,
    /// The version that the room's feed has acted on.
    feed_version: u64,
    listeners: Vec<Listener>,
    /// Whether the room has connections on other nodes.
    is_spread: bool,
    /// A seat may be on two nodes, although `view` does not say so.
    may_have_second_node: bool,
    /// `is_spread` and the listeners' roles are out of date. A room that does not use the relay never works them out.
    is_stale: bool,
    traffic: Option<Box<Traffic>>,
}

struct Traffic {
    /// The view at the latest message.
    last_view: Option<Arc<dyn Snapshot>>,
    sources: Sources,
    outbound: Outbound,
    inbound: Inbound,
}

/// Seats and versions.
impl LocalRoom {
    pub fn new(view: &Arc<dyn Snapshot>) -> Self {
        Self {
            view: view.clone(),
            feed_version: view.version(),
            listeners: Vec::new(),
            is_spread: false,
            may_have_second_node: false,
            is_stale: true,
            traffic: None,
        }
    }

    pub fn add(&mut self, session: &Session, shown: &Arc<dyn Snapshot>, arrival: Arrival, metrics: &Metrics) {
        self.update(shown);
        let mut listener = Listener::new(session, &**shown, arrival);
        // The room's feed can learn of a seat before the user's connection has it.
        let last_view = self.traffic.as_ref().and_then(|traffic| traffic.last_view.as_ref());
        listener.is_owed_gap |= last_view
            .is_some_and(|view| view.version() >= listener.since_version && view.member(&listener.user).is_some());
        if self.is_relayed_match() {
            listener.send_owed_gap(metrics);
        }
        self.listeners.push(listener);
        self.is_stale = true;
    }

    pub fn remove(&mut self, session: &Session) {
        self.listeners.retain(|listener| listener.session != session.id());
        self.is_stale = true;
    }

    pub fn is_empty(&self) -> bool {
        self.listeners.is_empty()
    }

    pub fn update(&mut self, snapshot: &Arc<dyn Snapshot>) {
        // A failover can bring back a room that had ended.
        if snapshot.version() > self.view.version() || self.view.has_ended() {
            (self.view, self.is_stale) = (snapshot.clone(), true);
        }
    }

    pub fn follow_feed(&mut self, latest: &Arc<dyn Snapshot>, metrics: &Metrics) {
        self.update(latest);
        self.feed_version = latest.version();
        let released = self.traffic.as_mut().map(|traffic| traffic.inbound.release(latest.version()));
        for (header, batch) in released.into_iter().flatten() {
            self.receive(header, &batch, metrics);
        }
    }

    pub fn note_second_node(&mut self) {
        (self.may_have_second_node, self.is_stale) = (true, true);
    }

    /// The last messages before a lost subscription may have no successor to show that they are missing.
    pub fn note_resubscription(&mut self, metrics: &Metrics) {
        if self.traffic.is_some() || self.is_relayed_match() {
            self.refresh();
            for listener in self.listeners.iter().filter(|_| self.is_spread) {
                listener.send_gap(None, Cause::BetweenNodes, metrics);
            }
        }
        // Only in a relayed match does a second node bring a new version, which the feed would find.
        if !self.is_relayed_match() {
            self.note_second_node();
        }
    }

    fn room(&self) -> Option<&Room> {
        RoomSnapshot::room_of(&*self.view)
    }

    fn is_relayed_match(&self) -> bool {
        self.room().is_some_and(|room| room.relay)
    }

    fn refresh(&mut self) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let view = &*self.view;
        self.listeners.iter_mut().for_each(|listener| listener.take_role(view));
        if let Some(traffic) = &mut self.traffic {
            traffic.sources.forget_those_who_left(view);
        }
        let is_here = |user: &UserId| self.listeners.iter().any(|listener| listener.user == *user);
        self.is_spread = self.may_have_second_node
            || self.room().is_some_and(|room| room.has_seat_on_two_nodes)
            || view.members().iter().any(|seat| seat.connected && !is_here(&seat.id));
    }
}

/// Messages.
impl LocalRoom {
    /// True if the caller must start the task that publishes.
    pub fn send(&mut self, session: &Session, message: &Message, metrics: &Metrics) -> Result<bool> {
        self.refresh();
        let (view, from) = (self.view.clone(), &session.user.id);
        let sender = self.listeners.iter_mut().find(|listener| listener.session == session.id());
        let sender = sender.ok_or_else(not_in_room)?;
        let team = match &sender.role {
            Role::Gone => return Err(not_in_room()),
            Role::Spectator => {
                return Err(Code::Forbidden.because("a spectator cannot send").reason(ErrorReason::Spectating));
            }
            Role::Member(team) => team.as_ref().filter(|_| message.to == To::Team).cloned(),
        };
        let audience = match &message.to {
            To::Others => Audience::Others,
            To::Host => Audience::members(RoomSnapshot::room_of(&*view).and_then(|room| room.listing.host.as_ref())),
            To::Team => Audience::Team(team.as_deref().ok_or_else(no_teams)?),
            To::Named(ids) => Audience::members(ids),
        };
        let (frame, follows_gap) = (message.frame(from), std::mem::take(&mut sender.owes_gap));
        let entry = Entry { from, connection: sender.connection, follows_gap, audience, frame: &frame };
        self.deliver(&entry, &frame, view.version(), metrics);
        if self.is_spread {
            return Ok(self.outbound().add(&entry, view.version()));
        }
        self.outbound().skip(view.version());
        Ok(false)
    }

    /// The connection's latest message was dropped, and it was not told which.
    pub fn note_drop(&mut self, session: &Session) {
        for listener in self.listeners.iter_mut().filter(|listener| listener.session == session.id()) {
            listener.owes_gap = true;
        }
    }

    pub fn outbound(&mut self) -> &mut Outbound {
        &mut self.traffic.get_or_insert_with(Traffic::new).outbound
    }

    pub fn receive(&mut self, header: Header, batch: &[u8], metrics: &Metrics) {
        let Traffic { inbound, outbound, last_view, .. } = &mut **self.traffic.get_or_insert_with(Traffic::new);
        if outbound.is_own(&header) {
            return;
        } else if header.version > self.feed_version {
            // Or somebody whom the sender knows to be kicked, or on another team, could get it.
            return inbound.hold(header, batch);
        }
        match inbound.advance(&header) {
            Order::Late => return,
            Order::Next => {}
            Order::AfterGap => {
                *last_view = Some(self.view.clone());
                for listener in
                    self.listeners.iter().filter(|listener| listener.since_version <= header.previous_version)
                {
                    listener.send_gap(None, Cause::BetweenNodes, metrics);
                }
            }
        }
        self.refresh();
        for entry in Entry::read_all(batch) {
            // A node that has missed a kick goes on publishing for its user.
            if header.version >= self.view.version() || !self.was_kicked(entry.from) {
                // A copy, or a slow reader's outbox would keep the whole of the buffer that Redis was read into.
                self.deliver(&entry, &Frame::copy_from_slice(entry.frame), header.previous_version, metrics);
            }
        }
    }

    fn was_kicked(&self, user: &str) -> bool {
        let is_gone = self.view.members().iter().all(|seat| *seat.id != *user);
        is_gone && user.parse().is_ok_and(|user| matches!(self.view.leave_reason(&user), LeaveReason::Kicked))
    }

    /// The entry was sent under `version` of the room, or a later one.
    fn deliver(&mut self, entry: &Entry, frame: &Frame, version: u64, metrics: &Metrics) {
        let traffic = self.traffic.get_or_insert_with(Traffic::new);
        traffic.last_view = Some(self.view.clone());
        let follows_gap = traffic.sources.follows_gap(entry, version);
        for listener in self.listeners.iter_mut().filter(|listener| listener.role != Role::Gone) {
            if follows_gap && listener.connection != entry.connection {
                listener.send_gap(Some(entry.from), Cause::Sender, metrics);
            }
            listener.offer(entry, frame, metrics);
        }
    }
}

impl Traffic {
    fn new() -> Box<Self> {
        Box::new(Self {
            last_view: None,
            sources: Sources::default(),
            outbound: Outbound::new(),
            inbound: Inbound::default(),
        })
    }
}

pub fn not_in_room() -> Error {
    Code::NotFound.because("you are not in a room").reason(ErrorReason::NotInRoom)
}

fn no_teams() -> Error {
    Code::BadRequest.because("to: the room has no teams").reason(ErrorReason::NoSuchTeam).field("to")
}
