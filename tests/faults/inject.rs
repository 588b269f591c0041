//! Doing a fault, and undoing it.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::time::Duration;

use futures::future::select_all;
use tokio::time::{sleep, timeout};

use crate::economy::GRANT_MARKER;
use crate::lasting::SAVE_MARKER;
use crate::record::{Time, Weather, now};
use crate::schedule::{DatabaseFault, Fault, LinkFault, NodeFault, RedisFault};
use crate::support::{Database, Launch, Node, Pair, Proxy, Redis, Signal, Topology};

/// How far a snapshot or a lagging replica is behind when its primary dies.
const BEHIND: Duration = Duration::from_millis(800);
/// The least age of a snapshot that Redis is restored from.
const OLD: Duration = Duration::from_secs(3);
/// How long a fault waits for the commit or the load that it is to interrupt. Other faults may keep that from coming.
const AMBUSH: Duration = Duration::from_secs(4);
/// In a batch that has a score, as the start of that record's name in the journal.
const BATCH_MARKER: &str = "scores\\";

/// A node, and the way to start another in its place.
pub struct Host {
    pub node: Node,
    pub launch: Launch,
    /// What the nodes before this one logged.
    pub earlier_logs: String,
}

/// One node's.
pub struct Links {
    pub to_redis: Proxy,
    pub from_clients: Proxy,
    pub to_postgres: Option<PostgresLinks>,
}

/// Two proxies in a row, so that the end of a node's fault does not end one of the database.
pub struct PostgresLinks {
    /// For the faults of nodes and of Redis.
    pub near: Proxy,
    pub far: Proxy,
}

fn near_postgres(links: &[Links]) -> impl Iterator<Item = &Proxy> {
    links.iter().filter_map(|links| Some(&links.to_postgres.as_ref()?.near))
}

/// The first node to commit a transaction with the marker. It gets no answer.
async fn catch_commit(links: &[Links], marker: &str) -> Option<usize> {
    near_postgres(links).for_each(|proxy| proxy.trap_commit(marker));
    let first = select_all(near_postgres(links).map(|proxy| Box::pin(proxy.trap_sprung())));
    let caught = timeout(AMBUSH, first).await.ok().map(|((), node, _)| node);
    near_postgres(links).enumerate().filter(|(node, _)| Some(*node) != caught).for_each(|(_, proxy)| proxy.heal());
    caught
}

/// Returns a figure to count, if the fault struck at the moment that it was waiting for.
pub async fn strike_node(
    hosts: &mut [Host],
    links: &[Links],
    fault: &Fault<NodeFault>,
    weather: &RefCell<Weather>,
) -> Option<&'static str> {
    let caught = match fault.kind {
        NodeFault::KillBatchCommitting => {
            catch_commit(links, BATCH_MARKER).await.zip(Some("kills at a batch's commit"))
        }
        NodeFault::KillSaveCommitting => catch_commit(links, SAVE_MARKER).await.zip(Some("kills at a save's commit")),
        NodeFault::KillGrantCommitting => {
            catch_commit(links, GRANT_MARKER).await.zip(Some("kills at a grant's commit"))
        }
        _ => None,
    };
    let victim = caught.map_or(fault.dice % hosts.len(), |(node, _)| node);
    weather.borrow_mut().cut_from_clients.push(victim);
    let Host { node, launch, earlier_logs } = &mut hosts[victim];
    match fault.kind {
        NodeFault::Kill => node.kill(),
        NodeFault::KillBatchCommitting | NodeFault::KillSaveCommitting | NodeFault::KillGrantCommitting => {
            node.kill();
            near_postgres(links).for_each(Proxy::heal);
        }
        NodeFault::Drain => assert!(node.terminate().await.success(), "a drained node exits with 0"),
        NodeFault::Pause => node.process.signal(Signal::SIGSTOP),
    }
    sleep(fault.lasts).await;
    match fault.kind {
        NodeFault::Pause => node.process.signal(Signal::SIGCONT),
        _ => {
            *earlier_logs += &node.process.stderr();
            weather.borrow_mut().starts.push((victim, now()));
            *node = launch.clone().listening().await;
        }
    }
    weather.borrow_mut().clear(fault.kind, now());
    caught.map(|(_, figure)| figure)
}

pub async fn strike_database(
    database: &Database,
    links: &[Links],
    fault: &Fault<DatabaseFault>,
    weather: &RefCell<Weather>,
) {
    use DatabaseFault::*;
    let (began, mut lock) = (now(), None);
    let proxies: Vec<_> = links.iter().filter_map(|links| Some(&links.to_postgres.as_ref()?.far)).collect();
    match fault.kind {
        LockDatabase => lock = Some(database.lock().await),
        KillDatabase => database.postgres().kill(),
        PauseDatabase => database.postgres().pause(),
        CutOffDatabase => proxies.iter().for_each(|proxy| proxy.refuse()),
        CutDatabaseLink => proxies[fault.dice % proxies.len()].refuse(),
        StallDatabaseLink => proxies[fault.dice % proxies.len()].stall(),
    }
    sleep(fault.lasts).await;
    match fault.kind {
        LockDatabase => drop(lock),
        KillDatabase => database.postgres().start().await,
        PauseDatabase => database.postgres().resume(),
        CutOffDatabase | CutDatabaseLink | StallDatabaseLink => proxies.into_iter().for_each(Proxy::heal),
    }
    let mut weather = weather.borrow_mut();
    weather.database_away.push(began..=now());
    weather.clear(fault.kind, now());
}

pub async fn strike_link(links: &[Links], fault: &Fault<LinkFault>, weather: &RefCell<Weather>) {
    use LinkFault::*;
    let victim = fault.dice % links.len();
    let Links { to_redis, from_clients, .. } = &links[victim];
    let proxy = if matches!(fault.kind, CutClientLinks | StallClientLinks | DelayClientLinks) {
        weather.borrow_mut().cut_from_clients.push(victim);
        from_clients
    } else {
        weather.borrow_mut().cut_from_redis.push(victim);
        // Half of the time, the node loses its way to just one of several servers.
        let (dice, targets) = (fault.dice / links.len(), to_redis.targets());
        targets.get(dice % (2 * targets.len())).inspect(|&&target| to_redis.only_towards(target));
        to_redis
    };
    match fault.kind {
        CutRedisLink | CutClientLinks => proxy.refuse(),
        StallRedisLink | StallClientLinks => proxy.stall(),
        DelayRedisLink | DelayClientLinks => proxy.delay(Duration::from_millis(20 + fault.dice as u64 % 400)),
        SilenceRedisLink => proxy.silence(),
    }
    // Silent links are never mended, so the time to recover runs from now.
    sleep(if matches!(fault.kind, SilenceRedisLink) { Duration::from_millis(10) } else { fault.lasts }).await;
    proxy.heal();
    weather.borrow_mut().clear(fault.kind, now());
}

/// What became of Redis in one fault.
struct Outcome {
    /// When it could serve again.
    returned: Time,
    /// When it took writes that it was free to lose.
    losses: Vec<RangeInclusive<Time>>,
}

/// Leaves Redis whole, which may be long after it could serve again. Returns a figure as [`strike_node`] does.
pub async fn strike_redis(
    redis: &mut Redis,
    links: &[Links],
    fault: &Fault<RedisFault>,
    weather: &RefCell<Weather>,
) -> Option<&'static str> {
    use RedisFault::*;
    // All that was written before this moment is on the replicas by the next line's end.
    let began = now();
    redis.becomes_whole().await;
    let pairs = redis.pairs().await;
    let pair = || pairs[fault.dice % pairs.len()];
    let (mut struck, mut figure) = (began, None);
    let outcome = match fault.kind {
        KillPrimary | KillPrimaryAhead => kill_primary(redis, pair(), fault, began).await,
        PausePrimary => pause_primary(redis, pair(), fault, began).await,
        SwitchPrimary => switch_primary(redis, pair(), began).await,
        RestartRedis => restart(redis, fault, began).await,
        CrashRedis | RestoreRedis => {
            redis.save().await;
            sleep(if let CrashRedis = fault.kind { BEHIND } else { OLD + fault.lasts }).await;
            struck = now();
            restart(redis, fault, began).await
        }
        WipeRedisTwice => {
            figure = wipe_twice(redis, links).await.then_some("wipes during a load");
            Outcome { returned: now(), losses: vec![0..=now()] }
        }
        PauseRedis | WipeRedis | DropSubscribers | MoveSlots => disturb(redis, fault).await,
    };
    redis.becomes_whole().await;
    let mut weather = weather.borrow_mut();
    weather.clear(fault.kind, outcome.returned);
    if !matches!(fault.kind, DropSubscribers) {
        // While two servers take writes, each node loses those of the old one at a moment of its own.
        let whole = outcome.losses.iter().map(|loss| *loss.end()).fold(outcome.returned, Time::max);
        weather.redis_away.push(struck..=whole);
    }
    weather.losses.extend(outcome.losses);
    figure
}

/// Whether the second wipe came during a load.
async fn wipe_twice(redis: &Redis, links: &[Links]) -> bool {
    // So little data would be loaded too fast to catch.
    near_postgres(links).for_each(|proxy| proxy.delay(Duration::from_millis(20)));
    redis.run(&["FLUSHALL"]).await;
    let load_begins = async {
        loop {
            for state in redis.keys("*}:sql").await {
                if redis.query::<Option<String>>(&["HGET", &state, "status"]).await.as_deref() == Some("loading") {
                    return;
                }
            }
            sleep(Duration::from_millis(5)).await;
        }
    };
    let is_loading = timeout(AMBUSH, load_begins).await.is_ok();
    redis.run(&["FLUSHALL"]).await;
    near_postgres(links).for_each(|proxy| proxy.delay(Duration::ZERO));
    is_loading
}

async fn kill_primary(redis: &mut Redis, pair: Pair, fault: &Fault<RedisFault>, began: Time) -> Outcome {
    if let RedisFault::KillPrimaryAhead = fault.kind {
        redis.servers[pair.replica].suspend_replication().await;
        sleep(BEHIND).await;
    }
    redis.servers[pair.primary].crash();
    let losses = vec![began..=now()];
    redis.servers[pair.replica].resume_replication().await;
    redis.promotes(pair).await;
    let returned = now();
    sleep(fault.lasts).await;
    // It comes back believing that it is the primary, and no node may believe it.
    redis.servers[pair.primary].start().await;
    Outcome { returned, losses }
}

async fn pause_primary(redis: &mut Redis, pair: Pair, fault: &Fault<RedisFault>, began: Time) -> Outcome {
    redis.servers[pair.primary].signal(Signal::SIGSTOP);
    redis.promotes(pair).await;
    let returned = now();
    sleep(fault.lasts).await;
    let woke = now();
    redis.servers[pair.primary].signal(Signal::SIGCONT);
    redis.becomes_whole().await;
    Outcome { returned, losses: vec![began..=returned, woke..=now()] }
}

async fn switch_primary(redis: &Redis, pair: Pair, began: Time) -> Outcome {
    redis.switch_over(pair).await;
    let returned = now();
    redis.becomes_whole().await;
    let may_lose = redis.setup.topology == Topology::Sentinel;
    Outcome { returned, losses: Vec::from_iter(may_lose.then(|| began..=now())) }
}

async fn restart(redis: &mut Redis, fault: &Fault<RedisFault>, began: Time) -> Outcome {
    let (primaries, mut losses) = (redis.primaries().await, Vec::new());
    if let RedisFault::RestartRedis = fault.kind {
        redis.stop().await;
    } else {
        redis.crash();
        losses.push(began..=now());
    }
    sleep(fault.lasts).await;
    redis.start_again().await;
    if redis.primaries().await != primaries {
        // An election began while the servers were stopping or starting.
        losses.push(began..=now());
    }
    Outcome { returned: now(), losses }
}

async fn disturb(redis: &mut Redis, fault: &Fault<RedisFault>) -> Outcome {
    let mut losses = Vec::new();
    match fault.kind {
        RedisFault::PauseRedis => {
            redis.servers[0].signal(Signal::SIGSTOP);
            sleep(fault.lasts).await;
            redis.servers[0].signal(Signal::SIGCONT);
        }
        RedisFault::WipeRedis => {
            redis.run(&["FLUSHALL"]).await;
            losses.push(0..=now());
            redis.run(&["SCRIPT", "FLUSH"]).await;
        }
        RedisFault::MoveSlots => move_slots(redis, fault).await,
        _ => redis.drop_subscribers().await,
    }
    Outcome { returned: now(), losses }
}

/// A third of the slots that are in use, all in mid-move together.
async fn move_slots(redis: &Redis, fault: &Fault<RedisFault>) {
    let (primaries, busy) = (redis.primaries().await, redis.busy_slots().await);
    let next = |from: usize| *primaries.iter().find(|&&other| other > from).unwrap_or(&primaries[0]);
    let moves: Vec<_> = busy.into_iter().skip(fault.dice % 3).step_by(3).collect();
    for &(slot, from) in &moves {
        redis.begin_move(slot, from, next(from)).await;
    }
    sleep(fault.lasts / 2).await;
    for &(slot, from) in &moves {
        redis.finish_move(slot, from, next(from)).await;
    }
}
