//! What lobbyd does, one folder for each feature. `tests/layers.rs` says which may use which.

pub mod accounts;
pub mod activity;
pub mod boards;
pub mod cards;
pub mod chat;
pub mod filter;
pub mod items;
pub mod lobby;
pub mod matchmaking;
pub mod moderation;
pub mod nodes;
pub mod parties;
pub mod player_results;
pub mod presence;
pub mod profiles;
pub mod ratings;
pub mod relay;
pub mod rewards;
pub mod rooms;
pub mod sanctions;
pub mod saves;
pub mod schedule;
pub mod seats;
pub mod servers;
pub mod shared_state;
pub mod social;
