//! What only `lobbyd dev` runs: a private Redis, bots, and stand-ins for a game's backend and identity provider.

mod backend;
mod bots;
mod island;
mod private_redis;
mod run;
mod secrets;
mod sign_in;
pub mod token;

pub use backend::SETTINGS as BOT_SETTINGS;
#[cfg(test)]
pub use private_redis::PrivateRedis;
pub use run::run;
