//! What the backend sees of penalties, and their export, erasure and transfer. `lua/rooms/lib/penalty.lua` imposes them.

use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    scripts::{OnPenalty, PENALTY},
    service::Matchmaking,
};
use crate::{
    features::rooms::{MatchId, Offence},
    personal_data::{Erase, Link, Transfer},
    protocol::{Empty, QueueName, Result, RoomId, UserId},
    redis::IdempotencyKey,
    webhooks::{EventData, EventType, EventTypes, Storage},
};

/// A user's penalties.
#[derive(Serialize, JsonSchema)]
pub struct Penalties {
    /// One for each queue in which they have offended in the last day.
    pub penalties: Vec<Penalty>,
}

/// A user's offences in one queue.
#[derive(Serialize, JsonSchema)]
pub struct Penalty {
    queue: QueueName,
    /// Their offences in the last day, up to 20.
    count: u64,
    /// When they may queue again, which can be in the past.
    until: u64,
}

/// The data of `queue.penalized`: a player has spoilt a match, and may not join its queue for a while.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct QueuePenalized {
    queue: QueueName,
    user: UserId,
    offence: Offence,
    /// Their offences in this queue in the last day, up to 20.
    count: u64,
    /// When they may queue again.
    until: u64,
    /// The match that was offered, starting or in play.
    #[serde(rename = "match")]
    match_id: MatchId,
    /// The user's room or entry, which leads to the bucket.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    group: Option<RoomId>,
}

impl EventData for QueuePenalized {
    fn subject(&self) -> [String; 2] {
        [self.user.to_string(), format!("{} {} {}", &*self.match_id, self.count, self.until)]
    }

    fn room(&self) -> Option<&RoomId> {
        self.group.as_ref()
    }
}

pub fn register_events(types: &mut EventTypes) {
    let penalized = EventType { name: "queue.penalized", storage: Storage::Bucket, is_result: false, expiry: None };
    types.register::<QueuePenalized>(penalized);
}

impl Matchmaking {
    pub async fn penalties(&self, user: &UserId) -> Result<Penalties> {
        self.in_every_queue(&OnPenalty { user, lift: false, heir: None, nonce: None }).await
    }

    pub async fn forgive(&self, queue: &QueueName, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let request = OnPenalty { user, lift: true, heir: None, nonce };
        self.seats.ask(&PENALTY, &self.queue(queue)?.bucket, &request).await.map(|_| Empty {})
    }

    /// A queue that has left the settings is passed over, since its penalties lapse within a day.
    async fn in_every_queue(&self, request: &OnPenalty<'_>) -> Result<Penalties> {
        let makers = self.queues.get();
        let calls: Vec<_> = makers.values().map(|one| self.seats.ask(&PENALTY, &one.bucket, request)).collect();
        let found = makers.keys().zip(try_join_all(calls).await?).filter(|(_, found)| found.count > 0);
        let penalties =
            found.map(|(queue, found)| Penalty { queue: queue.clone(), count: found.count, until: found.until });
        Ok(Penalties { penalties: penalties.collect() })
    }
}

impl Erase for Matchmaking {
    /// Call it once the user has no seat, and so can offend no more.
    async fn erase(&self, user: &UserId) -> Result<()> {
        self.in_every_queue(&OnPenalty { user, lift: true, heir: None, nonce: None }).await.map(drop)
    }
}

impl Transfer for Matchmaking {
    async fn transfer(&self, Link { guest, account, .. }: &Link) -> Result<()> {
        self.in_every_queue(&OnPenalty { user: guest, lift: true, heir: Some(&account.id), nonce: None })
            .await
            .map(drop)
    }
}
