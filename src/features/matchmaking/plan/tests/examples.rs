use std::time::Duration;

use super::{NOW, Scene, positions, user};
use crate::{
    config::Matcher,
    features::matchmaking::plan::{arrange, roles_fit},
};

const TANK: usize = 0;
const HEALER: usize = 1;
const DAMAGE: usize = 2;
const ANY: &[usize] = &[];

fn five_a_side() -> Scene {
    Scene::new(&[5, 5]).with_roles(&[1, 1, 3])
}

fn retry_ms(scene: &Scene) -> Option<u128> {
    scene.plan().retry_in.map(|wait| wait.as_millis())
}

#[test]
fn the_longest_wait_goes_before_the_nearest_rating() {
    assert_eq!(Scene::new(&[1, 1]).with_solos(&[1500, 1590, 1500], 0).matched(), [[0, 1]]);
    assert_eq!(Scene::new(&[1, 1]).with_solos(&[1500, 1410, 1510], 0).matched(), [[0, 1]]);
}

#[test]
fn parties_and_solos_are_taken_in_the_order_of_their_wait() {
    let solos_first = Scene::new(&[2, 2]).with_crowd(4, &[ANY]).with_crowd(1, &[ANY; 2]);
    assert_eq!(solos_first.matched(), [[0, 1, 2, 3]]);
    let party_second = Scene::new(&[2, 2]).with_crowd(1, &[ANY]).with_crowd(1, &[ANY; 2]).with_crowd(3, &[ANY]);
    assert_eq!(party_second.matched(), [[0, 1, 2]]);
}

#[test]
fn the_window_of_the_longest_wait_counts() {
    let duel = |ratings: &[i64], step_ms| Scene::new(&[1, 1]).with_solos(ratings, step_ms).matched();
    assert!(duel(&[1500, 1650], 4000).is_empty());
    assert_eq!(duel(&[1500, 1650], 5000), [[0, 1]]);
    assert_eq!(duel(&[2000, 1500, 1500], 20_000), [[0, 1]]);
}

#[test]
fn an_outlier_does_not_shut_out_a_match() {
    assert_eq!(Scene::new(&[2, 2]).with_solos(&[1500, 1400, 1560, 1570, 1580], 0).matched(), [[0, 2, 3, 4]]);
}

#[test]
fn a_crowd_of_parties_hides_no_solo_that_they_need() {
    let scene = Scene::new(&[3, 3]).with_crowd(500, &[ANY; 2]).with_solos(&[1590, 1590], 0);
    assert_eq!(scene.matched(), [[0, 1, 500, 501]]);
}

#[test]
fn a_crowd_of_one_role_hides_no_other() {
    let mut scene = five_a_side().with_crowd(2000, &[&[DAMAGE]]).with_crowd(2, &[&[HEALER]]);
    assert_eq!(retry_ms(&scene), None);

    scene.join(1590, &[&[TANK]]);
    scene.join(1590, &[&[DAMAGE, TANK]]);
    assert_eq!(scene.matched(), [[0, 1, 2, 3, 4, 5, 2000, 2001, 2002, 2003]]);
}

#[test]
fn a_crowd_that_fits_no_team_hides_no_match_behind_it() {
    let scene = Scene::new(&[5, 5]).with_crowd(3000, &[ANY; 4]).with_crowd(2, &[ANY; 3]);
    assert_eq!(retry_ms(&scene), None);
    assert_eq!(scene.with_crowd(2, &[ANY; 2]).matched(), [[3000, 3001, 3002, 3003]]);
}

#[test]
fn those_whose_first_choice_is_needed_go_before_those_who_would_make_do() {
    let crowd = || five_a_side().with_crowd(100, &[&[DAMAGE, TANK, HEALER]]).with_crowd(2, &[&[TANK]]);
    let first_match = |scene: Scene| positions(&scene.plan_at(NOW, 1).lineups[0]);

    assert_eq!(first_match(crowd()), [0, 1, 2, 3, 4, 5, 6, 7, 100, 101]);
    assert_eq!(first_match(crowd().with_crowd(1, &[&[HEALER]])), [0, 1, 2, 3, 4, 5, 6, 100, 101, 102]);
    let with_parties = crowd().with_crowd(2, &[&[HEALER], &[DAMAGE]]);
    assert_eq!(first_match(with_parties), [0, 1, 2, 3, 100, 101, 102, 103]);
}

#[test]
fn players_who_take_any_role_change_roles_to_even_the_teams() {
    let scene = Scene::new(&[2, 2]).with_roles(&[1, 1]).with_solos(&[1500, 1590, 1510, 1580], 0);
    let entries = &scene.plan().lineups[0].entries;
    assert_eq!((entries[0].team, entries[2].team), (entries[1].team, entries[3].team));
}

#[test]
fn blocks_among_the_last_to_come_do_not_hide_the_only_match() {
    let mut scene = Scene::new(&[50, 50]).with_crowd(100, &[ANY]);
    for one in (70..100).step_by(2) {
        scene.blocks.add(&user(one, 0), &user(one + 1, 0));
    }
    let entries = &scene.plan().lineups[0].entries;
    assert!(entries[70..].chunks(2).all(|pair| pair[0].team != pair[1].team));
}

#[test]
fn large_matches_are_filled_when_the_parties_come_last() {
    let squads = Scene::new(&[4; 25]).with_crowd(25, &[ANY]).with_crowd(25, &[ANY; 3]);
    assert_eq!(squads.matched(), [Vec::from_iter(0..50)]);

    let armies = Scene::new(&[50, 50]).with_roles(&[10, 10, 30]).with_crowd(20, &[ANY]).with_crowd(20, &[&[DAMAGE]]);
    assert_eq!(armies.with_crowd(20, &[&[TANK], &[DAMAGE], &[DAMAGE]]).matched(), [Vec::from_iter(0..60)]);
}

#[test]
fn a_search_that_cannot_succeed_ends() {
    // Three who block each other cannot be split over two teams, however the pairs are divided.
    let mut scene = Scene::new(&[50, 50]).with_crowd(100, &[ANY]);
    for (one, other) in (0..80).step_by(2).map(|one| (one, one + 1)).chain([(97, 98), (98, 99), (97, 99)]) {
        scene.blocks.add(&user(one, 0), &user(other, 0));
    }
    assert!(scene.matched().is_empty());
}

#[test]
fn a_plan_ends_at_its_cap() {
    let scene = Scene::new(&[2, 2]).with_crowd(20, &[ANY]);
    let (capped, whole) = (scene.plan_at(NOW, 6), scene.plan());
    assert_eq!((capped.lineups.len(), capped.is_capped), (2, true));
    assert_eq!((whole.lineups.len(), whole.is_capped), (5, false));
}

#[test]
fn a_pool_without_a_match_is_left_alone_until_a_window_is_wide_enough() {
    let mut scene = Scene::new(&[1, 1]).with_solos(&[1000, 1300, 1900], 1000);
    // The first has waited 2 s, and needs 180 points more.
    assert_eq!(retry_ms(&scene), Some(17_999));
    scene.queue.max_rating_window = 299.0;
    assert_eq!(retry_ms(&scene), None);
    assert_eq!(retry_ms(&Scene::new(&[2, 2]).with_solos(&[1000, 1300, 1900], 1000)), None);
}

#[test]
fn a_pool_is_left_alone_until_the_scarce_role_reaches_a_region() {
    let mut scene = five_a_side().with_regions(1).with_crowd(2, &[&[HEALER]]);
    for latency in 90..190 {
        scene.join(1500, &[&[DAMAGE]]).latency = vec![Some(latency)];
    }
    assert_eq!(retry_ms(&scene), None);

    scene.join(1500, &[&[TANK]]).latency = vec![Some(50)];
    scene.join(1500, &[&[TANK]]).latency = vec![Some(250)];
    assert_eq!(retry_ms(&scene), Some(30_000));
}

#[test]
fn the_smallest_team_gets_the_substitute_even_under_an_external_matcher() {
    let mut scene = Scene::new(&[3, 3]).with_crowd(1, &[ANY]);
    scene.queue.matcher = Matcher::External;
    scene.vacate(3, &[&[0; 2], &[0; 1]]);
    assert_eq!(scene.plan().lineups[0].entries[0].team, 1);
    assert_eq!(scene.with_crowd(20, &[ANY]).matched(), [[0, 1, 2]]);
}

#[test]
fn a_substitute_leaves_a_seat_to_one_who_fits_no_other() {
    let mut scene = Scene::new(&[2, 2]).with_roles(&[1, 1]).with_crowd(1, &[&[0, 1]]).with_crowd(1, &[&[0]]);
    scene.vacate(2, &[&[1], &[0]]);
    assert_eq!(scene.matched(), [[0, 1]]);

    let mut scene = Scene::new(&[3, 3]).with_crowd(1, &[ANY]).with_crowd(1, &[ANY, ANY]);
    scene.vacate(3, &[&[0], &[0; 3]]);
    assert_eq!(scene.matched(), [[1]]);
}

#[test]
fn matches_that_cannot_grow_neither_take_all_of_a_plans_time_nor_hide_a_free_seat() {
    let mut scene = Scene::new(&[2, 2]).with_roles(&[1, 1]).with_crowd(2000, &[&[0]]);
    scene.queue.matcher = Matcher::External;
    for _ in 0..1500 {
        scene.vacate(1, &[&[1], &[0]]);
    }
    assert_eq!(scene.plan().retry_in, Some(Duration::ZERO), "the plan is cut short");

    scene.vacate(2, &[&[1], &[0, 1]]);
    assert!((0..20).any(|pass| !scene.plan_at(NOW + 200 * pass, usize::MAX).lineups.is_empty()));
}

#[test]
fn a_small_match_grows_only_evenly() {
    let mut scene = Scene::new(&[5, 5]).with_crowd(1, &[ANY]);
    scene.vacate(2, &[&[0; 2], &[0; 2]]);
    assert!(scene.matched().is_empty());
    assert_eq!(scene.with_crowd(4, &[ANY]).matched(), [[0, 1, 2, 3]]);
}

#[test]
fn a_party_fits_if_each_member_can_have_a_role() {
    let fits = |players: &[&[usize]]| {
        let scene = five_a_side().with_crowd(1, players);
        roles_fit(&scene.queue, &scene.pool[0].players)
    };
    assert!(fits(&[&[TANK, HEALER], &[TANK], ANY]));
    assert!(!fits(&[&[TANK, HEALER], &[TANK], &[HEALER]]));
}

#[test]
fn a_proposed_match_is_checked_against_every_rule_but_windows_and_limits() {
    let mut scene = Scene::new(&[2, 2]).with_roles(&[1, 1]).with_regions(2);
    scene.queue.min_players = Some(2);
    scene.join(1000, &[&[TANK, HEALER]]).latency = vec![Some(900), Some(500)];
    scene.join(3000, &[&[TANK]]);
    scene.join(1500, &[&[HEALER, TANK], ANY]);
    scene.join(1500, &[&[TANK]]).latency = vec![None, Some(10)];
    scene.join(1500, &[ANY]).latency = vec![Some(10), None];
    scene.join(1500, &[ANY]).attributes = r#"{"map":"b"}"#.into();
    scene.blocks.add(&user(0, 0), &user(4, 0));
    let propose = |teams: &[&[usize]]| {
        let teams: Vec<_> = teams.iter().map(|team| team.to_vec()).collect();
        arrange(&scene.queue, &Vec::from_iter(&scene.pool), &teams, &scene.blocks)
    };

    let lineup = propose(&[&[2], &[1, 0]]).unwrap();
    let seats: Vec<_> = lineup.entries.iter().map(|seated| (seated.team, &seated.roles[..])).collect();
    assert_eq!(seats, [(1, &[HEALER][..]), (1, &[TANK]), (0, &[HEALER, TANK])]);
    assert_eq!(lineup.region, Some(1));
    let refusals: [(&[&[usize]], &str); 10] = [
        (&[&[0]], "has 2 teams"),
        (&[&[0], &[0]], "listed once"),
        (&[&[0], &[9]], "must be waiting"),
        (&[&[0], &[5]], "attributes"),
        (&[&[], &[]], "is 0, and must be 1 to 2"),
        (&[&[0, 2], &[1]], "is 3, and must be 1 to 2"),
        (&[&[2], &[0]], "of one size"),
        (&[&[2], &[0, 4]], "a block"),
        (&[&[2], &[1, 3]], "roles"),
        (&[&[3], &[4]], "no region"),
    ];
    for (teams, cause) in refusals {
        let error = propose(teams).unwrap_err();
        assert!(error.contains(cause), "{teams:?}: {error}");
    }
}
