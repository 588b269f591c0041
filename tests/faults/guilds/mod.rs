//! Players who race to create, join and run a few small guilds.

mod races;
mod tables;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::sleep;

use self::races::{Racers, USERS};
use crate::caller::Caller;
use crate::device::Device;
use crate::economy::BOOKKEEPER;
use crate::line::Journal;
use crate::player::Phase;
use crate::record::{Record, Seen};
use crate::support::Database;

pub const MAX_MEMBERS: usize = 3;
/// Each user has one device that races, and one that only listens and so seldom reconnects.
pub const GUILD_DEVICES: Range<usize> = BOOKKEEPER + 1..BOOKKEEPER + 1 + 2 * USERS;
/// Whose records are the backend's calls, the outcomes of all changes, and the audits.
pub const GUILD_BACKEND: usize = GUILD_DEVICES.end;

const INTERVAL: Duration = Duration::from_millis(800);

pub fn settings() -> String {
    format!("guilds = {{ enabled = true, max_members = {MAX_MEMBERS}, kick_ms = 0, requests_per_minute = 10000 }}\n")
}

pub struct Guilds {
    _tasks: JoinSet<()>,
    listeners: Vec<Device>,
    racers: Arc<Racers>,
    /// The older guild, if the last audit found two. A race holds the lock.
    to_disband: Arc<Mutex<Option<String>>>,
}

impl Guilds {
    pub fn start(
        doors: Vec<SocketAddr>,
        phase: watch::Receiver<Phase>,
        records: &mpsc::Sender<Record>,
        seed: u64,
    ) -> Self {
        let (mut rng, mut _tasks) = (StdRng::seed_from_u64(seed.rotate_left(16)), JoinSet::new());
        let journal = |client| Journal { client, records: records.clone() };
        let device = |client| {
            let user = format!("member{}", (client - GUILD_DEVICES.start) % USERS);
            Device::start(user, "guild.watch", journal(client), StdRng::from_rng(&mut rng), doors.clone(), &mut _tasks)
        };
        let mut devices: Vec<_> = GUILD_DEVICES.map(device).collect();
        let listeners = devices.split_off(USERS);
        let racers = Arc::new(Racers { backend: Caller::new(doors, journal(GUILD_BACKEND)), devices });
        let to_disband = Arc::<Mutex<Option<String>>>::default();
        _tasks.spawn(race_while_playing(racers.clone(), to_disband.clone(), phase, rng));
        Self { _tasks, listeners, racers, to_disband }
    }

    pub async fn becomes_idle(&self) {
        drop(self.to_disband.lock().await);
    }

    /// Records the guilds as SQL has them, and each user's label on the board. Then each user tries every guild's chat.
    pub async fn audit(&self, database: &Database, seed: u64) {
        let (mut rng, mut labels) = (StdRng::seed_from_u64(seed), BTreeMap::new());
        for Device { user, .. } in &self.listeners {
            let around = self.racers.call(&mut rng, format!("GET /boards/wins/scores/{user}"), Value::Null).await;
            labels.extend(around["entries"].get(0).map(|entry| (user.clone(), entry["guild"].clone())));
        }
        let guilds = tables::guilds(database).await;
        let ids: Vec<_> = guilds.iter().map(|guild| guild.id.clone()).collect();
        self.racers.backend.journal.note(Seen::Guilds { guilds, labels });
        for id in &ids {
            let read = json!({"channel": format!("guild:{id}")});
            join_all(self.listeners.iter().map(|device| device.ask("chat.history", read.clone()))).await;
        }
        *self.to_disband.lock().await = ids.first().filter(|_| ids.len() > 1).cloned();
    }
}

async fn race_while_playing(
    racers: Arc<Racers>,
    to_disband: Arc<Mutex<Option<String>>>,
    mut phase: watch::Receiver<Phase>,
    mut rng: StdRng,
) {
    let mut number = 0;
    while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
        let mut older = to_disband.lock().await;
        // A guild's log ends with it, so guilds end only here, where an audit has seen all their changes.
        if let Some(id) = older.take() {
            racers.call(&mut rng, format!("DELETE /guilds/{id}"), Value::Null).await;
        }
        racers.race(number, &mut rng).await;
        drop(older);
        number += 1;
        sleep(INTERVAL).await;
    }
}
