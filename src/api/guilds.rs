//! Guilds. The backend stands above every role, and its text passes no word filter.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{Body, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::{
        guilds::{
            FoundGuild, GuildActor::Backend, GuildAnswer, GuildChanges, GuildLogPage, GuildMute, GuildPage,
            GuildRequestPage, GuildSearch, MemberPage, NewGuild,
        },
        moderation::Duration,
    },
    protocol::{
        Empty, GuildId, GuildRole, Result, UserId,
        input::{Int, Reason},
    },
};

routes! {
    tag = "guilds";
    /// Find guilds by name or tag, or list them all
    get "/guilds" [Read] => search_guilds, "A page of guilds, in order of name";
    /// Create a guild
    post "/guilds" [Moderate] => create_guild, "The guild";
    /// Read a guild
    get "/guilds/{id}" [Read] => read_guild, "The guild";
    /// Rename a guild, or change its settings
    patch "/guilds/{id}" [Moderate] => update_guild, "The guild after the change";
    /// Disband a guild
    delete "/guilds/{id}" [Moderate] => disband_guild, "The guild has ended";
    /// List a guild's members
    get "/guilds/{id}/members" [Read] => list_guild_members, "A page of members, in order of id";
    /// Add a user to a guild, or give a member a role
    put "/guilds/{id}/members/{user}" [Moderate] => put_guild_member, "The user is a member";
    /// Kick a member
    delete "/guilds/{id}/members/{user}" [Moderate] => kick_guild_member, "The user is no longer a member";
    /// List a guild's open applications and invitations
    get "/guilds/{id}/requests" [Read] => list_guild_requests, "A page of requests, in order of their users' ids";
    /// Invite a user to a guild
    put "/guilds/{id}/requests/{user}" [Moderate] => invite_to_guild,
        "The user may join, and finds it in `guild.requests`";
    /// Turn down an application, or withdraw an invitation
    delete "/guilds/{id}/requests/{user}" [Moderate] => decline_guild_request, "The request has ended";
    /// Mute a member in their guild's chat, as an officer would
    put "/guilds/{id}/mutes/{user}" [Moderate] => mute_guild_member, "The member is muted";
    /// Lift an officer's mute
    delete "/guilds/{id}/mutes/{user}" [Moderate] => unmute_guild_member, "The guild no longer mutes the member";
    /// Read a guild's log
    get "/guilds/{id}/log" [Read] => read_guild_log, "A page of entries, newest first";
    /// Read a user's guild
    get "/users/{id}/guild" [Read] => read_user_guild, "The user's guild and role, or nulls";
}

#[derive(Deserialize, JsonSchema)]
struct OfGuild {
    /// The guild's id.
    id: GuildId,
}

#[derive(Deserialize, JsonSchema)]
struct InGuild {
    /// The guild's id.
    id: GuildId,
    /// The user's id.
    user: UserId,
}

impl InGuild {
    async fn user(&self, node: &Node) -> Result<UserId> {
        node.features.accounts.links.current_id(&self.user).await
    }
}

/// The first member of a guild.
#[derive(Deserialize, JsonSchema)]
struct Leader {
    /// A user who is in no guild.
    leader: UserId,
}

/// A guild to create, and its leader.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it describes the body, which is read in parts")]
struct GuildWithLeader {
    #[serde(flatten)]
    leader: Leader,
    #[serde(flatten)]
    guild: NewGuild,
}

/// A user's place in a guild.
#[derive(Deserialize, JsonSchema)]
struct GuildPlace {
    /// By default a member keeps their role, and a newcomer is a `member`. `leader` makes the former one an officer.
    role: Option<GuildRole>,
}

/// The terms of a mute in a guild's chat.
#[derive(Deserialize, JsonSchema)]
struct GuildMuteTerms {
    /// Without this, it lasts until it is lifted.
    duration_ms: Option<Duration>,
    /// The guild's log shows it.
    reason: Option<Reason>,
}

async fn search_guilds(
    node: State<Arc<Node>>,
    Query(search): Query<GuildSearch>,
    page: Query<Page>,
) -> Answer<GuildPage> {
    node.features.guilds.search(None, search, page.into()).await.map(Json)
}

async fn create_guild(node: State<Arc<Node>>, Key(key): Key, body: Body<GuildWithLeader>) -> Answer<GuildAnswer> {
    let leader = node.features.accounts.links.current_id(&body.part::<Leader>()?.leader).await?;
    node.features.guilds.create(None, &leader, body.part()?, key).await.map(Json)
}

async fn read_guild(node: State<Arc<Node>>, Path(guild): Path<OfGuild>) -> Answer<GuildAnswer> {
    node.features.guilds.read(&guild.id).await.map(Json)
}

async fn update_guild(
    node: State<Arc<Node>>,
    Path(guild): Path<OfGuild>,
    Key(key): Key,
    body: Body<GuildChanges>,
) -> Answer<GuildAnswer> {
    node.features.guilds.update(Backend(&guild.id), body.fields()?, key).await.map(Json)
}

async fn disband_guild(node: State<Arc<Node>>, Path(guild): Path<OfGuild>, Key(key): Key) -> Answer<Empty> {
    node.features.guilds.disband(Backend(&guild.id), key).await.map(Json)
}

async fn list_guild_members(
    node: State<Arc<Node>>,
    Path(guild): Path<OfGuild>,
    page: Query<Page>,
) -> Answer<MemberPage> {
    node.features.guilds.members(Backend(&guild.id), page.into()).await.map(Json)
}

async fn put_guild_member(
    node: State<Arc<Node>>,
    Path(path): Path<InGuild>,
    Key(key): Key,
    body: Body<GuildPlace>,
) -> Answer<Empty> {
    node.features.guilds.put_member(&path.id, &path.user(&node).await?, body.fields()?.role, key).await.map(Json)
}

async fn kick_guild_member(node: State<Arc<Node>>, Path(path): Path<InGuild>, Key(key): Key) -> Answer<Empty> {
    node.features.guilds.kick(Backend(&path.id), &path.user(&node).await?, key).await.map(Json)
}

async fn list_guild_requests(
    node: State<Arc<Node>>,
    Path(guild): Path<OfGuild>,
    page: Query<Page>,
) -> Answer<GuildRequestPage> {
    node.features.guilds.requests(Backend(&guild.id), page.into()).await.map(Json)
}

async fn invite_to_guild(node: State<Arc<Node>>, Path(path): Path<InGuild>, Key(key): Key) -> Answer<Empty> {
    node.features.guilds.invite(Backend(&path.id), &path.user(&node).await?, key).await.map(|_| Json(Empty {}))
}

async fn decline_guild_request(node: State<Arc<Node>>, Path(path): Path<InGuild>, Key(key): Key) -> Answer<Empty> {
    node.features.guilds.decline(Backend(&path.id), &path.user(&node).await?, key).await.map(Json)
}

async fn mute_guild_member(
    node: State<Arc<Node>>,
    Path(path): Path<InGuild>,
    Key(key): Key,
    body: Body<GuildMuteTerms>,
) -> Answer<Empty> {
    let GuildMuteTerms { duration_ms, reason } = body.fields()?;
    let mute = GuildMute { duration_ms: duration_ms.map(|Int(ms)| ms), reason, keep_longer: false };
    node.features.guilds.mute(Backend(&path.id), &path.user(&node).await?, mute, key).await.map(Json)
}

async fn unmute_guild_member(node: State<Arc<Node>>, Path(path): Path<InGuild>, Key(key): Key) -> Answer<Empty> {
    node.features.guilds.unmute(Backend(&path.id), &path.user(&node).await?, key).await.map(Json)
}

async fn read_guild_log(node: State<Arc<Node>>, Path(guild): Path<OfGuild>, page: Query<Page>) -> Answer<GuildLogPage> {
    node.features.guilds.log(Backend(&guild.id), page.into()).await.map(Json)
}

async fn read_user_guild(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<FoundGuild> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.guilds.of_user(&user).await.map(Json)
}
