//! Plays a ranked season in virtual time, and prints its figures as JSON. `bench/queues` runs it and draws them.

mod config;
mod features;
mod population;
mod protocol;
mod record;
mod season;

use std::{collections::BTreeMap, process::ExitCode};

use config::{Matcher, Queue};
use season::Season;

const USAGE: &str = "usage: lobbyd-simulation 1v1|5v5 PLAYERS RATING_WINDOW_PER_S
PLAYERS is at least 100, and RATING_WINDOW_PER_S is above 0, so that everybody gets a match in the end.";

fn queue(mode: &str, rating_window_per_s: f64) -> Option<Queue> {
    let (size, roles) = match mode {
        "1v1" => (1, BTreeMap::new()),
        "5v5" => (5, BTreeMap::from([("damage", 3), ("healer", 1), ("tank", 1)])),
        _ => return None,
    };
    Some(Queue {
        teams: BTreeMap::from([("blue", size), ("red", size)]),
        min_players: None,
        fill_ms: 0,
        roles,
        regions: vec!["asia", "europe", "us-east", "us-west"],
        max_latency_ms: 100,
        latency_per_s: 5.0,
        rating_window: 25.0,
        rating_window_per_s,
        max_rating_window: 1e9,
        matcher: Matcher::Builtin,
    })
}

fn parse(arguments: &[String]) -> Option<(Queue, usize)> {
    let [mode, players, growth] = arguments else { return None };
    let growth = growth.parse().ok().filter(|&growth: &f64| growth > 0.0 && growth.is_finite())?;
    Some((queue(mode, growth)?, players.parse().ok().filter(|&players| players >= 100)?))
}

fn main() -> ExitCode {
    let Some((queue, players)) = parse(&Vec::from_iter(std::env::args().skip(1))) else {
        eprintln!("{USAGE}");
        return ExitCode::FAILURE;
    };
    println!("{{{}}}", Season::new(&queue, players).play().to_json());
    ExitCode::SUCCESS
}
