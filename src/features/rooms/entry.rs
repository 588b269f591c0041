//! The ways into a room: create, join and quick join.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, InRoom, Rooms,
    fields::{NewRoom, password_digest},
    no_such_room,
    pointer::Claim,
    seats::Turn,
};
use crate::{
    features::{Client, Once, Reply, buckets::room_script, lobby::CANDIDATES_PER_CALL},
    protocol::{
        Bucket, Code, Error, Filter, JoinCode, Result, RoomId,
        input::{Nonce, Password, blank_is_none},
    },
    store::Script,
};

pub(super) static CREATE: Script = room_script!("rooms/create", "entry");
static JOIN: Script = room_script!("rooms/join", "entry", "invitation");
static QUICK_JOIN: Script = room_script!("rooms/quick_join", "entry", "filter");

#[derive(Deserialize, JsonSchema)]
pub struct JoinRequest {
    #[serde(default, deserialize_with = "blank_is_none")]
    room: Option<String>,
    #[serde(default, deserialize_with = "blank_is_none")]
    code: Option<String>,
    #[serde(default, deserialize_with = "blank_is_none")]
    password: Option<Password>,
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

#[derive(Deserialize, JsonSchema)]
pub struct QuickJoinRequest {
    bucket: Bucket,
    filter: Option<Filter>,
    create: Option<NewRoom>,
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

/// An attempt to take a seat, from its claim to its settling.
struct Attempt<'a> {
    turn: Turn,
    claim: Claim,
    client: &'a Client,
    nonce: Option<Once>,
}

impl Attempt<'_> {
    fn request(&self, mut fields: Value) -> Value {
        fields["user"] = json!(self.client.user);
        fields["deadline"] = json!(self.claim.deadline);
        fields["nonce"] = json!(self.nonce);
        fields["believed"] = json!(self.client.room());
        fields
    }
}

impl Rooms {
    pub async fn create(self: &Arc<Self>, client: &Client, mut new: NewRoom, reply: &mut Reply<'_>) -> Result<()> {
        self.filter.screen("name", &mut new.name)?;
        let bucket = new.bucket()?;
        let id = RoomId::random(bucket);
        let blueprint = new.blueprint(&id)?;
        self.buckets.check_entry(bucket, client)?;
        self.check_creation(client, bucket, &new).await?;
        let attempt = self.begin(client, bucket, Once::of(&client.user.id, "room.create", &new.nonce)).await?;
        let outcome = async {
            self.buckets.touch(bucket).await?;
            self.run(&CREATE, bucket, attempt.request(json!({"create": blueprint}))).await
        };
        let outcome = outcome.await;
        self.conclude(attempt, outcome, Some(&id), reply).await
    }

    pub async fn join(self: &Arc<Self>, client: &Client, request: JoinRequest, reply: &mut Reply<'_>) -> Result<()> {
        if request.room.is_none() && request.code.is_none() {
            return Err(Code::BadRequest.because("room: give a room's id, or a code"));
        } else if request.room.is_some() && request.code.is_some() {
            return Err(Code::BadRequest.because("code: give a room's id or a code, not both"));
        }
        let is_guess = request.code.is_some() || request.password.is_some();
        let attempt = self.try_join(client, request, reply);
        if is_guess { self.codes.guess(client, attempt).await } else { attempt.await }
    }

    async fn try_join(self: &Arc<Self>, client: &Client, request: JoinRequest, reply: &mut Reply<'_>) -> Result<()> {
        let code: Option<JoinCode> = request.code.and_then(|code| code.parse().ok());
        let id = match &code {
            Some(code) => self.codes.look_up(code).await?,
            None => request.room.and_then(|room| room.parse().ok()),
        };
        let id: RoomId = id.ok_or_else(no_such_room)?;
        let (bucket, password) = (id.bucket(), request.password.map(|password| password_digest(&id, &password)));
        if client.room().as_ref() != Some(&id) {
            self.buckets.check_entry(&bucket, client)?;
        }
        let attempt = self.begin(client, &bucket, Once::of(&client.user.id, "room.join", &request.nonce)).await?;
        let outcome =
            self.run(&JOIN, &bucket, attempt.request(json!({"room": id, "code": code, "password": password}))).await;
        self.conclude(attempt, outcome, None, reply).await
    }

    pub async fn quick_join(
        self: &Arc<Self>,
        client: &Client,
        mut request: QuickJoinRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        request.create.as_mut().map_or(Ok(()), |new| self.filter.screen("create.name", &mut new.name))?;
        let (bucket, filter) = (&request.bucket, request.filter.unwrap_or_default());
        self.buckets.check_entry(bucket, client)?;
        let id = RoomId::random(bucket);
        // Somebody who may not make a room can still be seated in one.
        let fallback = match &request.create {
            Some(new) if new.bucket.as_ref().is_some_and(|other| other != bucket) => {
                return Err(Code::BadRequest.because("create.bucket: must be the bucket that is searched"));
            }
            Some(new) => {
                let mut blueprint = new.blueprint(&id)?;
                blueprint["traits"] = new.traits();
                self.check_creation(client, bucket, new).await.map(|()| blueprint)
            }
            None => Err(Code::NotFound.because("no room that fits has a free seat")),
        };
        let attempt = self.begin(client, bucket, Once::of(&client.user.id, "room.quick_join", &request.nonce)).await?;
        let request = attempt.request(json!({"filter": filter.canonical(), "min_free": filter.min_free}));
        let outcome = self.search(bucket, &filter, request, fallback).await;
        self.conclude(attempt, outcome, Some(&id), reply).await
    }

    /// Tries the rooms that fit, best first, and then makes the `fallback`.
    async fn search(
        &self,
        bucket: &Bucket,
        filter: &Filter,
        mut request: Value,
        fallback: Result<Value>,
    ) -> Result<Answer> {
        let list = &self.lobby.source;
        let (mut after, mut depth) = (None, list.scan_depth);
        while depth > 0 {
            let scan = list.scan(bucket, after, filter, (CANDIDATES_PER_CALL, depth)).await?;
            depth = if scan.next.is_some() { depth - scan.depth } else { 0 };
            let create = fallback.as_ref().ok().filter(|_| depth == 0);
            if create.is_some() {
                self.buckets.touch(bucket).await?;
            }
            request["candidates"] =
                scan.rooms.iter().filter(|room| !room.has_password).map(|room| json!(room.id)).collect();
            (request["seen"], request["create"]) = (json!(scan.seen), json!(create));
            let answer = self.run(&QUICK_JOIN, bucket, request.clone()).await?;
            if answer.snapshot.is_some() {
                return Ok(answer);
            }
            after = scan.next;
        }
        Err(fallback.err().unwrap_or_else(|| Error::internal("a quick join that could make a room made none")))
    }

    async fn check_creation(&self, client: &Client, bucket: &Bucket, new: &NewRoom) -> Result<()> {
        self.buckets.check_creator(bucket, client)?;
        self.buckets.check_capacity(bucket, new.capacity.0)?;
        self.quotas.check(&self.new_rooms, &client.user.id).await
    }

    async fn begin<'a>(&self, client: &'a Client, bucket: &Bucket, nonce: Option<Once>) -> Result<Attempt<'a>> {
        let mut turn = self.turn(&client.user.id).await?;
        let claim = self.claim(&turn, bucket).await?;
        turn.unsure = true;
        Ok(Attempt { turn, claim, client, nonce })
    }

    /// `offered` is the id that a room made by this attempt would have.
    async fn conclude(
        self: &Arc<Self>,
        Attempt { mut turn, claim, .. }: Attempt<'_>,
        outcome: Result<Answer>,
        offered: Option<&RoomId>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let answer = match outcome {
            Ok(answer) => answer,
            Err(unknown) if unknown.is_uncertain() => return Err(unknown),
            Err(refusal) => {
                self.settle(&turn, claim).await;
                turn.unsure = false;
                return Err(refusal);
            }
        };
        let snapshot = Arc::new(answer.snapshot.ok_or_else(no_such_room)?);
        // A repeat registers the code too, as the first attempt may have been cut short here.
        if let Some(room) =
            snapshot.room.as_ref().filter(|room| offered.is_some() && room.listing.host.as_ref() == Some(&turn.user))
        {
            self.codes.register(&room.code, &snapshot.id).await?;
        }
        if turn.believed().is_none_or(|(room, _)| room != snapshot.id) {
            self.trending.note_seat(&snapshot.id.bucket(), &turn.user);
        }
        reply.ok(InRoom { room: snapshot.room.as_ref() })?;
        self.adopt(&turn, Some(&snapshot), answer.now).await?;
        turn.unsure = false;
        self.settle(&turn, claim).await;
        if offered == Some(&snapshot.id) {
            self.quotas.take(&self.new_rooms, &turn.user).await.ok();
        }
        Ok(())
    }
}
