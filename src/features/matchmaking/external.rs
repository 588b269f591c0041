//! Lets a studio's own matcher read a queue's entries and propose matches.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    maker::{Choice, Findings, MatchMaker},
    plan::arrange,
    pool::{PAGE_SIZE, Pooled},
    scripts::{PoolPage, READ_ENTRIES, READ_POOL, ReadEntries},
    service::Matchmaking,
    summary::PoolEntry,
    terms,
    types::MadeMatch,
};
use crate::{
    config::Matcher,
    protocol::{
        Code, Error, ErrorReason, QueueName, RegionName, Result, RoleName, RoomId, TeamName, UserId,
        input::{Int, page_size},
    },
    redis::{IdempotencyKey, decode},
};

/// A page of the entries that can be matched now, longest wait first.
#[derive(Serialize, JsonSchema)]
pub struct EntryPage {
    entries: Vec<ListedEntry>,
    /// The `cursor` for the next page. Null at the end.
    next: Option<String>,
}

/// A player or a party that can be matched.
#[derive(Serialize, JsonSchema)]
struct ListedEntry {
    id: RoomId,
    /// When it joined the queue.
    since: u64,
    attributes: BTreeMap<String, String>,
    members: Vec<ListedMember>,
    /// The worst among its members, for each region in which all of them can play. Null if any region will do.
    #[schemars(with = "Option<BTreeMap<String, u32>>")]
    latency: Option<BTreeMap<RegionName, u32>>,
}

/// A player of an entry.
#[derive(Serialize, JsonSchema)]
struct ListedMember {
    id: UserId,
    rating: f64,
    /// First choice first. Empty if any will do.
    roles: Vec<RoleName>,
}

/// A match that your own matcher has chosen.
#[derive(Deserialize, JsonSchema)]
pub struct Proposal {
    /// The ids of each team's entries.
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    teams: BTreeMap<TeamName, Vec<RoomId>>,
}

impl Matchmaking {
    pub async fn entries(&self, queue: &QueueName, cursor: Option<Int<0>>, limit: Option<Int<1>>) -> Result<EntryPage> {
        let MatchMaker { context, prefix, .. } = &*self.queue(queue)?;
        let (after, size) = (cursor.map_or(0, |Int(after)| after), page_size(limit, 100, PAGE_SIZE));
        let mut page = READ_POOL.run(&context.redis, prefix, &PoolPage { after, count: size + 1 }).await?;
        let next = (page.len() > size).then(|| (page[size - 1].1 as u64).to_string());
        page.truncate(size);
        let list = |(summary, order): (String, f64)| {
            let PoolEntry { id, attributes, members, latency } = decode(summary.as_bytes())?;
            let members =
                members.into_iter().map(|one| ListedMember { id: one.id, rating: one.rating, roles: one.roles });
            let (since, attributes) = (order as u64 / 1000, decode(attributes.as_bytes())?);
            Ok(ListedEntry { id, since, attributes, members: members.collect(), latency })
        };
        Ok(EntryPage { entries: page.into_iter().map(list).collect::<Result<_>>()?, next })
    }

    pub async fn propose(
        &self,
        name: &QueueName,
        proposal: Proposal,
        nonce: Option<IdempotencyKey>,
    ) -> Result<MadeMatch> {
        let maker = &*self.queue(name)?;
        if maker.queue.matcher != Matcher::External {
            let cause = format!("queue: lobbyd matches it; set queues.{name}.matcher to \"external\"");
            return Err(Code::Conflict.because(cause).reason(ErrorReason::NotExternal));
        }
        let (ids, teams) = proposal.positions(maker)?;
        let found =
            maker.seats.ask(&READ_ENTRIES, &maker.bucket, &ReadEntries { entries: &ids, nonce: &nonce }).await?;
        if let Some(earlier) = found.earlier {
            return decode(earlier.as_bytes());
        }
        let mut pool = Vec::new();
        for (summary, order) in found.entries {
            let order: u64 = order.parse().map_err(Error::internal)?;
            let admitted = terms::admit(&maker.queue, &decode(summary.as_bytes())?, order / 1000);
            pool.extend(admitted.map(|waiting| Arc::new(Pooled { order, summary, waiting })));
        }
        if let Some(id) = ids.iter().find(|id| pool.iter().all(|entry| entry.waiting.id != ***id)) {
            return Err(gone(format!("teams: the entry {id} is not waiting")));
        }
        let (waiting, mut findings) = (Vec::from_iter(pool.iter().map(|entry| &entry.waiting)), Findings::default());
        let lineup = arrange(&maker.queue, &waiting, &teams, &findings.blocks).map_err(invalid)?;
        let choice = Choice::new(lineup, &pool, &[]);
        maker.check_players(std::slice::from_ref(&choice), &mut findings).await?;
        if choice.has_block(&findings) {
            // This says which two they are.
            arrange(&maker.queue, &waiting, &teams, &findings.blocks).map_err(invalid)?;
        } else if choice.has_offline(&findings) {
            return Err(gone("teams: one of the players has gone offline".into()));
        }
        maker
            .make(&choice, &nonce)
            .await?
            .ok_or_else(|| gone("teams: one of the entries has just stopped waiting".into()))
    }
}

impl Proposal {
    /// Every entry, and for each of the queue's teams the positions of its entries among those.
    fn positions(&self, MatchMaker { queue, .. }: &MatchMaker) -> Result<(Vec<&RoomId>, Vec<Vec<usize>>)> {
        if let Some(team) = self.teams.keys().find(|team| !queue.teams.contains_key(*team)) {
            return Err(invalid(format!("this queue has no team {team}; it has {}", terms::list(queue.teams.keys()))));
        } else if self.teams.values().map(Vec::len).sum::<usize>() as u64 > queue.players() {
            return Err(invalid(format!("a match has at most {} players", queue.players())));
        }
        let (mut ids, mut teams) = (Vec::new(), Vec::new());
        for team in queue.teams.keys() {
            let first = ids.len();
            for id in self.teams.get(team).into_iter().flatten() {
                if ids.contains(&id) {
                    return Err(invalid(format!("the entry {id} comes twice")));
                }
                ids.push(id);
            }
            teams.push((first..ids.len()).collect());
        }
        Ok((ids, teams))
    }
}

fn invalid(cause: String) -> Error {
    Code::BadRequest.because(format!("teams: {cause}")).reason(ErrorReason::InvalidMatch).field("teams")
}

fn gone(cause: String) -> Error {
    Code::Conflict.because(cause).reason(ErrorReason::EntryGone)
}
