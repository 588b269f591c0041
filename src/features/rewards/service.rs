//! What all kinds of reward share.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::pruning;
use crate::{
    config::{Amounts, Calendar, Period},
    context::Context,
    features::{
        items::{ItemTransaction, Items},
        presence::{BlockCheck, Presence},
        sanctions::Sanctions,
        social::Social,
    },
    protocol::{Code, Error, ErrorReason, Paging, Result, RewardName, UserId},
    redis::{IdempotencyKey, shard_of},
    write_through::Begun,
};

/// Offers and codes are spread over this many semaphores.
const QUEUES: usize = 64;
/// One holds the row's lock, while the others get ready to.
const WAITING_FOR_A_ROW: usize = 3;

/// What the caller has been given.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rewarded {
    /// Amounts by item.
    pub(super) reward: Amounts,
}

pub struct Rewards {
    pub(super) context: Context,
    pub(super) items: Arc<Items>,
    pub(super) presence: Arc<Presence>,
    pub(super) sanctions: Arc<Sanctions>,
    pub(super) social: Arc<Social>,
    pub(super) blocks: BlockCheck,
    queues: Vec<Semaphore>,
}

impl Rewards {
    pub fn start(
        context: &Context,
        items: &Arc<Items>,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
        social: &Arc<Social>,
    ) -> Arc<Self> {
        context.spawn_item_worker("reward_pruning", pruning::run);
        Arc::new(Self {
            context: context.clone(),
            items: items.clone(),
            presence: presence.clone(),
            sanctions: sanctions.clone(),
            social: social.clone(),
            blocks: BlockCheck::new(&context.redis),
            queues: (0..QUEUES).map(|_| Semaphore::new(WAITING_FOR_A_ROW)).collect(),
        })
    }

    /// Counts a player's request against their limit, and begins its transaction.
    pub(super) async fn begin<Answer: DeserializeOwned>(
        &self,
        player: &UserId,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Begun<ItemTransaction<'_>, Answer>> {
        match self.items.admit(player).await {
            Ok(()) => self.items.begin(player, &[], nonce).await,
            Err(refusal) => self.items.unless_repeated(refusal, &nonce).await.map(Begun::Repeat),
        }
    }

    /// For a transaction that changes a row which many players want, such as an offer's stock. They wait here in turn,
    /// and not on the row's lock, where they would hold every connection to the database.
    pub(super) async fn wait_for_row(&self, name: &str) -> Result<SemaphorePermit<'_>> {
        self.queues[shard_of(name, QUEUES)].acquire().await.map_err(Error::internal)
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.context.redis.now_ms()
    }
}

/// The entry of a table of settings that the request's `field` names.
pub(super) fn named<'a, T>(
    table: &'a BTreeMap<RewardName, T>,
    field: &str,
    name: &RewardName,
    reason: ErrorReason,
) -> Result<&'a T> {
    let unknown = || Code::NotFound.because(format!("{field}: this game has no {field} named {name}")).reason(reason);
    table.get(name).ok_or_else(unknown)
}

/// The entries of a table of settings from which to cut a page.
pub(super) fn page_of<'a, T>(table: &'a BTreeMap<RewardName, T>, paging: &Paging) -> Vec<(&'a RewardName, &'a T)> {
    table.iter().filter(|(name, _)| ***name > *paging.after()).take(paging.size() + 1).collect()
}

/// The settings' calendars are checked when a node starts.
pub(super) fn period_at(calendar: anyhow::Result<Calendar>, time_ms: u64) -> Result<Period> {
    calendar.and_then(|calendar| calendar.period_at(time_ms)).map_err(Error::internal)
}

pub(super) fn already_claimed(cause: &'static str) -> Error {
    Code::Conflict.because(cause).reason(ErrorReason::AlreadyClaimed)
}

/// Refuses a time of expiry that has passed, which is most often one in seconds.
pub(super) fn check_expiry(expires: Option<u64>, now_ms: u64) -> Result<()> {
    if expires.is_some_and(|expires| expires <= now_ms) {
        return Err(Error::invalid_field("expires", "expires: must be a time to come, in Unix milliseconds"));
    }
    Ok(())
}
