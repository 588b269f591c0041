//! The worker that matches one queue. Every node runs it, and the one that holds the queue's lease does the work.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use tokio::time::{Instant, sleep};

use super::{
    plan::plan,
    scripts::{
        BEGIN_PASS, BeginPass, CHECK_PLAYER, CLOSE, CheckPlayer, Chosen, Close, Lineup, MATCH, MakeMatch, PlayerCheck,
        PoolPage, READ_POOL,
    },
    teams::Blocks,
    terms,
    waiting::Waiting,
    widening::time_to_next_match,
};
use crate::{
    config::Queue,
    context::Context,
    features::{
        rooms::{MatchId, RoomFields, RoomKind},
        seats::Seats,
    },
    protocol::{Bucket, Error, QueueName, Result, UserId},
    redis::{Batcher, decode},
};

/// The pause after a pass that left nothing to do.
const INTERVAL: Duration = Duration::from_millis(200);
const LEASE_MS: u64 = 2000;
const PAGE_SIZE: usize = 500;
/// A pass ends after matching this many, and the next begins at once.
const PLAYERS_PER_PASS: usize = 300;
const MATCHES_AT_ONCE: usize = 8;
/// How often entries are checked against the settings.
const RECHECK_INTERVAL: Duration = Duration::from_secs(30);
/// How long a block is relied on before it is read again.
const BLOCKS_KEPT: Duration = Duration::from_secs(10);

/// A pool that seems unchanged is read again after this long, since a failover can change it without a sign.
const LONGEST_STANDSTILL: Duration = Duration::from_secs(60);

/// What a matcher is made from: at first, and again after a panic.
pub struct Setup {
    context: Context,
    seats: Arc<Seats>,
    rooms: Arc<RoomKind>,
    name: QueueName,
    bucket: Bucket,
    queue: Queue,
    terms: String,
    player_checks: Batcher<CheckPlayer, PlayerCheck>,
}

impl Setup {
    pub fn new(
        context: &Context,
        seats: &Arc<Seats>,
        rooms: &Arc<RoomKind>,
        name: &QueueName,
        queue: &Queue,
    ) -> Arc<Self> {
        Arc::new(Self {
            context: context.clone(),
            seats: seats.clone(),
            rooms: rooms.clone(),
            name: name.clone(),
            bucket: name.bucket(),
            queue: queue.clone(),
            terms: terms::digest(queue),
            player_checks: Batcher::new(&context.redis, &CHECK_PLAYER),
        })
    }
}

/// The entries that can be matched, longest wait first.
#[derive(Default)]
struct Pool {
    entries: Vec<Waiting>,
    /// The text that each entry has in Redis.
    summaries: Vec<String>,
}

/// A pool in which no match was found. It is not read again until it changes, or a window may be wide enough.
struct Standstill {
    waiting: usize,
    last_added: Option<String>,
    until: Instant,
}

struct Matcher {
    setup: Arc<Setup>,
    recheck_at: Instant,
    /// Learned from matches that were about to be made, so that no entry need carry its members' block lists.
    blocks: Blocks,
    /// Players found offline since the last pause, although their entries' leases still run.
    offline: HashSet<UserId>,
    standstill: Option<Standstill>,
}

pub async fn run(setup: Arc<Setup>) {
    let mut matcher = Matcher {
        setup,
        recheck_at: Instant::now(),
        blocks: Blocks::default(),
        offline: HashSet::new(),
        standstill: None,
    };
    let mut blocks_since = Instant::now();
    loop {
        if !matcher.pass().await.unwrap_or(false) {
            matcher.offline.clear();
            sleep(INTERVAL).await;
        }
        if blocks_since.elapsed() > BLOCKS_KEPT {
            matcher.standstill.take_if(|_| !matcher.blocks.is_empty());
            (matcher.blocks, blocks_since) = (Blocks::default(), Instant::now());
            matcher.offline.clear();
        }
    }
}

impl Matcher {
    /// True if another pass could do more at once.
    async fn pass(&mut self) -> Result<bool> {
        let (began, setup) = (Instant::now(), self.setup.clone());
        let request = BeginPass { lease_ms: LEASE_MS, terms: &setup.terms };
        let pass = setup.seats.ask(&BEGIN_PASS, &setup.bucket, &request).await?;
        if pass.agreed && pass.waiting > 0 && began >= self.recheck_at && self.close_outdated(pass.now).await? {
            return Ok(true);
        }
        if pass.more || pass.waiting < setup.queue.teams.len() {
            return Ok(pass.more);
        }
        let is_same = |still: &Standstill| still.waiting == pass.waiting && still.last_added == pass.last_added;
        self.standstill.take_if(|still| !is_same(still) || began >= still.until);
        if self.standstill.is_some() {
            return Ok(false);
        }
        let (pool, blocks, planner) = (self.read_pool(pass.now).await?, self.blocks.clone(), setup.clone());
        let planning = tokio::task::spawn_blocking(move || {
            let matches = plan(&planner.queue, &pool.entries, &blocks, PLAYERS_PER_PASS);
            let wait = matches.is_empty().then(|| time_to_next_match(&planner.queue, &pool.entries));
            (matches, wait, pool)
        });
        let (matches, wait, pool) = planning.await.map_err(Error::internal)?;
        // A player who was left out as offline may return without a change to the pool.
        if let Some(wait) = wait.filter(|_| self.offline.is_empty()) {
            let until = began + wait.map_or(LONGEST_STANDSTILL, |wait| wait.min(LONGEST_STANDSTILL));
            self.standstill = Some(Standstill { waiting: pass.waiting, last_added: pass.last_added, until });
        }
        let is_capped = matches.len() * setup.queue.players() as usize >= PLAYERS_PER_PASS;
        let has_learned = self.check_players(&pool, &matches).await?;
        let attempts: Vec<_> =
            matches.iter().filter(|lineup| self.allows(&pool, lineup)).map(|lineup| self.make(&pool, lineup)).collect();
        let made: Vec<bool> = stream::iter(attempts).buffer_unordered(MATCHES_AT_ONCE).try_collect().await?;
        setup.context.metrics.matcher_pass.observe(began.elapsed().as_secs_f64());
        Ok(is_capped || has_learned || made.contains(&false))
    }

    /// Ends some entries that earlier settings admitted, and that would wait for ever. True if there were any.
    async fn close_outdated(&mut self, now: u64) -> Result<bool> {
        let (pool, Setup { seats, bucket, queue, .. }) = (self.read_pool(now).await?, &*self.setup);
        let requests: Vec<_> = (pool.entries.iter().zip(&pool.summaries))
            .filter(|(waiting, _)| !terms::admit(queue, &waiting.entry))
            .map(|(waiting, summary)| Close { entry: &waiting.entry.id, summary })
            .take(PLAYERS_PER_PASS)
            .collect();
        for request in &requests {
            seats.ask(&CLOSE, bucket, request).await?;
        }
        if requests.is_empty() {
            self.recheck_at = Instant::now() + RECHECK_INTERVAL;
        }
        Ok(!requests.is_empty())
    }

    async fn read_pool(&self, now: u64) -> Result<Pool> {
        let Setup { context, seats, bucket, queue, .. } = &*self.setup;
        let (prefix, mut pool, mut after) = (seats.buckets().prefix(bucket), Pool::default(), 0);
        loop {
            let page = READ_POOL.run(&context.redis, &prefix, &PoolPage { after, count: PAGE_SIZE }).await?;
            let is_last = page.len() < PAGE_SIZE;
            for (summary, order) in page {
                after = order as u64;
                let entry = Waiting::new(decode(summary.as_bytes())?, now.saturating_sub(after / 1000), queue);
                if !entry.users().any(|user| self.offline.contains(user)) {
                    pool.entries.push(entry);
                    pool.summaries.push(summary);
                }
            }
            if is_last {
                return Ok(pool);
            }
        }
    }

    /// Asks each player's shard whether they are online and whom they block. True if any answer was new.
    async fn check_players(&mut self, pool: &Pool, matches: &[Vec<Vec<usize>>]) -> Result<bool> {
        let (Setup { context, player_checks, .. }, mut requests) = (&*self.setup, Vec::new());
        for lineup in matches {
            let players: Vec<_> =
                lineup.iter().flatten().flat_map(|&position| pool.entries[position].users()).collect();
            let others = serde_json::to_string(&players).map_err(Error::internal)?;
            for user in players {
                requests.push((context.redis.shard(user), CheckPlayer { user: user.clone(), others: others.clone() }));
            }
        }
        let checks: Vec<_> = requests.iter().map(|(shard, request)| player_checks.run(shard, request)).collect();
        let answers = try_join_all(checks).await?;
        let mut has_learned = false;
        for ((_, CheckPlayer { user, .. }), answer) in requests.iter().zip(answers) {
            has_learned |= !answer.is_online && self.offline.insert(user.clone());
            for other in &answer.blocked {
                has_learned |= self.blocks.add(user, other);
            }
        }
        Ok(has_learned)
    }

    /// Whether the lineup still stands after what `check_players` has learned.
    fn allows(&self, pool: &Pool, lineup: &[Vec<usize>]) -> bool {
        lineup.iter().all(|team| {
            team.iter().enumerate().all(|(index, &position)| {
                let entry = &pool.entries[position];
                !entry.users().any(|user| self.offline.contains(user))
                    && !team[..index].iter().any(|&mate| self.blocks.separate(entry, &pool.entries[mate]))
            })
        })
    }

    /// False if one of the entries no longer waits.
    async fn make(&self, pool: &Pool, lineup: &[Vec<usize>]) -> Result<bool> {
        let Setup { context, seats, rooms, name, bucket, queue, .. } = &*self.setup;
        let teams = queue.teams.keys().zip(lineup);
        let mut chosen: Vec<_> = teams.flat_map(|(team, entries)| entries.iter().map(move |&at| (at, team))).collect();
        // Whoever has waited longest gets the first seat, and so becomes the host.
        chosen.sort_unstable();
        let attributes = chosen.first().map_or("{}", |&(at, _)| &pool.entries[at].entry.attributes);
        let entries = chosen.iter().map(|&(at, team)| Chosen {
            id: &pool.entries[at].entry.id,
            team,
            summary: &pool.summaries[at],
        });
        let lineup = Lineup {
            create: RoomFields::for_teams(bucket, name, queue.teams.clone().into_iter(), attributes),
            match_id: MatchId::random(),
            entries: entries.collect(),
        };
        let attempted = seats.ask(&MATCH, bucket, &MakeMatch { lineup, accept_ms: queue.accept_ms }).await?;
        rooms.apply(bucket, attempted.effects).await?;
        if attempted.made {
            for &(at, _) in &chosen {
                context.metrics.queue_wait.observe(pool.entries[at].waited_ms as f64 / 1000.0);
            }
        }
        Ok(attempted.made)
    }
}
