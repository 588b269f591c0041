//! A backend that keeps changing a word list, and a watch on the version of the settings that each node has in force.

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::caller::{Call, Caller};
use crate::line::{Journal, REPLY_TIMEOUT};
use crate::player::Phase;
use crate::record::{Record, Seen, items, now, text};
use crate::walker::WALKERS;

/// Whose records these are.
pub const SETTINGS_BACKEND: usize = WALKERS.end;

const CHANGE_INTERVAL: Duration = Duration::from_millis(2500);
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// For a node that is down or not ready, so that it is seen as soon as it is.
const EAGER_PROBE_INTERVAL: Duration = Duration::from_millis(100);

pub struct LiveSettings {
    _tasks: JoinSet<()>,
    backend: Caller,
    nodes: Vec<SocketAddr>,
    /// Held while changes are on their way.
    changing: Arc<Mutex<()>>,
}

impl LiveSettings {
    /// `nodes` are the addresses behind the `doors`, which no fault of a link delays.
    pub fn start(
        doors: Vec<SocketAddr>,
        nodes: Vec<SocketAddr>,
        phase: watch::Receiver<Phase>,
        records: &mpsc::Sender<Record>,
        seed: u64,
    ) -> Self {
        let backend = Caller::new(doors, Journal { client: SETTINGS_BACKEND, records: records.clone() });
        let watch = |(node, &address)| probe_while_playing(backend.journal.clone(), node, address, phase.clone());
        let mut _tasks: JoinSet<()> = nodes.iter().enumerate().map(watch).collect();
        let (changing, rng) = (Arc::<Mutex<()>>::default(), StdRng::seed_from_u64(seed.rotate_left(24)));
        _tasks.spawn(change_while_playing(backend.clone(), changing.clone(), phase, rng));
        Self { _tasks, backend, nodes, changing }
    }

    pub async fn becomes_idle(&self) {
        drop(self.changing.lock().await);
    }

    /// Records each node's version, and the whole history.
    pub async fn audit(&self, seed: u64) {
        let version_of = async |address: &SocketAddr| version_in(&get(*address, &["/metrics"]).await?);
        let versions = join_all(self.nodes.iter().map(version_of)).await;
        let (mut rng, mut history, mut cursor) = (StdRng::seed_from_u64(seed), Vec::new(), String::new());
        loop {
            let read = Call::Api(format!("GET /settings/history?limit=200{cursor}"), Value::Null);
            let page = self.backend.insist(&mut rng, &read, true).await.reply["ok"].take();
            for change in items(&page["changes"]) {
                history.push((change["version"].as_u64().unwrap(), text(&change["value"]["deny"][0]).to_owned()));
            }
            let Some(next) = page["next"].as_str() else { break };
            cursor = format!("&cursor={next}");
        }
        history.reverse();
        self.backend.journal.note(Seen::SettingsAudited { history, versions });
    }
}

/// Two changes race for one list. Setting what is in force adds nothing to the history, so a repeat can only count
/// twice after another change. Both are therefore sent once more at the end.
async fn change_while_playing(
    backend: Caller,
    changing: Arc<Mutex<()>>,
    mut phase: watch::Receiver<Phase>,
    mut rng: StdRng,
) {
    let mut number = 0;
    while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
        let turn = changing.lock().await;
        let words = ["left", "right"].map(|side| format!("unsaid{side}{number}"));
        for _ in 0..2 {
            join_all(words.each_ref().map(|word| deny(&backend, word, StdRng::from_rng(&mut rng)))).await;
        }
        drop(turn);
        number += 1;
        sleep(CHANGE_INTERVAL).await;
    }
}

/// The word is also the request's `Idempotency-Key`.
async fn deny(backend: &Caller, word: &str, mut rng: StdRng) {
    let change = Call::Api("PUT /settings/words/unsaid".into(), json!({"deny": [word]}));
    let reply = backend.insist_with(&mut rng, &change, word, true).await.reply;
    backend.journal.note(Seen::SettingChanged { word: word.into(), reply });
}

/// Reads a metric, since a read of the settings would itself bring the node up to date.
async fn probe_while_playing(journal: Journal, node: usize, address: SocketAddr, mut phase: watch::Receiver<Phase>) {
    let is_ready = |answers: &String| answers.starts_with("HTTP/1.1 200");
    let mut was_ready = true;
    while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
        // The metrics cost too much to read at the faster pace.
        if was_ready || get(address, &["/readyz"]).await.filter(is_ready).is_some() {
            let asked = now();
            let answers = get(address, &["/readyz", "/metrics"]).await.filter(is_ready);
            was_ready = answers.is_some();
            if let Some(version) = answers.as_deref().and_then(version_in) {
                journal.note(Seen::SettingsServed { node, asked, version });
            }
        }
        sleep(if was_ready { PROBE_INTERVAL } else { EAGER_PROBE_INTERVAL }).await;
    }
}

/// The raw answers. They share a connection, so they all come from one process even if the node is replaced.
async fn get(address: SocketAddr, paths: &[&str]) -> Option<String> {
    let request = |(index, path): (usize, &&str)| {
        let connection = if index + 1 == paths.len() { "close" } else { "keep-alive" };
        format!("GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: {connection}\r\n\r\n")
    };
    let requests: String = paths.iter().enumerate().map(request).collect();
    let exchange = async {
        let (mut stream, mut answers) = (TcpStream::connect(address).await?, String::new());
        stream.write_all(requests.as_bytes()).await?;
        stream.read_to_string(&mut answers).await.map(|_| answers)
    };
    timeout(REPLY_TIMEOUT, exchange).await.ok()?.ok()
}

fn version_in(metrics: &str) -> Option<u64> {
    metrics.split_once("\nlobbyd_settings_version ")?.1.split_once('\n')?.0.parse().ok()
}
