//! Tells Redis who has joined and left each channel on this node.
//!
//! The node holds one lease for all of its members in a channel. Leases are long, so that quiet channels cost little:
//! `nodes` is what tells soon that a node has died, and a poll tells that Redis has lost a lease.
//! The sessions already know their channels, so nothing is kept here for each member.

use std::{
    collections::{HashMap, HashSet, VecDeque, hash_map::Entry},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};

use super::nodes::{Epoch, LiveNodes};
use crate::{
    context::Context,
    features::chat::{
        channels::Channels,
        scripts::{LeaseMove, MemberChange, RENEW_MEMBERS, RenewMembers, Renewal},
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
    epoch: u64,
    /// As Redis last gave it.
    ends: u64,
    poll: Poll,
    /// Whether it is in [`State::renewals`].
    is_queued: bool,
}

impl Lease {
    /// False if it was queued already.
    fn mark_queued(&mut self) -> bool {
        !std::mem::replace(&mut self.is_queued, true)
    }

    /// With between a sixth and a half of it left, so that leases which began together are not renewed together.
    fn is_due(&self, now_ms: u64) -> bool {
        now_ms + LEASE_MS / 6 + self.id % (LEASE_MS / 3) >= self.ends
    }
}

#[derive(Default)]
struct State {
    epoch: Epoch,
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
            poller: Poller::start(&context.redis, context.config.presence.heartbeat()),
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
                let now_ms = self.redis.now_ms();
                self.state.lock().await.queue_leases(|lease| lease.is_due(now_ms));
                search_at = Instant::now() + SEARCH_INTERVAL;
            }
            if self.report_round().await { backoff.reset() } else { backoff.wait().await }
        }
    }

    /// Returns once every change is reported, or every call of a round has failed.
    pub async fn flush(&self) {
        while self.report_round().await && !self.state.lock().await.changed.is_empty() {}
    }

    /// Reports some changes, and renews the leases that are due. False if every call failed.
    pub async fn report_round(&self) -> bool {
        let state = &mut *self.state.lock().await;
        state.changed.extend(self.sessions.changes.channel_members.take_now());
        let epoch = self.nodes.epoch().borrow().clone();
        if epoch.number != state.epoch.number {
            state.epoch = epoch;
            state.queue_leases(|_| true);
        }
        self.differing.take_now().into_iter().for_each(|channel| state.queue_lease(channel));
        let renewals = state.renewals.len().min(RENEWALS_PER_ROUND);
        let changes = state.changed.len().min(CHANGES_PER_ROUND);

        // A request also runs this, and can be cancelled during the calls. So the state changes only after them.
        let renew = async |(channel, changes): (&Channel, Vec<MemberChange>)| {
            let id = state.leases.get(channel).map_or_else(rand::random, |lease| lease.id);
            (channel.clone(), id, self.renew(state, channel, id, &changes).await)
        };
        let outcomes = join_all(self.plan_round(state, renewals, changes).into_iter().map(renew)).await;

        let (calls, mut lost, mut failed) = (outcomes.len(), HashSet::new(), HashSet::new());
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
        for channel in Vec::from_iter(state.renewals.drain(..renewals)) {
            if let Some(lease) = state.leases.get_mut(&channel) {
                lease.is_queued = false;
            }
            if failed.contains(&channel) {
                state.queue_lease(channel);
            }
        }
        if state.renewals.is_empty() {
            self.nodes.end_epochs_before(state.epoch.number);
        }
        let again: HashSet<_> =
            state.changed.drain(..changes).filter(|(channel, _)| failed.contains(channel)).collect();
        state.changed.extend(again);
        self.report_all_again(state, &lost);
        if state.changed.is_empty() {
            // Frees the memory that a wave of joins took.
            state.changed = VecDeque::new();
        }
        failed.is_empty() || failed.len() < calls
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

    async fn renew(&self, state: &State, channel: &Channel, id: u64, changes: &[MemberChange<'_>]) -> Result<Renewal> {
        let Epoch { number: latest, dead_owners } = &state.epoch;
        let (epoch, known_end) = state.leases.get(channel).map_or((*latest, 0), |lease| (lease.epoch, lease.ends));
        let request = RenewMembers {
            holder: &self.holder(epoch, id),
            known_end,
            lease_ms: LEASE_MS,
            changes: (!changes.is_empty()).then_some(AsJson(changes)),
            moving: (epoch != *latest).then(|| AsJson(LeaseMove { holder: self.holder(*latest, id), dead_owners })),
        };
        self.renewals.run(&self.channels.log(channel)?, &request).await
    }

    fn holder(&self, epoch: u64, lease_id: u64) -> String {
        format!("{}.{lease_id:x}", self.nodes.owner(epoch))
    }

    fn note_lease(&self, state: &mut State, channel: Channel, id: u64, ends: u64) {
        let Ok(log) = self.channels.log(&channel) else { return };
        let (epoch, differing) = (state.epoch.number, self.differing.clone());
        let poll = |channel: Channel| {
            let stored_end = StoredValue::score(&log, "holders", &self.holder(epoch, id));
            self.poller.add(stored_end, move || differing.add(channel.clone()))
        };
        let lease = match state.leases.entry(channel.clone()) {
            Entry::Occupied(same) if same.get().epoch == epoch => same.into_mut(),
            other => other.insert_entry(Lease { id, epoch, ends, poll: poll(channel), is_queued: false }).into_mut(),
        };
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
    fn is_reported(&self) -> bool {
        self.changed.is_empty() && self.renewals.is_empty()
    }

    fn queue_lease(&mut self, channel: Channel) {
        if self.leases.get_mut(&channel).is_some_and(Lease::mark_queued) {
            self.renewals.push_back(channel);
        }
    }

    fn queue_leases(&mut self, is_wanted: impl Fn(&Lease) -> bool) {
        for (channel, lease) in &mut self.leases {
            if is_wanted(lease) && lease.mark_queued() {
                self.renewals.push_back(channel.clone());
            }
        }
    }
}
