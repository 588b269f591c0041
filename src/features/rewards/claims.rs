//! What may count only once.

use super::tables::CLAIMS;
use crate::{
    database::values,
    protocol::{Result, UserId},
    write_through::Transaction,
};

/// Its name is stored.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum ClaimKind {
    /// A shared code, by the id of its batch.
    Code,
    Mail,
    /// A board's period.
    Season,
    /// A digest of the friend's id.
    Friend,
    /// A match's grants, for all of its players.
    Match,
    /// The events of a match, or of new friends, for all whom they concern.
    Progress,
}

/// Records the claim. False if it has been made before.
pub(super) async fn claim(
    transaction: &mut Transaction<'_>,
    user: &UserId,
    kind: ClaimKind,
    subject: &str,
) -> Result<bool> {
    let row = values![user, <&str>::from(kind), subject, transaction.now_ms];
    Ok(transaction.insert_new(&CLAIMS, &[row]).await? == 1)
}
