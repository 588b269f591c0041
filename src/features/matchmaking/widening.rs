//! Works out how long a pool in which no match was found can be left alone, if no entry comes or goes.

use std::{collections::HashMap, iter::repeat_n, time::Duration};

use super::waiting::Waiting;
use crate::config::Queue;

/// How long it takes at least until some window has widened enough for a match. None if none ever will.
pub fn time_to_next_match(queue: &Queue, pool: &[Waiting]) -> Option<Duration> {
    let players = queue.players() as usize;
    // An entry stands once for each of its members.
    let mut partitions: HashMap<&str, Vec<&Waiting>> = HashMap::new();
    for entry in pool {
        partitions.entry(&entry.entry.attributes).or_default().extend(repeat_n(entry, entry.size()));
    }
    let span = |sorted: &[&Waiting]| sorted[sorted.len() - 1].rating - sorted[0].rating;
    let shortfalls = partitions.into_values().filter_map(|mut sorted| {
        sorted.sort_unstable_by_key(|entry| entry.rating);
        let whole_span = span(&sorted);
        // No match around an entry is narrower than the narrowest run of neighbours that includes the entry.
        let of_run = |run: &[&Waiting]| {
            let can_gain = |entry: &&&Waiting| entry.window < entry.widest.min(whole_span) && span(run) <= entry.widest;
            run.iter().filter(can_gain).map(|entry| span(run) - entry.window).min()
        };
        sorted.windows(players).filter_map(of_run).min()
    });
    // One thousandth less allows for the rounding of windows.
    let points = (shortfalls.min()? - 1).max(0) as f64 / 1000.0;
    Duration::try_from_secs_f64(points / queue.rating_window_per_s).ok()
}
