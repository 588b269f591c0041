//! Sends this node's connections the changes to their items, and word of those to their mail, quests and trades.

use std::{collections::HashMap, sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::sleep;

use super::ledger::read_counts;
use crate::{
    config::Amounts,
    context::Context,
    protocol::{Result, UserId},
    runtime::{Backoff, Importance},
    session::{Sessions, Topic},
};

const USERS_PER_READ: usize = 100;
/// A client answers most events with a query, so a change for everybody reaches 500 users a second.
const PACED_AT_ONCE: usize = 50;
const PACE: Duration = Duration::from_millis(100);

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum ItemEvent {
    #[serde(rename = "item.update")]
    Items {
        /// The counts that changed, by item. A count may be 0.
        items: Amounts,
        /// As in `item.list`.
        version: u64,
    },
    #[serde(rename = "mail.update")]
    Mail,
    #[serde(rename = "quest.update")]
    Quests,
    #[serde(rename = "trade.update")]
    Trades,
}

#[derive(Clone)]
struct Sender {
    context: Context,
    sessions: Arc<Sessions>,
}

pub(super) fn start(context: &Context, sessions: &Arc<Sessions>) {
    let sender = Sender { context: context.clone(), sessions: sessions.clone() };
    context.supervisor.spawn_worker("item_sender", Importance::Ordinary, sender.clone(), Sender::run);
    context.supervisor.spawn_worker("item_pacer", Importance::Ordinary, sender, Sender::pace);
}

impl Sender {
    /// One round at a time, so that a user's versions never go back.
    async fn run(self) {
        let (topics, mut backoff) = (&self.sessions.changes.topics, Backoff::default());
        loop {
            let mut first_entries = HashMap::<UserId, u64>::new();
            for (user, topic) in topics.take().await {
                match topic {
                    Topic::Items(entry) => {
                        let first = first_entries.entry(user).or_insert(entry);
                        *first = entry.min(*first);
                    }
                    Topic::Mail => self.send(&user, &ItemEvent::Mail),
                    Topic::Quests => self.send(&user, &ItemEvent::Quests),
                    Topic::Trades => self.send(&user, &ItemEvent::Trades),
                }
            }
            let mut waiting = Vec::from_iter(first_entries);
            waiting.retain(|(user, _)| self.sessions.is_connected(user));
            while !waiting.is_empty() {
                let rest = waiting.len().saturating_sub(USERS_PER_READ);
                if self.send_counts(&waiting[rest..]).await.is_ok() {
                    waiting.truncate(rest);
                    backoff.reset();
                } else {
                    waiting.drain(..).for_each(|(user, entry)| topics.add((user, Topic::Items(entry))));
                    backoff.wait().await;
                }
            }
        }
    }

    async fn pace(self) {
        let changes = &self.sessions.changes;
        loop {
            for some in Vec::from_iter(changes.paced_topics.take().await).chunks(PACED_AT_ONCE) {
                some.iter().for_each(|change| changes.topics.add(change.clone()));
                sleep(PACE * some.len() as u32 / PACED_AT_ONCE as u32).await;
            }
        }
    }

    /// Sends each user the counts that have changed in the given entry or a later one.
    async fn send_counts(&self, first_entries: &[(UserId, u64)]) -> Result<()> {
        let users: Vec<_> = first_entries.iter().map(|(user, _)| user).collect();
        let counts = read_counts(&mut self.context.database()?.connect().await?, &users).await?;
        let game = self.context.game.get();
        for (user, first) in first_entries {
            let Some(rows) = counts.get(&**user) else { continue };
            let changed = rows.iter().filter(|row| row.entry >= *first);
            let known = changed.filter(|row| game.items.contains_key(&row.item));
            let items: Amounts = known.map(|row| (row.item.clone(), row.count)).collect();
            if !items.is_empty() {
                let version = rows.iter().map(|row| row.entry).max().unwrap_or(0);
                self.send(user, &ItemEvent::Items { items, version });
            }
        }
        Ok(())
    }

    fn send(&self, user: &UserId, event: &ItemEvent) {
        for session in self.sessions.of(user).iter().filter(|session| session.is_welcomed()) {
            session.outbox.send(event);
        }
    }
}
