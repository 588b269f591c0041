//! Checks a match that an external matcher proposes.

use std::collections::HashSet;

use super::{
    blocks::Blocks,
    lineup::{Lineup, Seated},
    pool::Pool,
    seating::{Team, best_roles},
};
use crate::{
    config::Queue,
    features::matchmaking::waiting::{Player, Waiting},
};

/// Gives roles and a region to teams, which hold positions in `pool`. The error says which rule they break.
/// Windows, latency limits and `fill_ms` are left to the external matcher.
pub fn arrange(queue: &Queue, pool: &[&Waiting], teams: &[Vec<usize>], blocks: &Blocks) -> Result<Lineup, String> {
    let (all, mut seen) = (teams.concat(), HashSet::new());
    if teams.len() != queue.teams.len() {
        return Err(format!("a match has {} teams", queue.teams.len()));
    } else if !all.iter().all(|&position| position < pool.len() && seen.insert(position)) {
        return Err("each entry must be waiting, and be listed once".into());
    } else if all.iter().any(|&position| pool[position].attributes != pool[all[0]].attributes) {
        return Err("the entries differ in their attributes".into());
    }
    check_sizes(queue, pool, teams)?;
    let (mut pool, mut entries) = (Pool::new(queue, pool, blocks, 0), Vec::new());
    for (team, (name, positions)) in queue.teams.keys().zip(teams).enumerate() {
        if positions.iter().any(|&one| positions.iter().any(|&other| pool.are_foes(one, other))) {
            return Err(format!("a block keeps two entries of team {name} apart"));
        }
        let players: Vec<Player> = positions.iter().flat_map(|&at| &pool.waiting[at].players).cloned().collect();
        let (roles, _) = best_roles(Team::of(queue, players.len()).seats, &players)
            .ok_or_else(|| format!("the players of team {name} do not fit its roles"))?;
        let mut roles = roles.into_iter();
        for &position in positions {
            entries.push(Seated { position, team, roles: roles.by_ref().take(pool.entries[position].size).collect() });
        }
    }
    let region = pool.best_region(&entries, u32::MAX);
    if region.is_none() && !queue.regions.is_empty() {
        return Err("there is no region that all the entries can play in".into());
    }
    Ok(pool.take(entries, None, region))
}

fn check_sizes(queue: &Queue, pool: &[&Waiting], teams: &[Vec<usize>]) -> Result<(), String> {
    let sizes: Vec<u64> = teams.iter().map(|team| team.iter().map(|&at| pool[at].size() as u64).sum()).collect();
    for ((name, &full), size) in queue.teams.iter().zip(&sizes) {
        let least = queue.least_team_size().unwrap_or(full);
        if !(least..=full).contains(size) {
            let allowed = if least == full { full.to_string() } else { format!("{least} to {full}") };
            return Err(format!("the size of team {name} is {size}, and must be {allowed}"));
        }
    }
    if queue.min_players.is_some() && sizes.iter().any(|&size| size != sizes[0]) {
        return Err("the teams must be of one size".into());
    }
    Ok(())
}
