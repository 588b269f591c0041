//! Webhook events that are being retried, or that have failed for good.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Key, Path, Query},
    route::routes,
};
use crate::{
    app::{Node, UserLinked},
    features::{
        boards::FinalStandings, guilds::GuildChange, items::LedgerEntry, matchmaking::QueuePenalized,
        offline::UserMissed, rooms::RoomChange, schedule::DueJob,
    },
    protocol::{Empty, input::Int},
    webhooks::{FailedPage, Replaying, Retrying},
};

routes! {
    tag = "webhooks";
    /// Count the events that are being retried
    get "/webhooks/retrying" [Read] => list_retrying_events, "A summary for each type of event, over all nodes";
    /// List the events that used up their attempts
    get "/webhooks/failed" [Read] => list_failed_events, "A page of events, oldest first";
    /// Deliver a failed event again, under the same id
    post "/webhooks/failed/{id}/replay" [Settings] => replay_event,
        "The event is queued again, with a full set of attempts";
    /// Deliver every failed event again
    post "/webhooks/replay" [Settings] => replay_all_events,
        "The events are being queued in the background, oldest first";
    /// Forget a failed event
    delete "/webhooks/failed/{id}" [Settings] => discard_event, "The event is discarded";
}

/// What happened. The event's `type` decides which of these shapes it has.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum EventData {
    Room(Box<RoomChange>),
    Board(FinalStandings),
    Job(DueJob),
    Link(UserLinked),
    Missed(UserMissed),
    Penalty(QueuePenalized),
    Ledger(LedgerEntry),
    Guild(GuildChange),
}

/// `webhooks::Event` holds its data as raw JSON, because the features that own the data's types come in later layers.
pub fn describe_event_data(replies: &mut SchemaGenerator) {
    let data = replies.subschema_for::<EventData>();
    replies.definitions_mut()["Event"]["properties"]["data"] = data.to_value();
}

#[derive(Deserialize, JsonSchema)]
struct OfEvent {
    /// The event's `webhook-id`.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "extract::integer")]
    cursor: Option<Int<0>>,
    /// The most items to return: 20 by default. More than 50 counts as 50.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

async fn list_retrying_events(node: State<Arc<Node>>) -> Answer<Retrying> {
    node.features.webhooks.retrying().await.map(Json)
}

async fn list_failed_events(node: State<Arc<Node>>, Query(page): Query<Paging>) -> Answer<FailedPage> {
    node.features.webhooks.failed.list(page.cursor.map(|cursor| cursor.0), page.limit).await.map(Json)
}

async fn replay_event(node: State<Arc<Node>>, Path(event): Path<OfEvent>, Key(key): Key) -> Answer<Empty> {
    node.features.webhooks.replay(&event.id, key).await.map(Json)
}

async fn replay_all_events(node: State<Arc<Node>>) -> Answer<Replaying> {
    node.features.webhooks.replay_all().await.map(Json)
}

async fn discard_event(node: State<Arc<Node>>, Path(event): Path<OfEvent>, Key(key): Key) -> Answer<Empty> {
    node.features.webhooks.failed.discard(&event.id, key).await.map(Json)
}
