//! `lobbyd dev --bots`: simulated players, who use the socket protocol as any client does.

mod line;
mod player;
mod words;

use std::{net::SocketAddr, time::Duration};

use anyhow::Result;
use futures::future::join_all;

use self::{line::Line, player::Player};
use super::token;
use crate::Config;

/// Starts every bot's id.
const PREFIX: &str = "bot:";
const RECONNECT_AFTER: Duration = Duration::from_secs(2);

pub async fn play(config: &Config, address: SocketAddr, count: u16) {
    let visit = async |number: u16| -> Result<()> {
        let (id, rating) = (format!("{PREFIX}{number}"), rand::random_range(1000..2000));
        let identity = token::Arguments::of(id.parse().map_err(anyhow::Error::msg)?, &words::name(number), rating);
        let line = Line::open(address, &token::sign(config, identity)?).await?;
        Player { line, id, rating, crowd: count }.live().await
    };
    let live = async |number| {
        loop {
            if let Err(error) = visit(number).await {
                tracing::debug!(number, %error, "a bot was disconnected");
            }
            tokio::time::sleep(RECONNECT_AFTER).await;
        }
    };
    join_all((0..count).map(live)).await;
}
