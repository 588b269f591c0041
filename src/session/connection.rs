//! One connection's session.

use std::{
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use super::{
    access::{Access, Grant, SeatAccess, SeatCategory},
    changes::SessionChanges,
    events::{self, ChatLeft, UserEvent},
    restrictions::{GuildMembership, Restrictions},
    user::LiveUser,
};
use crate::{
    auth::{Claims, Identity},
    delivery::{
        Outbox,
        log::{BlockedAuthors, Reading},
    },
    protocol::{Channel, Close, Code, ErrorReason, Result, RoomId},
};

pub struct Session {
    pub user: LiveUser,
    /// The address that per-address limits count this connection under.
    pub address: IpAddr,
    pub outbox: Arc<Outbox>,
    id: u64,
    is_welcomed: AtomicBool,
    has_ended: AtomicBool,
    /// An `account.link` is under way, and must be answered before the link closes the socket.
    is_linking: AtomicBool,
    is_linked: AtomicBool,
    has_results: AtomicBool,
    record_reads: AtomicU32,
    changes: Arc<SessionChanges>,
    /// The time of the user's latest revocation when they said hello. A later one ends this connection.
    revoked_before: u64,
    state: Mutex<State>,
}

/// Feeds change this from their own tasks, so that access ends at once, whatever the connection is waiting for.
/// One lock covers both fields, so that no channel can be joined just as the right to read it ends.
struct State {
    access: Access,
    channels: Vec<(Channel, Reading)>,
}

/// The connection's life.
impl Session {
    pub(super) fn new(
        identity: Identity,
        revoked_before: u64,
        address: IpAddr,
        outbox: &Arc<Outbox>,
        changes: &Arc<SessionChanges>,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            user: LiveUser::new(identity.user),
            address,
            outbox: outbox.clone(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            is_welcomed: false.into(),
            has_ended: false.into(),
            is_linking: false.into(),
            is_linked: false.into(),
            has_results: false.into(),
            record_reads: 0.into(),
            changes: changes.clone(),
            revoked_before,
            state: Mutex::new(State { access: Access::new(identity.claims), channels: Vec::new() }),
        }
    }

    /// Unique on this node.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// True from the reply to `hello` until the connection ends. No event may be sent before that reply.
    pub fn is_welcomed(&self) -> bool {
        self.is_welcomed.load(Ordering::SeqCst)
    }

    pub fn mark_welcomed(&self) {
        self.is_welcomed.store(true, Ordering::SeqCst);
        if self.has_results.load(Ordering::SeqCst) {
            self.note_results();
        }
    }

    /// Has a worker send the matches' results that wait for the user, now or after the reply to `hello`.
    pub fn note_results(&self) {
        self.has_results.store(true, Ordering::SeqCst);
        if self.is_welcomed() {
            self.changes.results.add(self.user.id.clone());
        }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::SeqCst)
    }

    /// Whether a draining node closed the socket. The user is then expected on another node at once.
    pub fn is_moving(&self) -> bool {
        self.outbox.close_reason() == Some(Close::Draining)
    }

    /// Leaves every channel at once, even if a worker still holds the session.
    pub fn disconnect(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
        self.is_welcomed.store(false, Ordering::SeqCst);
        let mut state = self.state.lock();
        std::mem::take(&mut state.channels).iter().for_each(|(channel, _)| self.note_member_change(channel));
        state.access.clear();
    }
}

/// The end of a guest who links an account.
impl Session {
    pub fn begin_link_request(&self) {
        self.is_linking.store(true, Ordering::SeqCst);
    }

    /// Call it after the reply.
    pub fn end_link_request(&self) {
        self.is_linking.store(false, Ordering::SeqCst);
        self.close_if_linked();
    }

    pub fn mark_linked(&self) {
        self.is_linked.store(true, Ordering::SeqCst);
        self.close_if_linked();
    }

    fn close_if_linked(&self) {
        if self.is_linked.load(Ordering::SeqCst) && !self.is_linking.load(Ordering::SeqCst) {
            self.outbox.close(Close::Linked);
        }
    }
}

/// The token's claims, and the user's record in Redis.
impl Session {
    pub fn rating(&self) -> Option<f64> {
        self.state.lock().access.claims.rating
    }

    pub fn is_in_group(&self, group: &str) -> bool {
        self.state.lock().access.is_in_group(group)
    }

    pub fn guild(&self) -> Option<GuildMembership> {
        self.state.lock().access.guild().cloned()
    }

    pub fn is_moderator(&self) -> bool {
        self.state.lock().access.claims.roles.iter().any(|role| role == "moderator")
    }

    pub fn check_moderator(&self) -> Result<()> {
        if self.is_moderator() {
            Ok(())
        } else {
            Err(Code::Forbidden.because("only a moderator may do this").reason(ErrorReason::NotModerator))
        }
    }

    pub fn set_claims(&self, claims: Claims) {
        let mut state = self.state.lock();
        state.access.claims = claims;
        self.leave_forbidden_channels(&mut state, "removed");
    }

    pub fn restrictions(&self) -> Option<Arc<Restrictions>> {
        self.state.lock().access.restrictions().cloned()
    }

    /// Refuses a user who is muted everywhere. This is for text outside any channel, such as a room's name.
    pub fn check_not_muted(&self, now: u64) -> Result<()> {
        self.restrictions().map_or(Ok(()), |restrictions| restrictions.check_not_muted(None, now))
    }

    /// Applies the user's record, as Redis has just given it. `revoked` is the time of their latest revocation.
    pub fn apply_record(&self, revoked: u64, grants: &[Grant], restrictions: Option<&Arc<Restrictions>>) {
        let ban = restrictions.and_then(|restrictions| restrictions.ban.as_deref());
        if let Some(sanction) = ban.filter(|_| self.is_welcomed()) {
            self.outbox.send(&UserEvent::Banned { sanction });
        }
        if revoked > self.revoked_before || ban.is_some() {
            self.outbox.close(Close::Revoked);
        } else if restrictions.is_some_and(|restrictions| restrictions.is_linked) {
            self.mark_linked();
        }
        let blocks = restrictions.map(|restrictions| &restrictions.blocks).filter(|blocks| !blocks.is_empty());
        self.outbox.set_blocked_authors(blocks.map(BlockedAuthors::of));
        self.record_reads.fetch_add(1, Ordering::Relaxed);

        let (mut state, none) = (self.state.lock(), Restrictions::default());
        let previous = state.access.restrictions().cloned();
        state.access.set_record(grants, restrictions);
        let (old, new) = (previous.as_deref().unwrap_or(&none), restrictions.map_or(&none, |new| new));
        if old.unlisted != new.unlisted {
            state.channels.iter().for_each(|(channel, _)| self.note_member_change(channel));
        }
        if self.is_welcomed() {
            events::differences(old, new).for_each(|event| self.outbox.send(&event));
        }
        self.leave_forbidden_channels(&mut state, "removed");
        if previous.is_some() || restrictions.is_some() {
            self.changes.updates.add(self.user.id.clone());
        }
    }

    /// How often the user's record has been applied. It is read again whenever Redis may have lost data, so a feature
    /// that remembers what it has stored should forget that when this count changes.
    pub fn record_reads(&self) -> u32 {
        self.record_reads.load(Ordering::Relaxed)
    }

    /// Has a worker look for changes to the user's friends, conversations and joinable room.
    pub fn request_updates(&self) {
        // A user without restrictions has no friends and no conversations.
        if self.state.lock().access.restrictions().is_some() {
            self.changes.updates.add(self.user.id.clone());
        }
    }
}

/// The user's seats, as far as they open channels.
impl Session {
    /// Leaves each channel that the change closes, and tells the client so with `reason`.
    ///
    /// `announce` first sends the event that explains the change. It runs under the session's lock, so that no request
    /// that follows the event can use the old seat, and it must not call the session's methods.
    pub fn set_seat(&self, category: SeatCategory, seat: Option<SeatAccess>, reason: &str, announce: impl FnOnce()) {
        let mut state = self.state.lock();
        announce();
        state.access.set_seat(category, seat);
        self.leave_forbidden_channels(&mut state, reason);
    }

    pub fn room(&self) -> Option<RoomId> {
        self.state.lock().access.seat(SeatCategory::Room)?.room.clone()
    }

    pub fn party(&self) -> Option<RoomId> {
        self.state.lock().access.seat(SeatCategory::Party)?.room.clone()
    }

    /// Whether the user is in a room, a queue or a party.
    pub fn has_seat(&self) -> bool {
        let access = &self.state.lock().access;
        access.seat(SeatCategory::Room).or(access.seat(SeatCategory::Party)).is_some()
    }
}

/// Channels.
impl Session {
    pub fn may_read(&self, channel: &Channel) -> bool {
        self.state.lock().access.may_read(&self.user.id, channel)
    }

    pub fn channels(&self) -> Vec<Channel> {
        self.state.lock().channels.iter().map(|(channel, _)| channel.clone()).collect()
    }

    pub fn has_joined(&self, channel: &Channel) -> bool {
        self.state.lock().channels.iter().any(|(joined, _)| joined == channel)
    }

    pub fn count_channels_besides(&self, channel: &Channel) -> usize {
        self.state.lock().channels.iter().filter(|(joined, _)| joined != channel).count()
    }

    /// Replaces any earlier position in the channel. `start` answers the request, and then starts the delivery.
    /// False if the connection may not read the channel.
    pub fn join(&self, channel: Channel, start: impl FnOnce() -> Reading) -> bool {
        let mut state = self.state.lock();
        let may_read = state.access.may_read(&self.user.id, &channel);
        if may_read {
            state.channels.retain(|(joined, _)| *joined != channel);
            state.channels.reserve_exact(1);
            self.note_member_change(&channel);
            state.channels.push((channel, start()));
        }
        may_read
    }

    pub fn leave(&self, channel: &Channel) {
        if self.state.lock().channels.extract_if(.., |(joined, _)| joined == channel).count() > 0 {
            self.note_member_change(channel);
        }
    }

    fn leave_forbidden_channels(&self, State { access, channels }: &mut State, reason: &str) {
        while let Some(index) = channels.iter().position(|(channel, _)| !access.may_read(&self.user.id, channel)) {
            let (channel, reading) = channels.swap_remove(index);
            // Stopped first, so that no message can follow `chat.left`.
            drop(reading);
            self.note_member_change(&channel);
            self.outbox.send(&ChatLeft { channel: &channel, reason });
        }
    }

    fn note_member_change(&self, channel: &Channel) {
        self.changes.channel_members.add((channel.clone(), self.user.id.clone()));
    }
}
