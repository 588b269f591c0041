//! Export, erasure and linking of what rewards hold of a user. Each change needs the user's lock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::{
    draws::Pull, mail::Mail, own_events::friend_digest, service::Rewards, tables::AFTER_EVERY_ID, trades::Trade,
};
use crate::{
    database::{Connection, values},
    features::items::{
        ItemTransaction, drop_items, erase_items_until, is_ledger_long, move_items, owns_items, shorten_ledger,
    },
    personal_data::{Erase, Export},
    protocol::{Result, UserId},
    session::Topic,
    write_through::{OutboxJob, enqueue_shared, lock_users},
};

/// With their items, these are a player's progress, of which a link keeps only one side.
const PROGRESS_TABLES: [&str; 3] = ["checkins", "counters", "draw_pulls"];

/// A user's check-ins, quests, purchases, pulls, codes, mail and trades.
#[derive(Default, Serialize, JsonSchema)]
pub struct ExportedRewards {
    checkins: Vec<ExportedCheckin>,
    counters: Vec<ExportedCounter>,
    pulls: Vec<Pull>,
    codes: Vec<ExportedCode>,
    /// Their own, and the mail to everybody that they have claimed.
    mail: Vec<Mail>,
    trades: Vec<Trade>,
}

/// A day on which the user claimed a check-in.
#[derive(Serialize, JsonSchema)]
struct ExportedCheckin {
    checkin: String,
    day: String,
    streak: i64,
}

/// The user's progress in a quest, or their purchases of an offer, in the last period in which they had any.
#[derive(Serialize, JsonSchema)]
struct ExportedCounter {
    /// `quest` or `shop`.
    kind: String,
    name: String,
    period: String,
    count: i64,
    claimed: bool,
}

/// A code that the user has redeemed.
#[derive(Serialize, JsonSchema)]
struct ExportedCode {
    batch: String,
    ts: i64,
}

impl Export for Rewards {
    type Data = ExportedRewards;

    async fn export(&self, user: &UserId) -> Result<ExportedRewards> {
        const CHECKINS: &str = "SELECT checkin, day, streak FROM checkins WHERE user_id = $1 ORDER BY checkin, day";
        const COUNTERS: &str =
            "SELECT kind, name, period, count, is_claimed FROM counters WHERE user_id = $1 ORDER BY kind, name";
        const PULLS: &str = "SELECT draw, number, reward, since_rare, pulled_at FROM draw_pulls \
            WHERE user_id = $1 ORDER BY draw, number";
        const CODES: &str = "SELECT batch_id, claimed_at FROM code_claims WHERE user_id = $1 ORDER BY claimed_at";
        const MAIL: &str = "SELECT mail_id, source, body, reward, created_at, expires_at, claimed_at FROM mail \
            LEFT JOIN claims ON claims.user_id = $1 AND kind = 'mail' AND subject = mail_id \
            WHERE mail.user_id = $1 OR mail.user_id = '' AND claimed_at IS NOT NULL ORDER BY mail_id";

        if self.context.database.is_none() {
            return Ok(ExportedRewards::default());
        }
        let trades = self.read_trades(user, AFTER_EVERY_ID, true, u64::MAX).await?;
        let mut connection = self.context.database()?.connect().await?;
        let checkin = |(checkin, day, streak)| ExportedCheckin { checkin, day, streak };
        let counter = |(kind, name, period, count, claimed): (_, _, _, _, i64)| ExportedCounter {
            kind,
            name,
            period,
            count,
            claimed: claimed != 0,
        };
        let code = |(batch, ts)| ExportedCode { batch, ts };
        Ok(ExportedRewards {
            checkins: connection.fetch(CHECKINS, values![user]).await?.into_iter().map(checkin).collect(),
            counters: connection.fetch(COUNTERS, values![user]).await?.into_iter().map(counter).collect(),
            pulls: connection.fetch(PULLS, values![user]).await?.into_iter().map(Pull::read).collect::<Result<_>>()?,
            codes: connection.fetch(CODES, values![user]).await?.into_iter().map(code).collect(),
            mail: connection.fetch(MAIL, values![user]).await?.into_iter().map(Mail::read).collect::<Result<_>>()?,
            trades,
        })
    }
}

impl Erase for Rewards {
    /// The user's items and ledger go too.
    async fn erase(&self, user: &UserId) -> Result<()> {
        if self.context.database.is_none() {
            return Ok(());
        }
        self.erase_in_steps(EraseInSteps(user.clone(), u64::MAX)).await
    }
}

/// Erases a user, up to a time, whose ledger is too long for the transaction that recorded their erasure.
#[derive(Serialize, Deserialize)]
pub struct EraseInSteps(UserId, u64);

impl OutboxJob for EraseInSteps {
    const KIND: &'static str = "ledger_erasure";
}

impl Rewards {
    pub async fn erase_in_steps(&self, EraseInSteps(user, until_ms): EraseInSteps) -> Result<()> {
        let database = self.context.database()?;
        if is_ledger_long(&mut database.connect().await?, &user, until_ms).await? {
            shorten_ledger(database, &user, until_ms).await?;
        }
        let mut transaction = database.begin().await?;
        lock_users(&mut transaction, &[&user]).await?;
        erase_rewards_until(&mut transaction, &user, until_ms).await?;
        transaction.commit().await
    }
}

/// With the user's items. It spares what a user who has signed up again has got since. A used code stays used.
pub async fn erase_rewards_until(transaction: &mut Connection, user: &UserId, until_ms: u64) -> Result<()> {
    const ERASE: [&str; 7] = [
        "DELETE FROM checkins WHERE user_id = $1 AND claimed_at <= $2",
        "DELETE FROM counters WHERE user_id = $1 AND updated_at <= $2",
        "DELETE FROM draw_pulls WHERE user_id = $1 AND pulled_at <= $2",
        "DELETE FROM claims WHERE user_id = $1 AND claimed_at <= $2",
        "UPDATE code_claims SET user_id = NULL WHERE user_id = $1 AND claimed_at <= $2",
        "DELETE FROM mail WHERE user_id = $1 AND created_at <= $2",
        "DELETE FROM trades WHERE (from_id = $1 OR to_id = $1) AND created_at <= $2",
    ];
    const ERASE_AS_FRIEND: &str = "DELETE FROM claims WHERE kind = 'friend' AND subject = $1 AND claimed_at <= $2";

    if is_ledger_long(transaction, user, until_ms).await? {
        return enqueue_shared(transaction, &EraseInSteps(user.clone(), until_ms)).await;
    }
    erase_items_until(transaction, user, until_ms).await?;
    for statement in ERASE {
        transaction.execute(statement, values![user, until_ms]).await?;
    }
    transaction.execute(ERASE_AS_FRIEND, values![friend_digest(user), until_ms]).await.map(drop)
}

pub async fn owns_progress(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<bool> {
    let queries = PROGRESS_TABLES.map(|table| format!("SELECT user_id FROM {table} WHERE user_id = $1"));
    let any = AssertSqlSafe(queries.join(" UNION ALL ") + " LIMIT 1");
    Ok(owns_items(transaction, user).await? || !transaction.fetch::<(String,)>(any, values![user]).await?.is_empty())
}

pub async fn drop_progress(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<()> {
    const PRIZES: &str = "DELETE FROM mail WHERE user_id = $1 AND source = 'draw'";
    const GIFTS_TO_ALL: &str = "DELETE FROM claims WHERE user_id = $1 \
        AND (kind = 'code' OR kind = 'mail' AND subject IN (SELECT mail_id FROM mail WHERE mail.user_id = ''))";

    // A mailed prize was paid for with the items that go.
    transaction.execute(PRIZES, values![user]).await?;
    // A player who claimed a gift on a new device, before signing in, would otherwise never get it.
    if user.is_guest() {
        transaction.execute(GIFTS_TO_ALL, values![user]).await?;
    }
    for table in PROGRESS_TABLES {
        transaction.execute(AssertSqlSafe(format!("DELETE FROM {table} WHERE user_id = $1")), values![user]).await?;
    }
    drop_items(transaction, user).await
}

/// At most one of the two may have progress. The account gets the mail of both, and cannot claim what either has.
pub async fn move_rewards(transaction: &mut ItemTransaction<'_>, guest: &UserId, account: &UserId) -> Result<()> {
    const COPY_CLAIMS: &str = "INSERT INTO claims (user_id, kind, subject, claimed_at) \
        SELECT $2, kind, subject, claimed_at FROM claims WHERE user_id = $1 ON CONFLICT DO NOTHING";
    const COPY_AS_FRIEND: &str = "INSERT INTO claims (user_id, kind, subject, claimed_at) \
        SELECT user_id, kind, $2, claimed_at FROM claims WHERE kind = 'friend' AND subject = $1 ON CONFLICT DO NOTHING";
    const CANCEL_TRADES: &str = "UPDATE trades SET state = 'cancelled' \
        WHERE (from_id = $1 OR to_id = $1) AND state = 'open' AND expires_at > $2 \
        RETURNING CASE WHEN from_id = $1 THEN to_id ELSE from_id END";

    move_items(transaction, guest, account).await?;
    let mut moved = 0;
    for table in PROGRESS_TABLES.into_iter().chain(["mail", "code_claims"]) {
        let statement = AssertSqlSafe(format!("UPDATE {table} SET user_id = $2 WHERE user_id = $1"));
        moved += transaction.execute(statement, values![guest, account]).await?;
    }
    moved += transaction.execute(COPY_CLAIMS, values![guest, account]).await?;
    transaction.execute("DELETE FROM claims WHERE user_id = $1", values![guest]).await?;
    transaction.execute(COPY_AS_FRIEND, values![friend_digest(guest), friend_digest(account)]).await?;
    if moved > 0 {
        transaction.announce(Some(account), Topic::Mail);
        transaction.announce(Some(account), Topic::Quests);
    }
    let now_ms = transaction.now_ms;
    let partners = transaction.fetch::<(String,)>(CANCEL_TRADES, values![guest, now_ms]).await?;
    for partner in partners.iter().filter_map(|(id,)| id.parse::<UserId>().ok()) {
        transaction.announce(Some(&partner), Topic::Trades);
    }
    Ok(())
}

/// After a merge of two databases that both have a shared code in force, a use of either counts for both.
pub async fn join_shared_codes(transaction: &mut Connection, now_ms: u64) -> Result<()> {
    const COPY: &str = "INSERT INTO claims (user_id, kind, subject, claimed_at) \
        SELECT user_id, kind, other.batch_id, claimed_at FROM code_batches used \
        JOIN code_batches other ON other.lookup = used.lookup AND other.batch_id <> used.batch_id \
        JOIN claims ON kind = 'code' AND subject = used.batch_id \
        WHERE used.withdrawn_at IS NULL AND other.withdrawn_at IS NULL \
        AND COALESCE(used.expires_at, $1) >= $1 AND COALESCE(other.expires_at, $1) >= $1 ON CONFLICT DO NOTHING";
    transaction.execute(COPY, values![now_ms]).await.map(drop)
}
