//! Which locations the settings in `[nearby]` allow.

use super::settings::Nearby;
use crate::protocol::{Code, Error, ErrorReason, Location, Result};

impl Nearby {
    pub(crate) fn off() -> Error {
        Code::NotFound.because("locations are off: set nearby.enabled").reason(ErrorReason::FeatureOff)
    }

    /// Refuses a location while the feature is off, or on a map that the game does not have.
    pub(crate) fn check(&self, location: Option<&Location>) -> Result<()> {
        match location {
            Some(_) if !self.enabled => Err(Self::off()),
            Some(Location { map: Some(map), .. }) if !self.maps.is_empty() && !self.maps.contains(map) => {
                Err(Error::invalid_field("location", "location: its map is not one of nearby.maps"))
            }
            _ => Ok(()),
        }
    }
}
