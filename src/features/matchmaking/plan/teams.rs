//! Fills teams from candidates, and gives as many players as it can the role of their first choice.

use std::iter::repeat_n;

use super::{
    lineup::Seated,
    pool::Choice,
    search::{Outcome, Placement, Task},
    seating::{Seating, Slots},
};

/// In the search for better roles, the players in all the divisions of one match that are compared.
const PLAYERS_COMPARED: usize = 320;

/// Entries with their teams and roles.
struct Cast {
    entries: Vec<Seated>,
    /// 0 if everybody has their first choice.
    cost: i32,
}

pub fn fill(task: &Task) -> Option<Vec<Seated>> {
    let Outcome::Found(placement) = task.solve() else { return None };
    let cast = complete(task, &placement)?;
    if cast.cost == 0 {
        return Some(cast.entries);
    }
    if let Outcome::Found(placement) = task.solve_quickly(Choice::First)
        && let Some(ideal) = complete(task, &placement).filter(|ideal| ideal.cost == 0)
    {
        return Some(ideal.entries);
    }
    Some(redivide(task, cast).entries)
}

/// Adds loose players to the placed entries: first those who get their first choice, and otherwise by their wait.
fn complete(task: &Task, placement: &Placement) -> Option<Cast> {
    let pool = task.pool;
    let mut chosen: Vec<_> = placement.iter().map(|&(position, team)| (position, Some(team))).collect();
    let (mut seating, mut wider) = (Seating::new(task.teams, pool.role_count), Vec::new());
    for Seated { position, team, roles } in cast(task, &chosen)?.entries {
        for (role, all) in roles.into_iter().zip(pool.roles(position, Choice::Any)) {
            seating.add(seating.in_team(team, 1 << role));
            wider.push(seating.in_team(team, all));
        }
    }
    let mut missing = task.teams.iter().map(|team| team.size).sum::<usize>() - seating.occupied();
    for slots in empty_seats(task, &seating) {
        seating.add(slots);
        wider.push(slots);
    }
    let is_left = |position: &usize| task.anchor != Some(*position) && task.is_loose(*position);
    let mut loose: Vec<usize> = task.candidates.iter().copied().filter(is_left).collect();
    for choice in [Choice::First, Choice::Any] {
        let players = loose.iter().flat_map(|&at| pool.roles(at, choice).map(move |roles| (at, roles)));
        let added = seating.add_some(players, missing);
        wider.extend(added.iter().flat_map(|&at| pool.roles(at, Choice::Any)).map(|roles| seating.in_any_team(roles)));
        wider.iter().enumerate().for_each(|(index, &slots)| seating.allow(index, slots));
        loose.retain(|position| added.binary_search(position).is_err());
        missing -= added.len();
        chosen.extend(added.into_iter().map(|position| (position, None)));
    }
    cast(task, &chosen).filter(|_| missing == 0)
}

/// Parties that want the same role may get it in different teams.
fn redivide(task: &Task, first: Cast) -> Cast {
    let mut chosen: Vec<usize> = first.entries.iter().map(|seated| seated.position).collect();
    chosen.sort_unstable();
    let task = Task { candidates: &chosen, anchor: None, ..*task };
    let players: usize = task.teams.iter().map(|team| team.size).sum();
    let placements = task.solutions((PLAYERS_COMPARED / players.max(1)).max(1));
    let others = placements.iter().filter_map(|placement| complete(&task, placement));
    others.fold(first, |best, other| if other.cost < best.cost { other } else { best })
}

/// The best roles for the entries, and a team for each solo player who has none.
fn cast(task: &Task, entries: &[(usize, Option<usize>)]) -> Option<Cast> {
    let (pool, seating) = (task.pool, Seating::new(task.teams, task.pool.role_count));
    let mut players: Vec<(Slots, &[usize])> = Vec::new();
    for &(position, team) in entries {
        for (roles, player) in pool.roles(position, Choice::Any).zip(&pool.waiting[position].players) {
            let slots = team.map_or(seating.in_any_team(roles), |team| seating.in_team(team, roles));
            players.push((slots, &player.roles));
        }
    }
    players.extend(empty_seats(task, &seating).into_iter().map(|slots| (slots, &[][..])));
    pool.spend(players.len() * (players.len() + 30));
    let (slots, cost) = seating.best(&players)?;
    let mut slots = slots.into_iter().peekable();
    let seat = |&(position, _): &(usize, Option<usize>)| {
        let team = slots.peek()? / pool.role_count;
        let roles = slots.by_ref().take(pool.entries[position].size).map(|slot| slot % pool.role_count).collect();
        Some(Seated { position, team, roles })
    };
    Some(Cast { entries: entries.iter().map(seat).collect::<Option<_>>()?, cost })
}

/// A seat that stays empty is like a player of that team who takes any role.
fn empty_seats(task: &Task, seating: &Seating) -> Vec<Slots> {
    let teams = task.teams.iter().enumerate();
    teams.flat_map(|(index, team)| repeat_n(seating.whole_team(index), team.empty_seats())).collect()
}
