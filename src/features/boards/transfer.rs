//! Gives an account its guest's scores, also on boards that have left the settings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    board::BoardSet,
    register::Register,
    scripts::{BoardScript, OF_USER, OfUser, REMOVE, Remove},
};
use crate::{
    config::Keep,
    personal_data::Link,
    protocol::{Empty, Result, UserId},
    redis::script,
};

static TRANSFER: BoardScript<TransferScores, Empty> = script!("boards/transfer");

#[derive(Clone, Serialize)]
struct TransferScores<'a> {
    guest: &'a UserId,
    user: &'a UserId,
    name: &'a str,
    keep: &'a BTreeMap<&'a str, Keep>,
}

pub async fn move_scores(register: &Register, boards: &BoardSet, Link { guest, account, .. }: &Link) -> Result<()> {
    let keep = &boards.iter().map(|board| (board.name.as_str(), board.settings.keep)).collect();
    let request = TransferScores { guest, user: &account.id, name: &account.name, keep };
    register.run_on_all(&TRANSFER, request).await.map(drop)
}

pub async fn has_scores(register: &Register, user: &UserId) -> Result<bool> {
    Ok(register.run_on_all(&OF_USER, OfUser { user }).await?.iter().any(|(_, found)| !found.rows.is_empty()))
}

pub async fn drop_scores(register: &Register, user: &UserId, link: &Link) -> Result<()> {
    let nonce = link.nonce(&["drop scores"]);
    register.run_on_all(&REMOVE, Remove { user, within: None, nonce: nonce.as_ref() }).await.map(drop)
}
