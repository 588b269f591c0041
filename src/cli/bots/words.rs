//! What bots are called, and what they say.

use rand::seq::IndexedRandom;

/// The demo's.
pub const BUCKETS: &[&str] = &["casual", "casual", "ranked"];
pub const MAPS: &[&str] = &["Harbour", "Dunes", "Glacier", "Foundry"];
pub const ROOMS: &[&str] = &[
    "Newcomers welcome",
    "One more round",
    "No snipers",
    "Night shift",
    "Warm-up",
    "Capture the lighthouse",
    "Strictly for fun",
    "Best of three",
    "Lunch break",
    "Bring a shield",
    "Last one standing",
    "Slow and steady",
];
pub const IN_PUBLIC: &[&str] = &[
    "Anyone up for Harbour?",
    "gg, that was close",
    "Need one more for doubles",
    "Glacier is so slippery",
    "Who keeps hiding behind the crane?",
    "Back in five",
    "Finally won on Dunes!",
    "Any tips for Foundry?",
    "Just one more, I promise",
    "Good evening, all",
    "That last round was wild",
    "Rematch, anyone?",
];
pub const IN_A_ROOM: &[&str] =
    &["Hi all", "Ready when you are", "I'll take the left side", "glhf", "One moment", "Let's go!"];
pub const IN_PRIVATE: &[&str] =
    &["Hello! I'm only a bot, but I do listen.", "Invite me and I'll join your room.", "Send me a friend request!"];

const NAMES: [&str; 20] = [
    "Ember", "Quill", "Nimbus", "Juniper", "Rook", "Pixel", "Marlin", "Sable", "Tundra", "Wren", "Comet", "Basalt",
    "Fable", "Lynx", "Moss", "Orbit", "Pepper", "Saffron", "Thistle", "Vesper",
];

pub fn name(number: u16) -> String {
    let number = usize::from(number);
    match (NAMES[number % NAMES.len()], number / NAMES.len()) {
        (name, 0) => format!("{name} (bot)"),
        (name, lap) => format!("{name} {} (bot)", lap + 1),
    }
}

pub fn any<T: Copy + Default>(choices: &[T]) -> T {
    choices.choose(&mut rand::rng()).copied().unwrap_or_default()
}
