//! A WebSocket lobby and chat gateway for games, on Redis.
//!
//! Most users want the `lobbyd` binary. To run a node inside another program, pass a [`Config`] to [`serve`].

mod api;
mod app;
mod auth;
mod backup;
pub mod cli;
mod clock;
mod config;
mod context;
mod database;
mod delivery;
mod dev;
mod features;
mod gateway;
mod http_client;
mod jobs;
mod pages;
mod personal_data;
mod protocol;
mod recorder;
mod redis;
mod runtime;
mod server;
mod session;
mod telemetry;
mod tls;
mod webhooks;
mod write_through;

pub use config::Config;
pub use server::serve;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
