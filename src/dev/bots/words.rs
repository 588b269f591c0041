//! What bots are called, and what they say.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::seq::IndexedRandom;

/// The demo's.
pub const BUCKETS: &[&str] = &["casual", "casual", "casual", "ranked"];
pub static MAPS: Deck = Deck::of(&["Harbour", "Dunes", "Glacier", "Foundry"]);
pub static ROOMS: Deck = Deck::of(&[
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
    "Hold the bridge",
    "Sandstorm league",
    "Early birds",
    "No mercy",
    "Mages only",
    "Practice makes perfect",
    "King of the hill",
    "After work",
]);
pub static IN_PUBLIC: Deck = Deck::of(&[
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
    "Count me in",
    "Is the ranger any good now?",
    "Only if you can aim",
    "Two wins from 1600",
    "The sunset on Harbour never gets old",
    "Blue team, you were brilliant",
    "First day here. Where do I start?",
    "Press Quick join, we're friendly",
    "I fell off the same ledge twice",
    "Mage and knight is the best pair",
    "Making a room, come along",
    "Nice shot, whoever that was",
]);
pub static IN_A_ROOM: Deck =
    Deck::of(&["Hi all", "Ready when you are", "I'll take the left side", "glhf", "One moment", "Let's go!"]);
pub static IN_A_PARTY: Deck = Deck::of(&["Thanks for having me", "Lead the way!", "Queue up when you like"]);
pub static IN_A_GUILD: Deck = Deck::of(&[
    "Who is up for a round?",
    "We are climbing the ranking",
    "Join my room, there is a seat free",
    "Guild night on Friday?",
    "I need a partner for doubles",
    "Good games today, everyone",
    "Has anyone found the shipwreck?",
]);
pub static TO_A_NEWCOMER: Deck =
    Deck::of(&["Welcome to the guild!", "Welcome aboard!", "Welcome! Make yourself at home"]);
pub static IN_PRIVATE: Deck = Deck::of(&[
    "Hello! I'm only a bot, but I do listen.",
    "Invite me and I'll join your room or your party.",
    "Send me a friend request!",
]);

const NAMES: [&str; 20] = [
    "Ember", "Quill", "Nimbus", "Juniper", "Rook", "Pixel", "Marlin", "Sable", "Tundra", "Wren", "Comet", "Basalt",
    "Fable", "Lynx", "Moss", "Orbit", "Pepper", "Saffron", "Thistle", "Vesper",
];

/// Dealt in turn to all bots, so that no card comes again while it is still on a visitor's screen.
pub struct Deck {
    cards: &'static [&'static str],
    dealt: AtomicUsize,
}

impl Deck {
    const fn of(cards: &'static [&'static str]) -> Self {
        Self { cards, dealt: AtomicUsize::new(0) }
    }

    pub fn deal(&self) -> &'static str {
        self.cards[self.dealt.fetch_add(1, Ordering::Relaxed) % self.cards.len()]
    }
}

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
