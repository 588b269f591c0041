//! One room per user, across slots: claim the user's pointer for a bucket, commit there, then settle the claim.
//!
//! A commit is refused after its claim's deadline. So once that has passed, or the claim is settled, the bucket's
//! word on whether the user has a seat is final, and the pointer may be moved.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Rooms, seats::Turn};
use crate::{
    features::{Once, buckets::room_script},
    protocol::{Bucket, Code, Result, UserId},
    store::{Script, script},
};

static POINT: Script = script!("rooms/point", ["clock", "request", "nonce", "version", "shard"], allow_oom);
static EXPEL: Script = room_script!("rooms/expel", "invitation"; allow_oom);
static FIND: Script = room_script!("rooms/find"; allow_oom);

/// Shorter than a request lives, so that a retry can outwait the claim of a node that crashed.
const LEASE_MS: u64 = 3000;
const POLL_INTERVAL: Duration = Duration::from_millis(25);

#[derive(Deserialize)]
pub struct Pointer {
    pub bucket: Option<Bucket>,
    token: Option<String>,
    /// Set while a commit may still arrive.
    pub deadline: Option<u64>,
    tried: Option<Bucket>,
    pub now: u64,
}

pub struct Claim {
    token: String,
    pub deadline: u64,
}

impl Rooms {
    pub(super) async fn point(&self, turn: &Turn, mut request: Value) -> Result<Pointer> {
        request["user"] = json!(turn.user);
        request["node"] = json!(self.presence.node);
        request["ttl_ms"] = json!(self.presence.record_ttl_ms(&turn.user));
        request["believed"] = json!(turn.believed().map(|(room, _)| room.bucket()));
        self.store.ask(&POINT, &self.store.shard(&turn.user), &request).await
    }

    /// Ends the seat of a user who need not be connected here.
    pub async fn expel(&self, user: &UserId) -> Result<()> {
        let request = json!({"user": user, "node": self.presence.node, "ttl_ms": self.presence.record_ttl_ms(user)});
        match self.store.ask::<Pointer>(&POINT, &self.store.shard(user), &request).await?.bucket {
            Some(bucket) => self.run(&EXPEL, &bucket, json!({"user": user})).await.map(drop),
            None => Ok(()),
        }
    }

    /// The user's room in this bucket. `connect` takes this node's lease on the seat too.
    pub(super) async fn find(&self, turn: &Turn, bucket: &Bucket, connect: bool) -> Result<Answer> {
        let (believed, version) = turn.believed().filter(|(room, _)| room.bucket() == *bucket).unzip();
        let request = json!({"user": turn.user, "connect": connect, "believed": believed, "known_version": version});
        self.run(&FIND, bucket, request).await
    }

    pub(super) async fn claim(&self, turn: &Turn, bucket: &Bucket) -> Result<Claim> {
        let token = hex::encode(rand::random::<[u8; 8]>());
        let mut replaces = None;
        loop {
            let claim = json!({"bucket": bucket, "token": token, "lease_ms": LEASE_MS, "replaces": replaces});
            let pointer = self.point(turn, json!({"claim": claim})).await?;
            let elsewhere = match (pointer.bucket, pointer.deadline) {
                (Some(elsewhere), _) if pointer.token.as_ref() != Some(&token) => elsewhere,
                (_, deadline) => return Ok(Claim { token, deadline: deadline.unwrap_or(0) }),
            };
            let found = self.find(turn, &elsewhere, false).await?;
            match found.snapshot {
                // A deadline that has passed gives no seat, but lets the script recognise a repeat.
                Some(_) if elsewhere == *bucket => return Ok(Claim { token, deadline: 0 }),
                Some(_) => return Err(Code::AlreadyInRoom.because("leave the room that you are in first")),
                None if pointer.deadline.is_some_and(|deadline| deadline >= found.now) => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                None => replaces = pointer.token,
            }
        }
    }

    /// An unsettled claim only makes the user's next one wait for its deadline, so a failure is left at that.
    pub(super) async fn settle(&self, turn: &Turn, claim: Claim) {
        self.point(turn, json!({"settle": claim.token})).await.ok();
    }

    /// The bucket for an op on the user's own room: where its nonce succeeded before, or else where they are.
    pub(super) async fn route(&self, turn: &Turn, nonce: &Option<Once>) -> Result<Option<Bucket>> {
        let pointer = self.point(turn, json!({"nonce": nonce})).await?;
        let Some(tried) = pointer.tried.filter(|tried| Some(tried) != pointer.bucket.as_ref()) else {
            return Ok(pointer.bucket);
        };
        if Once::was_used(nonce, &self.store, &self.buckets.scope(&tried)).await? {
            return Ok(Some(tried));
        }
        Ok(self.point(turn, json!({"nonce": nonce, "reroute": true})).await?.bucket)
    }
}
