//! Items and the ledger.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::items::{Catalog, Flows, Inventory, ItemChanges, LedgerPage},
    protocol::{ItemName, input::Int},
};

const DEFAULT_DAYS: u64 = 30;
const MOST_DAYS: u64 = 366;

routes! {
    tag = "items";
    /// List the game's items
    get "/items" [Read] => list_items, "A page of items, in order of name";
    /// Sum up where an item came from and went, by day and source
    get "/items/{item}/flows" [Read] => read_item_flows, "The item's sources and sinks";
    /// Read a user's items
    get "/users/{id}/items" [Read] => read_items, "The user's items, with any that have left the settings";
    /// Add to a user's items and take from them, all or none
    post "/users/{id}/items" [Grant] => change_items,
        "The change is in the database. These are the user's items after it.";
    /// Read a user's ledger
    get "/users/{id}/ledger" [Read] => read_ledger, "A page of entries, newest first";
}

#[derive(Deserialize, JsonSchema)]
struct OfItem {
    /// The item's name.
    item: ItemName,
}

#[derive(Deserialize, JsonSchema)]
struct Days {
    /// How many days to give, up to today: 30 by default. More than 366 counts as 366.
    #[serde(default, deserialize_with = "extract::integer")]
    days: Option<Int<1>>,
}

async fn list_items(node: State<Arc<Node>>, page: Query<Page>) -> Answer<Catalog> {
    node.features.items.catalog(page.into()).map(Json)
}

async fn read_item_flows(node: State<Arc<Node>>, Path(of): Path<OfItem>, Query(range): Query<Days>) -> Answer<Flows> {
    let days = range.days.map_or(DEFAULT_DAYS, |Int(days)| days.min(MOST_DAYS));
    node.features.items.flows(&of.item, days).await.map(Json)
}

async fn read_items(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<Inventory> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.items.inventory(&user).await.map(Json)
}

async fn change_items(
    node: State<Arc<Node>>,
    Path(user): Path<OfUser>,
    Key(key): Key,
    body: Body<ItemChanges>,
) -> Answer<Inventory> {
    node.features.items.grant(&user.id, body.fields()?, key).await.map(Json)
}

/// A linked guest keeps a ledger of their own.
async fn read_ledger(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<LedgerPage> {
    node.features.items.ledger(&user.id, page.into()).await.map(Json)
}
