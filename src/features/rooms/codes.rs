//! Join codes, and the limits on guessing codes and passwords.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::scripts::{CODE, CodeRequest, code_prefix};
use crate::{
    context::Context,
    protocol::{Code, ErrorReason, JoinCode, Result, RoomId},
    redis::{Batcher, Quota, Quotas, Redis, shard_of},
    session::Session,
};

/// The sweeper writes each room's code again every 10 minutes. A code outlasts two writes that fail.
const CODE_TTL_MS: u64 = 35 * 60_000;
/// Past an address's limit, each user has one wrong guess in this time.
const FIRST_TRY_WINDOW_MS: u64 = 60 * 60_000;
/// Addresses are spread over this many semaphores.
const GATES: usize = 256;
/// A guess is counted only once it has failed, so on each node this many can exceed an address's limit.
const GUESSES_AT_ONCE: usize = 4;

pub struct Codes {
    redis: Arc<Redis>,
    batcher: Batcher<CodeRequest, Option<RoomId>>,
    quotas: Quotas,
    by_user: Quota,
    by_address: Quota,
    /// Reads `by_user`'s window, and refuses if there is anything in it.
    any_by_user: Quota,
    first_tries: Quota,
    gates: Vec<Semaphore>,
}

impl Codes {
    pub fn new(Context { config, redis, quotas, .. }: &Context) -> Self {
        let limits = &config.limits;
        let quota = |name, limit| Quota {
            name,
            limit,
            window_ms: 60_000,
            reason: ErrorReason::TooManyGuesses,
            exceeded: "too many wrong codes or passwords",
        };
        Self {
            redis: redis.clone(),
            batcher: Batcher::new(redis, &CODE),
            quotas: quotas.clone(),
            by_user: quota("guesses", limits.failed_joins_per_minute),
            by_address: quota("ip-guesses", limits.failed_joins_per_ip_per_minute),
            any_by_user: quota("guesses", 1),
            first_tries: Quota { window_ms: FIRST_TRY_WINDOW_MS, ..quota("first-tries", 1) },
            gates: (0..GATES).map(|_| Semaphore::new(GUESSES_AT_ONCE)).collect(),
        }
    }

    pub async fn register(&self, code: &JoinCode, room: &RoomId) -> Result<()> {
        self.run(code, Some(room.clone())).await.map(drop)
    }

    pub async fn look_up(&self, code: &JoinCode) -> Result<Option<RoomId>> {
        self.run(code, None).await
    }

    /// Makes an attempt that carries a code or password, unless too many such have failed.
    ///
    /// Strangers may have used up the address's limit, so each user has one try beyond it. New guests are limited too,
    /// which bounds what a guesser gains by that.
    pub async fn guess(&self, session: &Session, attempt: impl Future<Output = Result<()>>) -> Result<()> {
        let (user, address) = (&session.user.id, session.address.to_string());
        let _gate = self.gates[shard_of(&address, GATES)].acquire().await;
        let (own, shared) =
            tokio::join!(self.quotas.check(&self.by_user, user), self.quotas.check(&self.by_address, &address));
        own?;
        if let Err(crowded) = shared {
            tokio::try_join!(self.quotas.check(&self.any_by_user, user), self.quotas.check(&self.first_tries, user))
                .map_err(|_| crowded)?;
        }
        let outcome = attempt.await;
        if outcome.as_ref().is_err_and(|error| matches!(error.code, Code::NotFound | Code::WrongPassword)) {
            let (own, shared) =
                tokio::join!(self.quotas.take(&self.by_user, user), self.quotas.take(&self.by_address, &address));
            if let Err(crowded) = shared {
                self.quotas.take(&self.first_tries, user).await.map_err(|_| crowded)?;
            }
            own?;
        }
        outcome
    }

    async fn run(&self, code: &JoinCode, room: Option<RoomId>) -> Result<Option<RoomId>> {
        self.batcher.run(&code_prefix(&self.redis, code), &CodeRequest { room, ttl_ms: CODE_TTL_MS }).await
    }
}
