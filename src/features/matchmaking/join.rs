//! Enters a player and their party in a queue.

use std::iter::once;

use serde::Deserialize;

use super::{
    kind::QueueKind,
    maker::MatchMaker,
    scripts::{EntryFields, JOIN, Join, LEAVE_FINISHED, NewEntry},
    service::Matchmaking,
    snapshot::entry_in,
    summary::{PoolEntry, PoolMember},
    terms,
    types::{InQueue, JoinRequest},
};
use crate::{
    features::{
        rooms::RoomSnapshot,
        seats::{Entered, JoinParams, NewGroup, NoFields, PartyMember, PartyMode, Snapshot},
    },
    protocol::{Code, Error, Preferences, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

/// A `queue.join` whose fields have been checked.
struct Application<'a> {
    session: &'a Session,
    maker: &'a MatchMaker,
    /// As canonical JSON.
    attributes: String,
    preferences: Preferences,
    party_mode: PartyMode,
    nonce: Option<IdempotencyKey>,
    /// The entry's.
    id: RoomId,
}

impl Application<'_> {
    fn params(&self) -> JoinParams<'_> {
        let Self { session, maker, party_mode, nonce, id, .. } = self;
        JoinParams { session, bucket: &maker.bucket, party_mode: *party_mode, nonce: nonce.clone(), new_id: Some(id) }
    }
}

impl Matchmaking {
    pub async fn join(
        &self,
        session: &Session,
        JoinRequest { queue, attributes }: JoinRequest,
        preferences: Preferences,
        party_mode: PartyMode,
        nonce: Option<IdempotencyKey>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let maker = &*self.queue(&queue)?;
        let attributes = terms::canonical(&maker.queue, attributes.unwrap_or_default().0)?;
        terms::check_names(&maker.queue, &preferences)?;
        self.seats.buckets().rules().check_entry(&maker.bucket, session)?;
        self.seats.check_quota(session).await?;
        let id = RoomId::random(&maker.bucket);
        let application = Application { session, maker, attributes, preferences, party_mode, nonce, id };
        let entered = match self.enter(&application).await {
            Err(seated) if seated.code == Code::AlreadyInRoom => {
                Box::pin(self.leave_finished_matches(&application, seated)).await?;
                Box::pin(self.enter(&application)).await?
            }
            outcome => outcome?,
        };
        reply.ok(InQueue { entry: entry_in(entered.snapshot()) })?;
        entered.finish().await?;
        // Whoever joined or left the party meanwhile found no entry to end.
        if party_mode.party(session).is_some() { self.end_if_party_changed(&session.user.id).await } else { Ok(()) }
    }

    async fn enter<'a>(&'a self, application: &'a Application<'a>) -> Result<Entered<'a>> {
        let mut attempt = self.seats.begin(application.params()).await?;
        let outcome = async {
            attempt.gather_party().await?;
            let request = self.request(application, attempt.party()).await?;
            attempt.finish_with(&JOIN, &request).await
        };
        let outcome = outcome.await;
        attempt.conclude(outcome).await
    }

    /// Takes the caller and their party out of the rooms of matches that are over, so that they can queue again
    /// straight from a result. Nobody loses a seat if the queue would still refuse them.
    async fn leave_finished_matches(&self, application: &Application<'_>, seated: Error) -> Result<()> {
        let is_over = |seat: &dyn Snapshot| {
            let is_between_matches = RoomSnapshot::room_of(seat).is_some_and(|room| room.match_id.is_none());
            is_between_matches && QueueKind::serves(&seat.id().bucket())
        };
        let caller = &application.session.user.id;
        let mut seats = Vec::from_iter(self.seats.seat_of(caller).await?.map(|seat| (caller, seat)));
        if !seats.iter().all(|(_, seat)| is_over(&**seat)) {
            return Err(seated);
        }
        let followers = self.seats.followers(&application.params()).await?;
        for PartyMember { id, .. } in &followers {
            match self.seats.seat_of(id).await? {
                Some(seat) if !is_over(&*seat) => return Err(seated),
                seat => seats.extend(seat.map(|seat| (id, seat))),
            }
        }
        let request = self.request(application, &followers).await?;
        let rehearsal = self.seats.rehearse(application.params(), &JOIN, &request).await;
        if rehearsal.as_ref().is_err_and(|refusal| refusal.code != Code::AlreadyInRoom) {
            return rehearsal;
        }
        for (user, seat) in &seats {
            let removal = self.seats.remove(user, Some(seat.id()), &None, &LEAVE_FINISHED, &NoFields {}).await;
            // After a refusal, the next attempt to enter says what is in the way.
            removal.err().filter(Error::is_uncertain).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    async fn request<'a>(&self, application: &'a Application<'a>, followers: &[PartyMember]) -> Result<Join<'a>> {
        let Application { session, maker, attributes, party_mode, id, .. } = application;
        let (name, queue) = (&maker.name, &maker.queue);
        let users: Vec<_> = once(&session.user.id).chain(followers.iter().map(|one| &one.id)).cloned().collect();
        let ratings = match &queue.rating {
            Some(rating) => self.ratings.current(rating, &users).await?,
            None => {
                let claims = once(session.rating()).chain(followers.iter().map(|follower| follower.rating));
                claims.map(|rating| rating.unwrap_or(queue.default_rating)).collect()
            }
        };
        let preferences = self.preferences(application, &users).await?;
        let latency = terms::worst_latency(queue, &preferences);
        let members = users.into_iter().zip(ratings).zip(preferences);
        let members =
            members.map(|((id, rating), own)| PoolMember { id, rating, roles: own.roles.unwrap_or_default() });
        let summary = PoolEntry { id: id.clone(), attributes: attributes.clone(), members: members.collect(), latency };
        terms::check_reach(queue, &terms::admit(queue, &summary, 0)?)?;
        let entry = EntryFields {
            queue: name,
            attributes,
            summary: serde_json::to_string(&summary).map_err(Error::internal)?,
            party: party_mode.party(session),
            roles: summary.members.first().filter(|own| !own.roles.is_empty()).map(|own| terms::list(&own.roles)),
            penalty_ms: &queue.penalty_ms,
        };
        let group = NewGroup::new(id, summary.members.len() as u64);
        Ok(Join { create: NewEntry { group, entry }, max_waiting: queue.max_waiting })
    }

    /// What each user has set in their party. The request's own fields come before the caller's.
    async fn preferences(&self, application: &Application<'_>, users: &[UserId]) -> Result<Vec<Preferences>> {
        let (session, queue) = (application.session, &application.maker.queue);
        let matters = session.party().is_some() && !(queue.roles.is_empty() && queue.regions.is_empty());
        let party = if matters { self.seats.party_of(&session.user.id).await? } else { None };
        let of_user = |user: &UserId| {
            let stored = party.as_ref().and_then(|party| Preferences::deserialize(&party.member(user)?.data).ok());
            let given = if *user == session.user.id { application.preferences.clone() } else { Preferences::default() };
            let (given, stored) = (terms::known(queue, given), terms::known(queue, stored.unwrap_or_default()));
            Preferences { roles: given.roles.or(stored.roles), latency: given.latency.or(stored.latency) }
        };
        Ok(users.iter().map(of_user).collect())
    }
}
