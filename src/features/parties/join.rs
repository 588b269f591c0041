//! How a player gets into a party: by making it, by an invitation, by its code, or through a friend.

use futures::future::try_join_all;

use super::{
    scripts::{CREATE, Create, JOIN, Join, NewFields, OPEN_MEMBERS, OfParty, SHARDS, shard_of_code},
    service::{Parties, seen_by},
    snapshot::party_in,
    types::{JoinRequest, NewParty},
};
use crate::{
    features::seats::{JoinParams, NewGroup, PartyMode},
    protocol::{Bucket, Code, Error, ErrorReason, JoinCode, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

impl Parties {
    pub async fn create(
        &self,
        session: &Session,
        new: NewParty,
        nonce: Option<IdempotencyKey>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let (seats, any_shard) = (self.seats()?, Bucket::numbered(rand::random_range(0..SHARDS)));
        seats.check_quota(session).await?;
        // A repeated request must reach the shard that knows its nonce.
        let bucket = &seats.seat_of(&session.user.id).await?.map_or(any_shard, |party| party.id().bucket());
        let id = RoomId::random(bucket);
        let params = JoinParams { session, bucket, party_mode: PartyMode::SOLO, nonce, new_id: Some(&id) };
        let create = NewFields { group: NewGroup::new(&id, self.max_size), open: new.open == Some(true) };
        let entered = seats.enter(params, &CREATE, |_| Ok(Create { create })).await?;
        reply.ok(seen_by(session, entered.snapshot()))?;
        entered.finish().await
    }

    pub async fn join(
        &self,
        session: &Session,
        request: JoinRequest,
        nonce: Option<IdempotencyKey>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.check_enabled()?;
        let join = match (request.party, request.code, request.user) {
            (Some(party), None, None) => self.by_id(&session.user.id, party.parse().ok()).await?,
            (None, None, Some(friend)) => self.by_friend(&session.user.id, friend).await?,
            (None, Some(code), None) => {
                let join = Join { code: code.parse::<JoinCode>().ok(), ..Join::default() };
                return self.rooms.guess(session, self.enter(session, join, nonce, reply)).await;
            }
            _ => return Err(Error::invalid_field("party", "party: give one of party, code and user")),
        };
        self.enter(session, join, nonce, reply).await
    }

    async fn by_id(&self, user: &UserId, party: Option<RoomId>) -> Result<Join> {
        let Some(party) = party else { return Ok(Join::default()) };
        let members = self.seats()?.ask(&OPEN_MEMBERS, &party.bucket(), &OfParty { party: &party }).await?.users;
        Ok(Join { friend: self.visible_friend(user, members).await?, party: Some(party), code: None })
    }

    async fn by_friend(&self, user: &UserId, friend: UserId) -> Result<Join> {
        let Some(friend) = self.visible_friend(user, vec![friend]).await? else { return Ok(Join::default()) };
        let party = self.seats()?.seat_of(&friend).await?.as_deref().and_then(party_in);
        Ok(Join { party: party.filter(|party| party.open).map(|party| party.id), friend: Some(friend), code: None })
    }

    /// One of `others` who is the user's friend. One who appears offline does not count, or a join would expose them.
    async fn visible_friend(&self, user: &UserId, mut others: Vec<UserId>) -> Result<Option<UserId>> {
        if others.is_empty() {
            return Ok(None);
        }
        let friends = self.social.friendships.friend_ids(user).await?;
        others.retain(|other| friends.contains(other));
        let reads: Vec<_> = others.iter().map(|friend| self.presence.read(friend, Some(user))).collect();
        let presences = try_join_all(reads).await?;
        Ok(presences.into_iter().find(|friend| friend.status_for(user).online).map(|friend| friend.user.id))
    }

    async fn enter(
        &self,
        session: &Session,
        join: Join,
        nonce: Option<IdempotencyKey>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let wanted = join.code.as_ref().map(shard_of_code).or(join.party.as_ref().map(RoomId::bucket));
        // A request that leads nowhere now may be a repeat of one that led to the caller's party.
        let bucket = &wanted.or_else(|| session.party().map(|party| party.bucket())).ok_or_else(no_such_party)?;
        let params = JoinParams { session, bucket, party_mode: PartyMode::SOLO, nonce, new_id: None };
        let needs_no_invitation = join.code.is_some() || join.friend.is_some();
        let entered = self.seats()?.enter(params, &JOIN, |_| Ok(join)).await?;
        let joined = seen_by(session, entered.snapshot());
        reply.ok(&joined)?;
        entered.finish().await?;
        // Somebody whom no member asked for must not cost the party its place in a queue.
        if needs_no_invitation {
            return Ok(());
        }
        let leader = joined.party.as_ref().map_or(&session.user.id, |party| &party.leader);
        self.matchmaking.end_if_party_changed(leader).await
    }
}

/// Word for word as `lua/parties/join.lua` has it, so that the caller cannot tell which of the two refused.
fn no_such_party() -> Error {
    Code::NotFound.because("the party has ended, or is not open to you").reason(ErrorReason::NoSuchParty)
}
