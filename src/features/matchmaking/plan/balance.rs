//! Evens out the ratings of a match's teams.

use super::{
    lineup::Seated,
    pool::Pool,
    seating::{Team, best_roles, cost},
};

/// Far more than it takes until no swap helps.
const MOST_ROUNDS: usize = 50;

/// Swaps entries of equal size until no swap narrows the gap between the best and the worst mean rating.
/// No swap puts foes together, or makes the players' roles suit them less.
pub fn balance(pool: &Pool, teams: &[Team], entries: &mut [Seated]) {
    let mut totals = vec![0; teams.len()];
    entries.iter().for_each(|seated| totals[seated.team] += pool.waiting[seated.position].total);
    let mut best = unevenness(teams, &totals);
    for _ in 0..MOST_ROUNDS {
        let before = best;
        for (one, other) in (0..entries.len()).flat_map(|other| (0..other).map(move |one| (one, other))) {
            let (here, there) = (entries[one].team, entries[other].team);
            let (leaves, comes) = (pool.waiting[entries[one].position], pool.waiting[entries[other].position]);
            if here == there || leaves.size() != comes.size() {
                continue;
            }
            let gain = comes.total - leaves.total;
            (totals[here], totals[there]) = (totals[here] + gain, totals[there] - gain);
            let after = unevenness(teams, &totals);
            if after < best && swap(pool, teams, entries, one, other) {
                best = after;
            } else {
                (totals[here], totals[there]) = (totals[here] - gain, totals[there] + gain);
            }
        }
        pool.spend(entries.len().pow(2) * teams.len() / 2);
        if best == before {
            break;
        }
    }
}

/// False, with nothing changed, if blocks or roles forbid it.
fn swap(pool: &Pool, teams: &[Team], entries: &mut [Seated], one: usize, other: usize) -> bool {
    let replace = |leaves: &Seated, comes: &Seated| {
        let mut seats = teams[leaves.team].seats;
        for mate in entries.iter().filter(|mate| mate.team == leaves.team && mate.position != leaves.position) {
            if pool.are_foes(comes.position, mate.position) {
                return None;
            }
            mate.roles.iter().for_each(|&role| seats[role] -= 1);
        }
        let players = &pool.waiting[comes.position].players;
        let (roles, new_cost) = best_roles(seats, players)?;
        let old_cost: i32 = players.iter().zip(&comes.roles).map(|(player, &role)| cost(&player.roles, role)).sum();
        Some((Seated { position: comes.position, team: leaves.team, roles }, new_cost - old_cost))
    };
    let Some((first, first_loss)) = replace(&entries[other], &entries[one]) else { return false };
    let Some((second, second_loss)) = replace(&entries[one], &entries[other]) else { return false };
    let is_allowed = first_loss + second_loss <= 0;
    if is_allowed {
        (entries[one], entries[other]) = (first, second);
    }
    is_allowed
}

/// The gap between the best and the worst mean rating, and then the spread of all means.
/// The spread allows swaps among the middle teams, after which another swap may narrow the gap.
fn unevenness(teams: &[Team], totals: &[i64]) -> (f64, f64) {
    let means = totals.iter().zip(teams).map(|(&total, team)| total as f64 / team.size as f64);
    let (least, most) =
        means.clone().fold((f64::MAX, f64::MIN), |(least, most), mean| (least.min(mean), most.max(mean)));
    (most - least, means.map(|mean| (mean - (least + most) / 2.0).powi(2)).sum())
}
