//! The game's own things on the demo's map.

use anyhow::Result;
use serde_json::json;

use super::api::{Api, if_found};
use crate::dev::island;

/// The id, name, icon, x and y of each.
const PLACES: [(&str, &str, &str, f64, f64); 5] = [
    ("market", "Market", "coin", 560.0, 520.0),
    ("arena", "Arena", "trophy", 870.0, 330.0),
    ("mine", "Gem mine", "gem", 400.0, 250.0),
    ("alchemist", "Alchemist", "potion", 250.0, 560.0),
    ("wreck", "Shipwreck", "chest", 960.0, 700.0),
];

/// Does nothing if the user has turned locations off.
pub async fn put_all(api: &Api) -> Result<()> {
    for (id, name, icon, x, y) in PLACES {
        let place = json!({"location": island::location(x, y), "meta": {"name": name, "icon": icon}});
        if_found(api.put(&["places", id], place).await)?;
    }
    Ok(())
}
