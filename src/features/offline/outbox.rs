//! Counts mail and trades, which are stored in the database.

use serde::{Deserialize, Serialize};

use super::{
    scripts::{ADD, Add},
    types::{MissedEntry, MissedKind},
};
use crate::{
    config::DAY_MS,
    context::Context,
    protocol::{Empty, Result, UserId},
    redis::IdempotencyKey,
    write_through::{OutboxJob, Transaction},
};

/// A transaction's time is a node's estimate of Redis's. A player who left just before it must still count as offline.
const CLOCK_SLACK_MS: u64 = 1000;

#[derive(Serialize, Deserialize)]
pub(super) struct CountMissed {
    user: UserId,
    entry: MissedEntry,
    /// The id of the mail or the trade.
    subject: String,
    time: u64,
}

impl OutboxJob for CountMissed {
    const KIND: &'static str = "count_missed";
}

/// Has the mail or the trade with the id `subject` counted after the commit, if `user` is offline.
pub async fn note_in_transaction(
    context: &Context,
    transaction: &mut Transaction<'_>,
    user: &UserId,
    kind: MissedKind,
    sender: Option<&UserId>,
    subject: &str,
) -> Result<()> {
    // Mail to everybody has the backend's id, which is empty.
    if !context.config.offline.enabled || user.is_empty() {
        return Ok(());
    }
    let entry = MissedEntry { kind, sender: sender.cloned(), count: 1 };
    let job = CountMissed { user: user.clone(), entry, subject: subject.into(), time: transaction.now_ms };
    transaction.enqueue(user, &job).await
}

impl CountMissed {
    pub(super) async fn run(self, Context { config, redis, .. }: Context) -> Result<()> {
        let request = Add {
            user: &self.user,
            entry: &self.entry,
            window_ms: config.offline.window_ms,
            time: self.time + CLOCK_SLACK_MS,
            nonce: Some(IdempotencyKey::new(&[Self::KIND, &self.user, &self.subject], DAY_MS)),
        };
        ADD.run(&redis, &redis.shard(&self.user), &request).await.map(|Empty {}| ())
    }
}
