//! The task that follows one group for its members on this node, and renews this node's leases on their seats.

use std::{cell::LazyCell, collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    connections::{Command, Connections, is_newer},
    kind::Kind,
    lease::{Leases, Sender},
    lock::SeatLocks,
    observer::GroupListener,
    scripts::RenewLease,
    snapshot::{Snapshot, SnapshotText},
    store::Store,
};
use crate::{
    context::Context,
    delivery::{Feed, Mail, Mailbox, Unhandled},
    protocol::{Result, RoomId, UserId},
    redis::{Batcher, Expected, Listener, Poll, StoredValue},
    session::Session,
};

/// Each state has the whole group and goes to every member, so changes that come faster than this share one.
const STATE_INTERVAL: Duration = Duration::from_millis(200);

/// What the feeds and the requests of one category share.
pub struct Shared {
    pub context: Context,
    pub store: Store,
    pub connections: Connections,
    pub locks: Arc<SeatLocks>,
    pub versions: Batcher<RoomId, Option<u64>>,
    pub renewals: Batcher<RenewLease, bool>,
}

pub struct Setup {
    shared: Arc<Shared>,
    id: RoomId,
    /// The first start takes it. A start that finds none follows a panic.
    first: Mutex<Option<Arc<dyn Snapshot>>>,
}

impl Setup {
    pub fn new(shared: &Arc<Shared>, first: &Arc<dyn Snapshot>) -> Self {
        Self { shared: shared.clone(), id: first.id().clone(), first: Mutex::new(Some(first.clone())) }
    }
}

pub struct SeatFeed {
    shared: Arc<Shared>,
    kind: Arc<dyn Kind>,
    latest: Arc<dyn Snapshot>,
    /// Those whose seat or team `latest` may change. Neither can wait, because both decide who may read a chat.
    urgent: HashSet<UserId>,
    /// Somebody may not have been sent `latest`.
    owes_state: bool,
    /// See [`Snapshot::has_new_phase`].
    has_new_phase: bool,
    state_at: Instant,
    leases: Leases,
    /// Compares the version with Redis, in case the last publish was lost.
    poll: Option<Poll>,
    /// A publish may have been lost.
    needs_version_check: bool,
    /// Holds back the group's chats until that check has been made.
    unchecked: Option<Unhandled>,
}

impl Feed for SeatFeed {
    const NAME: &'static str = "seat_feed";
    /// The group's chats deliver nothing while a seat or a team may be about to end.
    const REPORTS_PROGRESS: bool = true;
    type Setup = Setup;
    type Command = Command;

    fn new(Setup { shared, id, first }: &Setup) -> Self {
        let (now, kind, first) = (Instant::now(), shared.store.kind(&id.bucket()), first.lock().take());
        let is_restart = first.is_none();
        let mut feed = Self {
            shared: shared.clone(),
            kind: kind.clone(),
            latest: first.unwrap_or_else(|| kind.ended(id).into()),
            urgent: HashSet::new(),
            owes_state: false,
            has_new_phase: false,
            state_at: now,
            leases: Leases::new(if is_restart { now } else { now + shared.context.config.presence.heartbeat() }),
            poll: None,
            needs_version_check: false,
            unchecked: None,
        };
        if is_restart {
            feed.recover();
        }
        feed
    }

    fn listener(Setup { shared, id, .. }: &Setup, feed: Arc<dyn Listener>) -> Arc<dyn Listener> {
        let observers = shared.connections.observers.clone();
        Arc::new(GroupListener { group: id.clone(), feed, observers, was_subscribed: false.into() })
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        self.needs_version_check |= mail.needs_resync || mail.poll_differs;
        for command in mail.commands {
            match command {
                Command::Attach(user, snapshot) => self.attach(user, snapshot),
                Command::Moved(user, snapshot) => {
                    self.update(snapshot);
                    self.urgent.insert(user);
                }
                Command::Detach { user, is_moving } => self.detach(user, is_moving),
            }
        }
        // Only the newest matters, since it lists the latest departures too.
        let newest = mail.published.last().and_then(|text| SnapshotText::split(text).ok());
        // A member's own reply may have brought this version already.
        let newest = newest.filter(|text| text.outline.version() > self.latest.version());
        if let Some(snapshot) = newest.and_then(|text| self.kind.decode(text).ok()) {
            self.update(snapshot.into());
        }
        if self.needs_version_check && self.unchecked.is_none() {
            self.unchecked.clone_from(&mail.unhandled);
        }
        self.notify_members(mail.unhandled);
        let has_work = self.needs_version_check || self.leases.has_work(&*self.latest);
        let outcome = if has_work { Box::pin(self.sync_with_redis()).await } else { Ok(()) };
        let (Shared { context, store, .. }, id) = (&*self.shared, self.latest.id());
        let start = || {
            let version =
                StoredValue::hash_field(&store.buckets.prefix(&id.bucket()), &format!("room:{id}"), "version");
            mailbox.poll(&context.poller, version)
        };
        let expected = (!self.latest.has_ended()).then(|| Expected::Number(self.latest.version()));
        self.poll.get_or_insert_with(start).expect(expected);
        outcome
    }

    fn next_step(&self) -> Instant {
        let due = self.leases.heartbeat_at();
        if self.owes_state { due.min(self.state_at) } else { due }
    }
}

impl SeatFeed {
    /// A panic has lost the list of members, whose leases would run out. Their connections still have their seats.
    fn recover(&mut self) {
        for session in self.shared.locks.sessions.all() {
            if let Some(shown) = self.shown_here(&session) {
                self.attach(session.user.id.clone(), shown);
            }
        }
    }

    fn attach(&mut self, user: UserId, snapshot: Arc<dyn Snapshot>) {
        if self.latest.has_ended() {
            // Either this comes from a slow reply, or a failover has brought the group back. Redis will say which.
            (self.latest, self.needs_version_check) = (snapshot.clone(), true);
        }
        self.update(snapshot);
        self.leases.add(user.clone());
        self.urgent.insert(user);
        self.owes_state = true;
    }

    fn detach(&mut self, user: UserId, is_moving: bool) {
        let sessions = self.sessions_of(&user);
        if sessions.iter().any(|session| self.shown_here(session).is_some()) {
            return;
        }
        // A user who is still connected has left the group, or has a new connection that is about to take the lease.
        let is_absent = sessions.is_empty() && self.latest.member(&user).is_some();
        let linger_ms = if is_moving { self.shared.context.config.presence.linger_ms() } else { 0 };
        self.leases.remove(user, is_absent.then_some(linger_ms));
    }

    fn update(&mut self, snapshot: Arc<dyn Snapshot>) {
        if snapshot.version() <= self.latest.version() {
            return;
        }
        let previous = std::mem::replace(&mut self.latest, snapshot);
        let frame = LazyCell::new(|| previous.state_frame());
        for user in self.leases.present() {
            let member = self.latest.member(user);
            if member.is_none() && self.owes_state {
                // Whoever loses their seat first gets the last state that had them.
                for session in self.sessions_of(user) {
                    self.shared.connections.show(&session, &previous, &frame);
                }
            }
            let has_moved = |team| previous.member(user).is_none_or(|before| before.team.as_ref() != Some(team));
            if member.is_none_or(|member| member.team.as_ref().is_some_and(has_moved)) {
                self.urgent.insert(user.clone());
            }
        }
        self.has_new_phase |= self.latest.has_new_phase(&*previous);
        self.owes_state = true;
    }

    fn notify_members(&mut self, unhandled: Option<Unhandled>) {
        let (now, urgent) = (Instant::now(), std::mem::take(&mut self.urgent));
        let has_new_phase = std::mem::take(&mut self.has_new_phase);
        let is_due = self.owes_state && (has_new_phase || now >= self.state_at);
        self.owes_state &= !is_due;
        let frame = LazyCell::new(|| self.latest.state_frame());
        let present = self.leases.present();
        for user in if is_due { present } else { &urgent }.iter().filter(|user| is_due || present.contains(*user)) {
            let Some(member) = self.latest.member(user) else {
                self.end_seat(user, unhandled.clone());
                continue;
            };
            let needs_state = |shown: Arc<dyn Snapshot>| {
                is_newer(&*self.latest, &*shown)
                    && (is_due || shown.member(user).is_none_or(|before| before.team != member.team))
            };
            for session in self.sessions_of(user) {
                if self.shared.connections.shown(&session).is_some_and(needs_state) {
                    self.shared.connections.show(&session, &self.latest, &frame);
                    if is_due {
                        self.state_at = now + STATE_INTERVAL;
                    }
                }
                if has_new_phase {
                    session.outbox.keep_states();
                }
            }
        }
        self.shared.connections.observers.each(|observer| observer.group_changed(&self.latest));
    }

    /// In a task of its own, because waiting for this user's lock must not hold up the other members' states.
    fn end_seat(&self, user: &UserId, unhandled: Option<Unhandled>) {
        let (shared, user, latest) = (self.shared.clone(), user.clone(), self.latest.clone());
        self.shared.context.supervisor.spawn_task("seat_end", async move {
            if let Ok(lock) = shared.locks.lock(&user).await {
                shared.connections.end_if_absent(&lock, &*latest);
            }
            drop(unhandled);
        });
    }

    /// Keeps up the leases, and reads the group if a publish was lost.
    async fn sync_with_redis(&mut self) -> Result<()> {
        let (Shared { context, store, versions, renewals, .. }, latest) = (&*self.shared, &*self.latest);
        let is_behind = self.needs_version_check
            && !latest.has_ended()
            && versions.run(&store.buckets.prefix(&latest.id().bucket()), latest.id()).await? != Some(latest.version());
        let sender = Sender { store, kind: &*self.kind, renewals, settings: &context.config.presence };
        let snapshot = self.leases.sync(sender, latest, is_behind).await?;
        self.needs_version_check = false;
        let unchecked = self.unchecked.take();
        if let Some(snapshot) = snapshot {
            self.update(snapshot.into());
            self.notify_members(unchecked);
        }
        Ok(())
    }

    /// What the connection has been shown, if its seat is in this group.
    fn shown_here(&self, session: &Session) -> Option<Arc<dyn Snapshot>> {
        self.shared.connections.shown(session).filter(|shown| shown.id() == self.latest.id())
    }

    fn sessions_of(&self, user: &UserId) -> Vec<Arc<Session>> {
        self.shared.locks.sessions.of(user)
    }
}
