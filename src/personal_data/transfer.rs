//! What features share in order to move a guest's data to the account that the guest has linked.

use crate::{
    config::DAY_MS,
    protocol::{Result, User, UserId},
    redis::IdempotencyKey,
};

/// A guest, and the account that gets their data.
pub struct Link {
    pub guest: UserId,
    pub account: User,
    /// Whether the guest's settings replace those that the account has.
    pub prefers_guest: bool,
}

impl Link {
    /// For a step that must not take effect twice. `step` tells it from the link's other steps.
    pub fn nonce(&self, step: &[&str]) -> Option<IdempotencyKey> {
        Some(IdempotencyKey::new(&[&["link", &*self.guest], step].concat(), DAY_MS))
    }
}

/// Implemented by each feature that stores something of a guest. `app::linking` calls them all.
pub trait Transfer {
    /// Gives the account what the feature holds of the guest. It must be safe to run again. It may take data from the
    /// guest only where one script does both; the rest is erased once the database has the copies.
    fn transfer(&self, link: &Link) -> impl Future<Output = Result<()>> + Send;
}

/// Implemented by each feature whose data is a player's progress. Only the guest's or the account's can stay.
pub trait Progress {
    /// Enough to tell what a user has now from what they gain later.
    type Item;

    /// `user` is one of the link's two.
    fn progress(&self, user: &UserId, link: &Link) -> impl Future<Output = Result<Vec<Self::Item>>> + Send;

    /// Leaves what the user has gained since `items` were read. A node that has lost its lease may repeat this after
    /// the transfer, so it must use [`Link::nonce`].
    fn drop_progress(
        &self,
        user: &UserId,
        items: &[Self::Item],
        link: &Link,
    ) -> impl Future<Output = Result<()>> + Send;
}
