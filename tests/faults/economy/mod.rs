//! Players who race for items and rewards, and the backend that hands those out.

mod races;
pub mod settings;
mod tables;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::sleep;

use self::races::Racers;
use crate::caller::{Call, Caller};
use crate::device::Device;
use crate::line::Journal;
use crate::player::Phase;
use crate::ranked::WEBHOOK;
use crate::record::{Record, Seen};
use crate::support::Database;

const USERS: usize = 4;
/// Each user has two devices that race, and one that only listens. That one seldom reconnects, so it seldom lists.
pub const DEVICES: Range<usize> = WEBHOOK + 1..WEBHOOK + 1 + 3 * USERS;
/// Whose records are the backend's calls, the outcomes of all operations, and the audits.
pub const BOOKKEEPER: usize = DEVICES.end;
/// As the rows of `items` and `ledger` are sent to PostgreSQL. A reward in a stored answer or a mail is quoted again.
pub const GRANT_MARKER: &str = "\"gold\",";

const INTERVAL: Duration = Duration::from_millis(600);
/// So that races do not pile up during an outage.
const RACES_AT_ONCE: u32 = 5;

pub struct Economy {
    _tasks: JoinSet<()>,
    _listeners: Vec<Device>,
    racers: Arc<Racers>,
    /// Each race holds a permit.
    running: Arc<Semaphore>,
}

impl Economy {
    /// Returns once every user has gold and a relic.
    pub async fn start(
        doors: Vec<SocketAddr>,
        phase: watch::Receiver<Phase>,
        records: &mpsc::Sender<Record>,
        seed: u64,
    ) -> Self {
        let (mut rng, mut _tasks) = (StdRng::seed_from_u64(!seed), JoinSet::new());
        let journal = |client| Journal { client, records: records.clone() };
        let mut device = |user: usize, number: usize| {
            let (journal, rng) = (journal(DEVICES.start + 3 * user + number), StdRng::from_rng(&mut rng));
            Device::start(format!("racer{user}"), "item.list", journal, rng, doors.clone(), &mut _tasks)
        };
        let users = (0..USERS).map(|user| [device(user, 0), device(user, 1)]).collect();
        let _listeners: Vec<_> = (0..USERS).map(|user| device(user, 2)).collect();
        // A device takes requests once it has listed, so every grant finds these listening.
        join_all(_listeners.iter().map(|device| device.ask("item.list", json!({})))).await;

        let racers = Arc::new(Racers { backend: Caller::new(doors, journal(BOOKKEEPER)), users });
        racers.fund(&mut rng).await;
        let running = Arc::new(Semaphore::new(RACES_AT_ONCE as usize));
        _tasks.spawn(race_while_playing(racers.clone(), running.clone(), phase, rng));
        Self { _tasks, _listeners, racers, running }
    }

    /// Returns when every race that was under way is over.
    pub async fn becomes_idle(&self) {
        drop(self.running.acquire_many(RACES_AT_ONCE).await);
    }

    /// Records each user's items as a node serves them, and the whole ledger as SQL has it.
    pub async fn audit(&self, database: &Database, seed: u64) {
        let (backend, mut rng, mut inventories) = (&self.racers.backend, StdRng::seed_from_u64(seed), BTreeMap::new());
        for [Device { user, .. }, _] in &self.racers.users {
            let read = Call::Api(format!("GET /users/{user}/items"), Value::Null);
            inventories.insert(user.clone(), backend.insist(&mut rng, &read, true).await.reply["ok"].take());
        }
        backend.journal.note(Seen::Counted { inventories, ledger: tables::ledger(database).await });
    }
}

async fn race_while_playing(
    racers: Arc<Racers>,
    running: Arc<Semaphore>,
    mut phase: watch::Receiver<Phase>,
    mut rng: StdRng,
) {
    let (mut races, mut number) = (JoinSet::new(), 0);
    while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
        if let Ok(permit) = running.clone().try_acquire_owned() {
            let (racers, rng) = (racers.clone(), StdRng::from_rng(&mut rng));
            races.spawn(async move {
                racers.race(number, rng).await;
                drop(permit);
            });
            number += 1;
        }
        while races.try_join_next().is_some() {}
        sleep(INTERVAL).await;
    }
}
