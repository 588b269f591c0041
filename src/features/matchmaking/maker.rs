//! Checks and commits the matches that a queue's matcher, or an external one, has chosen.

use std::{collections::HashSet, sync::Arc};

use futures::future::try_join_all;
use serde_json::{Map, Value};

use super::{
    plan::{self, Blocks, Seated},
    pool::Pooled,
    scripts::{
        CHECK_PLAYER, CheckPlayer, Chosen, Lineup, MATCH, MakeMatch, MatchTerms, PlayerCheck, RoomTerms, ServerPool,
        Target,
    },
    terms,
    trouble::Trouble,
    types::MadeMatch,
    vacancies::OpenMatch,
};
use crate::{
    config::Queue,
    context::Context,
    features::{
        rooms::{MatchId, RoomFields, RoomKind},
        seats::Seats,
    },
    protocol::{Bucket, Error, QueueName, Result, UserId},
    redis::{Batcher, IdempotencyKey, KeyPrefix, decode, embed},
};

/// One queue.
pub struct MatchMaker {
    pub context: Context,
    pub seats: Arc<Seats>,
    pub rooms: Arc<RoomKind>,
    pub name: QueueName,
    pub bucket: Bucket,
    pub prefix: KeyPrefix,
    pub queue: Queue,
    /// From [`terms::digest`].
    pub terms: String,
    pub trouble: Trouble,
    player_checks: Batcher<CheckPlayer, PlayerCheck>,
}

/// The entries for a new match, or for one in play.
pub struct Choice {
    /// Longest wait first, since the first player becomes a new room's host.
    entries: Vec<(Arc<Pooled>, Seated)>,
    region: Option<usize>,
    open_match: Option<Arc<OpenMatch>>,
}

/// What only players' shards know. It is learned from matches that are about to be made, so that no entry need carry
/// its members' block lists.
#[derive(Default)]
pub struct Findings {
    pub blocks: Blocks,
    /// Although their entries' leases still run.
    pub offline: HashSet<UserId>,
}

impl Choice {
    pub fn new(lineup: plan::Lineup, pool: &[Arc<Pooled>], open_matches: &[Arc<OpenMatch>]) -> Self {
        let mut entries: Vec<_> = lineup.entries.into_iter().map(|at| (pool[at.position].clone(), at)).collect();
        entries.sort_by_key(|(entry, _)| entry.order);
        Self { entries, region: lineup.region, open_match: lineup.vacancy.map(|at| open_matches[at].clone()) }
    }

    fn newcomers(&self) -> impl Iterator<Item = &UserId> {
        self.entries.iter().flat_map(|(entry, _)| entry.waiting.users())
    }

    fn seated(&self) -> impl Iterator<Item = (usize, &UserId)> {
        let teams = self.open_match.iter().flat_map(|open| open.vacancy.teams.iter().enumerate());
        teams.flat_map(|(team, vacant)| vacant.players.iter().map(move |user| (team, user)))
    }

    pub fn has_offline(&self, findings: &Findings) -> bool {
        self.newcomers().any(|user| findings.offline.contains(user))
    }

    /// Whether a block stands between teammates who did not queue together.
    pub fn has_block(&self, Findings { blocks, .. }: &Findings) -> bool {
        let is_blocked = |(index, (entry, seat)): (usize, &(Arc<Pooled>, Seated))| {
            let earlier = self.entries[..index].iter().filter(|(_, other)| other.team == seat.team);
            let seated = self.seated().filter(|(team, _)| *team == seat.team).map(|(_, user)| user);
            let mut mates = earlier.flat_map(|(mate, _)| mate.waiting.users()).chain(seated);
            mates.any(|mate| entry.waiting.users().any(|user| blocks.between(user, mate)))
        };
        !blocks.is_empty() && self.entries.iter().enumerate().any(is_blocked)
    }
}

impl MatchMaker {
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
            prefix: seats.buckets().prefix(&name.bucket()),
            queue: queue.clone(),
            terms: terms::digest(queue),
            trouble: Trouble::default(),
            player_checks: Batcher::new(&context.redis, &CHECK_PLAYER),
        })
    }

    /// Asks each player's shard whether they are online and whom they block. True if any answer was new.
    pub async fn check_players(&self, choices: &[Choice], findings: &mut Findings) -> Result<bool> {
        let mut requests = Vec::new();
        for choice in choices {
            // Those who are on a game server need not be online.
            let seated = choice.seated().map(|(_, user)| (user, false));
            let players: Vec<_> = choice.newcomers().map(|user| (user, true)).chain(seated).collect();
            let others: Vec<_> = players.iter().map(|(user, _)| user).collect();
            let others = serde_json::to_string(&others).map_err(Error::internal)?;
            for (user, is_new) in players {
                let request = CheckPlayer { user: user.clone(), others: others.clone() };
                requests.push((self.context.redis.shard(user), request, is_new));
            }
        }
        let checks: Vec<_> = requests.iter().map(|(shard, check, _)| self.player_checks.run(shard, check)).collect();
        let answers = try_join_all(checks).await?;
        let mut has_learned = false;
        for ((_, CheckPlayer { user, .. }, is_new), answer) in requests.iter().zip(answers) {
            has_learned |= *is_new && !answer.is_online && findings.offline.insert(user.clone());
            // Or a player could avoid stronger opponents by blocking them.
            for other in answer.blocked.iter().filter(|_| !self.queue.is_free_for_all()) {
                has_learned |= findings.blocks.add(user, other);
            }
        }
        Ok(has_learned)
    }

    /// None if one of the entries no longer waits, or the seats have gone.
    pub async fn make(&self, choice: &Choice, nonce: &Option<IdempotencyKey>) -> Result<Option<MadeMatch>> {
        let Self { context, seats, rooms, bucket, queue, .. } = self;
        let (teams, roles) = (Vec::from_iter(queue.teams.keys()), Vec::from_iter(queue.roles.keys()));
        let entries = choice.entries.iter().map(|(entry, seat)| Chosen {
            id: &entry.waiting.id,
            team: teams[seat.team],
            roles: seat.roles.iter().map(|&role| roles[role]).collect(),
            summary: &entry.summary,
            order: entry.order.to_string(),
        });
        let (match_id, target) = match &choice.open_match {
            Some(open) => (open.match_id.clone(), Target::InPlay { room: &open.room, offer: MatchId::random() }),
            None => (MatchId::random(), self.new_room(choice)?),
        };
        let lineup = Lineup { match_id, entries: entries.collect(), target };
        let attempted = seats.ask(&MATCH, bucket, &MakeMatch { lineup, accept_ms: queue.accept_ms, nonce }).await?;
        rooms.apply(bucket, attempted.effects).await?;
        let Some(made) = attempted.made else { return Ok(None) };
        for (entry, _) in &choice.entries {
            let waited_ms = context.redis.now_ms().saturating_sub(entry.waiting.since);
            context.metrics.queue_wait.observe(waited_ms as f64 / 1000.0);
        }
        decode(made.as_bytes()).map(Some)
    }

    fn new_room<'a>(&'a self, choice: &'a Choice) -> Result<Target<'a>> {
        let Self { name, bucket, queue, terms, .. } = self;
        let attributes = choice.entries.first().map_or("{}", |(entry, _)| entry.waiting.attributes.as_str());
        let region = choice.region.map(|region| &queue.regions[region]);
        let mut meta: Map<String, Value> = decode(attributes.as_bytes())?;
        meta.extend(region.map(|region| ("region".to_owned(), Value::from(&**region))));
        let create = RoomFields::for_teams(bucket, name, queue.teams.clone().into_iter(), &embed(meta.into()));
        let is_flexible = queue.min_players.is_some();
        let largest_team = queue.teams.values().max().map_or(0, |size| *size as usize);
        let terms = MatchTerms {
            name,
            terms,
            attributes,
            region,
            roles: (!queue.roles.is_empty()).then_some(&queue.roles),
            rating: queue.rating.as_ref(),
            penalty_ms: &queue.penalty_ms,
            team_size: if is_flexible { choice.newcomers().count() / queue.teams.len() } else { largest_team },
        };
        let pool = queue.servers.as_ref().map(|name| ServerPool { name, region });
        let terms = RoomTerms { queue: terms, backfill: queue.backfill.then_some(true), pool };
        Ok(Target::New { create: Box::new(create), terms })
    }
}
