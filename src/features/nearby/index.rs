//! The areas of users or of places. `lua/nearby/lib/area.lua` has the layout.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;

use super::{
    entry::Entry,
    scripts::{
        ADD, Add, FIND_CELLS, FindCells, InCell, READ_SQUARE, REMOVE, ReadSquare, Square, SquareContents, area_prefix,
    },
};
use crate::{
    protocol::{Area, Cell, Location, Rectangle, Result},
    redis::{Each, KeyPrefix, Redis},
};

/// The steps along each side of a cell. A Z-order code then has 52 bits, which a score holds exactly.
const STEPS: u64 = 1 << 26;
const ENTRIES_PER_READ: usize = 48;
/// The first circle in which a busy area is searched, in metres. Where every cell is occupied, it has about 50.
const LEAST_RADIUS: f64 = 4000.0;
/// Beyond this latitude, an area's geo index has turned coordinates: see `geo_coordinates`.
const TURNED_FROM: f64 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// On the globe, each is at the centre of their cell.
    Users,
    Places,
}

pub struct Index {
    redis: Arc<Redis>,
    kind: Kind,
}

impl Index {
    pub fn new(redis: &Arc<Redis>, kind: Kind) -> Self {
        Self { redis: redis.clone(), kind }
    }

    /// Whether all of a cell's entries are at its centre.
    pub fn is_snapped(&self, origin: &Location) -> bool {
        self.kind == Kind::Users && origin.map.is_none()
    }

    /// Adds before it removes, so that a search in between finds the one or the other.
    pub async fn replace(&self, new: &Entry, old: Option<Entry>) -> Result<()> {
        let cell = Cell::of(&new.location);
        let (area, (x, y)) = (cell.area(), steps_to(&cell, &new.location));
        let (longitude, latitude) = new.location.map.is_none().then(|| geo_coordinates(&area, &cell.centre())).unzip();
        let code = if self.is_snapped(&new.location) { 0 } else { z_order(x, y) };
        let request = Add { cell: cell.name(), code, entry: new, longitude, latitude };
        ADD.run(&self.redis, &self.prefix(&area), &request).await?;
        // If this fails, the sweeper does it.
        self.remove(old.as_slice()).await.ok();
        Ok(())
    }

    pub async fn remove(&self, entries: &[Entry]) -> Result<()> {
        let mut by_area: BTreeMap<Area, Vec<InCell>> = BTreeMap::new();
        for entry in entries {
            let cell = Cell::of(&entry.location);
            by_area.entry(cell.area()).or_default().push(InCell { cell: cell.name(), entry });
        }
        let mut removals = Vec::new();
        for (area, entries) in &by_area {
            removals.push(async move { REMOVE.run(&self.redis, &self.prefix(area), &Each(entries)).await });
        }
        try_join_all(removals).await.map(drop)
    }

    /// The nearest `count` occupied cells of an area of the globe, each with its one square.
    pub async fn cells(
        &self,
        area: &Area,
        origin: &Location,
        radius: f64,
        count: usize,
    ) -> Result<Vec<(Cell, Square)>> {
        let (longitude, latitude) = geo_coordinates(area, origin);
        let least_radius = LEAST_RADIUS.max(3.0 * origin.gap(area.bounds()));
        // Redis takes the Earth to be a little larger, and keeps a position only to half a metre.
        let request = FindCells { longitude, latitude, least_radius, radius: radius * 1.001 + 2.0, count };
        let found = FIND_CELLS.run(&self.redis, &self.prefix(area), &request).await?;
        let sizes = found.sizes.into_iter().chain(std::iter::repeat(1));
        let cell = |(name, size): (String, usize)| Some((Cell::on_globe(&name)?, self.whole_cell(origin, size)));
        Ok(found.names.into_iter().zip(sizes).filter_map(cell).collect())
    }

    pub fn whole_cell(&self, origin: &Location, size: usize) -> Square {
        Square { code: 0, x: 0, y: 0, side: if self.is_snapped(origin) { 1 } else { STEPS }, size }
    }

    pub async fn read(&self, cell: &Cell, square: Square, offset: usize, origin: &Location) -> Result<SquareContents> {
        let (Square { code, x, y, side, .. }, (searcher_x, searcher_y)) = (square, steps_to(cell, origin));
        let request =
            ReadSquare { cell: cell.name(), code, x, y, side, offset, searcher_x, searcher_y, count: ENTRIES_PER_READ };
        READ_SQUARE.run(&self.redis, &self.prefix(&cell.area()), &request).await
    }

    /// No entry of the square is nearer than this.
    pub fn gap(&self, cell: &Cell, square: Square, origin: &Location) -> f64 {
        if self.is_snapped(origin) {
            return origin.distance(&cell.centre());
        }
        let whole = cell.bounds();
        let (across, up) = (whole.width / STEPS as f64, whole.height / STEPS as f64);
        let (x, y, side) = (whole.x + square.x as f64 * across, whole.y + square.y as f64 * up, square.side as f64);
        origin.gap(Rectangle { x, y, width: side * across, height: side * up })
    }

    fn prefix(&self, area: &Area) -> KeyPrefix {
        area_prefix(&self.redis, if self.kind == Kind::Users { "users" } else { "places" }, area)
    }
}

/// The step of the cell that is nearest to a location.
fn steps_to(cell: &Cell, location: &Location) -> (u64, u64) {
    let (Rectangle { x, y, width, height }, step) =
        (cell.bounds(), |share: f64| ((share * STEPS as f64) as u64).min(STEPS - 1));
    (step((location.x - x) / width), step((location.y - y) / height))
}

/// Interleaves the bits, so that the codes of any square of the grid form one range.
fn z_order(x: u64, y: u64) -> u64 {
    (0..STEPS.ilog2()).map(|bit| (((x >> bit) & 1) << (2 * bit)) | (((y >> bit) & 1) << (2 * bit + 1))).sum()
}

/// The longitude and latitude that an area's geo index has for a location.
///
/// Redis refuses latitudes beyond 85.05 degrees. So for an area towards a pole, the globe is turned until that pole is
/// at 0, 0. Turning changes no distance.
fn geo_coordinates(area: &Area, location: &Location) -> (f64, f64) {
    let southern_edge = area.bounds().y;
    if southern_edge.abs() < TURNED_FROM {
        return (location.x, location.y);
    }
    let ((height, ring), (sine, cosine)) = (location.y.to_radians().sin_cos(), location.x.to_radians().sin_cos());
    ((ring * sine).atan2(height * southern_edge.signum()).to_degrees(), (ring * cosine).asin().to_degrees())
}
