//! The matches in play that want more players. `lua/rooms/lib/backfill.lua` keeps the list.

use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;

use super::{
    scripts::READ_VACANCIES,
    waiting::{Vacancy, VacantTeam, thousandths},
};
use crate::{
    config::Queue,
    features::rooms::MatchId,
    protocol::{RegionName, Result, RoleName, RoomId, TeamName, UserId},
    redis::{KeyPrefix, Redis, decode},
};

pub struct OpenMatch {
    pub room: RoomId,
    pub match_id: MatchId,
    /// Until then, its seats are on offer to others.
    pub offered_until: u64,
    pub vacancy: Vacancy,
}

#[derive(Deserialize)]
struct Stored {
    room: RoomId,
    #[serde(rename = "match")]
    match_id: MatchId,
    since: u64,
    terms: String,
    attributes: String,
    region: Option<RegionName>,
    team_size: usize,
    offered_until: Option<u64>,
    #[serde(default)]
    players: Vec<StoredPlayer>,
    #[serde(default)]
    leavers: Vec<UserId>,
}

#[derive(Deserialize)]
struct StoredPlayer {
    id: UserId,
    team: TeamName,
    role: Option<RoleName>,
    rating: Option<f64>,
}

/// Longest wait first. It leaves out the matches that were made under other `terms`, whose seats may differ.
pub async fn read(redis: &Redis, prefix: &KeyPrefix, queue: &Queue, terms: &str) -> Result<Vec<Arc<OpenMatch>>> {
    let (mut open, mut cursor) = (BTreeMap::new(), 0);
    loop {
        let (next, page) = READ_VACANCIES.run(redis, prefix, &cursor).await?;
        for (room, json) in page {
            let stored: Stored = decode(json.as_bytes())?;
            if stored.terms == terms {
                open.insert((stored.since, room), Arc::new(stored.open_match(queue)));
            }
        }
        if next == 0 {
            return Ok(open.into_values().collect());
        }
        cursor = next;
    }
}

impl Stored {
    fn open_match(self, queue: &Queue) -> OpenMatch {
        let team = |(name, size): (&TeamName, &u64)| {
            let players: Vec<_> = self.players.iter().filter(|player| player.team == *name).collect();
            let free_seats = |(role, seats): (&RoleName, &u64)| {
                (*seats as usize).saturating_sub(players.iter().filter(|one| one.role.as_ref() == Some(role)).count())
            };
            VacantTeam {
                free: (*size as usize).saturating_sub(players.len()),
                free_roles: queue.roles.iter().map(free_seats).collect(),
                players: players.iter().map(|player| player.id.clone()).collect(),
            }
        };
        let ratings: Vec<_> = self.players.iter().filter_map(|player| player.rating).map(thousandths).collect();
        let vacancy = Vacancy {
            since: self.since,
            teams: queue.teams.iter().map(team).collect(),
            region: queue.regions.iter().position(|region| Some(region) == self.region.as_ref()),
            rating: ratings.iter().sum::<i64>() / ratings.len().max(1) as i64,
            attributes: self.attributes,
            team_size: self.team_size,
            leavers: self.leavers,
        };
        OpenMatch { room: self.room, match_id: self.match_id, offered_until: self.offered_until.unwrap_or(0), vacancy }
    }
}
