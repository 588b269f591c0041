//! Ops on a user's own group, such as leaving it. Their scripts include `lua/seats/lib/act.lua`.

use std::sync::Arc;

use serde::Serialize;

use super::{
    lock::SeatLock,
    scripts::{Act, ActScript, Invite, NoFields},
    service::Seats,
    snapshot::Snapshot,
    types::OwnRoomFields,
};
use crate::{
    protocol::{Bucket, Code, Empty, Error, ErrorReason, Result, RoomId, UserId, input::Nonce},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

/// One such op.
pub struct SeatOp {
    /// Stored idempotency keys are digests of this name, so it must never change.
    pub stored_name: &'static str,
    /// What the refusal of somebody without a seat calls the group.
    pub noun: &'static str,
    pub not_member: ErrorReason,
}

impl OwnRoomFields {
    pub fn key(&self, user: &UserId, op: &SeatOp) -> Option<IdempotencyKey> {
        op.key(user, &self.nonce)
    }
}

impl SeatOp {
    pub fn key(&self, user: &UserId, nonce: &Option<Nonce>) -> Option<IdempotencyKey> {
        IdempotencyKey::of(user, self.stored_name, nonce)
    }

    /// The refusal of a caller who has no seat, or none in the room that they named.
    pub fn refuse(&self, own: &OwnRoomFields) -> Error {
        match own.room {
            Some(_) => Code::Conflict.because("room: you are not in that room").reason(self.not_member),
            None => Code::NotFound.because(format!("you are not in a {}", self.noun)).reason(self.not_member),
        }
    }
}

/// An op whose bucket has been found.
pub struct Action<'a> {
    seats: &'a Seats,
    session: &'a Session,
    op: &'a SeatOp,
    own: OwnRoomFields,
    lock: SeatLock,
    nonce: Option<IdempotencyKey>,
    bucket: Bucket,
    /// The bucket is where this node last saw the user, and Redis has not been asked.
    is_guess: bool,
}

impl Seats {
    pub async fn act<'a>(&'a self, session: &'a Session, own: OwnRoomFields, op: &'a SeatOp) -> Result<Action<'a>> {
        let lock = self.lock(&session.user.id).await?;
        let nonce = op.key(&lock.user, &own.nonce);
        // A request with a nonce may be a repeat, which belongs to the bucket of its first attempt.
        let guess = self.shown(session).filter(|_| nonce.is_none()).map(|seat| seat.id().bucket());
        let is_guess = guess.is_some();
        let bucket = match guess {
            Some(bucket) => bucket,
            None => self.route(&lock, &nonce).await?.ok_or_else(|| op.refuse(&own))?,
        };
        Ok(Action { seats: self, session, op, own, lock, nonce, bucket, is_guess })
    }

    pub async fn leave(&self, session: &Session, own: OwnRoomFields, op: &SeatOp, reply: &mut Reply<'_>) -> Result<()> {
        let script = |bucket: &Bucket| &self.shared.store.kind(bucket).scripts().leave;
        self.act(session, own, op).await?.run_by_bucket(script, &NoFields {}, |_| reply.ok(Empty {})).await.map(drop)
    }

    /// Lets `target` into the caller's group until the invitation expires. Telling them is up to the caller.
    ///
    /// The host's blocks are left to the join. A refusal here would let any member test whom the host blocks.
    pub async fn invite(
        &self,
        session: &Session,
        own: OwnRoomFields,
        op: &SeatOp,
        script: &ActScript<'_, Invite<'_>>,
        target: &UserId,
    ) -> Result<Arc<dyn Snapshot>> {
        let seat = self.refresh(&session.user.id).await?;
        let is_barred =
            target.is_guest() && seat.is_some_and(|seat| self.buckets().rules().bars_guests(&seat.id().bucket()));
        let invite = Invite { target, ttl_ms: self.shared.context.config.rooms.invitation_ttl_ms, is_barred };
        self.act(session, own, op).await?.run(script, &invite, |_| Ok(())).await
    }

    /// Runs a script that ends the seat of a user who need not be connected here. False if it found no such seat.
    /// With a `group`, a seat in any other is refused.
    pub async fn remove<Fields: Serialize>(
        &self,
        user: &UserId,
        group: Option<&RoomId>,
        nonce: &Option<IdempotencyKey>,
        script: &ActScript<'_, Fields>,
        fields: &Fields,
    ) -> Result<bool> {
        let Some(bucket) = self.route(&self.shared.locks.unlocked(user), nonce).await? else { return Ok(false) };
        let group = group.map(|id| &**id);
        let request = Act { user: Some(user), group, nonce, cached_group: None, known_version: None, fields };
        match self.run(script, &bucket, &request).await {
            Err(refusal) if refusal.code == Code::NotFound => Ok(false),
            outcome => outcome.map(|snapshot| snapshot.is_some()),
        }
    }
}

impl Action<'_> {
    /// Runs the script, replies, and only then sends the caller the events that follow from the change.
    pub async fn run<Fields: Serialize>(
        self,
        script: &ActScript<'_, Fields>,
        fields: &Fields,
        reply: impl FnOnce(&dyn Snapshot) -> Result<()>,
    ) -> Result<Arc<dyn Snapshot>> {
        self.run_by_bucket(|_| script, fields, reply).await
    }

    async fn run_by_bucket<'s, Fields: Serialize + 's>(
        self,
        script: impl Fn(&Bucket) -> &'s ActScript<'s, Fields>,
        fields: &Fields,
        reply: impl FnOnce(&dyn Snapshot) -> Result<()>,
    ) -> Result<Arc<dyn Snapshot>> {
        let Self { seats, session, op, own, mut lock, nonce, bucket, is_guess } = self;
        let connections = &seats.shared.connections;
        let cached = connections.cached(&lock);
        let (cached_group, known_version) = cached.as_ref().map(|cached| (cached.id(), cached.version())).unzip();
        let (user, group) = (Some(&session.user.id), own.room.as_deref());
        let request = Act { user, group, nonce: &nonce, cached_group, known_version, fields };
        let mut outcome = seats.run(script(&bucket), &bucket, &request).await;
        if is_guess
            && outcome.as_ref().is_err_and(|refusal| refusal.reason == Some(op.not_member))
            && let Some(actual) = seats.route(&lock, &nonce).await?.filter(|actual| *actual != bucket)
        {
            outcome = seats.run(script(&actual), &actual, &request).await;
        }
        let outcome = outcome.and_then(|found| found.ok_or_else(|| op.refuse(&own)));
        // Redis and this node may disagree on the seat, if only because a publish is still on its way.
        lock.needs_refresh = match &outcome {
            Ok(snapshot) => cached_group != Some(snapshot.id()),
            Err(error) => error.code == Code::NotFound && cached.is_some(),
        };
        let snapshot = Arc::<dyn Snapshot>::from(outcome?);
        reply(&*snapshot)?;
        if snapshot.member(&lock.user).is_some() {
            connections.show(session, &snapshot, &snapshot.state_frame());
        } else {
            connections.end_if_absent(&lock, &*snapshot);
        }
        Ok(snapshot)
    }
}
