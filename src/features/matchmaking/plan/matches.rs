//! Makes new matches, each for the entry that has waited longest among those that can have one.

use super::{
    balance::balance,
    lane::{Found, Fullness, LaneId, Lanes},
    lineup::Lineup,
    pool::Pool,
    seating::bits,
};

/// Adds to `lineups` until `most_players` are taken. False if the allowance of work ran out first.
pub fn make(pool: &mut Pool, lanes: &mut Lanes, most_players: usize, lineups: &mut Vec<Lineup>) -> bool {
    let (count, before) = (pool.entries.len(), lineups.len());
    let Some(stop) = try_anchors(pool, lanes, 0..count, most_players, lineups) else { return true };
    if lineups.len() == before {
        try_anchors(pool, lanes, pool.scatter(stop..count), most_players, lineups);
    }
    false
}

/// Returns the anchor at which the allowance ran out.
fn try_anchors(
    pool: &mut Pool,
    lanes: &mut Lanes,
    anchors: impl Iterator<Item = usize>,
    most_players: usize,
    lineups: &mut Vec<Lineup>,
) -> Option<usize> {
    pool.renew_allowance();
    let fewest_players = pool.queue.min_players.unwrap_or(pool.queue.players()) as usize;
    let has_partial = !Fullness::Partial.sizes(pool).is_empty();
    for anchor in anchors {
        let entry = &pool.entries[anchor];
        let Some(partition) = entry.partition.map(|index| index as usize) else { continue };
        if pool.players_taken >= most_players {
            break;
        } else if entry.is_taken || pool.partitions[partition].players < fewest_players {
            continue;
        }
        let may_be_partial = has_partial && Fullness::Partial.allowed_in(pool, entry.waited_ms) == 0;
        let found = find(pool, lanes, anchor, partition, Fullness::Full)
            .or_else(|| may_be_partial.then(|| find(pool, lanes, anchor, partition, Fullness::Partial))?);
        if let Some(Found { size, mut entries }) = found {
            balance(pool, &pool.teams(size), &mut entries);
            let allowed = entries.iter().fold(u32::MAX, |set, seated| set & pool.entries[seated.position].regions);
            let region = pool.best_region(&entries, allowed);
            lineups.push(pool.take(entries, None, region));
        }
        if pool.allowance() == 0 {
            return Some(anchor);
        }
    }
    None
}

/// The anchor's largest match, and of those the one from the region nearest to it.
fn find(pool: &Pool, lanes: &mut Lanes, anchor: usize, partition: usize, fullness: Fullness) -> Option<Found> {
    let mut regions: Vec<usize> = bits(pool.entries[anchor].regions.into()).collect();
    regions.sort_by_key(|&region| pool.latency(anchor, region));
    let mut best: Option<Found> = None;
    for region in regions {
        let to_beat = best.as_ref().map_or(0, |best| best.size);
        if to_beat > 0 && to_beat == *fullness.sizes(pool).end() {
            break;
        }
        best = lanes.get(pool, LaneId { partition, region, fullness }).find(pool, anchor, to_beat).or(best);
    }
    best
}
