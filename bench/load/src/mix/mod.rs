//! A game's traffic: players log in, watch the list, fill rooms, chat there and in the world, drop and resume.

mod player;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    path::PathBuf,
    rc::Rc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use futures::future::join_all;
use serde_json::{Map, Value, json};
use tokio::{task::spawn_local, time::Instant};

use self::player::Player;
use crate::{client::eventually, delays::Delays};

#[derive(clap::Args)]
pub struct Settings {
    /// Such as wss://lobby.example/ws; with several, each connection goes to any one
    #[arg(required = true)]
    urls: Vec<String>,
    #[arg(long, default_value_t = 1000)]
    players: usize,
    /// Players arrive during the first quarter of this time
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// The mean time between one player's actions
    #[arg(long, default_value_t = 3000)]
    think_ms: u64,
    /// Messages in the world channel, from all players together
    #[arg(long, default_value_t = 10.0)]
    world_per_second: f64,
    /// The bucket, and the public channel, to use; by default a random name keeps the run apart from real players
    #[arg(long)]
    name: Option<String>,
    /// A JWT on each line, one for each player; without it they are guests, within `limits.guests_per_minute`
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
}

/// What all players share.
struct Game {
    settings: Settings,
    name: String,
    ends: Instant,
    /// By op, and `delivery` for messages.
    delays: RefCell<BTreeMap<&'static str, Delays>>,
    last_in_world: Cell<u64>,
    /// Messages that were missing, doubled or out of order.
    faults: Cell<u64>,
}

pub async fn run(settings: Settings) -> Result<()> {
    let credentials: Vec<Value> = match &settings.tokens {
        Some(file) => {
            let tokens = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
            tokens.split_whitespace().take(settings.players).map(|token| json!({"token": token})).collect()
        }
        None => (0..settings.players).map(|number| json!({"guest": format!("player{number}")})).collect(),
    };
    ensure!(credentials.len() == settings.players, "--tokens has fewer lines than there are players");
    let name = settings.name.clone().unwrap_or_else(|| format!("load-{}", fastrand::u32(..)));
    let ends = Instant::now() + Duration::from_secs(settings.seconds);
    let (delays, last_in_world, faults) = Default::default();
    let game = Rc::new(Game { settings, name, ends, delays, last_in_world, faults });

    let plays = credentials.into_iter().map(|credentials| spawn_local(Player::play(game.clone(), credentials)));
    let (mut players, mut failures) = (Vec::new(), BTreeMap::<String, u64>::new());
    for outcome in join_all(plays).await {
        match outcome? {
            Ok(player) => players.push(player),
            Err(error) => *failures.entry(error.to_string()).or_default() += 1,
        }
    }
    let caught_up = eventually(|| players.iter().all(Player::has_caught_up)).await;
    let complete = caught_up && failures.is_empty() && game.faults.get() == 0;
    let summary = |delays: &Delays| json!({"count": delays.count, "p50_ms": delays.percentile_ms(0.5), "p99_ms": delays.percentile_ms(0.99)});
    let ops: Map<_, _> = game.delays.borrow().iter().map(|(op, delays)| (op.to_string(), summary(delays))).collect();
    println!(
        "{}",
        json!({"complete": complete, "failures": failures, "out_of_sequence": game.faults.get(), "ops": ops})
    );
    ensure!(complete, "players failed, or messages did not arrive");
    Ok(())
}
