//! Finds the nearest entries, best first: it reads only the parts of the index that could hold one of them.

use std::{
    cmp::{Ordering, Reverse},
    collections::{BinaryHeap, HashSet},
};

use futures::future::try_join_all;

use super::{entry::Entry, index::Index, scripts::Square};
use crate::{
    protocol::{Area, Cell, Location, Result},
    telemetry::Metrics,
};

/// A search stops with what it has after this many reads of the index, or this many checks of entries.
const MAX_READS: usize = 1000;
const MAX_CHECKS: usize = 1000;
/// An area is asked for this many cells, and for `GROWTH` times as many each time that those were not enough.
const FIRST_CELLS: usize = 32;
const MAX_CELLS: usize = 2048;
const GROWTH: usize = 4;
const MAX_AREAS_AT_ONCE: usize = 32;
/// By how many metres Redis's order of two cells can be wrong.
const GEO_ERROR: f64 = 2.0;

/// The index only says where to look. This asks the records of the users or places.
pub trait Records: Sync {
    type Found: Send;

    /// One answer for each entry.
    fn check(&self, entries: &[Entry]) -> impl Future<Output = Result<Vec<Checked<Self::Found>>>> + Send;
}

pub struct Checked<T> {
    /// The entry in force, if any.
    pub entry: Option<Entry>,
    /// None if the searcher may not find it.
    pub found: Option<T>,
}

enum Part {
    /// Of the globe, and how many of its cells to ask for.
    Area(Area, usize),
    /// With how many of its entries have been read.
    Square(Cell, Square, usize),
    Entry(Entry),
}

/// A part of the index, none of whose entries is nearer than `gap`.
struct Candidate {
    gap: f64,
    part: Part,
}

impl Candidate {
    /// An entry goes before a square that is as near, so that a crowd is read no further than needed.
    /// Of entries that are as near, the oldest goes first, as in Redis.
    fn rank(&self) -> Reverse<(u64, bool, &str)> {
        let text = if let Part::Entry(entry) = &self.part { entry.text() } else { "" };
        // Floats that are not negative have the order of their bits.
        Reverse((self.gap.abs().to_bits(), text.is_empty(), text))
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl Eq for Candidate {}

pub struct Search<'a> {
    pub index: &'a Index,
    pub metrics: &'a Metrics,
    pub origin: &'a Location,
    pub radius: f64,
    pub limit: usize,
}

/// What is still to be looked at, nearest first.
struct Queue {
    candidates: BinaryHeap<Candidate>,
    radius: f64,
    /// Areas can give a cell again, and somebody who moves can be listed twice.
    cells: HashSet<String>,
    ids: HashSet<String>,
    areas_at_once: usize,
}

impl Queue {
    fn add(&mut self, candidate: Candidate) {
        let is_new = candidate.gap <= self.radius
            && match &candidate.part {
                Part::Entry(entry) => self.ids.insert(entry.id.clone()),
                _ => true,
            };
        if is_new {
            self.candidates.push(candidate);
        }
    }

    /// The nearest candidates, as many as should hold `wanted` entries. Nothing says what an area holds, so the first
    /// is read alone, and more at once each time that this was not enough.
    fn take(&mut self, wanted: usize) -> Vec<Candidate> {
        let (mut taken, mut entries, mut areas) = (Vec::new(), 0, 0);
        while entries < wanted
            && areas < self.areas_at_once
            && let Some(candidate) = self.candidates.pop()
        {
            match &candidate.part {
                Part::Area(..) | Part::Square(_, Square { size: 0, .. }, _) => areas += 1,
                Part::Square(_, square, _) => entries += square.size,
                Part::Entry(_) => entries += 1,
            }
            taken.push(candidate);
        }
        if areas == self.areas_at_once {
            self.areas_at_once = MAX_AREAS_AT_ONCE.min(GROWTH * areas);
        }
        taken
    }
}

impl Search<'_> {
    /// Each with its distance, nearest first.
    pub async fn run<R: Records>(&self, records: &R) -> Result<Vec<(R::Found, f64)>> {
        let (mut queue, mut found, mut reads, mut checks) = (self.first_queue(), Vec::new(), 0, 0);
        while found.len() < self.limit && !queue.candidates.is_empty() && reads < MAX_READS && checks < MAX_CHECKS {
            // One may be the searcher's own. Where many turn out to be hidden, each round checks more.
            let wanted = (self.limit + 1 - found.len()).max((checks - found.len()) / 2);
            let (entries, parts): (Vec<_>, Vec<_>) =
                queue.take(wanted).into_iter().partition(|candidate| matches!(candidate.part, Part::Entry(_)));
            if parts.is_empty() {
                checks += entries.len();
                found.extend(self.check(records, entries).await?);
                continue;
            }
            // The parts may hold something nearer than these entries.
            queue.candidates.extend(entries);
            reads += parts.len();
            let mut opened = Vec::new();
            for Candidate { part, .. } in parts {
                opened.push(self.open(part, &queue.cells));
            }
            for candidate in try_join_all(opened).await?.into_iter().flatten() {
                if let Part::Square(cell, ..) = &candidate.part {
                    queue.cells.insert(cell.name());
                }
                queue.add(candidate);
            }
        }
        let is_complete = found.len() >= self.limit || queue.candidates.is_empty();
        let outcome = if is_complete { "complete" } else { "cut_short" };
        self.metrics.nearby_searches.get_or_create(&[("outcome", outcome)]).inc();
        found.sort_by(|(_, one), (_, other)| f64::total_cmp(one, other));
        found.truncate(self.limit);
        Ok(found)
    }

    fn first_queue(&self) -> Queue {
        let (candidates, cells, ids) = Default::default();
        let mut queue = Queue { candidates, radius: self.radius, cells, ids, areas_at_once: 1 };
        for (area, gap) in Area::within(self.origin, self.radius + self.slack()) {
            let part = match area.only_cell() {
                Some(cell) => Part::Square(cell, self.index.whole_cell(self.origin, 0), 0),
                None => Part::Area(area, FIRST_CELLS),
            };
            queue.add(Candidate { gap: (gap - self.slack()).max(0.0), part });
        }
        queue
    }

    /// How much nearer an entry on the globe can be than the centre of its cell.
    fn slack(&self) -> f64 {
        if self.origin.map.is_some() || self.index.is_snapped(self.origin) { 0.0 } else { Cell::REACH }
    }

    /// What a part consists of.
    async fn open(&self, part: Part, known_cells: &HashSet<String>) -> Result<Vec<Candidate>> {
        let Self { index, origin, .. } = *self;
        let square = |cell: &Cell, square| Candidate {
            gap: index.gap(cell, square, origin),
            part: Part::Square(cell.clone(), square, 0),
        };
        let mut parts = Vec::new();
        match part {
            Part::Area(area, count) => {
                let cells = index.cells(&area, origin, self.radius + self.slack(), count).await?;
                if let Some((last, _)) = cells.get(count - 1).filter(|_| count < MAX_CELLS) {
                    let gap = (origin.distance(&last.centre()) - GEO_ERROR - self.slack()).max(0.0);
                    parts.push(Candidate { gap, part: Part::Area(area, GROWTH * count) });
                }
                let new = cells.iter().filter(|(cell, _)| !known_cells.contains(&cell.name()));
                parts.extend(new.map(|(cell, whole)| square(cell, *whole)));
            }
            Part::Square(cell, whole, offset) => {
                let contents = index.read(&cell, whole, offset, origin).await?;
                let read = offset + contents.entries.len();
                let entry =
                    |entry: Entry| Candidate { gap: origin.distance(&entry.location), part: Part::Entry(entry) };
                parts.extend(contents.entries.into_iter().map(entry));
                // Such a square is a single step, so its other entries are as near as those that were read.
                let gap = parts.iter().map(|entry| entry.gap).fold(0.0, f64::max);
                parts.extend(contents.others.into_iter().map(|other| square(&cell, other)));
                parts.extend(contents.unfinished.map(|rest| Candidate { gap, part: Part::Square(cell, rest, read) }));
            }
            Part::Entry(_) => {}
        }
        Ok(parts)
    }

    /// Also takes the entries that are no longer in force out of the index.
    async fn check<R: Records>(&self, records: &R, candidates: Vec<Candidate>) -> Result<Vec<(R::Found, f64)>> {
        let entry = |candidate: Candidate| if let Part::Entry(entry) = candidate.part { Some(entry) } else { None };
        let entries: Vec<_> = candidates.into_iter().filter_map(entry).collect();
        let (answers, mut results, mut stale) = (records.check(&entries).await?, Vec::new(), Vec::new());
        for (listed, Checked { entry, found }) in entries.into_iter().zip(answers) {
            let distance = entry.as_ref().map(|entry| self.origin.distance(&entry.location));
            results.extend(found.zip(distance.filter(|&distance| distance <= self.radius)));
            stale.extend((entry.as_ref() != Some(&listed)).then_some(listed));
        }
        self.index.remove(&stale).await.ok();
        Ok(results)
    }
}
