//! Doing a fault, and undoing it.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::sleep;

use crate::record::{Time, Weather, now};
use crate::schedule::{Fault, LinkFault, NodeFault, RedisFault};
use crate::support::{Launch, Node, Pair, Proxy, Redis, Signal, Topology};

/// How far a snapshot or a lagging replica is behind when its primary dies.
const BEHIND: Duration = Duration::from_millis(800);

/// A node, and the way to start another in its place.
pub struct Host {
    pub node: Node,
    pub launch: Launch,
}

/// One node's.
pub struct Links {
    pub to_redis: Proxy,
    pub from_clients: Proxy,
}

pub async fn strike_node(hosts: &mut [Host], fault: &Fault<NodeFault>, weather: &RefCell<Weather>) {
    let victim = fault.dice % hosts.len();
    weather.borrow_mut().cut_from_clients.push(victim);
    let Host { node, launch } = &mut hosts[victim];
    match fault.kind {
        NodeFault::Kill => node.kill(),
        NodeFault::Drain => assert!(node.terminate().await.success(), "a drained node exits with 0"),
        NodeFault::Pause => node.process.signal(Signal::SIGSTOP),
    }
    sleep(fault.lasts).await;
    match fault.kind {
        NodeFault::Pause => node.process.signal(Signal::SIGCONT),
        _ => *node = launch.clone().listening().await,
    }
    weather.borrow_mut().clear(fault.kind, now());
}

pub async fn strike_link(links: &[Links], fault: &Fault<LinkFault>, weather: &RefCell<Weather>) {
    use LinkFault::*;
    let victim = fault.dice % links.len();
    let Links { to_redis, from_clients } = &links[victim];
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

/// Leaves Redis whole, which may be long after it could serve again.
pub async fn strike_redis(redis: &mut Redis, fault: &Fault<RedisFault>, weather: &RefCell<Weather>) {
    use RedisFault::*;
    // All that was written before this moment is on the replicas by the next line's end.
    let began = now();
    redis.becomes_whole().await;
    let pairs = redis.pairs().await;
    let pair = || pairs[fault.dice % pairs.len()];
    let outcome = match fault.kind {
        KillPrimary | KillPrimaryAhead => kill_primary(redis, pair(), fault, began).await,
        PausePrimary => pause_primary(redis, pair(), fault, began).await,
        SwitchPrimary => switch_primary(redis, pair(), began).await,
        RestartRedis | CrashRedis => restart(redis, fault, began).await,
        PauseRedis | WipeRedis | DropSubscribers | MoveSlots => disturb(redis, fault).await,
    };
    redis.becomes_whole().await;
    let mut weather = weather.borrow_mut();
    weather.clear(fault.kind, outcome.returned);
    weather.losses.extend(outcome.losses);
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
    if let RedisFault::CrashRedis = fault.kind {
        redis.save().await;
        sleep(BEHIND).await;
        redis.crash();
        losses.push(began..=now());
    } else {
        redis.stop().await;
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
