//! An attempt to take a seat, alone or with one's party: claim the seat locations, run the kind's script, settle.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::join_all;
use serde::Serialize;

use super::{
    location::Claim,
    lock::SeatLock,
    observer::Arrival,
    party::PartyMode,
    scripts::{BlockQuestion, Join, JoinScript, Joiner},
    service::Seats,
    snapshot::Snapshot,
    types::PartyMember,
};
use crate::{
    protocol::{Bucket, Error, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::Session,
};

/// Who goes where.
pub struct JoinParams<'a> {
    pub session: &'a Session,
    pub bucket: &'a Bucket,
    pub party_mode: PartyMode,
    pub nonce: Option<IdempotencyKey>,
    /// The id that a group made by this attempt would have.
    pub new_id: Option<&'a RoomId>,
}

/// From [`Seats::begin`] until [`Attempt::conclude`].
pub struct Attempt<'a> {
    seats: &'a Seats,
    params: JoinParams<'a>,
    lock: SeatLock,
    claim: Claim,
    party: Vec<PartyMember>,
    /// In the order of `party`, once all are claimed.
    party_claims: Vec<(SeatLock, Claim)>,
}

/// A script has given the seats.
pub struct Admitted {
    snapshot: Arc<dyn Snapshot>,
    now: u64,
}

/// The caller has a seat. They reply to the request, and then call [`Entered::finish`], which starts its events.
#[must_use]
pub struct Entered<'a> {
    attempt: Attempt<'a>,
    admitted: Admitted,
}

impl Seats {
    /// Runs one script that seats the caller and their party. `fields` makes its request, and may refuse the party.
    pub async fn enter<'a, Fields: Serialize>(
        &'a self,
        params: JoinParams<'a>,
        script: &JoinScript<'_, Fields>,
        fields: impl FnOnce(&[PartyMember]) -> Result<Fields>,
    ) -> Result<Entered<'a>> {
        let mut attempt = self.begin(params).await?;
        let outcome = async {
            attempt.gather_party().await?;
            attempt.finish_with(script, &fields(&attempt.party)?).await
        };
        let outcome = outcome.await;
        attempt.conclude(outcome).await
    }

    /// Refuses as [`Self::enter`] would if the caller had no seat. The script must seat nobody, as nothing is claimed.
    pub async fn rehearse<Fields: Serialize>(
        &self,
        params: JoinParams<'_>,
        script: &JoinScript<'_, Fields>,
        fields: &Fields,
    ) -> Result<()> {
        let (user, locks) = (&params.session.user.id, &self.shared.locks);
        let party = self.followers(&params).await?;
        let party_claims = party.iter().map(|member| (locks.unlocked(&member.id), Claim::default())).collect();
        let lock = locks.unlocked(user);
        let attempt = Attempt { seats: self, params, lock, claim: Claim::default(), party, party_claims };
        attempt.run(script, fields).await?;
        for member in &attempt.party {
            if let Some(seat) = self.seat_of(&member.id).await? {
                return Err(seat.refuse_second_seat(Some(member)));
            }
        }
        Ok(())
    }

    /// The members of the caller's party who would come along.
    pub async fn followers(&self, params: &JoinParams<'_>) -> Result<Vec<PartyMember>> {
        let JoinParams { session, bucket, party_mode, .. } = params;
        match self.parties.as_ref().zip(party_mode.party(session)) {
            Some((parties, party)) => parties.followers(&session.user.id, &party, bucket).await,
            None => Ok(Vec::new()),
        }
    }

    /// The first step of [`Self::enter`], for a caller that may need several scripts to find a seat.
    pub async fn begin<'a>(&'a self, params: JoinParams<'a>) -> Result<Attempt<'a>> {
        let mut lock = self.lock(&params.session.user.id).await?;
        let claim = self.claim(&lock, params.bucket, None).await?;
        lock.needs_refresh = true;
        Ok(Attempt { seats: self, params, lock, claim, party: Vec::new(), party_claims: Vec::new() })
    }
}

impl<'a> Attempt<'a> {
    /// Finds the members of the caller's party who come along, and claims their seat locations too.
    pub async fn gather_party(&mut self) -> Result<()> {
        let Err(refusal) = self.claim_party().await else { return Ok(()) };
        // A caller who has a seat here already may be repeating a request, which only the script can tell.
        self.seats.find(&self.lock, self.params.bucket, false).await?.snapshot.ok_or(refusal)?;
        self.party.clear();
        self.claim.deadline = 0;
        Ok(())
    }

    /// Those who come along, once they have been gathered.
    pub fn party(&self) -> &[PartyMember] {
        &self.party
    }

    /// Runs a script that either seats them or refuses.
    pub async fn finish_with<Fields: Serialize>(
        &self,
        script: &JoinScript<'_, Fields>,
        fields: &Fields,
    ) -> Result<Admitted> {
        if self.params.new_id.is_some() {
            self.seats.buckets().touch(self.params.bucket).await?;
        }
        self.run(script, fields).await?.ok_or_else(|| Error::internal("a script neither seated nor refused"))
    }

    pub fn seats_needed(&self) -> u64 {
        1 + self.party.len() as u64
    }

    /// Runs the script, and again after each question that it asks about blocks. None if it found no seat.
    pub async fn run<Fields: Serialize>(
        &self,
        script: &JoinScript<'_, Fields>,
        fields: &Fields,
    ) -> Result<Option<Admitted>> {
        let (JoinParams { session, bucket, nonce, .. }, store) = (&self.params, &self.seats.shared.store);
        let (user, cached) = (session.user.current(), self.seats.shown(session));
        let party = self.party.iter().zip(&self.party_claims);
        let mut request = Join {
            joiner: joiner(&user.id, &user.name, &self.claim),
            party_members: party.map(|(member, (_, claim))| joiner(&member.id, &member.name, claim)).collect(),
            nonce,
            cached_group: cached.as_ref().map(|cached| cached.id()),
            traits: store.kind(bucket).traits(session),
            verdicts: BTreeMap::new(),
            fields,
        };
        loop {
            let answer = store.run(script, bucket, &request).await?;
            let Some(question) = answer.question else {
                return Ok(answer.snapshot.map(|snapshot| Admitted { snapshot: snapshot.into(), now: answer.now }));
            };
            let is_blocked = self.is_blocked(&question).await?;
            request.verdicts.insert(question.key, !is_blocked);
        }
    }

    /// After a refusal, this settles the claims. If the outcome is unknown, they must stay until their deadlines.
    pub async fn conclude(mut self, outcome: Result<Admitted>) -> Result<Entered<'a>> {
        match outcome {
            Ok(admitted) => Ok(Entered { attempt: self, admitted }),
            Err(unknown) if unknown.is_uncertain() => Err(unknown),
            Err(refusal) => {
                self.settle(None).await;
                self.lock.needs_refresh = false;
                Err(refusal)
            }
        }
    }

    async fn claim_party(&mut self) -> Result<()> {
        let (bucket, seats) = (self.params.bucket, self.seats);
        let members = seats.followers(&self.params).await?;
        let claim = async |member: &PartyMember| {
            let mut lock = seats.shared.locks.unlocked(&member.id);
            let claim = seats.claim(&lock, bucket, Some(member)).await?;
            // Redis tells the member's other nodes of the claim, but not this node.
            lock.needs_refresh = true;
            Ok((lock, claim))
        };
        let mut outcome = Ok(());
        for claimed in join_all(members.iter().map(claim)).await {
            outcome = outcome.and(claimed.map(|claimed| self.party_claims.push(claimed)));
        }
        self.party = members;
        outcome
    }

    async fn is_blocked(&self, question: &BlockQuestion) -> Result<bool> {
        // An invitation is for the caller alone.
        let party = self.party.iter().filter(|_| question.invitation_ends.is_none()).map(|member| &member.id);
        let mut pairs = Vec::new();
        for joiner in party.chain([&self.lock.user]) {
            pairs.push([&question.user, joiner]);
            pairs.extend(question.both_ways.then_some([joiner, &question.user]));
        }
        let ttl_ms = self.seats.shared.context.config.rooms.invitation_ttl_ms;
        self.seats.blocks.any(&pairs, question.invitation_ends.map(|ends| ends.saturating_sub(ttl_ms))).await
    }

    async fn settle(&self, joined: Option<&RoomId>) {
        let party = join_all(self.party_claims.iter().map(|(lock, claim)| self.seats.settle(lock, claim, joined)));
        tokio::join!(self.seats.settle(&self.lock, &self.claim, joined), party);
    }
}

impl Entered<'_> {
    pub fn snapshot(&self) -> &dyn Snapshot {
        &*self.admitted.snapshot
    }

    /// The party and the caller, unless this node already knew of the caller's seat, as after a repeated request.
    pub fn newcomers(&self) -> impl Iterator<Item = &UserId> {
        let Attempt { seats, lock, party, .. } = &self.attempt;
        let is_new = seats.shared.connections.cached(lock).is_none_or(|cached| cached.id() != self.snapshot().id());
        party.iter().map(|member| &member.id).chain([&lock.user]).filter(move |_| is_new)
    }

    pub async fn finish(self) -> Result<()> {
        let Self { mut attempt, admitted: Admitted { snapshot, now } } = self;
        let (seats, is_new_group) = (attempt.seats, attempt.params.new_id == Some(snapshot.id()));
        seats.adopt(&attempt.lock, Some(&snapshot), now, Arrival::Joined).await?;
        attempt.lock.needs_refresh = false;
        attempt.settle((!is_new_group).then(|| snapshot.id())).await;
        if is_new_group {
            seats.shared.context.quotas.take(&seats.new_groups, &attempt.lock.user).await.ok();
        }
        Ok(())
    }
}

fn joiner<'a>(id: &'a UserId, name: &'a str, claim: &Claim) -> Joiner<'a> {
    Joiner { id, name, deadline: claim.deadline, blocks_nobody: claim.blocks_nobody }
}
