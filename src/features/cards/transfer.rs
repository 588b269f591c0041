//! Gives an account its guest's card, with any field that this node's settings lack.

use std::collections::BTreeMap;

use serde::Serialize;

use super::scripts::{CHANGE, Change, FieldChange};
use crate::{
    config::CardField,
    personal_data::Link,
    protocol::{Empty, Result, UserId},
    redis::{IdempotencyKey, PositionalScript, Redis, Script, replies, script},
};

static READ_CHANGED: PositionalScript<UserId, Vec<ChangedField>> = script!("cards/read_changed");
static CLEAR: Script<Clear, Empty> = script!("cards/clear");

replies! {
    /// A user's value, and how their shard stores the field.
    pub struct ChangedField {
        pub name: String,
        pub value: i64,
        pub initial: i64,
        pub min: i64,
        pub highest: i64,
        pub bits: u32,
    }
}

#[derive(Serialize)]
struct Clear<'a> {
    user: &'a UserId,
    nonce: Option<IdempotencyKey>,
}

/// The guest's gains are added, so that nothing is lost that the backend gives the account during the link.
pub async fn copy_card(redis: &Redis, declared: &BTreeMap<String, CardField>, link: &Link) -> Result<()> {
    let user = &link.account.id;
    let (guests, own) = tokio::try_join!(changed_fields(redis, &link.guest), changed_fields(redis, user))?;
    // After Redis has been loaded from the database, it has an earlier attempt's values but not its nonce.
    let is_copied = |field: &ChangedField| own.iter().any(|own| own.name == field.name && own.value == field.value);
    let mut changes = Vec::new();
    for field in guests.iter().filter(|field| !is_copied(field)) {
        let &ChangedField { ref name, value, initial, min, highest, bits } = field;
        let (min, max) =
            declared.get(name).map_or((min, highest), |field| (min.min(field.min), highest.max(field.max)));
        changes.push(FieldChange { name, min, max, bits, initial, set: None, add: Some(value - initial) });
    }
    if changes.is_empty() {
        return Ok(());
    }
    let request = Change { user, changes, saturate: Some(true), nonce: link.nonce(&["card"]) };
    CHANGE.run(redis, &redis.shard(user), &request).await.map(drop)
}

pub async fn changed_fields(redis: &Redis, user: &UserId) -> Result<Vec<ChangedField>> {
    READ_CHANGED.run(redis, &redis.shard(user), user).await
}

pub async fn drop_card(redis: &Redis, user: &UserId, link: &Link) -> Result<()> {
    CLEAR.run(redis, &redis.shard(user), &Clear { user, nonce: link.nonce(&["drop card"]) }).await.map(drop)
}
