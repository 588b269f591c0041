//! Mail with a reward. Mail to everybody is one row, and each player's claim of it is another.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    claims::{ClaimKind, claim},
    pruning::KEPT_MS,
    service::{Rewarded, Rewards, already_claimed, check_expiry},
    tables::{AFTER_EVERY_ID, MAIL, from_json, to_json},
};
use crate::{
    config::Amounts,
    database::{sortable_id, values},
    features::{
        accounts::Links,
        items::{GivenAmounts, Grant, ItemTransaction, Source},
        offline::{MissedKind, note_in_transaction},
    },
    protocol::{
        Code, Empty, Error, ErrorReason, Paging, RecordId, Result, User, UserId,
        input::{ChatText, Int, MAX_SAFE_INTEGER, blank_is_none},
    },
    redis::IdempotencyKey,
    session::Topic,
    write_through::unless_repeat,
};

const LIST: &str = "SELECT mail_id, source, body, reward, created_at, expires_at, claimed_at FROM mail \
    LEFT JOIN claims ON claims.user_id = $1 AND kind = 'mail' AND subject = mail_id \
    WHERE mail.user_id IN ($1, '') AND mail_id < $2 AND (expires_at IS NULL OR expires_at > $3) \
    AND (claimed_at IS NULL OR claimed_at > $4) ORDER BY mail_id DESC LIMIT $5";
const REWARD: &str = "SELECT reward FROM mail \
    WHERE mail_id = $1 AND user_id IN ($2, '') AND (expires_at IS NULL OR expires_at > $3)";
const END_OWN: &str =
    "UPDATE mail SET expires_at = $3 WHERE mail_id = $1 AND user_id = $2 AND (expires_at IS NULL OR expires_at > $3)";
const WITHDRAW: &str =
    "UPDATE mail SET expires_at = $2 WHERE mail_id = $1 AND (expires_at IS NULL OR expires_at > $2) RETURNING user_id";

/// Mail from the backend. Give `user` or `everyone`.
#[derive(Deserialize, JsonSchema)]
pub struct NewMail {
    #[serde(default, deserialize_with = "blank_is_none")]
    user: Option<UserId>,
    /// True sends it to every player, and to those who sign up before it expires.
    everyone: Option<bool>,
    text: ChatText,
    /// Amounts by item: at most 100 items.
    reward: Option<GivenAmounts>,
    /// When it leaves the mailbox, claimed or not, in Unix milliseconds. By default it waits to be claimed.
    expires: Option<Int<0, MAX_SAFE_INTEGER>>,
}

/// Mail that has been sent.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MailSent {
    /// Its id.
    mail: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct OfMail {
    /// The mail's `id`.
    mail: RecordId,
}

/// One mail in a player's mailbox.
#[derive(Serialize, JsonSchema)]
pub struct Mail {
    id: String,
    /// `backend`, or `match`, `season` or `draw` for a reward that found the player's inventory full.
    source: Source,
    /// Unless it is the backend's, this names the draw, the match or the board's period, as in
    /// `season:weekly:week-2027-03-22`.
    text: String,
    /// Empty if it has none.
    reward: Amounts,
    claimed: bool,
    /// When it was sent, in Unix milliseconds.
    ts: u64,
    /// When it leaves the mailbox. Null if it waits to be claimed.
    expires: Option<u64>,
}

/// A page of mail.
#[derive(Serialize, JsonSchema)]
pub struct MailPage {
    /// Newest first.
    mail: Vec<Mail>,
    /// Null at the end.
    next: Option<String>,
}

/// The columns of [`LIST`].
pub(super) type MailRow = (String, String, String, String, i64, Option<i64>, Option<i64>);

impl Mail {
    pub(super) fn read((id, source, text, reward, ts, expires, claimed_at): MailRow) -> Result<Self> {
        let (source, reward) = (source.parse().map_err(Error::internal)?, from_json(&reward)?);
        let (claimed, expires) = (claimed_at.is_some(), expires.map(|expires| expires as u64));
        Ok(Self { id, source, text, reward, claimed, ts: ts as u64, expires })
    }
}

impl Rewards {
    pub async fn send_mail(&self, new: NewMail, key: Option<IdempotencyKey>) -> Result<MailSent> {
        self.items.check_on()?;
        let user = match (&new.user, new.everyone == Some(true)) {
            (Some(user), false) => Links::new(&self.context).current_id(user).await?,
            (None, true) => User::server().id,
            _ => return Err(Error::invalid_field("user", "user: give either this or `everyone: true`")),
        };
        let mut transaction = unless_repeat!(self.items.begin(&user, &[], key).await?);
        let (GivenAmounts(reward), expires) = (new.reward.unwrap_or_default(), new.expires.map(|Int(time)| time));
        self.items.check_amounts("reward", &reward)?;
        check_expiry(expires, transaction.now_ms)?;
        let mail = post(&mut transaction, &user, Source::Backend, &new.text, &reward, expires).await?;
        note_in_transaction(&self.context, &mut transaction, &user, MissedKind::Mail, None, &mail).await?;
        transaction.commit(MailSent { mail }).await
    }

    /// With the backend's id, which is empty, it lists the mail to everybody.
    pub async fn mail(&self, user: &UserId, paging: Paging) -> Result<MailPage> {
        let (before, now_ms) = (paging.cursor.as_deref().unwrap_or(AFTER_EVERY_ID), self.now_ms());
        let range = values![user, before, now_ms, now_ms.saturating_sub(KEPT_MS), paging.size() as u64 + 1];
        let rows = self.items.database()?.fetch(LIST, range).await?;
        let (mail, next) =
            paging.cut(rows.into_iter().map(Mail::read).collect::<Result<_>>()?, |mail: &Mail| mail.id.clone());
        Ok(MailPage { mail, next })
    }

    pub async fn claim_mail(&self, player: &UserId, of: OfMail, nonce: Option<IdempotencyKey>) -> Result<Rewarded> {
        let mut transaction = unless_repeat!(self.begin(player, nonce).await?);
        let (id, now_ms) = (&*of.mail, transaction.now_ms);
        let found = transaction.fetch::<(String,)>(REWARD, values![id, player, now_ms]).await?.pop();
        let reward = from_json(&found.ok_or_else(no_such_mail)?.0)?;
        if !claim(&mut transaction, player, ClaimKind::Mail, id).await? {
            return Err(already_claimed("you have claimed this mail"));
        }
        transaction.grant(Grant::new(player, Source::Mail, id).gain(&reward)).await?;
        transaction.execute(END_OWN, values![id, player, now_ms + KEPT_MS]).await?;
        transaction.announce(Some(player), Topic::Mail);
        transaction.commit(Rewarded { reward }).await
    }

    /// Those who have claimed it keep its reward.
    pub async fn withdraw_mail(&self, id: &RecordId, key: Option<IdempotencyKey>) -> Result<Empty> {
        let mut transaction = unless_repeat!(self.items.begin(&User::server().id, &[], key).await?);
        let now_ms = transaction.now_ms;
        let found = transaction.fetch::<(String,)>(WITHDRAW, values![&**id, now_ms]).await?.pop();
        let recipient = found.ok_or_else(no_such_mail)?.0.parse::<UserId>().ok();
        transaction.announce(recipient.as_ref(), Topic::Mail);
        transaction.commit(Empty {}).await
    }
}

/// Gives the mail's id. To the backend's id, it goes to everybody.
pub(super) async fn post(
    transaction: &mut ItemTransaction<'_>,
    user: &UserId,
    source: Source,
    text: &str,
    reward: &Amounts,
    expires: Option<u64>,
) -> Result<String> {
    let (id, now_ms) = (sortable_id(transaction.now_ms), transaction.now_ms);
    transaction
        .upsert(&MAIL, &[values![&id, user, <&str>::from(source), to_json(reward), now_ms, expires, text]])
        .await?;
    transaction.announce(Some(user).filter(|user| !user.is_empty()), Topic::Mail);
    Ok(id)
}

fn no_such_mail() -> Error {
    Code::NotFound.because("mail: there is no such mail, or it has expired").reason(ErrorReason::NoSuchMail)
}
