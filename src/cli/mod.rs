//! The command line.

mod backup;
mod check;
mod detach;
mod runtime;

use std::{io::Write, net::SocketAddr, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use crate::{
    config::{Config, Secret},
    dev::{self, token},
    gateway::bind,
    telemetry,
};

/// A WebSocket lobby and chat gateway for games, on Redis.
#[derive(Parser)]
#[command(version, after_help = "Any setting can be given in the environment, as in LOBBYD_CHAT__HISTORY_LEN=500.")]
struct Arguments {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a node with a private Redis, guests and the demo
    Dev {
        /// [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
        /// Simulated players, who make rooms, chat and queue, with a backend that scores their matches
        #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=500))]
        bots: u16,
    },
    /// Run one production node
    Serve {
        /// [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
        /// [default: redis://127.0.0.1:6379]
        #[arg(long, value_name = "URL")]
        redis_url: Option<Secret>,
    },
    /// Test the settings, this machine, Redis and the database for production, and say what to change
    Check {
        /// [default: redis://127.0.0.1:6379]
        #[arg(long, value_name = "URL")]
        redis_url: Option<Secret>,
    },
    /// Copy the database to one file, while nodes run
    Backup {
        /// Where to write it, or - for standard output
        file: PathBuf,
    },
    /// Bring a backup into an empty database, or merge it into one that has players
    Restore {
        /// What `backup` wrote, from either engine
        file: PathBuf,
        #[command(flatten)]
        options: crate::backup::Options,
    },
    /// Make Redis forget its database, to go on without one or to replace one that is lost
    Detach {
        /// [default: redis://127.0.0.1:6379]
        #[arg(long, value_name = "URL")]
        redis_url: Option<Secret>,
    },
    /// Print a JWT signed with auth.jwt_secret, or else with the secret that `dev` made
    Token(token::Arguments),
    /// Print the JSON Schema of every op and event
    Schema,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match runtime::start().context("cannot start threads").and_then(|runtime| runtime.block_on(run(arguments))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Arguments { config, command }: Arguments) -> Result<()> {
    let defaults = if matches!(command, Command::Dev { bots: 1.., .. }) { dev::BOT_SETTINGS } else { &[] };
    let mut config = Config::load_over(defaults, config.as_deref())?;
    telemetry::start_logging(&config.log)?;
    match command {
        Command::Dev { listen, bots } => {
            let (listener, stop) = (bind(listen.unwrap_or(config.http.listen))?, stop_signal()?);
            dev::run(config, listener, bots, stop).await
        }
        Command::Serve { listen, redis_url } => {
            config.redis.url = redis_url.unwrap_or(config.redis.url);
            let (listener, stop) = (bind(listen.unwrap_or(config.http.listen))?, stop_signal()?);
            crate::server::serve(config, listener, stop).await
        }
        Command::Check { redis_url } => {
            config.redis.url = redis_url.unwrap_or(config.redis.url);
            check::run(&config).await
        }
        Command::Backup { file } => backup::back_up(&config, &file, stop_signal()?).await,
        Command::Restore { file, options } => backup::restore(&config, &file, &options, stop_signal()?).await,
        Command::Detach { redis_url } => {
            config.redis.url = redis_url.unwrap_or(config.redis.url);
            detach::run(config).await
        }
        Command::Token(arguments) => token::sign(&config, arguments).map(|token| println!("{token}")),
        Command::Schema => Ok(writeln!(std::io::stdout(), "{:#}", crate::gateway::schema::schema())?),
    }
}

/// Completes at SIGTERM or Ctrl-C. A second Ctrl-C skips the drain.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tokio::spawn(async move {
            interrupt.recv().await;
            std::process::exit(130)
        });
    })
}
