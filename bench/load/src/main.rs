//! Load for lobbyd and its peers. Everything runs on one thread, and results are lines of JSON.

mod chat;
mod client;
mod colyseus;
mod costs;
mod delays;
mod list;
mod mix;
mod orders;
mod relay;
mod socket;
mod storm;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Command {
    /// A crowd in channels. Orders: `trial RATE SECONDS`, `replay COUNT`
    Chat(chat::Settings),
    /// Matches whose players send moves to one another. Orders: `trial RATE SECONDS ROOMS`, `sharing-trial` alike
    Relay(relay::Settings),
    /// Watchers of a bucket whose seats change. Orders: `trial RATE SECONDS`, `quiet-trial RATE SECONDS`
    List(list::Settings),
    /// A crowd that drops, misses messages and resumes at once
    Storm(storm::Settings),
    /// Builds up a deployment and repeats single ops in it, as ordered
    Costs(costs::Settings),
    /// Players who log in, browse, fill rooms, chat and reconnect; for sizing a deployment
    Mix(mix::Settings),
    /// The players of `mix`, as ordered. Orders: `players COUNT`, `play SECONDS`
    Game(mix::Rules),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let run = async {
        match Command::parse() {
            Command::Chat(settings) => chat::run(settings),
            Command::Relay(settings) => relay::run(settings).await,
            Command::List(settings) => list::run(settings).await,
            Command::Storm(settings) => storm::run(settings).await,
            Command::Costs(settings) => costs::run(settings).await,
            Command::Mix(settings) => mix::run(settings).await,
            Command::Game(rules) => mix::obey(rules).await,
        }
    };
    tokio::task::LocalSet::new().run_until(run).await
}
