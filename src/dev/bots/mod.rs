//! `lobbyd dev --bots`: simulated players, who use the socket protocol as any client does.

mod coin_rush;
mod connection;
mod first_visit;
mod guilds;
mod identity;
mod matchmaking;
mod player;
mod rewards;
pub mod words;

use std::{net::SocketAddr, time::Duration};

use anyhow::Result;
use futures::future::join_all;
pub use identity::{ADDRESS, id, is_bot, items, queue_of, starts_as_guest};
pub use rewards::WELCOME_CODE;
use serde_json::{Value, json};

use self::{coin_rush::Piece, connection::Connection, player::Player};
use super::token;
use crate::config::Config;

const RECONNECT_AFTER: Duration = Duration::from_secs(2);

pub async fn play(config: &Config, address: SocketAddr, count: u16) {
    let visit = async |number: u16| -> Result<()> {
        let (id, rating) = (id(number), rand::random_range(1000..2000));
        let identity =
            token::Arguments::of(id.parse().map_err(anyhow::Error::msg)?, &words::name(number), Some(rating));
        let token = token::sign(config, identity)?;
        let mut connection = Connection::open(address, json!({"token": token})).await?;
        first_visit::settle_in(&mut connection, address, number, &token).await?;
        let (piece, location, tried_guilds) = (Piece::anywhere(), Value::Null, Vec::new());
        Player { connection, id, number, rating, crowd: count, gave_up_at: 0, piece, location, tried_guilds }
            .live()
            .await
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
