//! Tells Redis who has joined and left each channel on this node.
//!
//! The node holds one lease for all of its members in a channel. Leases are long, so that quiet channels cost little:
//! `nodes` is what tells soon that a node has died, and a poll tells that Redis has lost a lease.
//! The sessions already know their channels, so nothing is kept here for each member.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};

use super::nodes::LiveNodes;
use crate::{
    context::Context,
    features::chat::{
        channels::Channels,
        scripts::{MemberChange, RENEW_MEMBERS, RenewMembers, Renewal},
    },
    protocol::{Channel, Result, UserId},
    redis::{AsJson, Batcher, Expected, Poll, Poller, Redis, StoredValue},
    runtime::{Backoff, DirtySet, Importance},
    session::{Session, Sessions},
};

/// These two bound a round, and so the time that its batched scripts take.
const CHANGES_PER_ROUND: usize = 200;
const RENEWALS_PER_ROUND: usize = 200;
/// The wait before a round, so that the joins of a busy moment share their calls.
const BATCHING_DELAY: Duration = Duration::from_millis(50);

const LEASE_MS: u64 = 30 * 60_000;
/// How often the leases are searched for those that are due.
const SEARCH_INTERVAL: Duration = Duration::from_secs(5);

struct Lease {
    /// Random, and new for each lease.
    id: u64,
    /// As Redis last gave it.
    ends: u64,
    poll: Poll,
}

impl Lease {
    /// With between a sixth and a half of it left, so that leases which began together are not renewed together.
    fn is_due(&self, now_ms: u64) -> bool {
        now_ms + LEASE_MS / 6 + self.id % (LEASE_MS / 3) >= self.ends
    }
}

#[derive(Default)]
struct State {
    /// See [`LiveNodes::owner`].
    owner: String,
    leases: HashMap<Channel, Lease>,
    /// The channels whose leases are to be renewed.
    renewals: VecDeque<Channel>,
    /// The users who may have joined or left.
    changed: VecDeque<(Channel, UserId)>,
}

pub struct MemberReporter {
    redis: Arc<Redis>,
    channels: Arc<Channels>,
    sessions: Arc<Sessions>,
    renewals: Batcher<RenewMembers<'static>, Renewal>,
    nodes: LiveNodes,
    poller: Poller,
    /// The channels in which the poller has not found the lease as it should be.
    differing: Arc<DirtySet<Channel>>,
    state: Mutex<State>,
}

impl MemberReporter {
    pub fn start(
        context: &Context,
        channels: &Arc<Channels>,
        sessions: &Arc<Sessions>,
        nodes: &LiveNodes,
    ) -> Arc<Self> {
        let reporter = Arc::new(Self {
            redis: context.redis.clone(),
            channels: channels.clone(),
            sessions: sessions.clone(),
            renewals: Batcher::new(&context.redis, &RENEW_MEMBERS),
            nodes: nodes.clone(),
            poller: Poller::start(&context.redis, Duration::from_millis(context.config.presence.timeout_ms)),
            differing: Arc::default(),
            state: Mutex::default(),
        });
        context.supervisor.spawn_worker("channel_members", Importance::Ordinary, reporter.clone(), Self::run);
        reporter
    }

    async fn run(self: Arc<Self>) {
        let (mut backoff, mut search_at, mut epoch) = (Backoff::default(), Instant::now(), self.nodes.epoch());
        loop {
            if self.state.lock().await.is_reported() {
                tokio::select! {
                    () = self.sessions.changes.channel_members.wait() => sleep(BATCHING_DELAY).await,
                    () = self.differing.wait() => {}
                    _ = epoch.changed() => {}
                    () = sleep_until(search_at) => {}
                }
            }
            if Instant::now() >= search_at {
                self.state.lock().await.queue_due_leases(self.redis.now_ms());
                search_at = Instant::now() + SEARCH_INTERVAL;
            }
            if self.report_round().await { backoff.reset() } else { backoff.wait().await }
        }
    }

    /// Returns once every change is reported, or a round has failed.
    pub async fn flush(&self) {
        while self.report_round().await && !self.state.lock().await.changed.is_empty() {}
    }

    /// Reports some changes, and renews the leases that are due. False if a call failed.
    pub async fn report_round(&self) -> bool {
        let state = &mut *self.state.lock().await;
        state.changed.extend(self.sessions.changes.channel_members.take_now());
        self.follow_epoch(state);
        if state.renewals.is_empty() {
            state.renewals = self.differing.take_now().into_iter().collect();
        }
        let renewals = state.renewals.len().min(RENEWALS_PER_ROUND);
        let changes = state.changed.len().min(CHANGES_PER_ROUND);

        // A request also runs this, and can be cancelled during the calls. So the state changes only after them.
        let renew = async |(channel, changes): (&Channel, Vec<MemberChange>)| {
            let (id, ends) = state.leases.get(channel).map_or_else(|| (rand::random(), 0), |held| (held.id, held.ends));
            (channel.clone(), id, self.renew(channel, &state.holder(id), ends, &changes).await)
        };
        let outcomes = join_all(self.plan_round(state, renewals, changes).into_iter().map(renew)).await;

        let (mut lost, mut failed) = (HashSet::new(), HashSet::new());
        for (channel, id, outcome) in outcomes {
            match outcome {
                Ok(Renewal::Renewed { ends }) => self.note_lease(state, channel, id, ends),
                Ok(Renewal::Released) => drop(state.leases.remove(&channel)),
                Ok(Renewal::Lost) => {
                    state.leases.remove(&channel);
                    lost.insert(channel);
                }
                Err(_) => drop(failed.insert(channel)),
            }
        }
        let again: Vec<_> = state.renewals.drain(..renewals).filter(|channel| failed.contains(channel)).collect();
        state.renewals.extend(again);
        let again: HashSet<_> =
            state.changed.drain(..changes).filter(|(channel, _)| failed.contains(channel)).collect();
        state.changed.extend(again);
        self.report_all_again(state, &lost);
        if state.changed.is_empty() {
            // Frees the memory that a wave of joins took.
            state.changed = VecDeque::new();
        }
        failed.is_empty()
    }

    /// The channels of the first so many renewals and changes, each with its changes.
    fn plan_round<'a>(
        &self,
        state: &'a State,
        renewals: usize,
        changes: usize,
    ) -> HashMap<&'a Channel, Vec<MemberChange<'a>>> {
        let due = state.renewals.range(..renewals).filter(|channel| state.leases.contains_key(channel));
        let mut round: HashMap<_, _> = due.map(|channel| (channel, Vec::new())).collect();
        for (channel, user) in state.changed.range(..changes) {
            // Even where this node knows of no lease: it may have one from a call whose reply was lost.
            round.entry(channel).or_default().push(MemberChange { user, name: self.listed_name(channel, user) });
        }
        round
    }

    async fn renew(
        &self,
        channel: &Channel,
        holder: &str,
        known_end: u64,
        changes: &[MemberChange<'_>],
    ) -> Result<Renewal> {
        let request = RenewMembers {
            holder,
            known_end,
            lease_ms: LEASE_MS,
            changes: (!changes.is_empty()).then_some(AsJson(changes)),
        };
        self.renewals.run(&self.channels.log(channel)?, &request).await
    }

    fn follow_epoch(&self, state: &mut State) {
        let owner = self.nodes.owner();
        if state.owner != owner {
            state.owner = owner;
            let channels = state.leases.drain().map(|(channel, _)| channel).collect();
            self.report_all_again(state, &channels);
        }
    }

    fn note_lease(&self, state: &mut State, channel: Channel, id: u64, ends: u64) {
        let Ok(log) = self.channels.log(&channel) else { return };
        let holder = state.holder(id);
        let lease = state.leases.entry(channel).or_insert_with_key(|channel| {
            let (differing, channel) = (self.differing.clone(), channel.clone());
            let stored_end = StoredValue::score(&log, "holders", &holder);
            Lease { id, ends, poll: self.poller.add(stored_end, move || differing.add(channel.clone())) }
        });
        lease.ends = ends;
        lease.poll.expect(Some(Expected::Number(ends)));
    }

    /// Queues every local member of the channels whose lists Redis has lost.
    fn report_all_again(&self, state: &mut State, lost: &HashSet<Channel>) {
        if lost.is_empty() {
            return;
        }
        for session in self.sessions.all() {
            let channels = session.channels().into_iter().filter(|channel| lost.contains(channel));
            state.changed.extend(channels.map(|channel| (channel, session.user.id.clone())));
        }
    }

    /// None unless the user has joined the channel on this node, and lets everybody see that they are online.
    fn listed_name(&self, channel: &Channel, user: &UserId) -> Option<Arc<str>> {
        let is_listed = |session: &Arc<Session>| {
            session.restrictions().is_none_or(|restrictions| !restrictions.unlisted) && session.has_joined(channel)
        };
        let name = self.sessions.of(user).into_iter().find(is_listed)?.user.current().name;
        Some(if name.is_empty() { (**user).into() } else { name })
    }
}

impl State {
    fn holder(&self, lease_id: u64) -> String {
        format!("{}.{lease_id:x}", self.owner)
    }

    fn is_reported(&self) -> bool {
        self.changed.is_empty() && self.renewals.is_empty()
    }

    fn queue_due_leases(&mut self, now_ms: u64) {
        if self.renewals.is_empty() {
            let due = self.leases.iter().filter(|(_, lease)| lease.is_due(now_ms));
            self.renewals = due.map(|(channel, _)| channel.clone()).collect();
        }
    }
}
