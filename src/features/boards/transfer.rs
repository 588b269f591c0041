//! Gives an account its guest's scores, also on boards that have left the settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    board_set::BoardSet,
    register::Register,
    scripts::{BoardScript, OF_USER, OfUser, Row, UserScript},
};
use crate::{
    config::{Keep, board_table},
    features::sanctions::BanReading,
    personal_data::Link,
    protocol::{Empty, Result, UserId},
    redis::{IdempotencyKey, script},
};

const DROPS_PER_CALL: usize = 50;

static TRANSFER: UserScript<TransferScores> = script!("boards/transfer");
static DROP: BoardScript<DropScores, Empty> = script!("boards/drop");

#[derive(Serialize, Deserialize)]
pub struct HeldScore {
    board: String,
    period: String,
    score: i64,
}

#[derive(Serialize)]
struct DropScores<'a> {
    user: &'a UserId,
    scores: &'a [&'a HeldScore],
    nonce: Option<IdempotencyKey>,
}

#[derive(Clone, Serialize)]
struct TransferScores<'a> {
    guest: &'a UserId,
    user: &'a UserId,
    name: &'a str,
    keep: &'a BTreeMap<&'a str, Keep>,
    ban: BanReading,
}

/// `ban` is the account's.
pub async fn move_scores(boards: &BoardSet, Link { guest, account, .. }: &Link, ban: BanReading) -> Result<()> {
    let keep = &boards.tables().map(|board| (board.name.as_str(), board.settings.keep())).collect();
    let request = TransferScores { guest, user: &account.id, name: &account.name, keep, ban };
    boards.register.visit_entries(&TRANSFER, request).await.map(drop)
}

pub async fn held_scores(register: &Register, user: &UserId) -> Result<Vec<HeldScore>> {
    let rows = register.visit_entries(&OF_USER, OfUser { user }).await?;
    Ok(rows.into_iter().map(|Row { board, period, score, .. }| HeldScore { board, period, score }).collect())
}

pub async fn drop_scores(register: &Register, user: &UserId, scores: &[HeldScore], link: &Link) -> Result<()> {
    for table in register.all().await? {
        let own = Vec::from_iter(scores.iter().filter(|score| board_table(&score.board) == table.name));
        for (index, scores) in own.chunks(DROPS_PER_CALL).enumerate() {
            // The first call has the nonce that older versions gave their only call.
            let step = if index == 0 { "drop scores".into() } else { format!("drop scores {index}") };
            table.run(&DROP, DropScores { user, scores, nonce: link.nonce(&[&step]) }).await?;
        }
    }
    Ok(())
}
