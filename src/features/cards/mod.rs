//! Player cards: small numbers, such as a level and coins, that the backend keeps for each user.

mod scripts;
mod stored_fields;
mod tables;
mod transfer;
mod types;

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;
pub use tables::{UNNAMED_CARDS, tables, unnamed_key};
use tokio::sync::OnceCell;
pub use transfer::CardGains;
pub use types::{CardChanges, PlayerCard, PlayerCards};

use self::{
    scripts::{CHANGE, Change, FieldChange, READ},
    stored_fields::StoredFields,
    types::Amount,
};
use crate::{
    config::CardField,
    context::Context,
    features::accounts::Links,
    personal_data::{Export, Link},
    protocol::{Error, Lookup, Result, UserId},
    redis::{Batcher, IdempotencyKey, Redis},
    runtime::retry_forever,
};

pub struct Cards {
    redis: Arc<Redis>,
    fields: BTreeMap<String, CardField>,
    reads: Batcher<UserId, BTreeMap<String, i64>>,
    stored: OnceCell<StoredFields>,
    links: Links,
}

impl Cards {
    pub fn new(context: &Context) -> Self {
        let Context { config, redis, .. } = context;
        let (fields, reads) = (config.cards.clone(), Batcher::new(redis, &READ));
        let stored = OnceCell::new_with(fields.is_empty().then(StoredFields::default));
        Self { redis: redis.clone(), fields, reads, stored, links: Links::new(context) }
    }

    /// The cards of several users, as `viewer` may see them.
    pub async fn get(&self, viewer: &UserId, lookup: Lookup) -> Result<PlayerCards> {
        let read = async |user: UserId| {
            let PlayerCard(mut values) = self.card(&user).await?;
            values.retain(|name, _| user == *viewer || self.fields.get(name).is_some_and(|field| !field.private));
            Result::<_>::Ok((user.to_string(), PlayerCard(values)))
        };
        let cards = try_join_all(lookup.users()?.into_iter().map(read)).await?;
        Lookup::if_it_fits(PlayerCards { cards: cards.into_iter().collect() }, "cards")
    }

    /// One user's card, with its private fields.
    pub async fn card(&self, user: &UserId) -> Result<PlayerCard> {
        if self.fields.is_empty() {
            return Ok(PlayerCard(BTreeMap::new()));
        }
        self.declared(&self.reads.run(&self.redis.shard(user), user).await?).await
    }

    pub async fn change(
        &self,
        user: &UserId,
        request: CardChanges,
        nonce: Option<IdempotencyKey>,
    ) -> Result<PlayerCard> {
        let CardChanges { set, add, saturate } = request;
        if set.is_none() && add.is_none() {
            return Err(Error::invalid_field("set", "set: a change needs set or add"));
        }
        let (stored, mut changes) = (self.stored().await?, BTreeMap::new());
        for (verb, amounts) in [("set", set), ("add", add)] {
            for (name, amount) in amounts.unwrap_or_default().0 {
                let unknown = || Error::invalid_field(verb, format!("{verb}: cards have no field `{name:.64}`"));
                let (name, field) = self.fields.get_key_value(&name).ok_or_else(unknown)?;
                let Some(Amount(amount)) = amount else { continue };
                let (min, max, bits, initial) = (field.min, field.max, field.bits(), stored.initial(name, field));
                let change = FieldChange { name, min, max, bits, initial, set: None, add: None };
                let change = changes.entry(name).or_insert(change);
                if verb == "set" { change.set = Some(amount) } else { change.add = Some(amount) }
            }
        }
        if changes.is_empty() {
            return self.card(&self.links.current_id(user).await?).await;
        }
        let user = &self.links.id_for_write(user, &nonce, &self.redis.shard(user)).await?;
        let request = Change { user, changes: changes.into_values().collect(), saturate, guest: None, nonce };
        let digits = CHANGE.run(&self.redis, &self.redis.shard(user), &request).await?;
        let parse = |(name, digits): (String, String)| Ok((name, digits.parse().map_err(Error::internal)?));
        self.declared(&digits.into_iter().map(parse).collect::<Result<_>>()?).await
    }

    /// Fails if the settings leave out stored values. It waits for Redis for as long as that takes, and writes nothing.
    pub async fn check_stored(&self) -> anyhow::Result<()> {
        retry_forever(|| self.stored()).await.check(&self.fields)
    }

    pub fn is_checked(&self) -> bool {
        self.stored.get().is_some_and(|stored| stored.check(&self.fields).is_ok())
    }

    async fn stored(&self) -> Result<&StoredFields> {
        self.stored.get_or_try_init(|| StoredFields::read(&self.redis)).await
    }

    /// A card with exactly the fields of the settings.
    async fn declared(&self, values: &BTreeMap<String, i64>) -> Result<PlayerCard> {
        let stored = self.stored().await?;
        let value = |(name, field): (&String, &CardField)| {
            (name.clone(), values.get(name).copied().unwrap_or_else(|| stored.initial(name, field)))
        };
        Ok(PlayerCard(self.fields.iter().map(value).collect()))
    }
}

impl Export for Cards {
    type Data = PlayerCard;

    /// Includes any field that has since been taken out of the settings.
    async fn export(&self, user: &UserId) -> Result<PlayerCard> {
        let mut stored = self.reads.run(&self.redis.shard(user), user).await?;
        let PlayerCard(mut values) = self.declared(&stored).await?;
        values.append(&mut stored);
        Ok(PlayerCard(values))
    }
}

/// A link. Unlike other features' data, a card is dropped and transferred in one step, which must run only once.
impl Cards {
    pub async fn gains(&self, user: &UserId) -> Result<CardGains> {
        transfer::gains(&self.redis, user).await
    }

    /// Gives the account its guest's gains in place of `replaced`. A repeat changes nothing until `end_transfer`.
    pub async fn transfer(&self, link: &Link, replaced: &CardGains) -> Result<()> {
        transfer::add_card(&self.redis, &self.fields, link, replaced).await
    }

    pub async fn end_transfer(&self, link: &Link) -> Result<()> {
        transfer::unmark(&self.redis, link).await
    }
}
