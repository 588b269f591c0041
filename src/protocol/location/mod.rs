//! Where a player, a room or a thing is: on the globe, or on one of the game's own maps.

mod grid;
mod point;
mod wire;

pub use grid::{Area, Cell, Rectangle};
pub use point::Location;
pub use wire::{LocationChange, LocationFields};

#[cfg(test)]
mod tests;
