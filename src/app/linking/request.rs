//! `account.link`: checks the token, commits the link, and waits until the guest's data has moved.

use super::{
    features::has_progress,
    types::{LinkRequest, Linked, MoveGuest},
};
use crate::{
    app::features::Features,
    context::Context,
    features::{
        accounts::{LinkSide, LinkStage, StoredLink},
        saves::{drop_saves, move_saves, owns_saves},
    },
    personal_data::Link,
    protocol::{Code, Error, ErrorReason, Result},
    redis::Quota,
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

/// The guest's own row makes a repeat harmless, so this needs no nonce.
pub async fn link_account(
    context: &Context,
    features: &Features,
    session: &Session,
    LinkRequest { token, keep }: LinkRequest,
) -> Result<Linked> {
    let (accounts, caller) = (&features.accounts, session.user.current());
    context.database()?;
    session.begin_link_request();
    context.quotas.take(&ATTEMPTS, &caller.id).await?;
    if !caller.id.is_guest() {
        // A client that missed the reply logs in with the token, and asks again.
        let is_repeat = accounts.identify(&token).await?.user.id == caller.id;
        if is_repeat && !accounts.links.guests_of(&caller.id).await?.is_empty() {
            return Ok(Linked { user: caller });
        }
        return Err(Code::Forbidden.because("only a guest can link an account").reason(ErrorReason::NotAGuest));
    }

    let user = accounts.check_link_token(&token, &caller.name).await?;
    let (guest, account) = (&caller.id, &user.id);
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
        let link = Link { guest: guest.clone(), account: user.clone(), prefers_guest: false };
        if commit(context, features, &link, &links, keep).await? {
            session.mark_linked();
        }
    }
}

/// False if another link of the guest or the account has been committed since `known` was read.
async fn commit(
    context: &Context,
    features: &Features,
    link: &Link,
    known: &[StoredLink],
    keep: Option<LinkSide>,
) -> Result<bool> {
    let (guest, account) = (&link.guest, &link.account.id);
    // Outside the transaction, so that a slow Redis holds up no other writer.
    let in_redis = tokio::try_join!(has_progress(features, guest, link), has_progress(features, account, link))?;
    let Begun::First(mut transaction) = features.write_through.begin::<()>(guest, &[account], None).await? else {
        return Ok(false);
    };
    if StoredLink::involving(&mut transaction, guest, account).await? != known {
        return Ok(false);
    }
    let both_have_progress = (in_redis.0 || owns_saves(&mut transaction, guest).await?)
        && (in_redis.1 || owns_saves(&mut transaction, account).await?);
    let kept = both_have_progress.then(|| keep.ok_or_else(must_choose)).transpose()?;
    if let Some(side) = kept {
        drop_saves(&mut transaction, if side == LinkSide::Guest { account } else { guest }).await?;
    }
    move_saves(&mut transaction, guest, account).await?;

    let (stage, linked_ms) = (if kept.is_some() { LinkStage::Chosen } else { LinkStage::Cleared }, transaction.now_ms);
    StoredLink { guest: guest.clone(), account: account.clone(), kept, stage, linked_ms }.add(&mut transaction).await?;
    // Under neither user's id, because an erasure would cancel the job and then wait for it.
    let owner = format!("link:{guest}").parse().map_err(Error::internal)?;
    transaction.enqueue(&owner, &MoveGuest { guest: guest.clone(), name: link.account.name.to_string() }).await?;
    transaction.commit(()).await?;
    context.metrics.links.get_or_create(&[("kept", kept.map_or("all", Into::into))]).inc();
    Ok(true)
}

fn must_choose() -> Error {
    let cause = "keep: both the guest and the account have progress; say whose stays, \"guest\" or \"token\"";
    Code::Conflict.because(cause).reason(ErrorReason::BothHaveProgress).field("keep")
}

fn linked_elsewhere() -> Error {
    Code::Conflict.because("this guest has linked another account").reason(ErrorReason::GuestLinked)
}
