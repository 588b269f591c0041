//! Guilds that players run themselves.

mod backend;
mod boards;
mod chat;
pub mod game;
mod membership;
mod outages;
mod personal_data;
mod races;
mod rooms;
mod roster;
mod succession;
