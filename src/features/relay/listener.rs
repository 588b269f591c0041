//! A connection that has a seat in a room, and what it may hear.

use std::sync::Arc;

use super::{
    batch::{Audience, Entry},
    types::Event,
};
use crate::{
    delivery::{Frame, Outbox, text_frame},
    features::seats::{Arrival, Snapshot},
    protocol::{TeamName, UserId},
    session::Session,
    telemetry::Metrics,
};

pub struct Listener {
    pub session: u64,
    pub user: UserId,
    outbox: Arc<Outbox>,
    /// See [`Entry::connection`].
    pub connection: u64,
    pub role: Role,
    /// Messages that were sent under an earlier version of the room were not for this listener.
    pub since_version: u64,
    /// The listener may have missed messages, and is told before the next.
    pub is_owed_gap: bool,
    /// Others may have missed the listener's messages, and are told before the next.
    pub owes_gap: bool,
    has_heard: bool,
}

#[derive(PartialEq)]
pub enum Role {
    /// The seat has ended, and the connection is about to be told.
    Gone,
    Spectator,
    Member(Option<TeamName>),
}

/// The label of a gap in the metrics.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    BetweenNodes,
    SlowReader,
    Reconnect,
    Sender,
}

impl Listener {
    pub fn new(session: &Session, shown: &dyn Snapshot, arrival: Arrival) -> Self {
        Self {
            session: session.id(),
            user: session.user.id.clone(),
            outbox: session.outbox.clone(),
            connection: rand::random(),
            role: Role::Gone,
            since_version: if arrival == Arrival::Joined { shown.version() } else { 0 },
            is_owed_gap: arrival == Arrival::Resumed,
            owes_gap: arrival == Arrival::Resumed,
            has_heard: false,
        }
    }

    pub fn take_role(&mut self, room: &dyn Snapshot) {
        self.role = match room.member(&self.user) {
            None => Role::Gone,
            Some(seat) if seat.is_spectator => Role::Spectator,
            Some(seat) => Role::Member(seat.team.clone()),
        };
    }

    /// Sends the frame if the entry is for this listener.
    pub fn offer(&mut self, Entry { from, audience, .. }: &Entry, frame: &Frame, metrics: &Metrics) {
        let is_addressed = match (audience, &self.role) {
            (Audience::Others, Role::Member(_) | Role::Spectator) => *self.user != **from,
            (Audience::Team(team), Role::Member(own)) => own.as_deref() == Some(*team) && *self.user != **from,
            (Audience::Members(ids), Role::Member(_)) => ids.contains(&&*self.user),
            _ => false,
        };
        if is_addressed {
            if !std::mem::replace(&mut self.has_heard, true) {
                self.outbox.keep_kernel_queue_short();
            }
            self.send_owed_gap(metrics);
            self.push(frame.clone(), metrics);
        }
    }

    pub fn send_owed_gap(&mut self, metrics: &Metrics) {
        if std::mem::take(&mut self.is_owed_gap) {
            self.send_gap(None, Cause::Reconnect, metrics);
        }
    }

    pub fn send_gap(&self, from: Option<&str>, cause: Cause, metrics: &Metrics) {
        self.push(gap(from, cause, metrics), metrics);
    }

    fn push(&self, frame: Frame, metrics: &Metrics) {
        self.outbox.push_droppable(frame, || gap(None, Cause::SlowReader, metrics));
    }
}

fn gap(from: Option<&str>, cause: Cause, metrics: &Metrics) -> Frame {
    metrics.relay_gaps.get_or_create(&[("cause", cause.into())]).inc();
    text_frame(&Event::Gap { from })
}
