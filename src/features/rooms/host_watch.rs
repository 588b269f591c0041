//! Finds out within seconds that the host of a relayed match is lost. `lua/rooms/lib/host.lua` has the stored side.
//!
//! Every second, the node pings those of its players in such matches who have sent nothing. It then tells each of their
//! buckets that it lives, and who does not answer. That script replaces lost hosts, whichever node they were on.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::sleep;

use super::{
    scripts::{REPORT_PLAYERS, ReportPlayers},
    snapshot::RoomSnapshot,
};
use crate::{
    context::Context,
    delivery::Outbox,
    features::seats::{Arrival, Observer, Seats, Snapshot},
    protocol::{Bucket, RoomId, UserId},
    runtime::{Importance, Supervisor},
    session::Session,
};

const TICK: Duration = Duration::from_secs(1);
/// By then a ping has gone unanswered for two ticks. Counted, not timed, so that a node that stood still does not
/// blame its clients.
const SILENT_AFTER_TICKS: u8 = 3;
/// After an outage of Redis every node looks dead. A node judges others once it has made this many reports in a row.
const REPORTS_BEFORE_JUDGING: u8 = 3;
const MAX_SILENT_PER_REPORT: usize = 1000;

#[derive(Default)]
pub struct HostWatch {
    buckets: Mutex<HashMap<Bucket, WatchedBucket>>,
    /// Spares a node without relayed matches the lock, which every state of every room would take.
    has_any: AtomicBool,
}

#[derive(Default)]
struct WatchedBucket {
    /// By session.
    players: HashMap<u64, Player>,
    /// Locked while a report is under way.
    reports_in_a_row: Arc<tokio::sync::Mutex<u8>>,
}

struct Player {
    user: UserId,
    outbox: Arc<Outbox>,
    /// The room, if they are its host.
    hosts: Option<RoomId>,
    quiet_ticks: u8,
}

impl HostWatch {
    pub fn start(context: &Context, seats: &Arc<Seats>) {
        let watch = Arc::new(Self::default());
        seats.observe(watch.clone());
        let state = (watch, seats.clone(), context.supervisor.clone());
        context.supervisor.spawn_worker("host_watch", Importance::Ordinary, state, Self::run);
    }

    async fn run((this, seats, supervisor): (Arc<Self>, Arc<Seats>, Supervisor)) {
        loop {
            sleep(TICK).await;
            let mut quiet = Vec::new();
            for (bucket, watched) in this.buckets.lock().iter_mut() {
                quiet.extend(watched.players.values_mut().filter_map(Player::tick));
                // In a task, so that a bucket whose Redis stalls does not make the node look dead in the others.
                if let Ok(mut in_a_row) = watched.reports_in_a_row.clone().try_lock_owned() {
                    let (seats, bucket, request) = (seats.clone(), bucket.clone(), watched.silent_players());
                    let task = async move { *in_a_row = report(&seats, &bucket, request, *in_a_row).await };
                    supervisor.spawn_task("host_report", task);
                }
            }
            for outbox in quiet {
                outbox.ping();
            }
        }
    }

    fn update(&self, session: &Session, shown: &dyn Snapshot) {
        let user = &session.user.id;
        let plays = || shown.member(user).is_some_and(|member| !member.is_spectator);
        let Some(room) = RoomSnapshot::room_of(shown).filter(|room| room.relay && plays()) else {
            return self.seat_ended(session, shown.id());
        };
        let new = || Player { user: user.clone(), outbox: session.outbox.clone(), hosts: None, quiet_ticks: 0 };
        let mut buckets = self.buckets.lock();
        self.has_any.store(true, Ordering::Relaxed);
        let player = buckets.entry(shown.id().bucket()).or_default().players.entry(session.id()).or_insert_with(new);
        player.hosts = (room.listing.host.as_ref() == Some(user)).then(|| shown.id().clone());
    }
}

impl Observer for HostWatch {
    fn seat_taken(&self, session: &Arc<Session>, shown: &Arc<dyn Snapshot>, _: Arrival) {
        self.update(session, &**shown);
    }

    fn state_sent(&self, session: &Session, shown: &Arc<dyn Snapshot>) {
        self.update(session, &**shown);
    }

    fn seat_ended(&self, session: &Session, group: &RoomId) {
        if !self.has_any.load(Ordering::Relaxed) {
            return;
        }
        let bucket = group.bucket();
        let mut buckets = self.buckets.lock();
        if let Some(watched) = buckets.get_mut(&bucket)
            && watched.players.remove(&session.id()).is_some()
            && watched.players.is_empty()
        {
            buckets.remove(&bucket);
            self.has_any.store(!buckets.is_empty(), Ordering::Relaxed);
        }
    }
}

impl WatchedBucket {
    /// Those none of whose connections answers, hosts first.
    fn silent_players(&self) -> ReportPlayers {
        let mut silent: Vec<_> = self.players.values().filter(|player| player.is_silent()).collect();
        if !silent.is_empty() {
            let answering = self.players.values().filter(|player| !player.is_silent());
            let answering: HashSet<_> = answering.map(|player| &player.user).collect();
            silent.retain(|player| !answering.contains(&player.user));
        }
        silent.sort_by_key(|player| player.hosts.is_none());
        silent.truncate(MAX_SILENT_PER_REPORT);
        ReportPlayers {
            silent: silent.iter().map(|player| player.user.clone()).collect(),
            silent_hosts: silent.iter().filter_map(|player| player.hosts.clone()).collect(),
            may_judge: false,
        }
    }
}

impl Player {
    /// Gives the outbox if it needs a ping.
    fn tick(&mut self) -> Option<Arc<Outbox>> {
        self.quiet_ticks = if self.outbox.take_heard() { 0 } else { self.quiet_ticks.saturating_add(1) };
        (self.quiet_ticks > 0).then(|| self.outbox.clone())
    }

    fn is_silent(&self) -> bool {
        self.quiet_ticks >= SILENT_AFTER_TICKS
    }
}

/// Gives the new count of reports in a row.
async fn report(seats: &Seats, bucket: &Bucket, mut request: ReportPlayers, in_a_row: u8) -> u8 {
    request.may_judge = in_a_row >= REPORTS_BEFORE_JUDGING;
    loop {
        match seats.ask(&REPORT_PLAYERS, bucket, &request).await {
            Ok(reported) if reported.more => {}
            Ok(reported) if reported.was_live => return in_a_row.saturating_add(1),
            Ok(_) => return 1,
            Err(_) => return 0,
        }
    }
}
