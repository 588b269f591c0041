//! The webhook event of a link.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    features::accounts::LinkSide,
    protocol::UserId,
    webhooks::{EventData, EventType, EventTypes, Storage},
};

pub(super) const USER_LINKED: EventType =
    EventType { name: "user.linked", storage: Storage::Job, is_result: true, expiry: None };

/// The data of `user.linked`: a guest has signed in to an account, which has what the guest owned.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UserLinked {
    /// The account's id.
    pub(super) user: UserId,
    /// The id that the player had as a guest.
    pub(super) guest: UserId,
    /// Whose progress stayed. Null unless both had some.
    pub(super) kept: Option<LinkSide>,
}

impl EventData for UserLinked {
    fn subject(&self) -> [String; 2] {
        [self.guest.to_string(), String::new()]
    }
}

pub(super) fn register(types: &mut EventTypes) {
    types.register::<UserLinked>(USER_LINKED);
}
