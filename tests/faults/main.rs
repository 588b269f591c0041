//! The fault runner. Players use three nodes while a seeded schedule breaks things, and a checker judges what they
//! recorded. docs/internals/faults.md describes it.

#[allow(dead_code, unused_imports, reason = "the integration tests use the rest")]
#[path = "../integration/support/mod.rs"]
mod support;

mod backend;
mod caller;
mod check;
mod device;
mod economy;
mod gamer;
mod guilds;
mod inject;
mod lasting;
mod line;
mod live_settings;
mod planted;
mod player;
mod ranked;
mod record;
mod run;
mod schedule;
mod walker;

use std::time::Duration;

use run::Run;
use schedule::{DatabaseFault, Fault, LinkFault, NodeFault, RedisFault, Round, Schedule};
use support::{Engine, Topology};

const MOST_CALM_ROUNDS: usize = 6;

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is no number")))
}

/// The players and proxies have a thread of their own, so that starting servers and judging never hold them up.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn seeded_faults_break_no_promise() {
    let (topology, seed) = (Topology::from_environment(), number("FAULTS_SEED", 1));
    let engine = std::env::var_os("TEST_DATABASE").map_or(Some(Engine::Postgres), |_| Engine::from_environment());
    let mut schedule = Schedule::new(topology, engine, seed);
    let name = format!("{topology}-{seed}");
    let mut run = Run::start_with_ranked_play(topology, engine, seed, &name).await.with_relayed_matches();

    let mut left = number("FAULTS_COUNT", 6) as usize;
    while left > 0 {
        let round = schedule.next_round();
        left = left.saturating_sub(round.faults().count());
        run.play(&round).await;
    }

    let lobby = ["messages delivered", "seats audited", "lists compared", "presence values compared", "matches traced"];
    let social = ["unread counts compared", "invitations traced", "pairs of friends compared"];
    let backend = ["jobs run", "jobs cancelled in good time", "results delivered"];
    let lasting = ["lasting values read", "saves written", "users erased", "guests linked", "values compared with SQL"];
    let items = [
        "backend grants traced",
        "redeemed codes traced",
        "purchases traced",
        "check-ins traced",
        "quest rewards traced",
        "mail rewards traced",
        "pulls traced",
        "sides of trades traced",
        "lost races traced",
        "views of items compared",
    ];
    let guilds = ["guild changes traced", "guild races lost", "rights to guild chat compared", "guild labels compared"];
    let nearby = ["players found nearby", "offline players not found"];
    let settings = ["changes of settings traced", "versions of settings compared"];
    let in_sql = engine.map_or(Vec::new(), |_| [&lasting[..], &items, &guilds, &settings].concat());
    let relayed = [
        "last moves awaited",
        "increments acknowledged",
        "copies of shared state compared",
        "results that reached a player",
    ];
    let ranked = ["ranked offers accepted", "ranked matches traced", "lost servers noticed", "ratings audited"];
    let figures = [&lobby[..], &social, &backend, &relayed, &ranked, &nearby, &in_sql].concat();
    // What came before a failover cannot be checked, and a rare move may not have been made since.
    for _ in 0..MOST_CALM_ROUNDS {
        if !figures.iter().all(|figure| run.has_counted(figure)) {
            run.play(&Round::default()).await;
        }
    }

    let report = run.finish();
    println!("{topology}, database {engine:?}, seed {seed}\n{report}");
    assert!(report.violations.is_empty());
    for figure in figures {
        assert!(report.counts.contains_key(figure), "no {figure}");
    }
}

/// The slowest recovery there is: a call made just before the silence is noticed must not wait out another.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn service_resumes_in_time_when_every_link_to_redis_goes_silent() {
    let mut run = Run::start(Topology::Single, None, 1, "silence").await.with_relayed_matches();
    let silence = |(dice, after)| Fault { kind: LinkFault::SilenceRedisLink, after, lasts: Duration::ZERO, dice };
    let links = [(0, Duration::from_secs(1)), (1, Duration::ZERO), (2, Duration::ZERO)].map(silence).into();

    run.play(&Round { links, ..Round::default() }).await;

    assert!(run.finish().violations.is_empty());
}

/// A short seeded run deals few of the faults that concern the database, so this one round has the main ones.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn nothing_that_lasts_is_lost_to_an_outage_a_kill_at_a_commit_or_a_wipe_during_a_load() {
    fn fault<Kind>(kind: Kind, after_ms: u64, lasts_ms: u64) -> Fault<Kind> {
        Fault { kind, after: Duration::from_millis(after_ms), lasts: Duration::from_millis(lasts_ms), dice: 0 }
    }
    let mut run = Run::start(Topology::Single, Some(Engine::Postgres), 1, "database").await;
    let database = vec![fault(DatabaseFault::KillDatabase, 0, 2500)];
    let nodes = vec![
        fault(NodeFault::KillSaveCommitting, 3500, 100),
        fault(NodeFault::KillBatchCommitting, 0, 100),
        fault(NodeFault::KillGrantCommitting, 0, 100),
    ];
    let redis = vec![fault(RedisFault::WipeRedisTwice, 8000, 0)];

    run.play(&Round { database, nodes, redis, ..Round::default() }).await;

    let report = run.finish();
    println!("{report}");
    assert!(report.violations.is_empty());
    assert!(report.counts.contains_key("probes without the database"));
}
