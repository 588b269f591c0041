//! One room as this node relays for it: who listens here, and what each of them gets.

use std::{collections::HashMap, sync::Arc};

use tokio::time::Instant;

use super::{
    allowance::Allowance,
    batch::{Audience, Entry, Header},
    inbound::{Inbound, Order},
    message::Message,
    outbound::Outbound,
    types::{Event, To},
};
use crate::{
    context::Context,
    delivery::{Frame, Outbox, text_frame},
    features::{
        rooms::{Room, RoomSnapshot},
        seats::{Arrival, Snapshot},
    },
    protocol::{Code, Error, ErrorReason, Result, TeamName, UserId},
    session::Session,
    telemetry::Metrics,
};

pub struct LocalRoom {
    /// The newest state that this node knows.
    view: Arc<dyn Snapshot>,
    /// The version that the room's feed has acted on.
    feed_version: u64,
    listeners: Vec<Listener>,
    /// Whether the room has connections on other nodes. None while this and the listeners' roles are out of date, so
    /// that a room which does not use the relay never works them out.
    is_spread: Option<bool>,
    was_subscribed: bool,
    traffic: Option<Box<Traffic>>,
}

/// A connection that has a seat in the room.
struct Listener {
    session: u64,
    user: UserId,
    outbox: Arc<Outbox>,
    /// See [`Entry::connection`].
    connection: u64,
    role: Role,
    /// Messages that were sent under an earlier version of the room were not for this listener.
    since_version: u64,
    /// The listener may have missed messages, and is told before the next.
    is_owed_gap: bool,
    /// Others may have missed the listener's messages, and are told before the next.
    owes_gap: bool,
}

enum Role {
    /// The seat has ended, and the connection is about to be told.
    Gone,
    Spectator,
    Member(Option<TeamName>),
}

struct Traffic {
    allowances: HashMap<UserId, Allowance>,
    /// The connection from which each member's latest message came.
    sources: HashMap<Box<str>, u64>,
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
            is_spread: None,
            was_subscribed: false,
            traffic: None,
        }
    }

    pub fn add(&mut self, session: &Session, shown: &Arc<dyn Snapshot>, arrival: Arrival, metrics: &Metrics) {
        self.update(shown);
        let is_resumed = arrival == Arrival::Resumed;
        let mut listener = Listener {
            session: session.id(),
            user: session.user.id.clone(),
            outbox: session.outbox.clone(),
            connection: rand::random(),
            role: Role::Gone,
            since_version: if is_resumed { 0 } else { shown.version() },
            is_owed_gap: is_resumed,
            owes_gap: is_resumed,
        };
        if self.is_relayed_match() {
            listener.send_owed_gap(metrics);
        }
        self.listeners.push(listener);
        self.is_spread = None;
    }

    pub fn remove(&mut self, session: &Session) {
        self.listeners.retain(|listener| listener.session != session.id());
        self.is_spread = None;
    }

    pub fn is_empty(&self) -> bool {
        self.listeners.is_empty()
    }

    pub fn update(&mut self, snapshot: &Arc<dyn Snapshot>) {
        // A failover can bring back a room that had ended.
        if snapshot.version() > self.view.version() || self.view.has_ended() {
            (self.view, self.is_spread) = (snapshot.clone(), None);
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

    /// The last messages before a lost subscription may have no successor to show that they are missing.
    pub fn note_subscription(&mut self, metrics: &Metrics) {
        let is_in_use = self.traffic.is_some() || self.is_relayed_match();
        if std::mem::replace(&mut self.was_subscribed, true) && is_in_use && self.work_out_roles() {
            self.listeners.iter().for_each(|listener| listener.send_gap(None, "between_nodes", metrics));
        }
    }

    fn room(&self) -> Option<&Room> {
        RoomSnapshot::room_of(&*self.view)
    }

    fn is_relayed_match(&self) -> bool {
        self.room().is_some_and(|room| room.relay)
    }

    /// True if the room has connections on other nodes.
    fn work_out_roles(&mut self) -> bool {
        if let Some(is_spread) = self.is_spread {
            return is_spread;
        }
        let view = &*self.view;
        for listener in &mut self.listeners {
            listener.role = match view.member(&listener.user) {
                None => Role::Gone,
                Some(seat) if seat.is_spectator => Role::Spectator,
                Some(seat) => Role::Member(seat.team.clone()),
            };
        }
        if let Some(Traffic { allowances, sources, .. }) = self.traffic.as_deref_mut() {
            // An allowance outlasts a seat, or leaving and joining again would renew it.
            allowances.retain(|user, allowance| view.member(user).is_some() || !allowance.is_rested(Instant::now()));
            sources.retain(|user, _| view.members().iter().any(|seat| *seat.id == **user));
        }
        let is_here = |user: &UserId| self.listeners.iter().any(|listener| listener.user == *user);
        let is_spread = self.room().is_some_and(|room| room.has_seat_on_two_nodes)
            || view.members().iter().any(|seat| seat.connected && !is_here(&seat.id));
        *self.is_spread.insert(is_spread)
    }
}

/// Messages.
impl LocalRoom {
    /// True if the caller must start the task that publishes.
    pub fn send(&mut self, session: &Session, message: &Message, context: &Context) -> Result<bool> {
        let is_spread = self.work_out_roles();
        let (view, from, now) = (self.view.clone(), &session.user.id, Instant::now());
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
        let traffic = self.traffic.get_or_insert_with(Traffic::new);
        let allowance = traffic.allowances.entry(from.clone()).or_insert_with(|| Allowance::new(now));
        allowance.spend(message.bytes(), &context.config.relay, now)?;

        let (frame, follows_gap) = (message.frame(from), std::mem::take(&mut sender.owes_gap));
        let entry = Entry { from, connection: sender.connection, follows_gap, audience, frame: &frame };
        let must_publish = is_spread && traffic.outbound.add(&entry, view.version());
        if !is_spread {
            traffic.outbound.skip(view.version());
        }
        self.deliver(&entry, &frame, &context.metrics);
        Ok(must_publish)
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
        let Traffic { inbound, outbound, .. } = &mut **self.traffic.get_or_insert_with(Traffic::new);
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
                let affected =
                    self.listeners.iter().filter(|listener| listener.since_version <= header.previous_version);
                affected.for_each(|listener| listener.send_gap(None, "between_nodes", metrics));
            }
        }
        self.work_out_roles();
        for entry in Entry::read_all(batch) {
            // A copy, or a slow reader's outbox would keep the whole of the buffer that Redis was read into.
            self.deliver(&entry, &Frame::copy_from_slice(entry.frame), metrics);
        }
    }

    fn deliver(&mut self, entry: &Entry, frame: &Frame, metrics: &Metrics) {
        // Nothing orders the messages of a user's two connections, such as one on a node that stood still.
        let has_new_source = self.traffic.get_or_insert_with(Traffic::new).note_source(entry);
        for listener in self.listeners.iter_mut().filter(|listener| !matches!(listener.role, Role::Gone)) {
            if (entry.follows_gap || has_new_source) && listener.connection != entry.connection {
                listener.send_gap(Some(entry.from), "sender", metrics);
            }
            if listener.is_addressed(entry) {
                listener.send_owed_gap(metrics);
                listener.push(frame.clone(), metrics);
            }
        }
    }
}

impl Listener {
    fn is_addressed(&self, Entry { from, audience, .. }: &Entry) -> bool {
        match (audience, &self.role) {
            (Audience::Others, _) => *self.user != **from,
            (Audience::Team(team), Role::Member(own)) => own.as_deref() == Some(*team) && *self.user != **from,
            (Audience::Members(ids), Role::Member(_)) => ids.contains(&&*self.user),
            _ => false,
        }
    }

    fn send_owed_gap(&mut self, metrics: &Metrics) {
        if std::mem::take(&mut self.is_owed_gap) {
            self.send_gap(None, "reconnect", metrics);
        }
    }

    fn send_gap(&self, from: Option<&str>, cause: &'static str, metrics: &Metrics) {
        metrics.relay_gaps.get_or_create(&[("cause", cause)]).inc();
        self.push(text_frame(&Event::Gap { from }), metrics);
    }

    fn push(&self, frame: Frame, metrics: &Metrics) {
        self.outbox.push_droppable(frame, || {
            metrics.relay_gaps.get_or_create(&[("cause", "slow_reader")]).inc();
            text_frame(&Event::Gap { from: None })
        });
    }
}

impl Traffic {
    fn new() -> Box<Self> {
        let (allowances, sources) = Default::default();
        Box::new(Self { allowances, sources, outbound: Outbound::new(), inbound: Inbound::default() })
    }

    /// True if the sender's previous message came from another connection.
    fn note_source(&mut self, Entry { from, connection, .. }: &Entry) -> bool {
        match self.sources.get_mut(*from) {
            Some(source) => std::mem::replace(source, *connection) != *connection,
            None => self.sources.insert((*from).into(), *connection).is_some(),
        }
    }
}

pub fn not_in_room() -> Error {
    Code::NotFound.because("you are not in a room").reason(ErrorReason::NotInRoom)
}

fn no_teams() -> Error {
    Code::BadRequest.because("to: the room has no teams").reason(ErrorReason::NoSuchTeam).field("to")
}
