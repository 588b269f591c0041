//! Takes, renews and gives up this node's leases on the users of one shard, and applies their records.

use std::{collections::HashMap, sync::Arc};

use futures::future::join_all;
use tokio::sync::oneshot;

use super::scripts::{ARRIVE, Arrival, DEPART, Departure, RENEW, Record, Renewal};
use crate::{
    config::{Config, DAY_MS},
    context::Context,
    protocol::{Result, UserId, text::fold},
    redis::{AsJson, Batcher, Each, KeyPrefix, Redis},
    session::Sessions,
};

const USERS_PER_CALL: usize = 100;
/// Only one heartbeat in so many extends the records' TTLs, which saves up to two commands for each user.
const EXTEND_RECORDS_EVERY: u64 = 10;

/// Gets whether the user may have a seat, once their sessions have their record.
pub type ArrivalReply = oneshot::Sender<Result<bool>>;

/// What the next heartbeat must do for a user.
#[derive(Clone, Copy)]
enum Action {
    Renew { extends_record: bool },
    RenewAndRead,
    Release { linger_ms: u64 },
}

/// Shared by all shards, so that the users who come or go at one moment cost one call.
pub struct Batchers {
    arrivals: Batcher<Arrival<'static>, Record>,
    departures: Batcher<Departure<'static>, ()>,
}

impl Batchers {
    pub fn new(redis: &Arc<Redis>) -> Self {
        Self { arrivals: Batcher::new(redis, &ARRIVE), departures: Batcher::new(redis, &DEPART) }
    }
}

pub struct Heartbeats {
    config: Arc<Config>,
    redis: Arc<Redis>,
    sessions: Arc<Sessions>,
    batchers: Arc<Batchers>,
    shard: KeyPrefix,
    beats: u64,
    /// An action stays here until Redis has carried it out.
    pending: HashMap<UserId, Action>,
    arrivals: HashMap<UserId, Vec<ArrivalReply>>,
}

/// The record says where the user's seat is, so it must outlive any seat.
pub fn record_ttl_ms(config: &Config, is_guest: bool) -> u64 {
    let longest_absence = config.presence.timeout_ms + 2 * config.rooms.grace_ms + config.rooms.match_max_ms;
    let until_extended = EXTEND_RECORDS_EVERY * config.presence.heartbeat_ms;
    until_extended + longest_absence + if is_guest { config.auth.guest_ttl_ms.max(DAY_MS) } else { 30 * DAY_MS }
}

impl Heartbeats {
    pub fn new(
        Context { config, redis, .. }: &Context,
        sessions: &Arc<Sessions>,
        batchers: &Arc<Batchers>,
        shard: &KeyPrefix,
    ) -> Self {
        Self {
            config: config.clone(),
            redis: redis.clone(),
            sessions: sessions.clone(),
            batchers: batchers.clone(),
            shard: shard.clone(),
            beats: 0,
            pending: HashMap::new(),
            arrivals: HashMap::new(),
        }
    }

    pub fn arrive(&mut self, user: UserId, reply: ArrivalReply) {
        self.arrivals.entry(user.clone()).or_default().push(reply);
        self.reread(user);
    }

    pub fn reread(&mut self, user: UserId) {
        self.pending.insert(user, Action::RenewAndRead);
    }

    /// Takes all of the shard's connected users.
    pub fn renew(&mut self, users: impl IntoIterator<Item = UserId>) {
        self.beats += 1;
        let is_due = self.beats.is_multiple_of(EXTEND_RECORDS_EVERY);
        for user in users {
            let action = self.pending.entry(user).or_insert(Action::Renew { extends_record: false });
            if let Action::Renew { extends_record } = action {
                *extends_record |= is_due;
            }
        }
    }

    pub fn depart(&mut self, user: UserId, is_moving: bool) {
        let linger_ms = if is_moving { self.config.presence.linger_ms() } else { 0 };
        self.pending.insert(user, Action::Release { linger_ms });
    }

    /// Carries out every pending action.
    pub async fn send(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            let (mut arrive, mut renew, mut depart, mut extends_records) = (Vec::new(), Vec::new(), Vec::new(), false);
            let some: Vec<_> =
                self.pending.iter().take(USERS_PER_CALL).map(|(user, action)| (user.clone(), *action)).collect();
            for (user, action) in some {
                match (self.sessions.is_connected(&user), action) {
                    (true, Action::Renew { extends_record }) => {
                        extends_records |= extends_record;
                        renew.push(user);
                    }
                    // A release is overruled too, because the user has connected again since.
                    (true, _) => arrive.push(user),
                    (false, Action::Release { linger_ms }) => depart.push((user, linger_ms)),
                    // The user has just disconnected, and the feed has yet to get the command that releases the lease.
                    (false, _) => drop(self.pending.remove(&user)),
                }
            }
            self.send_arrivals(arrive).await?;
            self.send_departures(depart).await?;
            self.send_renewals(&renew, extends_records).await?;
        }
        self.pending.shrink_to(0);
        Ok(())
    }

    /// Answers the arrivals that got no record: Redis failed, or the user had disconnected again.
    pub fn answer_remaining_arrivals(&mut self, outcome: &Result<()>) {
        for reply in self.arrivals.drain().flat_map(|(_, replies)| replies) {
            reply.send(outcome.clone().map(|()| false)).ok();
        }
    }

    /// Waits for every call even if one fails, or a later departure could overtake it.
    async fn send_arrivals(&mut self, users: Vec<UserId>) -> Result<()> {
        let records = join_all(users.iter().map(|user| self.take_lease(user))).await;
        let mut outcome = Ok(());
        for (user, record) in users.into_iter().zip(records) {
            match record {
                Ok(record) => {
                    self.pending.remove(&user);
                    record.into_iter().for_each(|record| self.apply(&user, record));
                }
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// None if the user has disconnected.
    async fn take_lease(&self, user: &UserId) -> Result<Option<Record>> {
        let Some(name) = self.sessions.of(user).pop().map(|newest| newest.user.current().name) else { return Ok(None) };
        let arrival = Arrival {
            user,
            node: &self.sessions.node_id,
            timeout_ms: self.config.presence.timeout_ms,
            record_ttl_ms: record_ttl_ms(&self.config, user.is_guest()),
            name: &name,
            folded_name: &fold(&name),
        };
        self.batchers.arrivals.run(&self.shard, &arrival).await.map(Some)
    }

    async fn send_departures(&mut self, users: Vec<(UserId, u64)>) -> Result<()> {
        let outcomes = join_all(users.iter().map(|(user, linger_ms)| self.release_lease(user, *linger_ms))).await;
        for ((user, _), _) in users.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok()) {
            self.pending.remove(user);
        }
        outcomes.into_iter().collect()
    }

    async fn release_lease(&self, user: &UserId, linger_ms: u64) -> Result<()> {
        let (node, record_ttl_ms) = (&self.sessions.node_id, record_ttl_ms(&self.config, user.is_guest()));
        self.batchers.departures.run(&self.shard, &Departure { user, node, record_ttl_ms, linger_ms }).await
    }

    async fn send_renewals(&mut self, users: &[UserId], extends_records: bool) -> Result<()> {
        if users.is_empty() {
            return Ok(());
        }
        let renewal = Renewal {
            node: &self.sessions.node_id,
            timeout_ms: self.config.presence.timeout_ms,
            extends_records,
            guest_ttl_ms: record_ttl_ms(&self.config, true),
            user_ttl_ms: record_ttl_ms(&self.config, false),
            users: Each(users),
        };
        let lost = RENEW.run(&self.redis, &self.shard, &renewal).await?;
        for user in users {
            self.pending.remove(user);
        }
        lost.into_iter().for_each(|user| self.reread(user));
        Ok(())
    }

    fn apply(&mut self, user: &UserId, record: Record) {
        let sessions = self.sessions.of(user);
        if let Some(name) = &record.name {
            sessions.iter().for_each(|session| session.user.set_name(name));
        }
        if record.needs_name {
            self.reread(user.clone());
        }
        let grants: Vec<_> = record.grants.into_iter().map(|AsJson(grant)| grant).collect();
        let restrictions = record.restrictions.map(|AsJson(restrictions)| Arc::new(restrictions));
        for session in &sessions {
            session.apply_record(record.revoked, &grants, restrictions.as_ref());
            if record.has_results {
                session.note_results();
            }
        }
        let may_have_seat = record.has_seat_location || sessions.iter().any(|session| session.has_seat());
        match self.arrivals.remove(user) {
            Some(replies) => replies.into_iter().for_each(|reply| drop(reply.send(Ok(may_have_seat)))),
            None if may_have_seat => self.sessions.changes.seats.add(user.clone()),
            None => {}
        }
    }
}
