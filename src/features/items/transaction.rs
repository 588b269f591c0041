//! The one way in which a count changes: a grant, with its entry in the ledger, inside a write-through transaction.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::{Deref, DerefMut},
};

use serde::Serialize;

use super::{
    announcements::Announce,
    ledger::{inventory_of, read_counts},
    tables::{ITEMS, LEDGER},
    types::{Inventory, Source},
    webhook::PostEntries,
};
use crate::{
    config::{self, Amounts},
    context::Context,
    database::{Row, sortable_id, values},
    protocol::{Code, Error, ErrorReason, Result, UserId},
    session::Topic,
    write_through::Transaction,
};

static NOTHING: Amounts = Amounts::new();

/// What one entry of the ledger does to one user.
#[derive(Clone)]
pub struct Grant<'a> {
    pub user: &'a UserId,
    pub gained: &'a Amounts,
    /// The user must hold this before they gain anything.
    pub spent: &'a Amounts,
    pub source: Source,
    pub reason: Option<String>,
}

impl<'a> Grant<'a> {
    /// `subject` is the name or the id of the quest, the trade or whatever else makes the grant.
    pub fn new(user: &'a UserId, source: Source, subject: &str) -> Self {
        let reason = Some(format!("{}:{subject}", <&str>::from(source)));
        Self { user, gained: &NOTHING, spent: &NOTHING, source, reason }
    }

    pub fn gain(self, gained: &'a Amounts) -> Self {
        Self { gained, ..self }
    }

    pub fn spend(self, spent: &'a Amounts) -> Self {
        Self { spent, ..self }
    }
}

/// A transaction that keeps grants in memory, and writes them all when it commits.
/// It must hold the lock of each user whose items it reads.
pub struct ItemTransaction<'a> {
    transaction: Transaction<'a>,
    context: &'a Context,
    inventories: HashMap<UserId, Inventory>,
    /// The rows of `items` to write, by their key.
    counts: BTreeMap<(UserId, String), Row>,
    ledger: Vec<Row>,
    entries: Vec<(String, Source)>,
    changes: Vec<(Option<UserId>, Topic)>,
}

impl<'a> ItemTransaction<'a> {
    pub(super) fn new(context: &'a Context, transaction: Transaction<'a>) -> Self {
        let (inventories, counts) = (HashMap::new(), BTreeMap::new());
        Self { transaction, context, inventories, counts, ledger: Vec::new(), entries: Vec::new(), changes: Vec::new() }
    }

    /// Reads these users' items in one query, which the other methods would make for each.
    pub async fn load(&mut self, users: &[&UserId]) -> Result<()> {
        let missing: Vec<_> = users.iter().copied().filter(|user| !self.inventories.contains_key(*user)).collect();
        if !missing.is_empty() {
            let mut counts = read_counts(&mut self.transaction, &missing).await?;
            for user in missing {
                let inventory = || inventory_of(counts.remove(&**user).unwrap_or_default());
                self.inventories.entry(user.clone()).or_insert_with(inventory);
            }
        }
        Ok(())
    }

    /// With this transaction's grants so far.
    pub async fn inventory(&mut self, user: &UserId) -> Result<&mut Inventory> {
        self.load(&[user]).await?;
        Ok(self.inventories.entry(user.clone()).or_default())
    }

    /// Refuses a grant that would take a count out of its range.
    pub async fn check(&mut self, grant: &Grant<'_>) -> Result<()> {
        let game = self.context.game.get();
        check_ranges(&game.items, &self.inventory(grant.user).await?.items, grant)
    }

    /// A refused grant changes nothing, and the transaction can go on.
    pub async fn grant(&mut self, grant: Grant<'_>) -> Result<()> {
        self.check(&grant).await?;
        self.grant_unchecked(grant).await
    }

    /// Ignores the settings. The user must hold what is spent.
    pub(super) async fn grant_unchecked(&mut self, grant: Grant<'_>) -> Result<()> {
        let Grant { user, gained, spent, source, reason } = grant;
        let names: BTreeSet<_> = gained.keys().chain(spent.keys()).collect();
        if names.is_empty() {
            return Ok(());
        }
        self.load(&[user]).await?;
        let (now_ms, inventory) = (self.transaction.now_ms, self.inventories.entry(user.clone()).or_default());
        let (id, number) = (sortable_id(now_ms), inventory.version + 1);
        inventory.version = number;
        for name in names {
            let (gained, spent) = (amount(gained, name), amount(spent, name));
            let count = inventory.items.remove(name).unwrap_or(0) - spent + gained;
            inventory.items.extend((count > 0).then(|| (name.clone(), count)));
            self.counts.insert((user.clone(), name.clone()), values![user, name, count, number]);
            let source = <&str>::from(source);
            self.ledger.push(values![user, number, name, gained, spent, &id, source, reason.clone(), now_ms]);
        }
        self.entries.push((id, source));
        self.announce(Some(user), Topic::Items(number));
        Ok(())
    }

    /// Tells the connections of `user`, or of everybody, once the transaction has committed.
    pub fn announce(&mut self, user: Option<&UserId>, topic: Topic) {
        let change = (user.cloned(), topic);
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    pub async fn commit<Answer: Serialize>(self, answer: Answer) -> Result<Answer> {
        let Self { mut transaction, context, counts, ledger, entries, changes, .. } = self;
        transaction.upsert(&ITEMS, &Vec::from_iter(counts.into_values())).await?;
        if transaction.insert_new(&LEDGER, &ledger).await? < ledger.len() as u64 {
            return Err(Error::internal("a user's ledger is ahead of their items; run `lobbyd check`"));
        }
        if !changes.is_empty() {
            transaction.enqueue_shared(&Announce(changes)).await?;
        }
        let (ids, sources): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        if !ids.is_empty() && context.config.api.webhook_url.is_some() {
            transaction.enqueue_shared(&PostEntries(ids)).await?;
        }
        let answer = transaction.commit(answer).await?;
        for source in sources {
            context.metrics.grants.get_or_create(&[("source", source.into())]).inc();
        }
        Ok(answer)
    }
}

fn amount(amounts: &Amounts, name: &str) -> u64 {
    amounts.get(name).copied().unwrap_or(0)
}

fn check_ranges(items: &config::Items, held: &Amounts, grant: &Grant) -> Result<()> {
    for (name, needed) in grant.spent {
        // An item that has left the settings can still be taken away.
        if !held.contains_key(name) {
            item_named(items, name)?;
        }
        if amount(held, name) < *needed {
            let cause = format!("the user has {} of {name}, and needs {needed}", amount(held, name));
            return Err(Code::Conflict.because(cause).reason(ErrorReason::NotEnoughItems));
        }
    }
    for (name, gained) in grant.gained {
        let (max, before) = (item_named(items, name)?.max, amount(held, name));
        // A user who is over a maximum that has been lowered can still spend.
        if (before - amount(grant.spent, name)).saturating_add(*gained) > max.max(before) {
            let cause = format!("the user has {before} of {name}, and {gained} more would pass its max of {max}");
            return Err(Code::Conflict.because(cause).reason(ErrorReason::InventoryFull));
        }
    }
    Ok(())
}

pub(super) fn item_named<'a>(items: &'a config::Items, name: &str) -> Result<&'a config::Item> {
    let unknown = || Code::NotFound.because(format!("this game has no item named {name:.32}"));
    items.get(name).ok_or_else(|| unknown().reason(ErrorReason::UnknownItem))
}

impl<'a> Deref for ItemTransaction<'a> {
    type Target = Transaction<'a>;

    fn deref(&self) -> &Transaction<'a> {
        &self.transaction
    }
}

impl<'a> DerefMut for ItemTransaction<'a> {
    fn deref_mut(&mut self) -> &mut Transaction<'a> {
        &mut self.transaction
    }
}
