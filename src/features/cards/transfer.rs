//! Gives an account its guest's card, with any field that this node's settings lack.

use std::collections::BTreeMap;

use super::scripts::{CHANGE, Change, FieldChange};
use crate::{
    config::CardField,
    personal_data::Link,
    protocol::{Result, UserId},
    redis::{PositionalScript, Redis, arguments, replies, script},
};

static READ_CHANGED: PositionalScript<UserId, Vec<ChangedField>> = script!("cards/read_changed");
static UNMARK: PositionalScript<Unmark, ()> = script!("cards/unmark");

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

arguments! {
    pub struct Unmark<'a> {
        pub user: &'a UserId,
        pub guest: &'a UserId,
    }
}

/// By field, how far a card is from a new user's.
pub type CardGains = BTreeMap<String, i64>;

pub async fn gains(redis: &Redis, user: &UserId) -> Result<CardGains> {
    Ok(changed_fields(redis, user).await?.into_iter().map(|field| (field.name, field.value - field.initial)).collect())
}

/// It adds and subtracts, so that nothing is lost that the backend gives the account during the link.
pub async fn add_card(
    redis: &Redis,
    declared: &BTreeMap<String, CardField>,
    link: &Link,
    replaced: &CardGains,
) -> Result<()> {
    let user = &link.account.id;
    let (guests, own) = tokio::try_join!(changed_fields(redis, &link.guest), changed_fields(redis, user))?;
    let amounts = guests.iter().map(|field| (field, field.value - field.initial));
    let mut changes = BTreeMap::new();
    for (field, gain) in amounts.chain(own.iter().filter(|own| replaced.contains_key(&own.name)).map(|own| (own, 0))) {
        let &ChangedField { ref name, initial, min, highest, bits, .. } = field;
        let (min, max) =
            declared.get(name).map_or((min, highest), |field| (min.min(field.min), highest.max(field.max)));
        let add = Some(gain - replaced.get(name).unwrap_or(&0));
        changes.entry(name).or_insert(FieldChange { name, min, max, bits, initial, set: None, add });
    }
    if changes.is_empty() {
        return Ok(());
    }
    // The nonce stops a node that has lost its lease, and comes here after the mark has gone.
    let (changes, guest, nonce) = (changes.into_values().collect(), Some(&link.guest), link.nonce(&["card"]));
    CHANGE.run(redis, &redis.shard(user), &Change { user, changes, saturate: Some(true), guest, nonce }).await.map(drop)
}

pub async fn unmark(redis: &Redis, Link { guest, account, .. }: &Link) -> Result<()> {
    UNMARK.run(redis, &redis.shard(&account.id), &Unmark { user: &account.id, guest }).await
}

async fn changed_fields(redis: &Redis, user: &UserId) -> Result<Vec<ChangedField>> {
    READ_CHANGED.run(redis, &redis.shard(user), user).await
}
