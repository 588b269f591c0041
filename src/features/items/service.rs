//! The ops and routes of items, and the start of every transaction that grants some.

use std::{collections::HashMap, sync::Arc};

use futures::future::try_join_all;
use serde::de::DeserializeOwned;

use super::{
    announcements::{Announce, Announcer},
    flows,
    grant_queue::{GrantQueue, GrantRequest},
    ledger::{read_inventory, read_page},
    sender,
    transaction::{ItemTransaction, item_named},
    types::{Catalog, CatalogItem, Flows, Inventory, ItemChanges, LedgerPage},
};
use crate::{
    config::{self, Amounts, DAY_MS},
    context::Context,
    database::Database,
    features::accounts::{Links, StoredLink, mark_guest_as_owner, moving},
    protocol::{Code, Error, ErrorReason, Paging, Result, UserId},
    redis::{IdempotencyKey, Quota},
    session::Sessions,
    write_through::{Begun, OutboxHandlers, Transaction, WriteThrough},
};

pub struct Items {
    pub(super) context: Context,
    write_through: Arc<WriteThrough>,
    grants: GrantQueue,
    requests: Quota,
}

impl Items {
    pub fn start(context: &Context, sessions: &Arc<Sessions>, write_through: &Arc<WriteThrough>) -> Arc<Self> {
        let Context { config, database, .. } = context;
        if database.is_some() {
            sender::start(context, sessions);
        }
        context.spawn_item_worker("item_flows", flows::keep_summing);
        let requests = Quota {
            name: "rewards",
            limit: config.rewards.requests_per_minute.unwrap_or(20 * config.limits.requests_per_second),
            window_ms: 60_000,
            reason: ErrorReason::TooManyRequests,
            exceeded: "you have made too many requests about items and rewards in the last minute",
        };
        let (write_through, grants) = (write_through.clone(), GrantQueue::start(context, write_through));
        Arc::new(Self { context: context.clone(), write_through, grants, requests })
    }

    pub fn register_jobs(&self, outbox: &mut OutboxHandlers) {
        outbox.on(Announcer::new(&self.context.redis), |announcer, job: Announce| announcer.announce(job));
    }

    /// Refuses every op and route of items and rewards until the settings have an item and a database.
    pub fn check_on(&self) -> Result<()> {
        if self.context.has_items() {
            return Ok(());
        }
        let off = Code::NotFound.because("this needs items and a database: set database.url, and add [items.<name>]");
        Err(off.reason(ErrorReason::FeatureOff))
    }

    pub fn database(&self) -> Result<&Arc<Database>> {
        self.check_on()?;
        self.context.database()
    }

    /// Counts one of the player's requests against their limit.
    pub async fn admit(&self, player: &UserId) -> Result<()> {
        self.database()?;
        self.context.quotas.take(&self.requests, player).await
    }

    pub fn item(&self, name: &str) -> Result<config::Item> {
        item_named(&self.context.game.get().items, name).copied()
    }

    /// Refuses amounts, in the request's `field`, that no inventory could take.
    pub fn check_amounts(&self, field: &str, amounts: &Amounts) -> Result<()> {
        self.check_on()?;
        for (name, amount) in amounts {
            let max = self.item(name).map_err(|unknown| unknown.field(field))?.max;
            if *amount > max {
                return Err(Error::invalid_field(field, format!("{field}: a player can hold at most {max} of {name}")));
            }
        }
        Ok(())
    }

    pub fn catalog(&self, paging: Paging) -> Result<Catalog> {
        self.check_on()?;
        let game = self.context.game.get();
        let later = game.items.iter().filter(|(name, _)| name.as_str() > paging.after());
        let items =
            later.map(|(name, item)| CatalogItem { item: name.clone(), max: item.max, tradable: item.tradable });
        let (items, next) = paging.cut(items.take(paging.size() + 1).collect(), |item| item.item.clone());
        Ok(Catalog { items, next })
    }

    /// Without the items that have left the settings.
    pub async fn own_inventory(&self, player: &UserId) -> Result<Inventory> {
        self.admit(player).await?;
        let mut inventory = self.inventory(player).await?;
        let game = self.context.game.get();
        inventory.items.retain(|name, _| game.items.contains_key(name));
        Ok(inventory)
    }

    pub async fn inventory(&self, user: &UserId) -> Result<Inventory> {
        read_inventory(&mut self.database()?.connect().await?, user).await
    }

    pub async fn ledger(&self, user: &UserId, paging: Paging) -> Result<LedgerPage> {
        read_page(&mut self.database()?.connect().await?, user, paging).await
    }

    /// Of today, and the days before it.
    pub async fn flows(&self, item: &str, days: u64) -> Result<Flows> {
        let today = self.context.redis.now_ms() / DAY_MS;
        flows::read(self.database()?, item, (today + 1).saturating_sub(days)).await
    }

    /// The backend's grant.
    pub async fn grant(&self, user: &UserId, changes: ItemChanges, key: Option<IdempotencyKey>) -> Result<Inventory> {
        let began_ms = self.context.redis.now_ms();
        self.database()?;
        let user = Links::new(&self.context).current_id(user).await?;
        mark_guest_as_owner(&self.context.redis, &user).await?;
        self.grants.grant(GrantRequest { user, changes, key, began_ms }).await
    }

    /// Begins a request's change to `user`, and to `others`.
    pub async fn begin<Answer: DeserializeOwned>(
        &self,
        user: &UserId,
        others: &[&UserId],
        key: Option<IdempotencyKey>,
    ) -> Result<Begun<ItemTransaction<'_>, Answer>> {
        let (began_ms, users) = (self.context.redis.now_ms(), [others, &[user]].concat());
        self.database()?;
        self.mark_owners(&users).await?;
        let mut transaction = match self.write_through.begin(user, others, key).await? {
            Begun::First(transaction) => self.within(transaction),
            Begun::Repeat(answer) => return Ok(Begun::Repeat(answer)),
        };
        // The backend, whose id is empty, owns what is for everybody.
        for user in users.into_iter().filter(|user| !user.is_empty()) {
            transaction.check_not_erased_since(user, began_ms).await?;
            StoredLink::check_none_of(&mut transaction, user).await?;
        }
        Ok(Begun::First(transaction))
    }

    /// Begins a change to many users, for something that happened at `since_ms`. It also gives the id under which to
    /// change each: their own, or for a linked guest the account's. A user who has been erased since has none.
    pub async fn begin_for_all(
        &self,
        users: &[&UserId],
        since_ms: u64,
    ) -> Result<(ItemTransaction<'_>, HashMap<UserId, UserId>)> {
        let accounts = StoredLink::accounts_of(&mut self.database()?.connect().await?, users).await?;
        let owners: Vec<_> = users.iter().map(|user| accounts.get(*user).unwrap_or(user)).collect();
        self.mark_owners(&owners).await?;
        let mut transaction = self.within(self.write_through.begin_for_all(&owners).await?);
        if !StoredLink::accounts_of(&mut transaction, &owners).await?.is_empty() {
            return Err(moving());
        }
        let erased_at = transaction.erasure_times(&owners).await?;
        let living = users.iter().zip(owners).filter(|(_, owner)| erased_at.get(*owner) < Some(&since_ms));
        Ok((transaction, living.map(|(user, owner)| ((*user).clone(), owner.clone())).collect()))
    }

    /// Lets a transaction that has begun grant items.
    pub fn within<'a>(&'a self, transaction: Transaction<'a>) -> ItemTransaction<'a> {
        ItemTransaction::new(&self.context, transaction)
    }

    /// For a refusal from before the transaction. If the first request succeeded, its repeat must not read as refused.
    pub async fn unless_repeated<Answer: DeserializeOwned>(
        &self,
        refusal: Error,
        key: &Option<IdempotencyKey>,
    ) -> Result<Answer> {
        if refusal.is_uncertain() || !self.context.has_items() {
            return Err(refusal);
        }
        self.write_through.recall(key).await?.ok_or(refusal)
    }

    async fn mark_owners(&self, users: &[&UserId]) -> Result<()> {
        let marks: Vec<_> = users.iter().map(|user| mark_guest_as_owner(&self.context.redis, user)).collect();
        try_join_all(marks).await.map(drop)
    }
}
