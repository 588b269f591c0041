//! One node's leases on the seats of one group. `lua/seats/lib/lease.lua` has the stored side.

use std::{
    collections::HashSet,
    sync::LazyLock,
    time::{self, Duration},
};

use tokio::time::Instant;

use super::{
    kind::Kind,
    scripts::{Absence, Heartbeat, RenewLease},
    snapshot::Snapshot,
    store::Store,
};
use crate::{
    config::Presence,
    protocol::{Result, UserId},
    redis::Batcher,
};

/// Every so many renewals are followed by a script that restores the group's keys, in case Redis has lost some.
const RENEWALS_PER_RESTORE: u8 = 8;
/// Heartbeats fall on this many moments in each interval, so that many groups' renewals share a call.
const BEATS_PER_INTERVAL: u32 = 16;

pub struct Leases {
    /// The members who are connected to this node.
    present: HashSet<UserId>,
    /// The members whose leases this node has yet to give up.
    absent: Vec<Absence>,
    /// None if it does not cover exactly `present`.
    shared: Option<SharedLease>,
    heartbeat_at: Instant,
}

struct SharedLease {
    name: String,
    /// The group's count of joins when this was made. Whoever has left and joined again since is not covered.
    joins: u64,
    renewals: u8,
}

/// What heartbeats are sent with.
pub struct Sender<'a> {
    pub store: &'a Store,
    pub kind: &'a dyn Kind,
    pub renewals: &'a Batcher<RenewLease, bool>,
    pub settings: &'a Presence,
}

impl Leases {
    pub fn new(heartbeat_at: Instant) -> Self {
        Self { present: HashSet::new(), absent: Vec::new(), shared: None, heartbeat_at }
    }

    pub fn present(&self) -> &HashSet<UserId> {
        &self.present
    }

    pub fn heartbeat_at(&self) -> Instant {
        self.heartbeat_at
    }

    pub fn add(&mut self, user: UserId) {
        self.absent.retain(|absence| absence.user != user);
        self.present.insert(user);
        self.shared = None;
    }

    /// Stops renewing the user's lease. With `linger_ms`, it also gives the lease up after that time.
    pub fn remove(&mut self, user: UserId, linger_ms: Option<u64>) {
        self.present.remove(&user);
        self.absent.extend(linger_ms.map(|linger_ms| Absence { user, linger_ms }));
        self.shared = None;
    }

    /// Whether [`Self::sync`] is due.
    pub fn has_work(&self, latest: &dyn Snapshot) -> bool {
        Instant::now() >= self.heartbeat_at || !self.absent.is_empty() || self.has_lost_one(latest)
    }

    fn has_lost_one(&self, latest: &dyn Snapshot) -> bool {
        latest.members().iter().any(|member| !member.connected && self.present.contains(&member.id))
    }

    /// Renews and gives up leases as needed. Gives the group's snapshot if that was read, which `must_read` demands.
    pub async fn sync(
        &mut self,
        Sender { store, kind, renewals, settings }: Sender<'_>,
        latest: &dyn Snapshot,
        must_read: bool,
    ) -> Result<Option<Box<dyn Snapshot>>> {
        let (now, group) = (Instant::now(), latest.id());
        let is_due = now >= self.heartbeat_at;
        if latest.has_ended() {
            self.heartbeat_at = now + settings.heartbeat();
            return Ok(None);
        }
        let (bucket, has_lost_lease) = (group.bucket(), self.has_lost_one(latest));
        self.shared.take_if(|lease| has_lost_lease || lease.joins != latest.joins());
        let mut restores = false;
        if let Some(lease) = self.shared.as_mut().filter(|_| is_due) {
            let request =
                RenewLease { group: group.clone(), name: lease.name.clone(), timeout_ms: settings.timeout_ms };
            let is_renewed = renewals.run(&store.buckets.prefix(&bucket), &request).await?;
            lease.renewals = (lease.renewals + 1) % RENEWALS_PER_RESTORE;
            restores = lease.renewals == 0;
            self.shared.take_if(|_| !is_renewed);
        }
        let name =
            ((is_due || has_lost_lease) && self.shared.is_none()).then(|| hex::encode(rand::random::<[u8; 6]>()));
        let (present, mut snapshot) = ((restores || name.is_some()).then_some(&self.present), None);
        if must_read || !self.absent.is_empty() || present.is_some() {
            let lease = name.as_deref();
            let request = Heartbeat { group, present, lease, absent: &self.absent, known_version: latest.version() };
            let found = store.run(&kind.scripts().heartbeat, &bucket, &request).await?.snapshot;
            snapshot = Some(found.unwrap_or_else(|| kind.ended(group)));
            self.absent.clear();
        }
        if let Some((name, snapshot)) = name.zip(snapshot.as_deref()) {
            self.shared = Some(SharedLease { name, joins: snapshot.joins(), renewals: 0 });
        }
        if is_due || has_lost_lease {
            store.buckets.note_use(&bucket);
            self.heartbeat_at = next_heartbeat(now, settings.heartbeat());
        }
        Ok(snapshot)
    }
}

/// The last shared moment that is within `interval` of `now`.
fn next_heartbeat(now: Instant, interval: Duration) -> Instant {
    static ORIGIN: LazyLock<time::Instant> = LazyLock::new(time::Instant::now);
    let (latest, step) = (now + interval, interval / BEATS_PER_INTERVAL);
    let late_by = latest.into_std().saturating_duration_since(*ORIGIN).as_nanos().checked_rem(step.as_nanos());
    latest - Duration::from_nanos(late_by.unwrap_or(0) as u64)
}
