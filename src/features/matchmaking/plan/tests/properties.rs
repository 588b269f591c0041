//! Compares plans for random pools with an exhaustive search.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

use super::{
    NOW, Scene,
    exhaustive::{Division, discontent, sum},
    positions,
};
use crate::features::matchmaking::{plan::Lineup, waiting::Vacancy};

const SEEDS: u64 = 1500;
const FAR_FUTURE_MS: u64 = 100_000_000;

fn pick<T: Copy>(rng: &mut StdRng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())]
}

fn random_queue(rng: &mut StdRng) -> Scene {
    let shapes: [(&[u64], &[u64]); 12] = [
        (&[1, 1], &[]),
        (&[4], &[]),
        (&[1, 3], &[]),
        (&[2, 3, 2], &[]),
        (&[3, 3], &[]),
        (&[2, 2], &[1, 1]),
        (&[2, 2, 2], &[1, 1]),
        (&[3, 3], &[1, 2]),
        (&[3, 3], &[1, 1, 1]),
        (&[4, 4], &[1, 1, 2]),
        (&[5, 5], &[1, 1, 3]),
        (&[5], &[1; 5]),
    ];
    let (sizes, roles) = pick(rng, &shapes);
    let mut scene = Scene::new(sizes).with_roles(roles).with_regions(pick(rng, &[0, 1, 3]));
    let queue = &mut scene.queue;
    queue.rating_window = pick(rng, &[0.0, 100.0, 200.0, 400.0]);
    queue.rating_window_per_s = pick(rng, &[0.0, 3.3, 10.0]);
    queue.max_rating_window = queue.rating_window + pick(rng, &[100.0, 1e6]);
    queue.latency_per_s = pick(rng, &[0.0, 0.7, 5.0]);
    if sizes.iter().all(|&size| size == sizes[0]) && rng.random_bool(0.4) {
        queue.min_players = Some(rng.random_range(1..=queue.players()));
    }
    scene
}

fn add_entry(scene: &mut Scene, rng: &mut StdRng, since: u64) {
    let mut lists = vec![Vec::from_iter(0..scene.queue.roles.len()); pick(rng, &[1, 1, 1, 1, 2, 2, 3])];
    for list in &mut lists {
        list.shuffle(rng);
        list.truncate(pick(rng, &[0, 1, 1, 2, 2, 3]));
    }
    let entry = scene.join(1300 + 10 * rng.random_range(0..40), &Vec::from_iter(lists.iter().map(Vec::as_slice)));
    entry.since = since;
    entry.latency.fill_with(|| rng.random_bool(0.9).then(|| rng.random_range(0..140)));
    if rng.random_bool(0.05) {
        entry.attributes = r#"{"map":"b"}"#.into();
    }
}

fn add_vacancy(scene: &mut Scene, rng: &mut StdRng) {
    let queue = &scene.queue;
    let full = *queue.teams.values().max().unwrap();
    let team_size = rng.random_range(queue.least_team_size().unwrap_or(full)..=full) as usize;
    let team = |&size: &u64| {
        let seats = queue.roles.values().enumerate().flat_map(|(role, &seats)| vec![role; seats as usize]);
        let mut roles = if queue.roles.is_empty() { vec![0; size as usize] } else { seats.collect() };
        roles.shuffle(rng);
        roles.truncate(team_size.saturating_sub(pick(rng, &[0, 0, 1, 2])));
        roles
    };
    let teams: Vec<Vec<usize>> = queue.teams.values().map(team).collect();
    let (regions, leaver) = (queue.regions.len(), scene.pool[rng.random_range(0..scene.pool.len())].players[0].clone());
    let vacancy = scene.vacate(team_size, &Vec::from_iter(teams.iter().map(Vec::as_slice)));
    vacancy.since -= rng.random_range(0..20_000);
    vacancy.region = vacancy.region.map(|_| rng.random_range(0..regions));
    vacancy.leavers.push(leaver.id);
}

fn random_scene(seed: u64) -> Scene {
    let rng = &mut StdRng::seed_from_u64(seed);
    let (mut scene, mut since) = (random_queue(rng), NOW - rng.random_range(0..30_000));
    for _ in 0..rng.random_range(3..=9) {
        add_entry(&mut scene, rng, since);
        since = NOW.min(since + rng.random_range(0..4000));
    }
    for _ in 0..pick(rng, &[0, 0, 0, 1, 2]) {
        add_vacancy(&mut scene, rng);
    }
    let playing = scene.vacancies.iter().flat_map(|vacancy| &vacancy.teams).flat_map(|team| &team.players);
    let users: Vec<_> = scene.pool.iter().flat_map(|entry| entry.users()).chain(playing).collect();
    for _ in 0..pick(rng, &[0, 0, 2, 6]) {
        scene.blocks.add(pick(rng, &users), pick(rng, &users));
    }
    scene
}

/// Checks the roles that the lineup gives, and returns its teams.
fn check_roles(scene: &Scene, vacancy: Option<&Vacancy>, lineup: &Lineup) -> Division {
    let mut division = vec![Vec::new(); scene.queue.teams.len()];
    let mut seats: Vec<_> = (0..division.len()).map(|team| scene.seats(vacancy, team)).collect();
    for seated in &lineup.entries {
        let players = &scene.pool[seated.position].players;
        assert_eq!(seated.roles.len(), if scene.queue.roles.is_empty() { 0 } else { players.len() });
        for (player, &role) in players.iter().zip(&seated.roles) {
            assert!(discontent(player, role).is_some() && seats[seated.team][role] > 0);
            seats[seated.team][role] -= 1;
        }
        division[seated.team].push(seated.position);
    }
    division
}

fn gap(scene: &Scene, division: &Division) -> f64 {
    let mean =
        |team: &Vec<usize>| team.iter().map(|&at| scene.pool[at].total as f64).sum::<f64>() / scene.size(team) as f64;
    division.iter().map(mean).fold(f64::MIN, f64::max) - division.iter().map(mean).fold(f64::MAX, f64::min)
}

/// `matches` are all that the entries which were left allow.
fn check_match(scene: &Scene, lineup: &Lineup, matches: &[Division]) {
    let (division, chosen) = (check_roles(scene, None, lineup), positions(lineup));
    assert!(matches.contains(&division), "the match breaks a rule");
    let rank = |division: &Division| (division.concat().into_iter().min(), usize::MAX - scene.size(&division.concat()));
    assert!(matches.iter().all(|other| rank(&division) <= rank(other)), "another is older or larger");
    let regions = scene.regions(&chosen, NOW);
    let worst = regions.iter().find(|region| Some(region.1) == lineup.region).map(|region| region.0);
    assert_eq!(worst, regions.iter().map(|region| region.0).min(), "another region is better");

    let roles = lineup.entries.iter().flat_map(|seated| scene.pool[seated.position].players.iter().zip(&seated.roles));
    let given = sum(roles.filter_map(|(player, &role)| discontent(player, role)));
    let has_the_same_entries = |other: &&Division| {
        other.concat().len() == chosen.len() && other.iter().flatten().all(|position| chosen.contains(position))
    };
    for other in matches.iter().filter(has_the_same_entries) {
        assert!(Some(given) <= scene.least_discontent(None, other), "other roles would suit the players better");
        let moved: Vec<_> = lineup.entries.iter().filter(|it| !other[it.team].contains(&it.position)).collect();
        if let [one, another] = moved[..]
            && one.roles == another.roles
            && other[one.team].contains(&another.position)
            && scene.size(&[one.position]) == scene.size(&[another.position])
            && other[another.team].contains(&one.position)
        {
            assert!(gap(scene, other) >= gap(scene, &division), "a swap would even the teams");
        }
    }
}

/// Returns the number of backfills, of new matches, and of waits foretold.
fn check_plan(scene: &Scene) -> [usize; 3] {
    let (plan, mut left) = (scene.plan(), scene.divisions(&Vec::from_iter(0..scene.pool.len())));
    let take = |left: &mut Vec<Division>, lineup: &Lineup| {
        let taken = positions(lineup);
        left.retain(|division| !division.iter().flatten().any(|position| taken.contains(position)));
    };
    let (mut lineups, mut counts) = (plan.lineups.iter().peekable(), [0; 3]);
    let mut vacancies = Vec::from_iter(scene.vacancies.iter().enumerate());
    vacancies.sort_by_key(|(_, vacancy)| vacancy.since);
    for (index, vacancy) in vacancies {
        if let Some(lineup) = lineups.next_if(|lineup| lineup.vacancy == Some(index)) {
            let division = check_roles(scene, Some(vacancy), lineup);
            assert!(left.contains(&division) && scene.is_backfill(vacancy, &division, NOW), "a rule is broken");
            assert_eq!(lineup.region, vacancy.region);
            take(&mut left, lineup);
            counts[0] += 1;
        } else {
            assert_eq!(left.iter().find(|division| scene.is_backfill(vacancy, division, NOW)), None);
        }
    }
    if plan.lineups.is_empty() {
        let last_quiet_ms = plan.retry_in.map_or(FAR_FUTURE_MS, |wait| (wait.as_millis() as u64).saturating_sub(1));
        let is_due = |division: &&Division| {
            scene.is_match(division, NOW + last_quiet_ms)
                || scene.vacancies.iter().any(|vacancy| scene.is_backfill(vacancy, division, NOW + last_quiet_ms))
        };
        assert_eq!(left.iter().find(is_due), None, "it comes sooner than {:?}", plan.retry_in);
        counts[2] += usize::from(plan.retry_in.is_some() && last_quiet_ms > 0);
    }
    left.retain(|division| scene.is_match(division, NOW));
    for lineup in lineups {
        assert_eq!(lineup.vacancy, None);
        check_match(scene, lineup, &left);
        take(&mut left, lineup);
        counts[1] += 1;
    }
    assert_eq!(left.first(), None, "a match was missed");
    counts
}

#[test]
fn plans_agree_with_an_exhaustive_search() {
    let mut totals = [0; 3];
    for seed in 0..SEEDS {
        let scene = random_scene(seed);
        let outcome = std::panic::catch_unwind(|| check_plan(&scene));
        let counts = outcome.unwrap_or_else(|_| panic!("seed {seed}: {scene:?}\n{:?}", scene.plan()));
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total as u64 > SEEDS / 10), "too few cases of some kind: {totals:?}");
}

#[test]
fn a_larger_pool_breaks_no_rule_and_its_leftovers_have_no_match() {
    for seed in 0..SEEDS / 20 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut scene = random_queue(rng);
        for age in (0..rng.random_range(10..200)).rev() {
            add_entry(&mut scene, rng, NOW - age * 150);
        }
        let mut left = Vec::from_iter(0..scene.pool.len());
        for lineup in scene.plan().lineups {
            assert!(scene.is_match(&check_roles(&scene, None, &lineup), NOW), "seed {seed}");
            for position in positions(&lineup) {
                left.remove(left.binary_search(&position).expect("an entry is in two matches"));
            }
        }
        // Too many may be left to try them all, and neighbours in rating are the likeliest to have a match.
        left.sort_by_key(|&position| scene.pool[position].rating);
        for neighbours in left.chunks(6) {
            assert_eq!(scene.divisions(neighbours).iter().find(|it| scene.is_match(it, NOW)), None, "seed {seed}");
        }
    }
}
