//! A user may have only one seat, but buckets are in different slots of Redis, so no script can check them all.
//!
//! The user's record therefore holds their *seat location*: the one bucket in which they may have a seat. A node claims
//! the location for a bucket, commits the seat there, and then settles the claim. The bucket refuses a commit after the
//! claim's deadline. So once a claim is settled or past its deadline, the bucket's answer to whether the user has a
//! seat is final, and if they have none the location may move.

use std::time::Duration;

use super::{
    lock::SeatLock,
    scripts::{Claimed, Expel, Find, Located, Location, Whose},
    service::Seats,
    snapshot::Snapshot,
    store::Decoded,
    types::PartyMember,
};
use crate::{
    protocol::{Bucket, Result, RoomId, UserId},
    redis::IdempotencyKey,
};

/// How often a request looks again while another node's claim is open.
const POLL_INTERVAL: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct Claim {
    token: String,
    /// 0 gives no seat, but lets the script recognise a repeated request.
    pub deadline: u64,
    pub blocks_nobody: bool,
}

impl Seats {
    /// The seat of a user who need not be connected here.
    pub async fn seat_of(&self, user: &UserId) -> Result<Option<Box<dyn Snapshot>>> {
        let Some(bucket) = self.bucket_of(user).await? else { return Ok(None) };
        Ok(self.find(&self.shared.locks.unlocked(user), &bucket, false).await?.snapshot)
    }

    /// Ends the user's seat, if they have one, as a kick does.
    pub async fn expel(&self, user: &UserId) -> Result<()> {
        let Some(bucket) = self.bucket_of(user).await? else { return Ok(()) };
        self.run(&self.shared.store.kind(&bucket).scripts().expel, &bucket, &Expel { user }).await.map(drop)
    }

    pub(super) async fn bucket_of(&self, user: &UserId) -> Result<Option<Bucket>> {
        Ok(self.locate(&self.shared.locks.unlocked(user)).await?.bucket)
    }

    pub(super) async fn locate(&self, lock: &SeatLock) -> Result<Location> {
        Ok(self.locations.read(self.whose(lock), None, false).await?.location)
    }

    /// The user's group in this bucket.
    pub(super) async fn find(&self, lock: &SeatLock, bucket: &Bucket, take_lease: bool) -> Result<Decoded> {
        let cached = self.shared.connections.cached(lock).filter(|cached| cached.id().bucket() == *bucket);
        let (kind, sessions) = (self.shared.store.kind(bucket), lock.sessions());
        let name = sessions.last().map(|newest| newest.user.current().name);
        let blocks_somebody =
            sessions.iter().any(|session| session.restrictions().is_some_and(|own| !own.blocks.is_empty()));
        let request = Find {
            user: &lock.user,
            take_lease,
            cached_group: cached.as_ref().map(|cached| cached.id()),
            known_version: cached.as_ref().map(|cached| cached.version()),
            name: name.as_deref(),
            traits: sessions.last().and_then(|newest| kind.traits(newest)),
            blocks_somebody,
        };
        self.shared.store.run(&kind.scripts().find, bucket, &request).await
    }

    /// Refuses if the user has a seat in another bucket. `party_member` is that user, if they are not the caller.
    pub(super) async fn claim(
        &self,
        lock: &SeatLock,
        bucket: &Bucket,
        party_member: Option<&PartyMember>,
    ) -> Result<Claim> {
        let token = hex::encode(rand::random::<[u8; 8]>());
        let mut replaces = None::<String>;
        loop {
            let Claimed { location, blocks_somebody } =
                self.locations.claim(self.whose(lock), bucket, &token, replaces.as_deref()).await?;
            let blocks_nobody = !blocks_somebody;
            let earlier = match (location.bucket, location.deadline) {
                (Some(earlier), _) if location.token.as_ref() != Some(&token) => earlier,
                (_, deadline) => return Ok(Claim { token, deadline: deadline.unwrap_or(0), blocks_nobody }),
            };
            let found = self.find(lock, &earlier, false).await?;
            match found.snapshot {
                Some(_) if earlier == *bucket => return Ok(Claim { token, deadline: 0, blocks_nobody }),
                Some(seat) => return Err(seat.refuse_second_seat(party_member)),
                None if location.deadline.is_some_and(|deadline| deadline >= found.now) => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                None => replaces = location.token,
            }
        }
    }

    /// Also takes invitations to the group that was `joined` out of the user's inbox.
    ///
    /// A failure is ignored, because an unsettled claim only makes the user's next claim wait for the deadline.
    pub(super) async fn settle(&self, lock: &SeatLock, claim: &Claim, joined: Option<&RoomId>) {
        self.locations.settle(&lock.user, &claim.token, joined).await.ok();
    }

    /// The bucket for an op on the user's own group: where its nonce succeeded before, or else where the user is.
    pub(super) async fn route(&self, lock: &SeatLock, nonce: &Option<IdempotencyKey>) -> Result<Option<Bucket>> {
        let Located { location, tried } = self.locations.read(self.whose(lock), nonce.as_ref(), false).await?;
        let Some(tried) = tried.filter(|tried| Some(tried) != location.bucket.as_ref()) else {
            return Ok(location.bucket);
        };
        if IdempotencyKey::was_used(nonce, &self.shared.context.redis, &self.buckets().prefix(&tried)).await? {
            return Ok(Some(tried));
        }
        Ok(self.locations.read(self.whose(lock), nonce.as_ref(), true).await?.location.bucket)
    }

    fn whose(&self, lock: &SeatLock) -> Whose {
        self.locations.whose(&lock.user, self.shared.connections.cached(lock).map(|cached| cached.id().bucket()))
    }
}
