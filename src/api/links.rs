//! Which guests have linked which accounts.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    answer::Answer,
    extract::{OfUser, Path},
    route::routes,
};
use crate::{
    app::Node,
    features::accounts::{LinkSide, LinkStage, StoredLink},
    protocol::UserId,
};

routes! {
    tag = "users";
    /// List the guests who have linked an account, or the link of a guest
    get "/users/{id}/links" [Read] => list_links, "The links in which the user is the account or the guest";
}

/// The links of one user.
#[derive(Serialize, JsonSchema)]
struct UserLinks {
    /// At most 100, oldest first.
    links: Vec<GuestLink>,
}

/// A guest who has signed in to an account.
#[derive(Serialize, JsonSchema)]
struct GuestLink {
    guest: UserId,
    /// The account.
    user: UserId,
    /// Whose progress stayed. Null unless both had some.
    kept: Option<LinkSide>,
    /// When the guest signed in, in Unix milliseconds.
    linked: u64,
    /// False while the guest's data is still moving.
    done: bool,
}

async fn list_links(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<UserLinks> {
    let mut connection = node.context.database()?.connect().await?;
    let mut links = StoredLink::involving(&mut connection, &user.id, &user.id).await?;
    links.sort_by_key(|link| link.linked_ms);
    let shown = |StoredLink { guest, account, kept, stage, linked_ms }| GuestLink {
        guest,
        user: account,
        kept,
        linked: linked_ms,
        done: stage == LinkStage::Done,
    };
    Ok(Json(UserLinks { links: links.into_iter().map(shown).collect() }))
}
