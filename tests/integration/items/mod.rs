//! Items, their ledger, and the rewards that are built on them.

mod checkins;
mod codes;
mod draws;
pub mod game;
mod grants;
mod ledger;
mod mail;
mod outages;
mod payouts;
mod personal_data;
mod quests;
mod settings;
mod shop;
mod trades;
