//! Gives an account its guest's scores, also on boards that have left the settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    board::BoardSet,
    register::Register,
    scripts::{BoardScript, OF_USER, OfUser, Rows},
};
use crate::{
    config::Keep,
    personal_data::Link,
    protocol::{Empty, Result, UserId},
    redis::{IdempotencyKey, script},
};

static TRANSFER: BoardScript<TransferScores, Empty> = script!("boards/transfer");
static DROP: BoardScript<DropScores, Empty> = script!("boards/drop");

#[derive(Serialize, Deserialize)]
pub struct HeldScore {
    board: String,
    period: String,
    score: i64,
}

#[derive(Clone, Serialize)]
struct DropScores<'a> {
    user: &'a UserId,
    scores: &'a [HeldScore],
    nonce: Option<IdempotencyKey>,
}

#[derive(Clone, Serialize)]
struct TransferScores<'a> {
    guest: &'a UserId,
    user: &'a UserId,
    name: &'a str,
    keep: &'a BTreeMap<&'a str, Keep>,
}

pub async fn move_scores(register: &Register, boards: &BoardSet, Link { guest, account, .. }: &Link) -> Result<()> {
    let keep = &boards.iter().map(|board| (board.name.as_str(), board.settings.keep())).collect();
    let request = TransferScores { guest, user: &account.id, name: &account.name, keep };
    register.run_on_all(&TRANSFER, request).await.map(drop)
}

pub async fn held_scores(register: &Register, user: &UserId) -> Result<Vec<HeldScore>> {
    let mut scores = Vec::new();
    for (board, Rows { rows }) in register.run_on_all(&OF_USER, OfUser { user }).await? {
        scores.extend(rows.into_iter().map(|row| HeldScore {
            board: board.clone(),
            period: row.period,
            score: row.score,
        }));
    }
    Ok(scores)
}

pub async fn drop_scores(register: &Register, user: &UserId, scores: &[HeldScore], link: &Link) -> Result<()> {
    register.run_on_all(&DROP, DropScores { user, scores, nonce: link.nonce(&["drop scores"]) }).await.map(drop)
}
