//! Blocking a user, which the blocker's room and party must hear of.

use crate::{
    features::{
        accounts::Links,
        seats::Seating,
        social::{Social, Target},
    },
    protocol::{Empty, Result},
    redis::IdempotencyKey,
    session::Session,
};

pub async fn block(
    links: &Links,
    social: &Social,
    seating: &Seating,
    session: &Session,
    target: Target,
    nonce: Option<IdempotencyKey>,
) -> Result<Empty> {
    let current = links.current_id(&target.user).await?;
    let is_linked_guest = current != target.user;
    social.blocks.add(session, Target { user: current }, nonce).await?;
    // Their earlier messages have the guest's id.
    if is_linked_guest {
        social.blocks.add(session, target, None).await?;
    }
    // A seat notes that its user blocks nobody, so that joins can skip the check. The refresh clears that note before
    // the user is told that the block holds.
    if session.room().is_some() {
        seating.rooms().refresh(&session.user.id).await?;
    }
    if let Some(parties) = seating.parties().filter(|_| session.party().is_some()) {
        parties.refresh(&session.user.id).await?;
    }
    Ok(Empty {})
}
