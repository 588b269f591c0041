//! How bots are told from people, and what bots and their backend read in a room.

use serde_json::Value;

/// Starts every bot's id.
const PREFIX: &str = "bot:";
/// Of the stand-in backend's game server. None runs, so the address leads nowhere.
pub const ADDRESS: &str = "bots.invalid:7777";
/// The `meta.game` of the demo's rooms and the bots' own.
pub const GAME: &str = "coin-rush";

pub fn id(number: u16) -> String {
    format!("{PREFIX}{number}")
}

/// Such a bot is given no level or points, so that its account has no progress when it links.
pub fn starts_as_guest(number: u16) -> bool {
    number % 10 == 9
}

pub fn is_bot(id: &Value) -> bool {
    id.as_str().is_some_and(|id| id.starts_with(PREFIX))
}

/// Whether a person is connected to this room or party, if only to watch.
pub fn has_visitor(group: &Value) -> bool {
    let mut seated = items(&group["members"]).iter().chain(items(&group["spectators"]));
    seated.any(|member| member["connected"] == true && !is_bot(&member["id"]))
}

/// Bots keep their moves out of any other game, such as one that a developer is trying.
pub fn is_for_coin_rush(room: &Value) -> bool {
    room["meta"]["game"] == GAME
}

pub fn is_playing_coin_rush(room: &Value) -> bool {
    room["relay"] == true && is_for_coin_rush(room)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The queue that made this room, if one did.
pub fn queue_of(room: &Value) -> Option<&str> {
    room["bucket"].as_str()?.strip_prefix("queue:")
}
