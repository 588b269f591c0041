use std::collections::HashSet;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    features::matchmaking::{scripts::PoolEntry, widening::time_to_next_match},
    protocol::{RoomId, UserId},
};

fn queue(sizes: &[u64], window: f64) -> Queue {
    let teams = sizes.iter().enumerate().map(|(index, size)| (format!("t{index}").parse().unwrap(), *size)).collect();
    Queue { teams, rating_window: window, rating_window_per_s: 10.0, ..Queue::default() }
}

fn user(entry: usize, member: usize) -> UserId {
    format!("u{entry}.{member}").parse().unwrap()
}

/// Each entry's ratings; the last has waited no time, and each before it `step_ms` longer.
fn pool(queue: &Queue, entries: &[Vec<u32>], step_ms: u64) -> Vec<Waiting> {
    let entry = |(position, ratings): (usize, &Vec<u32>)| {
        let members = ratings.iter().enumerate().map(|(member, rating)| (user(position, member), f64::from(*rating)));
        let id = RoomId::random(&"queue:q".parse().unwrap());
        let entry = PoolEntry { id, attributes: "{}".into(), members: members.collect() };
        Waiting::new(entry, (entries.len() - 1 - position) as u64 * step_ms, queue)
    };
    entries.iter().enumerate().map(entry).collect()
}

fn solos(ratings: &[u32]) -> Vec<Vec<u32>> {
    ratings.iter().map(|rating| vec![*rating]).collect()
}

fn matched(queue: &Queue, entries: &[Vec<u32>], step_ms: u64) -> Vec<Vec<usize>> {
    let sorted = |lineup: Vec<Vec<usize>>| {
        let mut positions = lineup.concat();
        positions.sort_unstable();
        positions
    };
    plan(queue, &pool(queue, entries, step_ms), &Blocks::default(), usize::MAX).into_iter().map(sorted).collect()
}

#[test]
fn the_longest_wait_goes_before_the_nearest_rating() {
    assert_eq!(matched(&queue(&[1, 1], 100.0), &solos(&[1500, 1590, 1500]), 0), [[0, 1]]);
}

#[test]
fn the_window_of_the_longest_wait_counts() {
    let duel = queue(&[1, 1], 100.0);
    assert!(matched(&duel, &solos(&[1500, 1650]), 4000).is_empty());
    assert_eq!(matched(&duel, &solos(&[1500, 1650]), 5000), [[0, 1]]);
    assert_eq!(matched(&duel, &solos(&[2000, 1500, 1500]), 20_000), [[0, 1]]);
}

#[test]
fn an_outlier_does_not_shut_out_a_match() {
    assert_eq!(matched(&queue(&[2, 2], 100.0), &solos(&[1500, 1400, 1560, 1570, 1580]), 0), [[0, 2, 3, 4]]);
}

#[test]
fn a_crowd_of_parties_hides_no_solo_that_they_need() {
    let mut entries = vec![vec![1500, 1500]; 500];
    entries.extend(solos(&[1590, 1590]));
    assert_eq!(matched(&queue(&[3, 3], 100.0), &entries, 0), [[0, 1, 500, 501]]);
}

#[test]
fn two_who_block_each_other_end_on_different_teams() {
    let (pairs, mut blocks) = (queue(&[2, 2], 1000.0), Blocks::default());
    blocks.add(&user(2, 0), &user(3, 0));
    let lineup = &plan(&pairs, &pool(&pairs, &solos(&[1500, 1500, 1000, 2000]), 0), &blocks, 4)[0];
    assert!(lineup.iter().all(|team| team.contains(&2) != team.contains(&3)), "{lineup:?}");
}

#[test]
fn blocks_among_the_last_to_come_do_not_hide_the_only_match() {
    let (tens, mut blocks) = (queue(&[10, 10], 100.0), Blocks::default());
    blocks.add(&user(16, 0), &user(17, 0));
    blocks.add(&user(18, 0), &user(19, 0));
    assert_eq!(plan(&tens, &pool(&tens, &solos(&[1500; 20]), 0), &blocks, 20).len(), 1);
}

#[test]
fn many_teams_are_filled_when_the_parties_come_last() {
    let entries = [solos(&[1500; 25]), vec![vec![1500; 3]; 25]].concat();
    assert_eq!(matched(&queue(&[4; 25], 100.0), &entries, 0), [Vec::from_iter(0..50)]);
}

fn gap(pool: &[Waiting], lineup: &[Vec<usize>], sizes: &[u64]) -> f64 {
    let mean =
        |(team, size): (&Vec<usize>, &u64)| team.iter().map(|&at| pool[at].total).sum::<i64>() as f64 / *size as f64;
    let means: Vec<f64> = lineup.iter().zip(sizes).map(mean).collect();
    means.iter().copied().fold(f64::MIN, f64::max) - means.iter().copied().fold(f64::MAX, f64::min)
}

fn entries() -> impl Strategy<Value = Vec<Vec<u32>>> {
    let party = prop_oneof![3 => Just(1_usize), 1 => 2..4_usize];
    prop::collection::vec(party.prop_flat_map(|size| prop::collection::vec(1000..2000_u32, size)), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_match_keeps_every_rule(
        sizes in prop::collection::vec(1..5_u64, 2..4),
        entries in entries(),
        blocked in prop::collection::vec((0..20_usize, 0..20_usize), 0..10),
        window in 50.0..500.0,
    ) {
        let (queue, mut blocks) = (queue(&sizes, window), Blocks::default());
        for &(one, other) in &blocked {
            blocks.add(&user(one, 0), &user(other, 0));
        }
        let (pool, mut seen) = (pool(&queue, &entries, 300), HashSet::new());
        let is_peaceful = |lineup: &[Vec<usize>]| {
            lineup.iter().all(|team| !blocked.iter().any(|(one, other)| one != other && team.contains(one) && team.contains(other)))
        };
        for lineup in plan(&queue, &pool, &blocks, usize::MAX) {
            let all = lineup.concat();
            prop_assert!(all.iter().all(|at| seen.insert(*at)));
            let window = pool[*all.iter().min().unwrap()].window;
            prop_assert!(all.iter().all(|&one| all.iter().all(|&other| pool[one].rating - pool[other].rating <= window)));
            let players = lineup.iter().map(|team| team.iter().map(|&at| pool[at].size() as u64).sum::<u64>());
            prop_assert_eq!(&players.collect::<Vec<_>>(), &sizes);
            prop_assert!(is_peaceful(&lineup));
            let solos = || all.iter().copied().filter(|&at| pool[at].size() == 1);
            for (one, other) in solos().flat_map(|one| solos().map(move |other| (one, other))) {
                let swap = |&at: &usize| if at == one { other } else if at == other { one } else { at };
                let swapped: Vec<Vec<usize>> = lineup.iter().map(|team| team.iter().map(swap).collect()).collect();
                prop_assert!(!is_peaceful(&swapped) || gap(&pool, &swapped, &sizes) >= gap(&pool, &lineup, &sizes));
            }
        }
    }

    #[test]
    fn no_match_is_left_among_solos_with_equal_windows(size in 1..4_u64, ratings in prop::collection::vec(1000..2000_u32, 0..80)) {
        let taken = matched(&queue(&[size, size], 100.0), &solos(&ratings), 0).concat();
        let mut left: Vec<u32> = (0..ratings.len()).filter(|at| !taken.contains(at)).map(|at| ratings[at]).collect();
        left.sort_unstable();
        prop_assert!(left.windows(2 * size as usize).all(|group| group[group.len() - 1] - group[0] > 100), "{left:?}");
    }
}

#[test]
fn a_pool_without_a_match_is_left_alone_until_a_window_is_wide_enough() {
    let wait = |queue: &Queue| time_to_next_match(queue, &pool(queue, &solos(&[1000, 1300, 1900]), 1000));
    let duel = queue(&[1, 1], 100.0);

    // The first has waited 2 s, and needs 180 points more.
    assert_eq!(wait(&duel).map(|wait| wait.as_millis()), Some(17_999));
    assert_eq!(wait(&Queue { max_rating_window: 299.0, ..duel.clone() }), None);
    assert_eq!(wait(&Queue { rating_window_per_s: 0.0, ..duel }), None);
    assert_eq!(wait(&queue(&[2, 2], 100.0)), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_match_fits_sooner_than_foretold(sizes in prop::collection::vec(1..5_u64, 2..4), entries in entries()) {
        let queue = queue(&sizes, 0.0);
        let has_match = |pool: &[Waiting]| !plan(&queue, pool, &Blocks::default(), 1).is_empty();
        let now = pool(&queue, &entries, 1);
        let wait_ms = time_to_next_match(&queue, &now).map_or(1_000_000, |wait| wait.as_millis() as u64);
        let was_matched = has_match(&now);

        let wait = |one: Waiting| Waiting::new(one.entry, one.waited_ms + wait_ms, &queue);
        prop_assert!(was_matched || !has_match(&Vec::from_iter(now.into_iter().map(wait))));
    }
}
