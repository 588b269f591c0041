//! What a player tells a queue about themselves.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use super::{
    ids::{RegionName, RoleName},
    input::{Object, optional_list},
};

pub const MAX_ROLES: usize = 8;
pub const MAX_REGIONS: usize = 32;
pub const MAX_LATENCY_MS: u32 = 60_000;

/// The roles that a player will play, and how far they are from each region.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Preferences {
    /// The roles that the player will play, first choice first. Without any, they play whichever is needed.
    #[serde(default, deserialize_with = "roles", skip_serializing_if = "Option::is_none")]
    pub roles: Option<Vec<RoleName>>,
    /// The round trip to each region, in milliseconds. The player is never matched in a region that is left out or
    /// null. Without any, every region will do.
    #[serde(default, deserialize_with = "latency", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, Option<f64>>>")]
    pub latency: Option<BTreeMap<RegionName, u32>>,
}

fn roles<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<RoleName>>, D::Error> {
    let Some(given) = optional_list::<_, RoleName>(input)? else { return Ok(None) };
    if given.len() > MAX_ROLES {
        return Err(D::Error::custom(format!("at most {MAX_ROLES} roles")));
    }
    let is_first = |(index, role): &(usize, &RoleName)| !given[..*index].contains(role);
    Ok(Some(given.iter().enumerate().filter(is_first).map(|(_, role)| role.clone()).collect()))
}

/// A measured time has a fraction, and one that could not be measured is null.
fn latency<'de, D: Deserializer<'de>>(input: D) -> Result<Option<BTreeMap<RegionName, u32>>, D::Error> {
    let Some(Object(given)) = Option::<Object<BTreeMap<RegionName, Option<f64>>>>::deserialize(input)? else {
        return Ok(None);
    };
    if given.len() > MAX_REGIONS {
        return Err(D::Error::custom(format!("at most {MAX_REGIONS} regions")));
    } else if !given.is_empty() && given.values().all(Option::is_none) {
        return Err(D::Error::custom("has a time for no region"));
    }
    let round = |(region, ms): (RegionName, f64)| {
        if (0.0..=f64::from(MAX_LATENCY_MS)).contains(&ms) {
            Ok((region, ms.round() as u32))
        } else {
            Err(D::Error::custom(format!("must be from 0 to {MAX_LATENCY_MS} (in {region})")))
        }
    };
    given.into_iter().filter_map(|(region, ms)| Some((region, ms?))).map(round).collect::<Result<_, _>>().map(Some)
}
