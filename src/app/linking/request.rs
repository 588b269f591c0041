//! `account.link`: checks the token, commits the link, and waits until the guest's data has moved.

use super::{
    features::progress,
    types::{HeldProgress, LinkRequest, Linked, MoveGuest},
};
use crate::{
    app::features::Features,
    context::Context,
    features::{
        accounts::{LinkSide, LinkStage, StoredLink},
        guilds::{are_in_different_guilds, move_membership},
        items::ItemTransaction,
        rewards,
        rooms::move_matches,
        saves::{drop_saves, move_saves, owns_saves},
    },
    personal_data::Link,
    protocol::{Code, Error, ErrorReason, Request, Result, UserId},
    redis::{IdempotencyKey, Quota},
    session::Session,
    write_through::Begun,
};

/// An erasure of the account goes through each of its guests.
const MAX_GUESTS_PER_ACCOUNT: usize = 100;

const ATTEMPTS: Quota = Quota {
    name: "links",
    limit: 60,
    window_ms: 60_000,
    reason: ErrorReason::TooManyRequests,
    exceeded: "you have tried to link too often in the last minute",
};

/// What stays the same over one request's attempts to commit.
struct Attempt {
    link: Link,
    keep: Option<LinkSide>,
    /// Under the account's id, which is who repeats the request after a lost reply.
    key: Option<IdempotencyKey>,
    began_ms: u64,
}

pub async fn link_account(
    context: &Context,
    features: &Features,
    session: &Session,
    request: &Request<'_>,
    LinkRequest { token, keep }: LinkRequest,
) -> Result<Linked> {
    let (accounts, caller) = (&features.accounts, session.user.current());
    let began_ms = context.redis.now_ms();
    context.database()?;
    session.begin_link_request();
    context.quotas.take(&ATTEMPTS, &caller.id).await?;
    if !caller.id.is_guest() {
        // A client that missed the reply logs in with the token, and asks again.
        if let Some(linked) = features.write_through.recall(&IdempotencyKey::of_request(&caller.id, request)?).await? {
            return accounts.links.guests_of(&caller.id).await.map(|_| linked);
        }
        return Err(Code::Forbidden.because("only a guest can link an account").reason(ErrorReason::NotAGuest));
    }

    let user = accounts.check_link_token(&token, &caller.name).await?;
    let (guest, account) = (&caller.id, &user.id);
    let link = Link { guest: guest.clone(), account: user.clone(), prefers_guest: false };
    let mut attempt = Attempt { link, keep, key: IdempotencyKey::of_request(account, request)?, began_ms };
    loop {
        // What the account owns is known only once its other guests' data has moved.
        let links = accounts.links.when_done(guest, account).await?;
        if let Some(own) = links.iter().find(|link| link.guest == *guest) {
            session.mark_linked();
            return if own.account == *account { Ok(Linked { user }) } else { Err(linked_elsewhere()) };
        } else if links.len() >= MAX_GUESTS_PER_ACCOUNT {
            let full = format!("token: at most {MAX_GUESTS_PER_ACCOUNT} guests can link one account");
            return Err(Code::Forbidden.because(full).reason(ErrorReason::TooManyLinks));
        }
        if commit(context, features, &mut attempt, &links).await? {
            session.mark_linked();
        }
    }
}

/// False if another link of the guest or the account has been committed since `known` was read.
async fn commit(context: &Context, features: &Features, attempt: &mut Attempt, known: &[StoredLink]) -> Result<bool> {
    let Attempt { link, keep, key, began_ms } = attempt;
    let (guest, account) = (&link.guest, &link.account.id);
    // Outside the transaction, so that a slow Redis holds up no other writer.
    let (guests, own) = tokio::try_join!(progress(features, guest, link), progress(features, account, link))?;
    let Begun::First(transaction) = features.write_through.begin::<Linked>(account, &[guest], key.clone()).await?
    else {
        // If it was this guest who used the nonce, the next attempt finds their row.
        *key = None;
        return Ok(false);
    };
    let mut transaction = features.items.within(transaction);
    if StoredLink::involving(&mut transaction, guest, account).await? != known {
        return Ok(false);
    }
    for user in [guest, account] {
        transaction.check_not_erased_since(user, *began_ms).await?;
    }
    let both_have_progress = (!guests.is_empty() || has_stored_progress(&mut transaction, guest).await?)
        && (!own.is_empty() || has_stored_progress(&mut transaction, account).await?);
    if keep.is_none() && are_in_different_guilds(&mut transaction, guest, account).await? {
        return Err(must_choose());
    }
    let kept = both_have_progress.then(|| keep.ok_or_else(must_choose)).transpose()?;
    if let Some(side) = kept {
        let loser = if side == LinkSide::Guest { account } else { guest };
        drop_saves(&mut transaction, loser).await?;
        rewards::drop_progress(&mut transaction, loser).await?;
    }
    move_saves(&mut transaction, guest, account).await?;
    rewards::move_rewards(&mut transaction, guest, account).await?;
    move_matches(&mut transaction, guest, account).await?;
    move_membership(&mut transaction, guest, account, *keep == Some(LinkSide::Guest)).await?;

    let (stage, linked_ms) = (if kept.is_some() { LinkStage::Chosen } else { LinkStage::Cleared }, transaction.now_ms);
    StoredLink { guest: guest.clone(), account: account.clone(), kept, stage, linked_ms }.add(&mut transaction).await?;
    // Under neither user's id, because an erasure would cancel the job and then wait for it.
    let owner = format!("link:{guest}").parse().map_err(Error::internal)?;
    let replaced = if kept == Some(LinkSide::Guest) { own } else { HeldProgress::default() };
    transaction
        .enqueue(&owner, &MoveGuest { guest: guest.clone(), name: link.account.name.to_string(), replaced })
        .await?;
    transaction.commit(Linked { user: link.account.clone() }).await?;
    context.metrics.links.get_or_create(&[("kept", kept.map_or("all", Into::into))]).inc();
    Ok(true)
}

async fn has_stored_progress(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<bool> {
    Ok(owns_saves(transaction, user).await? || rewards::owns_progress(transaction, user).await?)
}

fn must_choose() -> Error {
    let cause = "keep: both the guest and the account have progress; say whose stays, \"guest\" or \"token\"";
    Code::Conflict.because(cause).reason(ErrorReason::BothHaveProgress).field("keep")
}

fn linked_elsewhere() -> Error {
    Code::Conflict.because("this guest has linked another account").reason(ErrorReason::GuestLinked)
}
