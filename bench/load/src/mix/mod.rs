//! A game's traffic: players log in, watch the list, fill rooms, chat there and in the world, drop and resume.

mod game;
mod player;

use std::{path::PathBuf, rc::Rc, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::{
    task::spawn_local,
    time::{Instant, sleep_until},
};

pub use self::game::Rules;
use self::{game::Game, player::Player};
use crate::{client::eventually, orders};

const AT_ONCE: usize = 64;

#[derive(clap::Args)]
pub struct Settings {
    #[command(flatten)]
    rules: Rules,
    #[arg(long, default_value_t = 1000)]
    players: usize,
    /// How long they play, once all have arrived
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// A JWT on each line, one for each player; without it they are guests, within `limits.guests_per_minute`
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
}

pub async fn run(Settings { rules, players, seconds, tokens }: Settings) -> Result<()> {
    let credentials: Vec<Value> = match &tokens {
        Some(file) => {
            let tokens = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
            tokens.split_whitespace().take(players).map(|token| json!({"token": token})).collect()
        }
        None => (0..players).map(guest).collect(),
    };
    ensure!(credentials.len() == players, "--tokens has fewer lines than there are players");
    let mut crowd = Crowd::new(rules);
    crowd.admit(credentials).await;
    let mut report = crowd.game.report();
    if report["complete"] == true {
        crowd.play(Duration::from_secs(seconds)).await?;
        report = crowd.game.report();
    }
    println!("{report}");
    ensure!(report["complete"] == true, "players failed, or messages did not arrive");
    Ok(())
}

/// Between orders the players stay connected, and do nothing.
pub async fn obey(rules: Rules) -> Result<()> {
    let (mut crowd, mut orders) = (Crowd::new(rules), orders::read_in_background());
    while let Some(order) = orders.recv().await.transpose()? {
        match &*order.verb {
            "players" => crowd.resize(order.number(0)? as usize).await,
            "play" => crowd.play(Duration::try_from_secs_f64(order.number(0)?)?).await?,
            other => bail!("there is no order {other}"),
        }
        println!("{}", crowd.game.report());
    }
    Ok(())
}

fn guest(number: usize) -> Value {
    json!({"guest": format!("player{number}")})
}

/// A player whose request fails is gone.
struct Crowd {
    game: Rc<Game>,
    players: Vec<Player>,
}

impl Crowd {
    fn new(rules: Rules) -> Self {
        Self { game: Rc::new(Game::new(rules)), players: Vec::new() }
    }

    async fn admit(&mut self, credentials: Vec<Value>) {
        let arrivals = stream::iter(credentials).map(|credentials| Player::arrive(&self.game, credentials));
        let outcomes = arrivals.buffer_unordered(AT_ONCE).collect::<Vec<_>>().await;
        outcomes.into_iter().for_each(|outcome| self.keep(outcome));
    }

    async fn resize(&mut self, count: usize) {
        let surplus = self.players.split_off(count.min(self.players.len()));
        let depart =
            async |player: Player| player.depart().await.unwrap_or_else(|error| self.game.record_failure(error));
        stream::iter(surplus).for_each_concurrent(AT_ONCE, depart).await;
        self.admit((self.players.len()..count).map(guest).collect()).await;
    }

    async fn play(&mut self, time: Duration) -> Result<()> {
        self.game.players.set(self.players.len());
        let ends = Instant::now() + time;
        let plays: Vec<_> = self.players.drain(..).map(|player| spawn_local(player.play(ends))).collect();
        for play in plays {
            self.keep(play.await?);
        }
        sleep_until(ends).await;
        if !eventually(|| self.players.iter().all(Player::has_caught_up)).await {
            self.game.record_failure(anyhow!("a message in the world channel did not arrive"));
        }
        Ok(())
    }

    fn keep(&mut self, outcome: Result<Player>) {
        match outcome {
            Ok(player) => self.players.push(player),
            Err(error) => self.game.record_failure(error),
        }
    }
}
