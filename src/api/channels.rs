//! Chat, for the backend.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::chat::{History, HistoryRequest, Post, Sent},
    protocol::{
        Channel, Cursor,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "chat";
    /// Send a message to any channel
    post "/channels/{channel}/messages" [Moderate] => send_message, "The message is stored";
    /// Read a channel's history
    get "/channels/{channel}/messages" [Read] => read_history,
        "The latest messages, or those before `before`, oldest first";
}

#[derive(Deserialize, JsonSchema)]
struct InChannel {
    /// The channel's name.
    channel: Channel,
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// Return the messages before the one with this cursor.
    #[serde(default, deserialize_with = "blank_is_none")]
    before: Option<Cursor>,
    /// The most items to return: 50 by default. More than 200 counts as 200.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

async fn send_message(
    node: State<Arc<Node>>,
    Path(path): Path<InChannel>,
    Key(key): Key,
    body: Body<Post>,
) -> Answer<Sent> {
    node.features.chat.messages.post(&path.channel, body.fields()?, key).await.map(Json)
}

async fn read_history(
    node: State<Arc<Node>>,
    Path(path): Path<InChannel>,
    Query(page): Query<Paging>,
) -> Answer<History> {
    let request = HistoryRequest { channel: path.channel, before: page.before, limit: page.limit };
    node.features.chat.history(request, None).await.map(Json)
}
