//! Runs the scripts that take the settings.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    scripts::{ADD_ITEM, AddItem, ItemBody, Rules, UserRequest, UserScript},
    types::Notified,
};
use crate::{
    context::Context,
    protocol::{Error, Result, UserId},
    redis::{IdempotencyKey, Redis},
};

#[derive(Clone)]
pub struct Shards {
    pub redis: Arc<Redis>,
    pub rules: Rules,
}

impl Shards {
    pub fn new(context: &Context) -> Self {
        Self { redis: context.redis.clone(), rules: Rules::new(&context.config) }
    }

    pub async fn run<'a, Fields: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &UserScript<'a, Fields, Reply>,
        user: &'a UserId,
        fields: Fields,
    ) -> Result<Reply> {
        script.run(&self.redis, &self.redis.shard(user), &UserRequest { user, rules: self.rules, fields }).await
    }

    /// Puts a notice or an invitation in the user's inbox.
    pub async fn add_item(&self, user: &UserId, item: ItemBody<'_>, nonce: Option<IdempotencyKey>) -> Result<Notified> {
        let sender = match item {
            ItemBody::RoomInvitation { from, .. }
            | ItemBody::PartyInvitation { from, .. }
            | ItemBody::GuildInvitation { from, .. } => Some(&from.id),
            ItemBody::Notice(_) => None,
        };
        let body = serde_json::to_string(&item).map_err(Error::internal)?;
        self.run(&ADD_ITEM, user, AddItem { body, sender, nonce }).await
    }
}
