//! What an operator looks at: nodes, the database, buckets, and a user's connections.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    answer::Answer,
    extract::{OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    database::Engine,
    features::{lobby::BucketPage, nodes::Overview, presence::Connections},
    recorder::RecorderStatus,
};

routes! {
    tag = "overview";
    /// List the nodes, with their figures
    get "/nodes" [Read] => list_nodes, "The figures that each node last reported. Nodes report once a second";
    /// Read the state of the database
    get "/database" [Read] => read_database,
        "The state as this node last saw it. The route works while the database is down";
    /// List the buckets that have rooms
    get "/buckets" [Read] => list_buckets, "A page of buckets, in order of name";
    /// List a user's connections on every node
    get "/users/{id}/connections" [Read] => list_connections, "The user's open sockets";
}

/// The server's database, if it has one.
#[derive(Serialize, JsonSchema)]
struct DatabaseOverview {
    /// Null without `database.url`.
    database: Option<DatabaseState>,
}

/// A database's engine and state.
#[derive(Serialize, JsonSchema)]
struct DatabaseState {
    /// `sqlite` or `postgres`.
    engine: &'static str,
    #[serde(flatten)]
    status: RecorderStatus,
}

async fn list_nodes(node: State<Arc<Node>>) -> Answer<Overview> {
    node.features.nodes.overview().await.map(Json)
}

async fn read_database(node: State<Arc<Node>>) -> Answer<DatabaseOverview> {
    let engine = node.context.database.as_ref().map(|database| match database.engine() {
        Engine::Sqlite(_) => "sqlite",
        Engine::Postgres => "postgres",
    });
    let database = engine.zip(node.features.recorder.status()).map(|(engine, status)| DatabaseState { engine, status });
    Ok(Json(DatabaseOverview { database }))
}

async fn list_buckets(node: State<Arc<Node>>, page: Query<Page>) -> Answer<BucketPage> {
    node.features.lobby.bucket_counts(page.into()).await.map(Json)
}

async fn list_connections(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<Connections> {
    node.features.presence.connections(&user.id).await.map(Json)
}
