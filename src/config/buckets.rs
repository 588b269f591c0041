use serde::Deserialize;

use super::values::List;

/// The studio's rules for the buckets whose names fit a pattern.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct BucketRule {
    /// A name, in which `*` stands for any text.
    pub name: String,
    pub max_capacity: Option<u64>,
    /// Without this, spectators' seats count within `max_capacity`.
    pub max_spectators: Option<u64>,
    /// False forbids rooms with `late_join`.
    pub late_join: Option<bool>,
    #[serde(default)]
    pub enter: Audience,
    #[serde(default)]
    pub create: Audience,
}

/// Who may do something. A user must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Audience {
    /// `false` leaves it to the backend.
    pub players: Option<bool>,
    pub guests: Option<bool>,
    /// Any one of these will do.
    pub groups: List<String>,
    pub min_rating: Option<f64>,
    pub max_rating: Option<f64>,
}
