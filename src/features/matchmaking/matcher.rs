//! The worker that matches one queue. Every node runs it, and the one that holds the queue's lease does the work.

use std::{mem::replace, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep, timeout};

use super::{
    maker::{Choice, Findings, MatchMaker},
    plan::{Blocks, plan},
    pool::{Outdated, Pool},
    scripts::{BEGIN_PASS, BeginPass, CLOSE, Close, Leased},
    vacancies::{self, OpenMatch},
};
use crate::{
    features::servers::Servers,
    protocol::{Error, Result},
};

/// The pause after a pass that left nothing to do.
const INTERVAL: Duration = Duration::from_millis(200);
const LEASE_MS: u64 = 2000;
/// Well within the lease. The next pass completes what is cut short.
const LONGEST_ASSIGNING: Duration = Duration::from_secs(1);
/// A pass ends after matching this many, and the next begins at once.
const PLAYERS_PER_PASS: usize = 300;
const MATCHES_AT_ONCE: usize = 8;
/// How long a block is relied on before it is read again.
const BLOCKS_KEPT: Duration = Duration::from_secs(10);
/// The pool is read whole this often, since a failover can change it without a sign.
const RELOAD_INTERVAL: Duration = Duration::from_secs(60);
/// A pool that has not changed is searched for at most one part in this many of the time.
const IDLE_SHARE: u32 = 100;

/// What the holder of the lease knows of the queue.
struct Known {
    pool: Pool,
    /// None if they must be read.
    open_matches: Option<Vec<Arc<OpenMatch>>>,
    reload_at: Instant,
    /// No match was found. Unless something changes, none is looked for until then.
    idle_until: Option<Instant>,
}

struct Matcher {
    maker: Arc<MatchMaker>,
    servers: Arc<Servers>,
    known: Option<Known>,
    findings: Findings,
    last_plan_took: Duration,
}

/// Ends between two passes, once the queue has other settings.
pub async fn run(maker: Arc<MatchMaker>, servers: Arc<Servers>, is_current: impl Fn() -> bool) {
    let mut matcher =
        Matcher { maker, servers, known: None, findings: Findings::default(), last_plan_took: Duration::ZERO };
    let mut blocks_since = Instant::now();
    while is_current() {
        if !matcher.pass().await.unwrap_or(false) {
            matcher.findings.offline.clear();
            sleep(INTERVAL).await;
        }
        if blocks_since.elapsed() > BLOCKS_KEPT {
            if let Some(known) = matcher.known.as_mut().filter(|_| !matcher.findings.blocks.is_empty()) {
                known.idle_until = None;
            }
            (matcher.findings, blocks_since) = (Findings::default(), Instant::now());
        }
    }
}

impl Matcher {
    /// True if another pass could do more at once.
    async fn pass(&mut self) -> Result<bool> {
        let (began, maker) = (Instant::now(), self.maker.clone());
        // Taken, so that after any failure the pool is read again.
        let known = self.known.take().filter(|known| began < known.reload_at);
        let is_troubled = maker.trouble.take(&maker.context.redis);
        let request = BeginPass { lease_ms: LEASE_MS, terms: &maker.terms, has_pool: known.is_some(), is_troubled };
        let pass = maker.seats.ask(&BEGIN_PASS, &maker.bucket, &request).await.inspect_err(|_| {
            if is_troubled {
                maker.trouble.note();
            }
        })?;
        maker.rooms.apply(&maker.bucket, pass.effects).await?;
        let Some(leased) = pass.leased else { return Ok(pass.more) };
        if leased.has_unassigned {
            // A pool that is away must not stop the matching.
            timeout(LONGEST_ASSIGNING, self.servers.assign_waiting(&maker.bucket)).await.ok();
        }
        let Some(mut known) = self.catch_up(known, &leased).await? else { return Ok(false) };
        let outcome = if leased.agreed && known.pool.outdated().next().is_some() {
            self.close_outdated(&known.pool).await.map(|()| true)
        } else if pass.more || known.pool.len() == 0 || known.idle_until.is_some_and(|until| began < until) {
            Ok(pass.more)
        } else {
            let outcome = self.make_matches(&mut known, leased.now).await;
            maker.context.metrics.matcher_pass.observe(began.elapsed().as_secs_f64());
            outcome
        };
        self.known = Some(known);
        outcome
    }

    /// None if the next pass must read the pool again.
    async fn catch_up(&self, known: Option<Known>, leased: &Leased) -> Result<Option<Known>> {
        let MatchMaker { context, seats, prefix, queue, .. } = &*self.maker;
        let Some(mut known) = known.filter(|_| !leased.must_reload) else {
            let mut pool =
                Pool::read(&context.redis, prefix, queue, if leased.waiting > 0 { usize::MAX } else { 0 }).await?;
            pool.vacancies_changed.clone_from(&leased.vacancies_changed);
            let reload_at = Instant::now() + RELOAD_INTERVAL;
            return Ok(Some(Known { pool, open_matches: None, reload_at, idle_until: None }));
        };
        let before = replace(&mut known.pool.vacancies_changed, leased.vacancies_changed.clone());
        let is_current = if leased.changes > 0 {
            known.idle_until = None;
            known.pool.catch_up(&context.redis, prefix, queue, &seats.buckets().node).await?
        } else {
            known.pool.len() == leased.waiting
        };
        if known.pool.vacancies_changed != before {
            (known.open_matches, known.idle_until) = (None, None);
        }
        Ok(is_current.then_some(known))
    }

    async fn close_outdated(&self, pool: &Pool) -> Result<()> {
        let some: Vec<_> = pool.outdated().take(PLAYERS_PER_PASS).collect();
        for Outdated { id, order, summary } in some {
            let request = Close { entry: id, summary, order: order.to_string() };
            self.maker.seats.ask(&CLOSE, &self.maker.bucket, &request).await?;
        }
        Ok(())
    }

    /// True if another pass could do more at once.
    async fn make_matches(&mut self, known: &mut Known, now: u64) -> Result<bool> {
        let maker = self.maker.clone();
        if known.open_matches.is_none() {
            let read = vacancies::read(&maker.context.redis, &maker.prefix, &maker.queue, &maker.terms).await?;
            known.open_matches = Some(read);
        }
        let (open_matches, on_offer): (Vec<_>, Vec<_>) =
            known.open_matches.iter().flatten().cloned().partition(|open| open.offered_until <= now);
        let offline = &self.findings.offline;
        let mut pool = Vec::from_iter(known.pool.entries().cloned());
        pool.retain(|entry| offline.is_empty() || !entry.waiting.users().any(|user| offline.contains(user)));
        let (began, blocks, planner): (_, Blocks, _) = (Instant::now(), self.findings.blocks.clone(), maker.clone());
        let planning = tokio::task::spawn_blocking(move || {
            let waiting: Vec<_> = pool.iter().map(|entry| &entry.waiting).collect();
            let vacancies: Vec<_> = open_matches.iter().map(|open| &open.vacancy).collect();
            let plan = plan(&planner.queue, &waiting, &vacancies, &blocks, now, PLAYERS_PER_PASS);
            let choices = plan.lineups.into_iter().map(|lineup| Choice::new(lineup, &pool, &open_matches));
            (choices.collect::<Vec<_>>(), plan.is_capped, plan.retry_in)
        });
        let (choices, is_capped, retry_in) = planning.await.map_err(Error::internal)?;
        // The shorter of two, so that one stall of the machine does not pause the queue for a hundred times as long.
        let took = began.elapsed();
        let cost = took.min(replace(&mut self.last_plan_took, took));
        // A player who was left out as offline may return without a change to the pool.
        if choices.is_empty() && offline.is_empty() {
            let offers_end = on_offer.iter().map(|open| Duration::from_millis(open.offered_until - now));
            let wait = offers_end.chain(retry_in).fold(RELOAD_INTERVAL, Duration::min);
            known.idle_until = Some(began + wait.max(cost * IDLE_SHARE));
        }

        let has_learned = maker.check_players(&choices, &mut self.findings).await?;
        let is_sound = |choice: &&Choice| !choice.has_offline(&self.findings) && !choice.has_block(&self.findings);
        let attempts: Vec<_> = choices.iter().filter(is_sound).map(|choice| maker.make(choice, &None)).collect();
        let made: Vec<_> = stream::iter(attempts).buffer_unordered(MATCHES_AT_ONCE).try_collect().await?;
        let needs_servers = maker.queue.servers.is_some() && maker.queue.accept_ms == 0 && !made.is_empty();
        Ok(is_capped || has_learned || needs_servers || made.iter().any(Option::is_none))
    }
}
