//! Rooms and their matches, for the backend.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::Value;

use super::{
    answer::Answer,
    caller::Caller,
    extract::{self, Body, Key, OfUser, Path, Query},
    route::routes,
};
use crate::{
    app::{MatchResult, Node},
    config::Scope,
    features::{
        lobby::{ListRequest, Listings},
        rooms::{
            Assignment, Backfill, RoomAnswer, RoomPage, RoomUnlessEnded, ServerChanges, ServerRoom, UserRoom,
            no_such_room,
        },
        shared_state::SharedValues,
    },
    protocol::{
        Bucket, Empty, Error, ErrorReason, Filter, PageCursor, Result, RoomId, SearchText, UserId,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "rooms";
    /// List a bucket's rooms or search by name, joinable or not
    get "/rooms" [Read] => list_rooms, "A page of rooms, in order of id";
    /// Read the room in which a user has a seat
    get "/users/{id}/room" [Read] => read_users_room, "The room, or null if the user is in none";
    /// List a bucket as players see it
    get "/lobby" [Read] => list_joinable_rooms, "A page of joinable rooms, highest score first";
    /// Create a game server's room, which lasts while it is renewed
    post "/rooms" [Moderate] => create_room, "The new room, which has no members";
    /// Read a room
    get "/rooms/{id}" [Read] => read_room, "The room";
    /// Read a room's shared state
    get "/rooms/{id}/shared" [Read] => read_shared_state, "The values, and their version";
    /// Update any room, and renew a game server's
    patch "/rooms/{id}" [Moderate] as HeartbeatIfEmpty => update_room, "The room after the update";
    /// Close a room
    delete "/rooms/{id}" [Moderate] => close_room, "The room has ended, and its members get `room.left`";
    /// Give a starting match its game server
    post "/rooms/{id}/assign" [Moderate] => assign_server, "The room, whose members get `room.ticket`";
    /// Have a queue fill its match's free seats, or stop that
    put "/rooms/{id}/backfill" [Matches] => set_backfill, "The room";
    /// Take a user out of a room for good, perhaps as a deserter
    delete "/rooms/{id}/members/{user}" [Matches] => remove_member,
        "The room, if it still exists. The user gets `room.left`";
    /// End a match, post its ranks and scores, and return its room to waiting
    post "/rooms/{id}/finish" [Matches] => finish_match, "The room, if it still exists";
}

#[derive(Deserialize, JsonSchema)]
struct InRoom {
    /// The room's id.
    id: String,
}

impl InRoom {
    /// Ids are opaque to callers, so a malformed one is `not_found` like any unknown one.
    fn id(&self) -> Result<RoomId> {
        self.id.parse().map_err(|_| no_such_room())
    }
}

#[derive(Deserialize, JsonSchema)]
struct OfMember {
    /// The room's id.
    id: String,
    /// The user's id.
    user: UserId,
}

#[derive(Deserialize, JsonSchema)]
struct Removal {
    /// True if they abandoned the match in play. They then lose it, and get the queue's penalty.
    deserted: Option<bool>,
}

/// A room for a game server, which lasts for as long as the server renews it.
#[derive(JsonSchema)]
#[schemars(rename = "ServerRoom", transform = require_bucket_and_drop_nonce)]
struct NewServerRoom {
    #[serde(flatten)]
    _fields: ServerRoom,
}

/// The room's fields are those of `room.quick_join`'s `create`, where the bucket is optional. The API has
/// `Idempotency-Key` in place of a nonce.
fn require_bucket_and_drop_nonce(schema: &mut Schema) {
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.shift_remove("nonce");
        fields["bucket"]["type"] = "string".into();
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.insert(0, "bucket".into());
    }
}

#[derive(Deserialize, JsonSchema)]
struct AllRooms {
    /// The bucket to list. Leave it out, and give `name`, to search every bucket.
    bucket: Option<Bucket>,
    /// Only the rooms whose names contain this, in any letter case. A page may then be short although more follow.
    #[serde(default, deserialize_with = "blank_is_none")]
    name: Option<SearchText>,
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<RoomId>,
    /// The most items to return: 20 by default. More than 50 counts as 50.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct JoinableRooms {
    /// The bucket to list.
    bucket: Bucket,
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<PageCursor>,
    /// The most items to return: 20 by default. More than 50 counts as 50.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
    /// The `filter` of `lobby.list`, as JSON.
    #[serde(default, deserialize_with = "blank_is_none")]
    filter: Option<String>,
}

async fn list_rooms(node: State<Arc<Node>>, Query(query): Query<AllRooms>) -> Answer<RoomPage> {
    let (rooms, AllRooms { bucket, name, cursor, limit }) = (&node.features.rooms, query);
    match (name, bucket) {
        (Some(name), bucket) => rooms.named(&name, bucket, cursor, limit).await.map(Json),
        (None, Some(bucket)) => rooms.all(&bucket, cursor, limit).await.map(Json),
        (None, None) => Err(Error::invalid_field("bucket", "bucket: give a bucket, a name or both")),
    }
}

async fn read_users_room(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<UserRoom> {
    node.features.rooms.room_of(&user.id).await.map(Json)
}

async fn list_joinable_rooms(node: State<Arc<Node>>, Query(query): Query<JoinableRooms>) -> Answer<Listings> {
    let filter = query.filter.map(|json| Filter::parse_strictly(json.as_bytes())).transpose();
    let filter = filter.map_err(|error| {
        error.code.because(format!("filter: {error}")).reason(ErrorReason::InvalidField).field("filter")
    })?;
    let request = ListRequest { bucket: query.bucket, limit: query.limit, cursor: query.cursor, filter };
    node.features.lobby.list(None, request).await.map(Json)
}

async fn create_room(node: State<Arc<Node>>, Key(key): Key, body: Body<NewServerRoom>) -> Answer<RoomAnswer> {
    node.features.rooms.open(ServerRoom { room: body.part()?, server: body.part()? }, key).await.map(Json)
}

async fn read_room(node: State<Arc<Node>>, Path(room): Path<InRoom>) -> Answer<RoomAnswer> {
    node.features.rooms.read(&room.id()?).await.map(Json)
}

async fn read_shared_state(node: State<Arc<Node>>, Path(room): Path<InRoom>) -> Answer<SharedValues> {
    node.features.shared_state.read(&room.id()?).await.map(Json)
}

async fn update_room(
    node: State<Arc<Node>>,
    Path(room): Path<InRoom>,
    Key(key): Key,
    body: Body<ServerChanges>,
) -> Answer<RoomAnswer> {
    let changes = ServerChanges { room: body.part()?, server: body.part()? };
    node.features.rooms.amend(&room.id()?, changes, key).await.map(Json)
}

async fn close_room(node: State<Arc<Node>>, Path(room): Path<InRoom>, Key(key): Key) -> Answer<Empty> {
    node.features.rooms.close(&room.id()?, key).await.map(Json)
}

async fn assign_server(
    node: State<Arc<Node>>,
    Path(room): Path<InRoom>,
    Key(key): Key,
    body: Body<Assignment>,
) -> Answer<RoomAnswer> {
    node.features.rooms.assign(&room.id()?, body.fields()?, key).await.map(Json)
}

async fn set_backfill(
    node: State<Arc<Node>>,
    Path(room): Path<InRoom>,
    Key(key): Key,
    body: Body<Backfill>,
) -> Answer<RoomAnswer> {
    node.features.rooms.set_backfill(&room.id()?, body.fields()?, key).await.map(Json)
}

async fn remove_member(
    node: State<Arc<Node>>,
    Path(OfMember { id, user }): Path<OfMember>,
    Query(Removal { deserted }): Query<Removal>,
    Key(key): Key,
) -> Answer<RoomUnlessEnded> {
    node.features.matchmaking.remove_member(&InRoom { id }.id()?, &user, deserted == Some(true), key).await.map(Json)
}

async fn finish_match(
    node: State<Arc<Node>>,
    caller: Caller,
    Path(room): Path<InRoom>,
    Key(key): Key,
    body: Body<MatchResult>,
) -> Answer<RoomUnlessEnded> {
    let (room, result) =
        (room.id()?, MatchResult { outcome: body.part()?, scores: body.part()?, grants: body.part()? });
    if result.scores.scores.as_ref().is_some_and(|scores| !scores.is_empty()) {
        caller.require(Scope::Scores).map_err(|refusal| refusal.field("scores"))?;
    }
    if result.grants.grants.as_ref().is_some_and(|grants| !grants.is_empty()) {
        caller.require(Scope::Grant).map_err(|refusal| refusal.field("grants"))?;
    }
    node.features.match_results.finish(room, result, key).await.map(Json)
}
