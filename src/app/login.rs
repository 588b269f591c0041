//! Logging in: checks the credentials, puts the user online, and tells them of the seats that they already have.

use std::{net::IpAddr, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    features::Features,
    node::Node,
    player::Player,
    seating::{Whereabouts, greet},
};
use crate::{
    auth::Rejection,
    delivery::Outbox,
    features::accounts::{Accounts, Hello, Refresh, Refreshed},
    protocol::{GuildId, Result, User},
    session::{Reply, Sessions},
};

/// The reply to `hello`: who is logged in, and the room, party and queue that they are already in.
#[derive(Serialize, JsonSchema)]
pub struct Welcome<'a> {
    user: &'a User,
    /// A secret with which a later `hello` logs the same user in again.
    session: String,
    /// When the credentials expire, in Unix milliseconds.
    expires: u64,
    /// How often the server sends a WebSocket ping.
    heartbeat_ms: u64,
    /// True if the user may use the `mod.*` ops.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    moderator: bool,
    /// The id of the user's guild, if they are in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    guild: Option<GuildId>,
    #[serde(flatten)]
    whereabouts: Whereabouts<'a>,
}

pub async fn hello(
    node: &Node,
    hello: Hello,
    address: IpAddr,
    outbox: &Arc<Outbox>,
    reply: &mut Reply<'_>,
) -> Result<Player, Rejection> {
    let Features { accounts, sessions, presence, seating, rooms, activity, .. } = &*node.features;
    let login = accounts.log_in(hello, address, |user| sessions.check_limit(user)).await?;
    let expires = login.identity.claims.expires_ms;
    let session = sessions.open(login.identity, login.revoked, address, outbox)?;
    let player = Player::new(&node.features, session, login.secret, expires);

    let user = &player.session.user.current();
    // Locked first, or another tab could take a seat between the answer to `arrive` and the reply.
    let lock = seating.rooms().lock(&user.id).await?;
    let may_have_seat = presence.arrive(&user.id).await?;
    let (session, heartbeat_ms) = (login.secret.token(&user.id), node.context.config.presence.heartbeat_ms);
    let moderator = player.session.is_moderator();
    let welcome = |whereabouts: Whereabouts| {
        let guild = player.session.guild().map(|own| own.guild);
        drop(reply.ok(Welcome { user, session, expires: login.expires, heartbeat_ms, moderator, guild, whereabouts }))
    };
    greet(seating, rooms, &lock, &player.session, may_have_seat, welcome).await?;
    player.session.request_updates();
    activity.note_user(&user.id);
    Ok(player)
}

pub async fn refresh_token(
    accounts: &Accounts,
    sessions: &Sessions,
    player: &mut Player,
    request: Refresh,
) -> Result<Refreshed> {
    let refreshed = accounts.refresh(&player.session, player.secret, request).await?;
    player.expires = Some(refreshed.expires);
    // Redis announces a new name to this node too, but the user's next request may come before that.
    let user = player.session.user.current();
    sessions.of(&user.id).iter().for_each(|session| session.user.set_name(&user.name));
    // Their party must learn of the new rating and groups.
    if player.session.party().is_some() {
        sessions.changes.seats.add(user.id);
    }
    Ok(refreshed)
}
