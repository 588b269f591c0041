//! Past matches.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::rooms::{MatchId, MatchPage, PastMatch},
    protocol::{
        Bucket, Paging, UserId,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "rooms";
    /// List the matches whose results the database has
    get "/matches" [Read] => list_matches, "A page of matches, newest first";
    /// Read a match whose result the database has
    get "/matches/{id}" [Read] => read_match, "The match, with all of its players";
}

#[derive(Deserialize, JsonSchema)]
struct MatchSearch {
    /// Only the matches that this user played.
    #[serde(default, deserialize_with = "blank_is_none")]
    user: Option<UserId>,
    /// Only those in this bucket. A queue's is `queue:` and its name.
    #[serde(default, deserialize_with = "blank_is_none")]
    bucket: Option<Bucket>,
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<String>,
    /// The most items to return: 20 by default. More than 100 counts as 100.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct OfMatch {
    /// The match's id.
    id: MatchId,
}

async fn list_matches(node: State<Arc<Node>>, Query(search): Query<MatchSearch>) -> Answer<MatchPage> {
    let MatchSearch { mut user, bucket, cursor, limit } = search;
    if let Some(user) = &mut user {
        *user = node.features.accounts.links.current_id(user).await?;
    }
    node.features.rooms.past_matches(user.as_ref(), bucket.as_ref(), Paging { cursor, limit }).await.map(Json)
}

async fn read_match(node: State<Arc<Node>>, Path(path): Path<OfMatch>) -> Answer<PastMatch> {
    node.features.rooms.past_match(&path.id).await.map(Json)
}
