//! How a player gets into a room: by making it, by its id or code, or by a quick join.

use std::collections::HashSet;

use super::{
    fields::{Meta, NewRoom, password_digest},
    room::Visibility,
    scripts::{CREATE, Create, HOLD, JOIN, Join, QUICK_JOIN, QuickJoin},
    service::Rooms,
    snapshot::RoomSnapshot,
    stored_fields::RoomFields,
    types::{InRoom, JoinRequest, QuickJoinRequest, no_such_room},
};
use crate::{
    features::{
        activity::Trending,
        lobby::{CANDIDATES_PER_CALL, Hold, Listing, MAX_CANDIDATES, Query, SeatHolder},
        seats::{Admitted, Attempt, Entered, JoinParams, PartyMode},
    },
    protocol::{Bucket, Code, Error, ErrorReason, Filter, JoinCode, Result, RoomId},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

impl Rooms {
    pub async fn create(
        &self,
        session: &Session,
        mut new: NewRoom,
        party_mode: PartyMode,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.screen_name(session, "name", &mut new)?;
        let bucket = new.bucket()?;
        let id = RoomId::random(bucket);
        let create = RoomFields::new(&id, &new)?;
        self.seats.buckets().rules().check_entry(bucket, session)?;
        self.check_creation(session, bucket, &new).await?;
        let nonce = IdempotencyKey::of(&session.user.id, "room.create", &new.nonce);
        let params = JoinParams { session, bucket, party_mode, nonce, new_id: Some(&id) };
        let guildmates = if new.guild.is_some() { self.guildmates(&params).await? } else { None };
        let entered = self.seats.enter(params, &CREATE, |_| Ok(Create { create, guildmates })).await?;
        self.register_code(session, &entered).await?;
        self.welcome(session, entered, reply).await
    }

    pub async fn join(
        &self,
        session: &Session,
        request: JoinRequest,
        party_mode: PartyMode,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        if request.room.is_none() && request.code.is_none() {
            return Err(Error::invalid_field("room", "room: give a room's id, or a code"));
        } else if request.room.is_some() && request.code.is_some() {
            return Err(Error::invalid_field("code", "code: give a room's id or a code, not both"));
        }
        let is_guess = request.code.is_some() || request.password.is_some();
        let attempt = self.try_join(session, request, party_mode, reply);
        if is_guess { self.guess(session, attempt).await } else { attempt.await }
    }

    /// Makes an attempt that carries a code or a password, unless too many such have failed.
    pub async fn guess(&self, session: &Session, attempt: impl Future<Output = Result<()>>) -> Result<()> {
        self.kind.codes.guess(session, attempt).await
    }

    async fn try_join(
        &self,
        session: &Session,
        request: JoinRequest,
        party_mode: PartyMode,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let code: Option<JoinCode> = request.code.and_then(|code| code.parse().ok());
        let id = match &code {
            Some(code) => self.kind.codes.look_up(code).await?,
            None => request.room.and_then(|room| room.parse().ok()),
        };
        let id: RoomId = id.ok_or_else(no_such_room)?;
        let (bucket, password) = (&id.bucket(), request.password.map(|password| password_digest(&id, &password)));
        if session.room().as_ref() != Some(&id) {
            self.seats.buckets().rules().check_entry(bucket, session)?;
        }
        let nonce = IdempotencyKey::of(&session.user.id, "room.join", &request.nonce);
        let params = JoinParams { session, bucket, party_mode, nonce, new_id: None };
        let (spectate, guildmates) = (request.spectate == Some(true), self.guildmates(&params).await?);
        let join = |is_rehearsal| Join {
            room: &id,
            code: code.clone(),
            password: password.clone(),
            spectate,
            is_rehearsal,
            guildmates: guildmates.clone(),
        };
        let entered = match self.seats.enter(params, &JOIN, |_| Ok(join(false))).await {
            // A player who is told to leave their room first must not give up that seat for nothing.
            Err(seated) if seated.reason == Some(ErrorReason::InRoom) => {
                let params = JoinParams { session, bucket, party_mode, nonce: None, new_id: None };
                Box::pin(self.seats.rehearse(params, &JOIN, &join(true))).await?;
                return Err(seated);
            }
            outcome => outcome?,
        };
        self.welcome(session, entered, reply).await
    }

    pub async fn quick_join(
        &self,
        session: &Session,
        mut request: QuickJoinRequest,
        party_mode: PartyMode,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        request.create.as_mut().map_or(Ok(()), |new| self.screen_name(session, "create.name", new))?;
        let (bucket, filter) = (&request.bucket, request.filter.unwrap_or_default());
        filter.check_not_spectating()?;
        self.seats.buckets().rules().check_entry(bucket, session)?;
        let id = RoomId::random(bucket);
        // Somebody who may not make a room can still be seated in one, so that refusal waits until no room fits.
        let fallback = match &request.create {
            Some(new) if new.bucket.as_ref().is_some_and(|other| other != bucket) => {
                return Err(Error::invalid_field(
                    "create.bucket",
                    "create.bucket: must be the bucket that is searched",
                ));
            }
            Some(new) if new.guild.is_some() => {
                return Err(Error::invalid_field("create.guild", "create.guild: a quick join finds no guild's room"));
            }
            Some(new) => {
                let mut fields = RoomFields::new(&id, new)?;
                fields.traits = Some(Filter::traits_of(&new.name, new.meta.as_ref().and_then(Meta::as_object)));
                self.check_creation(session, bucket, new).await.map(|()| fields)
            }
            None => Err(Code::NotFound.because("no room that fits has a free seat").reason(ErrorReason::NoRoomFits)),
        };
        let nonce = IdempotencyKey::of(&session.user.id, "room.quick_join", &request.nonce);
        let mut attempt =
            self.seats.begin(JoinParams { session, bucket, party_mode, nonce, new_id: Some(&id) }).await?;
        let outcome = match attempt.gather_party().await {
            Ok(()) => self.search(session, &attempt, bucket, &filter, fallback).await,
            Err(refusal) => Err(refusal),
        };
        let entered = attempt.conclude(outcome).await?;
        self.register_code(session, &entered).await?;
        self.welcome(session, entered, reply).await
    }

    /// Tries the rooms that fit, best first, and then makes the `fallback`.
    async fn search(
        &self,
        session: &Session,
        attempt: &Attempt<'_>,
        bucket: &Bucket,
        filter: &Filter,
        fallback: Result<RoomFields>,
    ) -> Result<Admitted> {
        let (seats, canonical, mut tried) = (attempt.seats_needed(), filter.canonical(), HashSet::new());
        // One of the first few nearly always has a seat.
        for limit in [CANDIDATES_PER_CALL, MAX_CANDIDATES] {
            let skip = |room: &Listing| room.has_password || !room.has_seats_for(seats) || tried.contains(&room.id);
            let query = Query { filter, after: None, limit, skip: &skip };
            let found = self.lobby.find(Some(&session.user.id), bucket, query).await?;
            let is_last_search = found.rooms.len() < limit || limit == MAX_CANDIDATES;
            let mut untried = found.rooms.iter();
            loop {
                let candidates = untried.by_ref().take(CANDIDATES_PER_CALL).map(|room| &room.id).collect();
                let create = fallback.as_ref().ok().filter(|_| is_last_search && untried.len() == 0);
                if create.is_some() {
                    self.seats.buckets().touch(bucket).await?;
                }
                let (seen, min_free, state) = (found.seen, filter.min_free, filter.state);
                let request = QuickJoin { candidates, seen, min_free, state, filter: &canonical, create };
                if let Some(admitted) = attempt.run(&QUICK_JOIN, &request).await? {
                    return Ok(admitted);
                } else if untried.len() == 0 {
                    break;
                }
            }
            if is_last_search {
                break;
            }
            tried.extend(found.rooms.iter().map(|room| room.id.clone()));
        }
        Err(fallback.err().unwrap_or_else(|| Error::internal("a quick join that could make a room made none")))
    }

    /// A repeated request registers the code too, because the first attempt may have been cut short before this.
    async fn register_code(&self, session: &Session, entered: &Entered<'_>) -> Result<()> {
        match RoomSnapshot::room_of(entered.snapshot()) {
            Some(room) if room.listing.host.as_ref() == Some(&session.user.id) => {
                self.kind.codes.register(&room.code, &room.listing.id).await
            }
            _ => Ok(()),
        }
    }

    async fn welcome(&self, session: &Session, entered: Entered<'_>, reply: &mut Reply<'_>) -> Result<()> {
        let room = RoomSnapshot::room_of(entered.snapshot());
        if let Some(room) = room {
            // Players name buckets, so the trending list must not publish a private room's, or a muted player's.
            let is_public = room.visibility == Visibility::Public && room.guild.is_none() && !self.is_muted(session);
            let note = if is_public { Trending::note_seat } else { Trending::note_player };
            entered.newcomers().for_each(|user| note(&self.trending, &room.listing.bucket, user));
        }
        reply.ok(InRoom { room })?;
        entered.finish().await
    }

    /// A muted player may still play, so their room bears their own name in place of the one that they typed.
    fn screen_name(&self, session: &Session, field: &str, new: &mut NewRoom) -> Result<()> {
        if !self.is_muted(session) {
            return self.filter.screen(field, &mut new.name);
        }
        new.name = session.user.current().name.parse().or_else(|_| "Room".parse()).map_err(Error::internal)?;
        Ok(())
    }

    fn is_muted(&self, session: &Session) -> bool {
        session.check_not_muted(self.context.redis.now_ms()).is_err()
    }

    async fn check_creation(&self, session: &Session, bucket: &Bucket, new: &NewRoom) -> Result<()> {
        if bucket.queue().is_some_and(|queue| self.context.game.get().queues.contains_key(&queue)) {
            let refusal = Code::Forbidden.because("bucket: only its queue makes rooms here");
            return Err(refusal.reason(ErrorReason::BackendOnly));
        }
        let rules = &self.seats.buckets().rules();
        rules.check_creator(bucket, session)?;
        new.check(rules, bucket)?;
        self.context.config.nearby.check(new.location.as_ref())?;
        self.seats.check_quota(session).await
    }
}

impl SeatHolder for Rooms {
    async fn hold(&self, bucket: &Bucket, hold: &Hold<'_>) -> Result<Option<RoomId>> {
        Ok(self.seats.ask(&HOLD, bucket, hold).await?.held)
    }
}
