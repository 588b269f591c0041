//! Works out how long a pool in which no match was found can be left alone, if no entry comes or goes.
//!
//! Times are in milliseconds from now, and err on the short side. None means never.

use super::{
    lane::{Fullness, Lane, LaneId, Lanes},
    pool::Pool,
    runs::Demand,
};
use crate::{config::Queue, features::matchmaking::waiting::thousandths};

/// Until a window that has grown for `waited_ms` is at least `width`.
pub fn time_to_window(queue: &Queue, waited_ms: u64, width: i64) -> Option<u64> {
    if width <= thousandths(queue.rating_window) {
        return Some(0);
    }
    let can_grow = queue.rating_window_per_s > 0.0 && width <= thousandths(queue.max_rating_window);
    // One thousandth less allows for the rounding of windows.
    let growth = (width - 1) as f64 / 1000.0 - queue.rating_window;
    can_grow.then(|| ((growth / queue.rating_window_per_s * 1000.0) as u64).saturating_sub(waited_ms))
}

/// Until the region is within the entry's latency limit. 0 only if it is now.
pub fn time_to_region(pool: &Pool, position: usize, region: usize) -> Option<u64> {
    let (queue, entry) = (pool.queue, &pool.entries[position]);
    if entry.regions >> region & 1 == 1 {
        return Some(0);
    }
    let excess = f64::from(pool.latency(position, region)?) - f64::from(queue.max_latency_ms);
    let wait_ms = (queue.latency_per_s > 0.0).then(|| (excess / queue.latency_per_s * 1000.0) as u64)?;
    Some(wait_ms.saturating_sub(entry.waited_ms).max(1))
}

pub fn time_to_next_match(pool: &Pool, lanes: &mut Lanes) -> Option<u64> {
    pool.renew_allowance();
    let fewest_players = pool.queue.min_players.unwrap_or(pool.queue.players()) as usize;
    let mut times = Vec::new();
    for partition in (0..pool.partitions.len()).filter(|&index| pool.partitions[index].players >= fewest_players) {
        for fullness in [Fullness::Full, Fullness::Partial].into_iter().filter(|it| !it.sizes(pool).is_empty()) {
            let ids = (0..pool.region_count()).map(|region| LaneId { partition, region, fullness });
            times.extend(ids.filter_map(|id| time_in_lane(pool, lanes.get(pool, id), id)));
        }
    }
    times.into_iter().min()
}

fn time_in_lane(pool: &Pool, lane: &mut Lane, id: LaneId) -> Option<u64> {
    let among_present = time_among_present(pool, lane, id);
    let arrival = |&position: &usize| Some((time_to_region(pool, position, id.region)?, position));
    let mut arrivals: Vec<(u64, usize)> = pool.partitions[id.partition].by_wait.iter().filter_map(arrival).collect();
    let next_arrival = arrivals.iter().map(|&(time, _)| time).filter(|&time| time > 0).min();
    let Some(next_arrival) = next_arrival.filter(|&next| among_present.is_none_or(|time| next < time)) else {
        return among_present;
    };
    // In a crowd somebody is always about to reach the region. So see what could happen if all had reached it.
    let mut eventual = Lane::new(pool, id, |position| time_to_region(pool, position, id.region).is_some());
    if eventual.is_hopeless(pool, None) {
        return None;
    }
    let as_anchor = |&(arrival, position): &(u64, usize)| {
        Some(time_to_anchor(pool, id, position, eventual.narrowest(pool, position)?)?.max(arrival))
    };
    let first_anchor = arrivals.iter().filter_map(as_anchor).min()?;
    arrivals.sort_unstable();
    let mut with_newcomers = first_anchor.max(next_arrival);
    for demand in Demand::all(pool, &id.fullness.sizes(pool)) {
        let mut held = 0;
        let (met_at, _) = arrivals.iter().find(|&&(_, position)| {
            held += demand.supplied_by(pool, position);
            held >= demand.count
        })?;
        with_newcomers = with_newcomers.max(*met_at);
    }
    Some(among_present.map_or(with_newcomers, |time| time.min(with_newcomers)))
}

/// Until a match could form among those for whom the region is near enough already.
fn time_among_present(pool: &Pool, lane: &mut Lane, id: LaneId) -> Option<u64> {
    if lane.is_hopeless(pool, None) {
        return None;
    }
    let as_anchor = |&position: &usize| {
        let (entry, narrowest) = (&pool.entries[position], lane.narrowest(pool, position)?);
        let was_tried = entry.window >= narrowest && id.fullness.allowed_in(pool, entry.waited_ms) == 0;
        let width = if was_tried { entry.window + 1 } else { narrowest };
        time_to_anchor(pool, id, position, width).filter(|_| width <= lane.runs.span())
    };
    lane.by_wait.iter().filter_map(as_anchor).min()
}

/// Until the entry can be the anchor of a match in the lane whose ratings span `width`.
fn time_to_anchor(pool: &Pool, id: LaneId, position: usize, width: i64) -> Option<u64> {
    let waited_ms = pool.entries[position].waited_ms;
    Some(time_to_window(pool.queue, waited_ms, width)?.max(id.fullness.allowed_in(pool, waited_ms)))
}
