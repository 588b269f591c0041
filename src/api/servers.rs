//! Pools of game servers.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{Body, Key, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::servers::{Registration, ServerAnswer, ServerPage},
    protocol::{Empty, ServerId},
};

routes! {
    tag = "servers";
    /// List the game servers, and how many are free in each pool
    get "/servers" [Read] => list_servers, "A page of game servers, in order of id";
    /// Register or renew a game server, and wait for its match
    put "/servers/{id}" [Matches] as Heartbeat => register_server, "The server's match, or null if it has none";
    /// Take a game server out of its pool
    delete "/servers/{id}" [Matches] => remove_server,
        "The server is gone, and any match in play has ended with `server_lost`";
}

#[derive(Deserialize, JsonSchema)]
struct OfServer {
    /// The game server's id, which it chooses itself.
    id: ServerId,
}

#[derive(Deserialize, JsonSchema)]
struct Removal {
    /// If true, a server that has a match in play stays, and the call gives 409.
    if_free: Option<bool>,
}

async fn list_servers(node: State<Arc<Node>>, page: Query<Page>) -> Answer<ServerPage> {
    node.features.servers.list(page.into()).await.map(Json)
}

async fn register_server(
    node: State<Arc<Node>>,
    Path(server): Path<OfServer>,
    body: Body<Registration>,
) -> Answer<ServerAnswer> {
    node.features.servers.register(&server.id, &body.fields()?).await.map(Json)
}

async fn remove_server(
    node: State<Arc<Node>>,
    Path(server): Path<OfServer>,
    Query(removal): Query<Removal>,
    Key(key): Key,
) -> Answer<Empty> {
    node.features.servers.remove(&server.id, removal.if_free == Some(true), key).await.map(Json)
}
