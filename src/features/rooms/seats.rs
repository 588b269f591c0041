//! Keeps what this node's connections have been told of their user's seat in step with Redis.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::sync::OwnedMutexGuard;

use super::{
    Rooms,
    model::{Reason, Room, Snapshot},
    tickets::Ticket,
};
use crate::{
    delivery::{Frame, text_frame},
    features::{Client, Worklist, buckets::room_script, client::Seat, presence::LocalUser},
    protocol::{Error, Result, RoomId, UserId},
    store::Script,
};

static EVICT: Script = room_script!("rooms/evict"; allow_oom);

const REFRESHES_AT_ONCE: usize = 256;
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event<'a> {
    #[serde(rename = "room.state")]
    State {
        #[schemars(with = "Room")]
        room: &'a Option<Room>,
    },
    #[serde(rename = "room.left")]
    Left { room: &'a RoomId, reason: Reason },
    #[serde(rename = "room.ticket")]
    Ticket(&'a Ticket),
}

/// A user's room and ticket, as `hello` and `room.get` give them.
#[derive(Default, Serialize, JsonSchema)]
pub struct Place<'a> {
    room: Option<&'a Room>,
    ticket: Option<Ticket>,
}

/// The right to begin or end a user's seat on this node, so that no slow reply undoes a later change.
pub struct Turn {
    pub(super) user: UserId,
    /// While set, dropping the turn has the seat read again: a request may be cut short at any await.
    pub(super) unsure: bool,
    local: Arc<LocalUser>,
    changed: Arc<Worklist<UserId>>,
    _guard: OwnedMutexGuard<()>,
}

impl Turn {
    /// The room and version that the user's connections here were last told of.
    pub(super) fn believed(&self) -> Option<(RoomId, u64)> {
        let seat = |client: &Arc<Client>| client.state().seat.as_ref().map(|seat| (seat.room.clone(), seat.version));
        self.local.clients().iter().find_map(seat)
    }

    /// Ends the seat if this snapshot of its room is newer than it and lacks the user.
    pub(super) fn end_if_absent(&self, snapshot: &Snapshot) {
        if self.believed().is_some_and(|(_, version)| version < snapshot.version())
            && snapshot.member(&self.user).is_none()
        {
            self.end(snapshot);
        }
    }

    fn end(&self, snapshot: &Snapshot) {
        let reason = snapshot.reason_without(&self.user);
        for client in self.local.clients() {
            let mut state = client.state();
            if state.seat.take_if(|seat| seat.room == snapshot.id).is_some() {
                client.outbox.send(&Event::Left { room: &snapshot.id, reason });
                client.leave_forbidden_channels(&mut state, reason.into());
                client.ask_for_news(&state);
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.unsure {
            self.changed.add(self.user.clone());
        }
    }
}

pub(super) fn state_frame(snapshot: &Snapshot) -> Frame {
    text_frame(&Event::State { room: &snapshot.room })
}

impl Rooms {
    /// Fails once the user has no connection here.
    pub async fn turn(&self, user: &UserId) -> Result<Turn> {
        let local = self.presence.local(user).ok_or_else(Error::unavailable)?;
        let _guard = local.turn.clone().lock_owned().await;
        Ok(Turn { user: user.clone(), unsure: false, local, changed: self.presence.changed.clone(), _guard })
    }

    /// Answers a `hello` through `reply`, from which moment the connection is told of its user's seat.
    pub async fn greet(
        self: &Arc<Self>,
        turn: &Turn,
        client: &Arc<Client>,
        may_have_seat: bool,
        reply: impl FnOnce(Place),
    ) -> Result<()> {
        let found = if may_have_seat { self.refresh(turn).await? } else { None };
        let place = self.place(&turn.user, found.as_deref())?;
        let ticketed_match = place.ticket.as_ref().map(|ticket| ticket.match_id.clone());
        reply(place);
        let mut state = client.state();
        state.welcomed = true;
        if let Some(snapshot) = &found {
            let team = snapshot.member(&turn.user).and_then(|member| member.team.clone());
            let is_open = snapshot.room.as_ref().is_some_and(Room::is_open);
            let seat =
                Seat { version: snapshot.version(), team, ticketed_match, is_open, ..self.new_seat(client, snapshot) };
            state.seat = Some(Box::new(seat));
        }
        Ok(())
    }

    pub(super) fn place<'a>(&self, user: &UserId, snapshot: Option<&'a Snapshot>) -> Result<Place<'a>> {
        let Some(snapshot) = snapshot else { return Ok(Place::default()) };
        Ok(Place { room: snapshot.room.as_ref(), ticket: self.ticket(snapshot, user)? })
    }

    /// Reads the user's seat from Redis, and tells their connections whatever is news.
    pub async fn refresh(self: &Arc<Self>, turn: &Turn) -> Result<Option<Arc<Snapshot>>> {
        let pointer = self.point(turn, json!({})).await?;
        let Some(bucket) = &pointer.bucket else { return Ok(None) };
        let found = self.find(turn, bucket, true).await?;
        let snapshot = found.snapshot.map(Arc::new);
        self.adopt(turn, snapshot.as_ref(), pointer.now).await?;
        // A node that crashes after its commit settles nothing, and so announces nothing.
        if snapshot.is_none() && pointer.deadline.is_some_and(|deadline| deadline >= found.now) {
            self.refresh_later(&turn.user);
        }
        Ok(snapshot)
    }

    /// Makes `seat`, which Redis gave as the user's no earlier than `as_of`, that of all their connections here.
    pub(super) async fn adopt(self: &Arc<Self>, turn: &Turn, seat: Option<&Arc<Snapshot>>, as_of: u64) -> Result<()> {
        if let Some((old, _)) = turn.believed().filter(|(old, _)| seat.is_none_or(|seat| seat.id != *old)) {
            let request = json!({"user": turn.user, "room": old, "before": as_of});
            let last = self.run(&EVICT, &old.bucket(), request).await?.snapshot.unwrap_or_else(|| Snapshot::gone(&old));
            if last.member(&turn.user).is_some() {
                // They have gone back since.
                self.refresh_later(&turn.user);
                return Ok(());
            }
            turn.end(&last);
        }
        let Some(snapshot) = seat else { return Ok(()) };
        let frame = state_frame(snapshot);
        for client in turn.local.clients() {
            let mut state = client.state();
            if state.welcomed && state.seat.is_none() {
                state.seat = Some(Box::new(self.new_seat(&client, snapshot)));
            }
            drop(state);
            self.show(&client, snapshot, &frame);
        }
        Ok(())
    }

    /// Tells a connection that sits in the room of a version that it has not seen.
    pub(super) fn show(&self, client: &Client, snapshot: &Snapshot, frame: &Frame) {
        let mut state = client.state();
        let seat = state.seat.as_mut().filter(|seat| seat.room == snapshot.id && seat.version < snapshot.version());
        let (Some(seat), Some(member), Some(room)) = (seat, snapshot.member(&client.user.id), &snapshot.room) else {
            return;
        };
        (seat.version, seat.team) = (room.version, member.team.clone());
        client.outbox.push(frame.clone());
        if seat.ticketed_match != room.match_id
            && let Ok(Some(ticket)) = self.ticket(snapshot, &client.user.id)
        {
            seat.ticketed_match = room.match_id.clone();
            client.outbox.send(&Event::Ticket(&ticket));
        }
        if std::mem::replace(&mut seat.is_open, room.is_open()) != room.is_open() {
            client.ask_for_news(&state);
        }
        client.leave_forbidden_channels(&mut state, "moved");
    }

    fn new_seat(self: &Arc<Self>, client: &Arc<Client>, snapshot: &Arc<Snapshot>) -> Seat {
        let _following = Box::new(self.follow(client, snapshot));
        Seat { room: snapshot.id.clone(), version: 0, team: None, ticketed_match: None, is_open: false, _following }
    }

    fn refresh_later(&self, user: &UserId) {
        let (changed, user) = (self.presence.changed.clone(), user.clone());
        tokio::spawn(async move {
            tokio::time::sleep(RETRY_INTERVAL).await;
            changed.add(user);
        });
    }

    /// Refreshes the seats that may have changed on another node, or in an outage.
    pub(super) async fn refresh_changed(self: Arc<Self>) {
        let users = futures::stream::unfold((), |()| async { Some((self.presence.changed.take().await, ())) });
        let refresh = |user: UserId| {
            let rooms = self.clone();
            async move {
                if let Ok(turn) = rooms.turn(&user).await
                    && rooms.refresh(&turn).await.is_err()
                {
                    rooms.refresh_later(&user);
                }
            }
        };
        users.flat_map(futures::stream::iter).for_each_concurrent(REFRESHES_AT_ONCE, refresh).await;
    }
}
