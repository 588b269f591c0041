//! The `mod.*` ops, for the backend: each route has its op's name and fields.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    caller::Caller,
    extract::{Body, Key, Page, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::{
        moderation::{
            Actor, Ban, Deletion, LogPage, Mute, ReportFilter, ReportPage, Resolution, SlowMode, Unban, Unmute,
            UserSanctions,
        },
        sanctions::SanctionPage,
    },
    protocol::{Empty, UserId},
};

routes! {
    tag = "moderation";
    /// Delete a message
    post "/mod/delete" [Moderate] => delete_message,
        "The message is deleted, and the channel's readers get `chat.deleted`";
    /// Mute a user in a channel, or everywhere
    post "/mod/mute" [Moderate] => mute_user, "The mute is stored, and applies on every node within a second";
    /// Lift a mute
    post "/mod/unmute" [Moderate] => unmute_user, "The mute is lifted, or there was none";
    /// Ban a user
    post "/mod/ban" [Moderate] => ban_user,
        "The user is banned. Their sockets close with 4501, and they leave their room";
    /// Lift a ban
    post "/mod/unban" [Moderate] => unban_user, "The ban is lifted, or there was none";
    /// Set or end a channel's slow mode
    post "/mod/slow" [Moderate] => set_slow_mode, "The setting applies from the channel's next message";
    /// Take a report off the list
    post "/mod/resolve" [Moderate] => resolve_report, "The report is closed";
    /// List the mutes in force
    get "/mod/mutes" [Read] => list_mutes, "A page of mutes, in order of user id";
    /// List the bans in force
    get "/mod/bans" [Read] => list_bans, "A page of bans, in order of user id";
    /// Read whether a user is known, and their ban and mutes in force
    get "/mod/sanctions" [Read] => read_sanctions,
        "The user's ban and mutes. An unknown id gives `known: false`, and not 404";
    /// List players' open reports
    get "/mod/reports" [Read] => list_reports, "A page of reports, oldest first";
    /// Read who did what
    get "/mod/log" [Read] => read_log, "A page of moderators' actions, newest first";
}

#[derive(Deserialize, JsonSchema)]
struct OfUser {
    /// The user's id.
    user: UserId,
}

async fn delete_message(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<Deletion>) -> Answer<Empty> {
    node.features.moderation.delete(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn mute_user(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<Mute>) -> Answer<Empty> {
    node.features.moderation.mute(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn unmute_user(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<Unmute>) -> Answer<Empty> {
    node.features.moderation.unmute(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn ban_user(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<Ban>) -> Answer<Empty> {
    node.features.moderation.ban(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn unban_user(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<Unban>) -> Answer<Empty> {
    node.features.moderation.unban(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn set_slow_mode(node: State<Arc<Node>>, caller: Caller, Key(key): Key, body: Body<SlowMode>) -> Answer<Empty> {
    node.features.moderation.slow(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn resolve_report(
    node: State<Arc<Node>>,
    caller: Caller,
    Key(key): Key,
    body: Body<Resolution>,
) -> Answer<Empty> {
    node.features.moderation.resolve(Actor::backend(caller.name, key), body.fields()?).await.map(Json)
}

async fn list_mutes(node: State<Arc<Node>>, page: Query<Page>) -> Answer<SanctionPage> {
    node.features.sanctions.mutes(page.into()).await.map(Json)
}

async fn list_bans(node: State<Arc<Node>>, page: Query<Page>) -> Answer<SanctionPage> {
    node.features.sanctions.bans(page.into()).await.map(Json)
}

async fn read_sanctions(node: State<Arc<Node>>, Query(of): Query<OfUser>) -> Answer<UserSanctions> {
    node.features.moderation.sanctions_of(&of.user).await.map(Json)
}

async fn list_reports(
    node: State<Arc<Node>>,
    Query(about): Query<ReportFilter>,
    page: Query<Page>,
) -> Answer<ReportPage> {
    node.features.moderation.reports.list(about.user, page.into()).await.map(Json)
}

async fn read_log(node: State<Arc<Node>>, page: Query<Page>) -> Answer<LogPage> {
    node.features.moderation.log.read(page.into()).await.map(Json)
}
