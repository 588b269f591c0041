//! How the globe and the maps are cut into areas and cells. Stored data depends on every number here.
//!
//! The globe has rows of cells that are a kilometre high. A row has as many cells as make each about a kilometre wide,
//! so that a location near a pole is hidden as well as one at the equator. Areas are cut in the same way, 50 km across.
//! A map has square areas, each of which is one cell.

use super::point::{EARTH_RADIUS, GLOBE, Location};
use crate::protocol::ids::MapName;

const CELL_ROWS: i32 = 20_000;
const AREA_ROWS: i32 = 400;
/// The side of an area of a map, in the map's units.
const MAP_AREA_SIDE: f64 = 4096.0;

/// From `x` and `y` upwards, in the coordinates of a [`Location`].
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A part of the globe or of a map that has keys of its own. On the globe, it has the cells whose centres it covers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    map: Option<MapName>,
    row: i32,
    column: i32,
}

#[derive(Clone)]
pub struct Cell {
    map: Option<MapName>,
    row: i32,
    column: i32,
}

/// The globe cut into this many rows, or else a map.
#[derive(Clone, Copy)]
enum Grid {
    Globe { rows: i32 },
    Map,
}

impl Grid {
    fn of(map: &Option<MapName>, rows: i32) -> Self {
        if map.is_some() { Self::Map } else { Self::Globe { rows } }
    }

    fn row_at(self, y: f64) -> i32 {
        match self {
            Self::Globe { rows } => (((y + 90.0) / 180.0 * f64::from(rows)) as i32).clamp(0, rows - 1),
            Self::Map => (y / MAP_AREA_SIDE).floor() as i32,
        }
    }

    /// None on a map, whose rows have no end.
    fn columns(self, row: i32) -> Option<i32> {
        let Self::Globe { rows } = self else { return None };
        let latitude = (f64::from(row) + 0.5) * 180.0 / f64::from(rows) - 90.0;
        Some((2.0 * f64::from(rows) * latitude.to_radians().cos()).round().max(1.0) as i32)
    }

    fn column_at(self, row: i32, x: f64) -> i32 {
        match self.columns(row) {
            Some(columns) => (((x + 180.0) / 360.0 * f64::from(columns)) as i32).clamp(0, columns - 1),
            None => (x / MAP_AREA_SIDE).floor() as i32,
        }
    }

    fn bounds(self, row: i32, column: i32) -> Rectangle {
        let (x, y, width, height) = match (self, self.columns(row)) {
            (Self::Globe { rows }, Some(columns)) => {
                (-180.0, -90.0, 360.0 / f64::from(columns), 180.0 / f64::from(rows))
            }
            _ => (0.0, 0.0, MAP_AREA_SIDE, MAP_AREA_SIDE),
        };
        Rectangle { x: x + f64::from(column) * width, y: y + f64::from(row) * height, width, height }
    }
}

impl Location {
    /// On the globe, the centre of the cell. A location on a map is nobody's home, and stays as it is.
    pub fn snapped(&self) -> Self {
        if self.map.is_some() { self.clone() } else { Cell::of(self).centre() }
    }

    /// The distance to the nearest point of a rectangle on the same map.
    pub fn gap(&self, Rectangle { x, y, width, height }: Rectangle) -> f64 {
        let top = y + height;
        if self.map.is_some() || (x..=x + width).contains(&self.x) {
            return self.distance_to(self.x.clamp(x, x + width), self.y.clamp(y, top));
        }
        // The nearest point is on the nearer side: at a corner, or where a great circle meets the side at right angles.
        let closeness = |side: f64| (side - self.x).to_radians().cos();
        let side = if closeness(x) > closeness(x + width) { x } else { x + width };
        let (sine, cosine) = self.y.to_radians().sin_cos();
        let foot = sine.atan2(cosine * closeness(side)).to_degrees().clamp(y, top);
        [y, foot, top].into_iter().map(|latitude| self.distance_to(side, latitude)).fold(f64::INFINITY, f64::min)
    }
}

impl Cell {
    /// No point of a cell on the globe is this many metres from its centre.
    pub const REACH: f64 = 1000.0;

    pub fn of(location: &Location) -> Self {
        let grid = Grid::of(&location.map, CELL_ROWS);
        let row = grid.row_at(location.y);
        Self { map: location.map.clone(), row, column: grid.column_at(row, location.x) }
    }

    /// Reads the name of a cell on the globe.
    pub fn on_globe(name: &str) -> Option<Self> {
        let (row, column) = name.split_once(':')?;
        Some(Self { map: None, row: row.parse().ok()?, column: column.parse().ok()? })
    }

    pub fn name(&self) -> String {
        format!("{}:{}", self.row, self.column)
    }

    pub fn bounds(&self) -> Rectangle {
        Grid::of(&self.map, CELL_ROWS).bounds(self.row, self.column)
    }

    /// To four decimals, which keeps its stored form short.
    pub fn centre(&self) -> Location {
        let (Rectangle { x, y, width, height }, round) = (self.bounds(), |value: f64| (value * 1e4).round() / 1e4);
        Location { map: self.map.clone(), x: round(x + width / 2.0), y: round(y + height / 2.0) }
    }

    pub fn area(&self) -> Area {
        let (Location { map, x, y }, grid) = (self.centre(), Grid::of(&self.map, AREA_ROWS));
        let row = grid.row_at(y);
        Area { map, row, column: grid.column_at(row, x) }
    }
}

impl Area {
    /// Every area that comes within `radius` of `origin`, each with its gap from there.
    pub fn within(origin: &Location, radius: f64) -> Vec<(Self, f64)> {
        let (grid, mut areas) = (Grid::of(&origin.map, AREA_ROWS), Vec::new());
        let reach = if origin.map.is_some() { radius } else { (radius / EARTH_RADIUS).to_degrees() };
        for row in grid.row_at(origin.y - reach)..=grid.row_at(origin.y + reach) {
            let (own, columns) = (grid.column_at(row, origin.x), grid.columns(row));
            let at = |offset: i32| {
                let column = columns.map_or(own + offset, |columns| (own + offset).rem_euclid(columns));
                let gap = origin.gap(grid.bounds(row, column));
                (gap <= radius).then(|| (Self { map: origin.map.clone(), row, column }, gap))
            };
            // Eastwards and then westwards. Around a pole the two would meet.
            let (most, before) = (columns.unwrap_or(i32::MAX), areas.len());
            areas.extend((0..most).map_while(at));
            let taken = (areas.len() - before) as i32;
            areas.extend((1..=most - taken).map_while(|offset| at(-offset)));
        }
        areas
    }

    /// The one cell of an area of a map. None on the globe.
    pub fn only_cell(&self) -> Option<Cell> {
        self.map.is_some().then(|| Cell { map: self.map.clone(), row: self.row, column: self.column })
    }

    pub fn bounds(&self) -> Rectangle {
        Grid::of(&self.map, AREA_ROWS).bounds(self.row, self.column)
    }

    /// For a key's name.
    pub fn name(&self) -> String {
        format!("{}:{}:{}", self.map.as_deref().unwrap_or(GLOBE), self.row, self.column)
    }
}
