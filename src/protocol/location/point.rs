//! A location, and the distance between two.

use std::fmt;

use serde::{Deserialize, Deserializer};

use crate::protocol::ids::MapName;

/// The Earth's mean radius, in metres.
pub(super) const EARTH_RADIUS: f64 = 6_371_008.8;
/// Stands for the globe where a map's name would be. No map can have this name.
pub(super) const GLOBE: &str = "@";

#[derive(Clone, PartialEq)]
pub struct Location {
    /// None on the globe, where `x` is the longitude and `y` the latitude, in degrees.
    pub map: Option<MapName>,
    pub x: f64,
    pub y: f64,
}

/// Leaves the coordinates out, so that no log can get them.
impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Location")
    }
}

impl Location {
    /// In metres along the Earth's surface, or in the map's units. Infinite between two maps.
    pub fn distance(&self, other: &Self) -> f64 {
        if self.map == other.map { self.distance_to(other.x, other.y) } else { f64::INFINITY }
    }

    /// To a point of the same map.
    pub(super) fn distance_to(&self, x: f64, y: f64) -> f64 {
        if self.map.is_some() {
            return (x - self.x).hypot(y - self.y);
        }
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let narrowing = self.y.to_radians().cos() * y.to_radians().cos();
        2.0 * EARTH_RADIUS * (haversine(y - self.y) + narrowing * haversine(x - self.x)).sqrt().min(1.0).asin()
    }

    /// A distance from here as clients get it: whole metres on the globe.
    pub fn rounded(&self, distance: f64) -> f64 {
        if self.map.is_some() { distance } else { distance.round() }
    }

    /// Three words, as Redis stores it: the map or `@`, then x and y.
    pub fn to_stored(&self) -> String {
        format!("{} {} {}", self.map.as_deref().unwrap_or(GLOBE), self.x, self.y)
    }

    /// Takes the three words of [`Self::to_stored`].
    pub fn from_stored<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let map = match words.next()? {
            GLOBE => None,
            name => Some(name.parse().ok()?),
        };
        Some(Self { map, x: words.next()?.parse().ok()?, y: words.next()?.parse().ok()? })
    }

    /// For `#[serde(deserialize_with)]` on a field that holds the stored form.
    pub fn stored<'de, D: Deserializer<'de>, T: From<Self>>(input: D) -> Result<Option<T>, D::Error> {
        Ok(Self::from_stored(&mut String::deserialize(input)?.split(' ')).map(T::from))
    }
}
