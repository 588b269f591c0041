//! The expected values are from the Python package `openskill` 6.2.0, as
//! `BradleyTerryFull(mu=1500, sigma=500, beta=250, tau=0).rate(teams, ranks=places)`.

use proptest::prelude::*;

use super::{
    model::{MAX_RATING, Model, Player, Skill},
    standing::model_of,
};
use crate::config::{self, DAY_MS};

/// Each side's ratings and deviations.
type Sides<'a> = &'a [&'a [(f64, f64)]];

const NEW: (f64, f64) = (1500.0, 500.0);
const THREES: Sides = &[&[NEW, (1720.0, 150.0), (1310.0, 220.0)], &[(1650.0, 130.0), (1480.0, 400.0), (1590.0, 180.0)]];

fn players(sides: Sides, places: &[u64]) -> Vec<Player> {
    let mut players = Vec::new();
    for (side, (members, &place)) in sides.iter().zip(places).enumerate() {
        let skills = members.iter().map(|&(rating, deviation)| Skill { rating, deviation });
        players.extend(skills.map(|skill| Player { skill, side, place, is_deserter: false, is_substitute: false }));
    }
    players
}

fn rate(players: &[Player]) -> Vec<Skill> {
    Model::default().rate(players).unwrap()
}

#[track_caller]
fn assert_near(skill: Skill, (rating, deviation): (f64, f64)) {
    let is_near = (skill.rating - rating).abs() < 0.002 && (skill.deviation - deviation).abs() < 0.002;
    assert!(is_near, "{skill:?} is not {rating} and {deviation}");
}

/// `openskill` sums a player's changes against the other sides, of which lobbyd takes the mean.
#[track_caller]
fn assert_as_openskill(sides: Sides, places: &[u64], expected: &[(f64, f64)]) {
    let (players, opponents) = (players(sides, places), (sides.len() - 1) as f64);
    assert_eq!(players.len(), expected.len());
    for ((player, after), &(rating, deviation)) in players.iter().zip(rate(&players)).zip(expected) {
        let mean = |before: f64, summed: f64| before + (summed - before) / opponents;
        let variance = mean(player.skill.deviation.powi(2), deviation.powi(2));
        assert_near(after, (mean(player.skill.rating, rating), variance.sqrt()));
    }
}

#[test]
fn the_default_model_is_that_of_the_default_settings() {
    assert_eq!(model_of(&config::Rating::default()).unwrap(), Model::default());
}

#[test]
fn a_duel_is_rated_as_by_openskill() {
    let unequal: Sides = &[&[(1900.0, 120.0)], &[(1400.0, 300.0)]];
    assert_as_openskill(&[&[NEW], &[NEW]], &[1, 2], &[(1658.114, 483.93), (1341.886, 483.93)]);
    assert_as_openskill(unequal, &[2, 1], &[(1877.763, 119.818), (1538.979, 292.815)]);
    assert_as_openskill(unequal, &[1, 1], &[(1892.796, 119.818), (1445.024, 292.815)]);
}

#[test]
fn two_teams_are_rated_as_by_openskill() {
    let deviations = [483.258, 149.555, 218.593, 129.766, 393.134, 179.379];
    for (places, ratings) in [
        ([1, 2], [1672.468, 1735.522, 1343.39, 1638.341, 1369.62, 1567.648]),
        ([2, 1], [1363.615, 1707.725, 1283.596, 1659.22, 1567.287, 1607.676]),
        ([1, 1], [1518.041, 1721.624, 1313.493, 1648.78, 1468.453, 1587.662]),
    ] {
        assert_as_openskill(THREES, &places, &Vec::from_iter(ratings.into_iter().zip(deviations)));
    }
}

#[test]
fn more_sides_get_the_mean_of_openskills_changes() {
    let four: Sides = &[&[NEW], &[(1800.0, 150.0)], &[(1350.0, 250.0)], &[(1600.0, 200.0)]];
    let expected = [(1743.311, 405.988), (1710.393, 148.493), (1584.106, 239.902), (1570.543, 195.139)];
    assert_as_openskill(four, &[2, 4, 1, 3], &expected);
    let expected = [(2121.275, 405.988), (1786.905, 148.493), (1421.422, 239.902), (1478.167, 195.139)];
    assert_as_openskill(four, &[1, 2, 2, 4], &expected);

    let pairs: Sides =
        &[&[NEW, (1700.0, 200.0)], &[(1400.0, 150.0), (1650.0, 300.0)], &[(1550.0, 250.0), (1450.0, 350.0)]];
    let ratings = [1128.091, 1640.495, 1433.726, 1784.903, 1549.294, 1448.617];
    let deviations = [458.763, 197.453, 149.117, 292.876, 245.12, 336.479];
    assert_as_openskill(pairs, &[3, 1, 2], &Vec::from_iter(ratings.into_iter().zip(deviations)));
}

#[test]
fn the_best_of_a_hundred_gains_as_much_as_in_a_duel() {
    let alone: &[_] = &[NEW];
    assert_near(rate(&players(&[alone; 100], &Vec::from_iter(1..=100)))[0], (1658.114, 483.93));
}

#[test]
fn a_larger_team_is_not_the_favourite() {
    let drawn = rate(&players(&[&[NEW], &[NEW; 4]], &[1, 1]));
    assert!(drawn.iter().all(|skill| skill.rating == 1500.0), "{drawn:?}");
}

#[test]
fn a_deserter_loses_and_a_substitute_cannot() {
    let (won, lost) = (rate(&players(THREES, &[1, 2])), rate(&players(THREES, &[2, 1])));
    let with = |places: [u64; 2], is_deserter, is_substitute| {
        let mut players = players(THREES, &places);
        players[0] = Player { is_deserter, is_substitute, ..players[0] };
        rate(&players)
    };

    assert_eq!(with([1, 2], true, false), [&lost[..1], &won[1..]].concat());
    assert_eq!(with([1, 1], true, false)[0], lost[0]);
    assert_eq!(with([1, 2], false, true), won);
    assert_near(with([2, 1], false, true)[0], NEW);
    assert_near(with([1, 2], true, true)[0], NEW);
}

#[test]
fn a_rating_still_moves_after_thousands_of_matches() {
    let mut duel = players(&[&[NEW], &[NEW]], &[1, 1]);
    for _ in 0..5000 {
        let after = rate(&duel);
        (duel[0].skill, duel[1].skill) = (after[0], after[1]);
    }
    duel[1].place = 2;

    assert_near(rate(&duel)[0], (1513.131, 100.0));
}

#[test]
fn absence_raises_the_deviation_up_to_a_new_players() {
    let (model, settled) = (Model::default(), Skill { rating: 1900.0, deviation: 100.0 });

    assert_near(model.aged(settled, DAY_MS, 0), (1900.0, 100.0));
    assert_near(model.aged(settled, 0, model.absence_ms / 3), (1900.0, 300.0));
    assert_near(model.aged(settled, 0, model.absence_ms * 9), (1900.0, 500.0));
    assert_near(Model { absence_ms: 0, ..model }.aged(settled, 0, u64::MAX), (1900.0, 100.0));
}

#[test]
fn each_season_that_has_ended_since_the_last_change_softens_a_skill() {
    let model = Model { absence_ms: 0, season_ends: vec![10, 20], ..Model::default() };
    let settled = Skill { rating: 1900.0, deviation: 100.0 };

    assert_near(model.aged(settled, 0, 9), (1900.0, 100.0));
    assert_near(model.aged(settled, 0, 10), (1700.0, 300.0));
    assert_near(model.aged(settled, 0, 99), (1600.0, 400.0));
    assert_near(model.aged(settled, 10, 19), (1900.0, 100.0));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_match_gives_skills_within_bounds(
        given in prop::collection::vec((prop_oneof![Just(0), Just(MAX_RATING), 0..3000_u64], 0..2_usize), 0..=100),
    ) {
        let player = |&(rating, side): &(u64, usize)| {
            let skill = Skill { rating: rating as f64, deviation: 100.0 };
            Player { skill, side, place: side as u64, is_deserter: false, is_substitute: false }
        };
        let players: Vec<_> = given.iter().map(player).collect();

        let after = Model::default().rate(&players);

        prop_assert_eq!(after.is_some(), players.iter().any(|player| player.side != players[0].side));
        for (player, skill) in players.iter().zip(after.unwrap_or_default()) {
            let gain = skill.rating - player.skill.rating;
            prop_assert!((0.0..=MAX_RATING as f64).contains(&skill.rating) && skill.deviation == 100.0);
            prop_assert!(gain == 0.0 || (gain > 0.0) == (player.place == 0));
        }
    }
}
