//! Parties and queues, for the backend.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, OfUser, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::{
        matchmaking::{EntryPage, InQueue, MadeMatch, Penalties, Proposal, QueueList, QueueWaits},
        parties::InParty,
    },
    protocol::{Empty, QueueName, UserId, input::Int},
};

routes! {
    tag = "matchmaking";
    /// Read a user's party
    get "/users/{id}/party" [Read] => read_party, "The party, or null if the user is in none";
    /// Take a user out of their party
    delete "/users/{id}/party" [Moderate] => remove_from_party, "The user has left the party, and gets `party.left`";
    /// List the queues, and how many wait in each
    get "/queues" [Read] => list_queues, "The queues, in order of name";
    /// Read a user's entry in a queue
    get "/users/{id}/entry" [Read] => read_entry, "The entry, or null if the user is in no queue";
    /// Take a user, and their party, out of a queue
    delete "/queues/{queue}/users/{id}" [Moderate] => remove_from_queue,
        "The user and their party have left the queue, and get `queue.left`";
    /// Read how long players wait in a queue, by role and region
    get "/queues/{queue}/waits" [Read] => read_waits, "The waits";
    /// List the entries that can be matched now
    get "/queues/{queue}/entries" [Read] => list_entries, "A page of entries, longest wait first";
    /// Make a match that your own matcher has chosen
    post "/queues/{queue}/matches" [Moderate] => propose_match, "The match has been made, or offered to its players";
    /// Read a user's penalties
    get "/users/{id}/penalties" [Read] => read_penalties, "Their offences of the last day, by queue";
    /// Forgive a user's offences in a queue
    delete "/queues/{queue}/penalties/{id}" [Moderate] => forgive,
        "The user may queue at once, and has no offences there";
}

#[derive(Deserialize, JsonSchema)]
struct OfQueue {
    /// The queue's name, as in the settings.
    queue: QueueName,
}

#[derive(Deserialize, JsonSchema)]
struct EntryPaging {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "extract::integer")]
    cursor: Option<Int<0>>,
    /// The most items to return: 100 by default. More than 500 counts as 500.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Queued {
    /// The queue's name, as in the settings.
    queue: QueueName,
    /// The user's id.
    id: UserId,
}

async fn read_party(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<InParty> {
    node.features.parties.of(&user.id).await.map(Json)
}

async fn remove_from_party(node: State<Arc<Node>>, Path(user): Path<OfUser>, Key(key): Key) -> Answer<Empty> {
    node.features.parties.remove(&user.id, key).await.map(Json)
}

async fn list_queues(node: State<Arc<Node>>) -> Answer<QueueList> {
    node.features.matchmaking.list().await.map(Json)
}

async fn read_entry(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<InQueue> {
    node.features.matchmaking.entry_of(&user.id).await.map(Json)
}

async fn remove_from_queue(node: State<Arc<Node>>, Path(path): Path<Queued>, Key(key): Key) -> Answer<Empty> {
    node.features.matchmaking.remove(&path.id, &path.queue, key).await.map(Json)
}

async fn read_waits(node: State<Arc<Node>>, Path(path): Path<OfQueue>) -> Answer<QueueWaits> {
    node.features.matchmaking.waits(&path.queue).await.map(Json)
}

async fn list_entries(
    node: State<Arc<Node>>,
    Path(path): Path<OfQueue>,
    Query(page): Query<EntryPaging>,
) -> Answer<EntryPage> {
    node.features.matchmaking.entries(&path.queue, page.cursor, page.limit).await.map(Json)
}

async fn propose_match(
    node: State<Arc<Node>>,
    Path(path): Path<OfQueue>,
    Key(key): Key,
    body: Body<Proposal>,
) -> Answer<MadeMatch> {
    node.features.matchmaking.propose(&path.queue, body.fields()?, key).await.map(Json)
}

async fn read_penalties(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<Penalties> {
    node.features.matchmaking.penalties(&user.id).await.map(Json)
}

async fn forgive(node: State<Arc<Node>>, Path(path): Path<Queued>, Key(key): Key) -> Answer<Empty> {
    node.features.matchmaking.forgive(&path.queue, &path.id, key).await.map(Json)
}
