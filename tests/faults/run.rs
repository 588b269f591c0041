//! A deployment with its players, taken through rounds: faults, time to recover, stillness, an audit.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::{OptionFuture, join_all};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::backend::{Backend, SCHEDULER, Scheduler};
use crate::check::{Checker, PRESENCE_MS, RECOVERY_MS, Report, Trail};
use crate::economy::{self, Economy};
use crate::gamer::{GAMERS, GROUP, Gamer};
use crate::guilds::{self, Guilds};
use crate::inject::{Host, Links, PostgresLinks, strike_database, strike_link, strike_node, strike_redis};
use crate::lasting::Lasting;
use crate::line::Journal;
use crate::live_settings::LiveSettings;
use crate::player::{PLAYERS, Phase, Player, survey};
use crate::ranked::{self, GameServer, RANKED, REGIONS, RankedPlayer, SERVERS, WEBHOOK};
use crate::record::{Record, Seen, Time, Weather, now};
use crate::schedule::{Fault, Round};
use crate::support::{Engine, Port, Proxy, Setup, Stack, Topology, within};
use crate::walker::{WALKERS, Walker};

const NODES: usize = 3;
/// Short, so that faults outlast leases and absences outlast history. The checker's limits follow from these.
const SETTINGS: &[(&str, &str)] = &[
    ("presence.heartbeat_ms", "1000"),
    ("presence.timeout_ms", "3000"),
    ("rooms.grace_ms", "1000"),
    ("chat.history_len", "30"),
    ("limits.approaches_per_hour", "100000"),
    ("limits.guests_per_minute", "100000"),
    ("cards.coins.max", "1000000"),
    ("boards.wins.keep", "best"),
    ("http.drain_ms", "1000"),
    // These queues get no servers, and a timeout would have the same players matched over and over during an audit.
    ("rooms.start_timeout_ms", "3600000"),
    ("parties.enabled", "true"),
    ("parties.grace_ms", "1000"),
    ("nearby.enabled", "true"),
    ("queues.duel.teams.red", "1"),
    ("queues.duel.teams.blue", "1"),
    ("queues.asked.teams.all", "3"),
    ("queues.asked.accept_ms", "1000"),
];
/// For the players to notice a change of phase.
const LEEWAY_MS: Time = 700;
/// For all players together. It outlasts the wait for a reply, so only a player who is not served reaches it.
const AUDIT_PATIENCE: Duration = Duration::from_secs(10);

pub struct Run {
    /// One task for each client that takes part in audits.
    players: JoinSet<()>,
    /// They wait for [`Self::with_relayed_matches`].
    gamers: Vec<Gamer>,
    _game_servers: JoinSet<()>,
    _walkers: JoinSet<()>,
    scheduler: Scheduler,
    /// These four only with a database.
    lasting: Option<Lasting>,
    economy: Option<Economy>,
    guilds: Option<Guilds>,
    live_settings: Option<LiveSettings>,
    pub stack: Stack,
    pub links: Vec<Links>,
    pub hosts: Vec<Host>,
    _ports: [Port; NODES],
    phase: watch::Sender<Phase>,
    moves: watch::Sender<usize>,
    audited: mpsc::UnboundedReceiver<()>,
    surveyor: Journal,
    records: std::sync::mpsc::Receiver<Record>,
    /// What the runner did, for whoever reads the file.
    notes: RefCell<Vec<Value>>,
    file: BufWriter<File>,
    log_files: [PathBuf; NODES],
    checker: Checker,
    round: usize,
}

impl Run {
    /// Every record goes to `target/tmp/faults/<name>.jsonl`, and each node's log to `<name>-node<number>.log`.
    pub async fn start(topology: Topology, engine: Option<Engine>, seed: u64, name: &str) -> Self {
        Self::deploy(topology, engine, seed, name, false).await
    }

    /// Only these runs have the ranked queue, since even an empty queue costs each node five calls a second.
    pub async fn start_with_ranked_play(topology: Topology, engine: Option<Engine>, seed: u64, name: &str) -> Self {
        Self::deploy(topology, engine, seed, name, true).await
    }

    async fn deploy(topology: Topology, engine: Option<Engine>, seed: u64, name: &str, is_ranked: bool) -> Self {
        let setup = Setup { replicas: topology != Topology::Single, ..Setup::plain(topology) };
        let (stack, ports) = (Stack::of(setup, engine, SETTINGS).await, [(); NODES].map(|()| Port::reserve()));
        let backend = Backend::start().await;
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faults");
        fs::create_dir_all(&folder).unwrap();
        let settings_file = folder.join(format!("{name}.toml"));
        let with_database = engine.map(|_| guilds::settings() + &economy::settings::as_toml());
        fs::write(&settings_file, with_database.unwrap_or_default()).unwrap();
        let start_node = async |port: &Port| {
            let (to_redis, from_clients) = (stack.redis.proxy().await.0, Proxy::start(port.address()).await);
            let launch = stack.redis.attach(stack.serve_at(&port.address().to_string()), Some(&to_redis));
            let launch = launch.config(&settings_file);
            let settings = ranked::SETTINGS.iter().filter(|_| is_ranked);
            let launch = settings.fold(launch, |launch, (key, value)| launch.set(key, value));
            let (mut launch, mut to_postgres) = (backend.attach(launch), None);
            if engine == Some(Engine::Postgres) {
                let (far, url) = stack.database().proxy().await;
                let near = Proxy::start(far.address()).await;
                launch =
                    launch.set("database.url", &url.replace(&far.address().to_string(), &near.address().to_string()));
                to_postgres = Some(PostgresLinks { near, far });
            }
            let links = Links { to_redis, from_clients, to_postgres };
            (Host { node: launch.clone().ready().await, launch, earlier_logs: String::new() }, links)
        };
        let (hosts, links): (Vec<_>, Vec<_>) = join_all(ports.iter().map(start_node)).await.into_iter().unzip();

        let (phase, (audits, audited)) = (watch::Sender::new(Phase::Play), mpsc::unbounded_channel());
        let moves = watch::Sender::new(0);
        let (journals, records) = std::sync::mpsc::channel();
        let journal = |client| Journal { client, records: journals.clone() };
        let player = |client| Player {
            journal: journal(client),
            rng: StdRng::seed_from_u64(seed ^ (client as u64 + 1) << 32),
            doors: links.iter().map(|links| links.from_clients.address()).collect(),
            phase: phase.subscribe(),
            moves: moves.clone(),
            audited: audits.clone(),
            last_audit: None,
            unsettled: None,
        };
        let meetings: Vec<Arc<Mutex<Value>>> = GAMERS.step_by(GROUP).map(|_| Arc::default()).collect();
        let gamer = |client| {
            let Player { journal, rng, doors, phase, audited, .. } = player(client);
            let meeting = meetings[(client - GAMERS.start) / GROUP].clone();
            Gamer { journal, rng, doors, phase, audited, meeting, progress: Default::default() }
        };
        let ranked_player = |client| {
            let Player { journal, rng, phase, audited, .. } = player(client);
            let doors = ports.iter().map(Port::address).collect();
            RankedPlayer { journal, rng, doors, phase, audited, last_audit: None }.live()
        };
        let game_server = |number| {
            let Player { rng, doors, .. } = player(SERVERS + number);
            GameServer::new(number, doors, journal(SERVERS)).live(rng)
        };
        let walker = |client| {
            let Player { journal, rng, doors, phase, .. } = player(client);
            Walker { journal, rng, doors, phase, location: Value::Null }.live()
        };
        let mut checker = Checker::default();
        checker.has_database = engine.is_some();
        let lasting = engine.map(|_| Lasting::start(player(0).doors, phase.subscribe(), seed));
        let economy = engine.map(|_| Economy::start(player(0).doors, phase.subscribe(), &journals, seed));
        let (lasting, economy) = tokio::join!(OptionFuture::from(lasting), OptionFuture::from(economy));
        let mut players: JoinSet<()> = (0..PLAYERS).map(|client| player(client).live()).collect();
        players.extend(RANKED.filter(|_| is_ranked).map(ranked_player));
        let addresses = ports.iter().map(Port::address).collect();
        Self {
            live_settings: engine
                .map(|_| LiveSettings::start(player(0).doors, addresses, phase.subscribe(), &journals, seed)),
            lasting,
            economy,
            guilds: engine.map(|_| Guilds::start(player(0).doors, phase.subscribe(), &journals, seed)),
            _walkers: WALKERS.map(walker).collect(),
            gamers: GAMERS.map(gamer).collect(),
            players,
            _game_servers: (0..REGIONS.len()).filter(|_| is_ranked).map(game_server).collect(),
            scheduler: backend.work(player(0).doors, phase.subscribe(), journal(WEBHOOK), seed),
            file: BufWriter::new(File::create(folder.join(format!("{name}.jsonl"))).unwrap()),
            log_files: std::array::from_fn(|node| folder.join(format!("{name}-node{node}.log"))),
            surveyor: journal(PLAYERS),
            notes: Default::default(),
            checker,
            round: 0,
            _ports: ports,
            stack,
            links,
            hosts,
            phase,
            moves,
            audited,
            records,
        }
    }

    pub fn with_relayed_matches(mut self) -> Self {
        self.players.extend(self.gamers.drain(..).map(Gamer::live));
        self
    }

    pub async fn play(&mut self, round: &Round) {
        println!("round {}: {}", self.round, round.faults().collect::<Vec<_>>().join(", "));
        round.faults().for_each(|kind| self.checker.report.fault(kind));
        self.resume();
        let weather = self.storm(round).await;
        sleep_until(weather.cleared + RECOVERY_MS).await;
        self.fall_still().await;
        self.audit(&weather).await;
    }

    pub fn resume(&self) {
        self.phase.send_replace(Phase::Play);
    }

    async fn storm(&mut self, round: &Round) -> Weather {
        let weather = RefCell::new(Weather { cleared: now(), ..Weather::default() });
        let figures = RefCell::new(Vec::new());
        let ended = |began: Time, figure: Option<&'static str>| {
            weather.borrow_mut().other_faults.push(began..=now());
            figures.borrow_mut().extend(figure);
        };
        let nodes = async {
            for fault in &round.nodes {
                let began = announce(&self.notes, fault).await;
                ended(began, strike_node(&mut self.hosts, &self.links, fault, &weather).await);
            }
        };
        let links = async {
            for fault in &round.links {
                let began = announce(&self.notes, fault).await;
                strike_link(&self.links, fault, &weather).await;
                ended(began, None);
            }
        };
        let redis = async {
            for fault in &round.redis {
                let began = announce(&self.notes, fault).await;
                ended(began, strike_redis(&mut self.stack.redis, &self.links, fault, &weather).await);
            }
        };
        let database = async {
            for fault in &round.database {
                announce(&self.notes, fault).await;
                strike_database(self.stack.database.as_ref().unwrap(), &self.links, fault, &weather).await;
            }
        };
        tokio::join!(nodes, links, redis, database);
        figures.take().into_iter().for_each(|figure| self.checker.report.count(figure));
        weather.into_inner()
    }

    /// Returns once the players have made ten moves each, on average.
    pub async fn play_on(&self) {
        let (mut moves, goal) = (self.moves.subscribe(), *self.moves.borrow() + 10 * PLAYERS);
        within("the players have played on", moves.wait_for(|&moves| moves >= goal)).await.unwrap();
    }

    pub fn has_counted(&self, figure: &str) -> bool {
        self.checker.report.counts.contains_key(figure)
    }

    pub async fn fall_still(&mut self) {
        self.phase.send_replace(Phase::Still { round: self.round });
        OptionFuture::from(self.lasting.as_ref().map(Lasting::becomes_idle)).await;
        OptionFuture::from(self.economy.as_ref().map(Economy::becomes_idle)).await;
        OptionFuture::from(self.guilds.as_ref().map(Guilds::becomes_idle)).await;
        OptionFuture::from(self.live_settings.as_ref().map(LiveSettings::becomes_idle)).await;
        sleep_until(now() + PRESENCE_MS + LEEWAY_MS).await;
    }

    pub async fn audit(&mut self, weather: &Weather) {
        self.phase.send_replace(Phase::Audit { round: self.round });
        let all_are_audited = async {
            for _ in 0..self.players.len() {
                self.audited.recv().await;
            }
        };
        // The checker reports whoever is missing.
        timeout(AUDIT_PATIENCE, all_are_audited).await.ok();
        let node = self.round % NODES;
        let surveyed = survey(&self.surveyor, node, self.hosts[node].node.address).await;
        self.surveyor.note(Seen::Closed(format!("{surveyed:?}")));
        if let Some(economy) = &self.economy {
            economy.audit(self.stack.database(), self.round as u64).await;
        }
        if let Some(guilds) = &self.guilds {
            guilds.audit(self.stack.database(), self.round as u64).await;
        }
        if let Some(live_settings) = &self.live_settings {
            live_settings.audit(self.round as u64).await;
        }

        let records: Vec<_> = self.records.try_iter().collect();
        let of_backend: Vec<_> = self.scheduler.records.try_iter().collect();
        let audited = now();
        let of_lasting = self.lasting.as_ref().map(|lasting| lasting.audit(self.stack.database()));
        let of_lasting = OptionFuture::from(of_lasting).await.unwrap_or_default();
        for line in self.notes.take().into_iter().chain([json!({"at": weather.cleared, "weather": weather})]) {
            writeln!(self.file, "{line}").unwrap();
        }
        for record in records.iter().chain(&of_backend).chain(&of_lasting) {
            writeln!(self.file, "{record}").unwrap();
        }
        self.file.flush().unwrap();
        for (Host { node, earlier_logs, .. }, file) in self.hosts.iter().zip(&self.log_files) {
            fs::write(file, format!("{earlier_logs}{}", node.process.stderr())).unwrap();
        }
        if let Some(database) = &self.stack.database {
            let trail = Trail::read(database).await;
            self.checker.judge_trail(records.iter().chain(&of_lasting), &trail, weather);
        }
        self.checker.judge(records, weather);
        self.checker.judge_lasting(&of_lasting, weather);
        let (of_jobs, of_matches): (Vec<_>, Vec<_>) = of_backend.into_iter().partition(|it| it.client == SCHEDULER);
        let losses = if self.checker.has_database { weather.losses_with_database() } else { weather.losses.clone() };
        let for_jobs = Weather { losses, redis_away: weather.redis_away.clone(), ..Weather::default() };
        self.checker.jobs.judge(&of_jobs, &for_jobs, audited, &mut self.checker.report);
        self.checker.results.judge(&of_matches, weather, audited, &mut self.checker.report);
        self.round += 1;
    }

    pub fn finish(self) -> Report {
        self.checker.report
    }
}

async fn announce<Kind: std::fmt::Display>(notes: &RefCell<Vec<Value>>, fault: &Fault<Kind>) -> Time {
    sleep(fault.after).await;
    notes.borrow_mut().push(json!({"at": now(), "fault": fault.to_string()}));
    now()
}

async fn sleep_until(time: Time) {
    sleep(Duration::from_millis(time.saturating_sub(now()))).await;
}
