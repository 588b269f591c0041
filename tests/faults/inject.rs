//! Doing a fault, and undoing it.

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

pub async fn strike_node(hosts: &mut [Host], fault: &Fault<NodeFault>) {
    let Host { node, launch } = &mut hosts[fault.dice % hosts.len()];
    match fault.kind {
        NodeFault::KillNode => node.kill(),
        NodeFault::DrainNode => assert!(node.terminate().await.success(), "a drained node exits with 0"),
        NodeFault::PauseNode => node.process.signal(Signal::SIGSTOP),
    }
    sleep(fault.lasts).await;
    match fault.kind {
        NodeFault::PauseNode => node.process.signal(Signal::SIGCONT),
        _ => *node = launch.clone().listening().await,
    }
}

pub async fn strike_link(links: &[Links], fault: &Fault<LinkFault>) {
    use LinkFault::*;
    let Links { to_redis, from_clients } = &links[fault.dice % links.len()];
    let proxy = if matches!(fault.kind, CutClientLinks | StallClientLinks | DelayClientLinks) {
        from_clients
    } else {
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
}

/// Leaves Redis whole, which may be long after it could serve again.
pub async fn strike_redis(redis: &mut Redis, fault: &Fault<RedisFault>, weather: &mut Weather) {
    use RedisFault::*;
    // All that was written before this moment is on the replicas by the next line's end.
    let began = now();
    redis.becomes_whole().await;
    let (pairs, topology) = (redis.pairs().await, redis.setup.topology);
    let pair = pairs.get(fault.dice % pairs.len().max(1)).copied();
    let returned = match fault.kind {
        KillPrimary | KillPrimaryAhead | PausePrimary => Some(lose_primary(redis, pair.unwrap(), fault).await),
        SwitchPrimary => {
            redis.switch_over(pair.unwrap()).await;
            Some(now())
        }
        _ => {
            disturb(redis, fault).await;
            None
        }
    };
    weather.cleared = returned.unwrap_or_else(now);
    redis.becomes_whole().await;

    let may_lose = match fault.kind {
        PauseRedis | DropSubscribers | MoveSlots => false,
        // With replicas, an election may start while the servers stop or return.
        RestartRedis => topology != Topology::Single,
        SwitchPrimary => topology != Topology::Cluster,
        CrashRedis | WipeRedis | KillPrimary | KillPrimaryAhead | PausePrimary => true,
    };
    let since = if matches!(fault.kind, WipeRedis) { 0 } else { began };
    weather.losses.extend(may_lose.then(|| since..=now()));
}

/// Returns when the replica took over.
async fn lose_primary(redis: &mut Redis, pair: Pair, fault: &Fault<RedisFault>) -> Time {
    if let RedisFault::KillPrimaryAhead = fault.kind {
        redis.servers[pair.replica].suspend_replication().await;
        sleep(BEHIND).await;
    }
    match fault.kind {
        RedisFault::PausePrimary => redis.servers[pair.primary].signal(Signal::SIGSTOP),
        _ => redis.servers[pair.primary].crash(),
    }
    redis.servers[pair.replica].resume_replication().await;
    redis.promotes(pair).await;
    let promoted = now();
    sleep(fault.lasts).await;
    match fault.kind {
        RedisFault::PausePrimary => redis.servers[pair.primary].signal(Signal::SIGCONT),
        _ => redis.servers[pair.primary].start().await,
    }
    promoted
}

async fn disturb(redis: &mut Redis, fault: &Fault<RedisFault>) {
    match fault.kind {
        RedisFault::RestartRedis => {
            redis.stop().await;
            sleep(fault.lasts).await;
            redis.start_again().await;
        }
        RedisFault::CrashRedis => {
            redis.save().await;
            sleep(BEHIND).await;
            redis.crash();
            sleep(fault.lasts).await;
            redis.start_again().await;
        }
        RedisFault::PauseRedis => {
            redis.servers[0].signal(Signal::SIGSTOP);
            sleep(fault.lasts).await;
            redis.servers[0].signal(Signal::SIGCONT);
        }
        RedisFault::WipeRedis => {
            redis.run(&["FLUSHALL"]).await;
            redis.run(&["SCRIPT", "FLUSH"]).await;
        }
        RedisFault::MoveSlots => move_slots(redis, fault).await,
        _ => redis.drop_subscribers().await,
    }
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
