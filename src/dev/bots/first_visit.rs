//! What a bot does once: it saves its favourite map, which the demo shows on its card.

use std::net::SocketAddr;

use anyhow::Result;
use serde_json::json;

use super::{connection::Connection, identity::starts_as_guest, words};

const FAVOURITE: &str = "favourite";

/// `account` is logged in with `token`. Some bots save as a guest, and then link that account.
pub async fn settle_in(account: &mut Connection, address: SocketAddr, number: u16, token: &str) -> Result<()> {
    if account.ask("save.get", json!({"key": FAVOURITE})).await?["version"] != 0 {
        return Ok(());
    }
    let save = json!({"key": FAVOURITE, "value": {"map": words::MAPS.deal()}, "public": true});
    if !starts_as_guest(number) {
        return account.ask("save.put", save).await.map(drop);
    }
    let mut guest = Connection::open(address, json!({"guest": words::name(number)})).await?;
    guest.ask("save.put", save).await?;
    guest.ask("account.link", json!({"token": token, "keep": "token"})).await.map(drop)
}
