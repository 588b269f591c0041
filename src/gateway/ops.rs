//! Which handler serves which op.

use serde_json::json;

use crate::{
    features::{Features, Once, Player, Reply, moderation::Actor, social::Wish},
    node::Node,
    protocol::{Code, Request, Result},
};

pub const UNKNOWN: &str = "unknown";

macro_rules! ops {
    (|$node:ident, $player:ident, $request:ident, $reply:ident| { $($setup:stmt;)* } $($op:literal => $handler:expr,)*) => {
        /// The op as a metric's label, of which there are only so many.
        pub fn label(op: &str) -> &'static str {
            match op {
                $($op => $op,)*
                _ => UNKNOWN,
            }
        }

        pub async fn dispatch($node: &Node, $player: &mut Player, $request: &Request<'_>, $reply: &mut Reply<'_>) -> Result<()> {
            $($setup)*
            match &*$request.op {
                // Boxed one by one, so that a small request does not allocate for the largest.
                $($op => Box::pin(async { $handler }).await,)*
                _ => Err(Code::UnknownOp.because("op: this server has no such op")),
            }
        }
    };
}

ops! {
    |node, player, request, reply| {
        let Features { presence, chat, lobby, rooms, social, trending, sanctions, moderation, .. } = &*node.features;
        let client = &player.client.clone();
        let once = || Once::of_request(&client.user.id, request);
        let moderator = || Actor::moderator(client, once()?);
        let moderators_page = || client.check_moderator().and_then(|()| request.fields());
    }
    "hello" => Err(Code::Conflict.because("this connection has said hello; auth.refresh changes its token")),
    "auth.refresh" => reply.ok(node.features.refresh_token(player, request.fields()?).await?),
    "ping" => reply.ok(json!({"ts": node.store.now_ms()})),
    "presence.watch" => presence.watch(client, &mut player.watched_users, request.fields()?, reply).await,
    "presence.count" => reply.ok(presence.count().await?),
    "chat.join" => chat.join(client, request.fields()?, reply).await,
    "chat.leave" => reply.ok(chat.leave(client, request.fields()?)),
    "chat.send" => reply.ok(chat.send(client, request.fields()?).await?),
    "chat.history" => reply.ok(chat.history_for(client, request.fields()?).await?),
    "chat.signal" => reply.ok(chat.signal(client, request.fields()?).await?),
    "chat.members" => reply.ok(chat.members(client, request.fields()?, request.fields()?).await?),
    "chat.trending" => reply.ok(trending.channels(request.fields()?).await?),
    "chat.dm" => reply.ok(chat.conversations.open(client, request.fields()?)?),
    "dm.list" => reply.ok(chat.conversations.list(client, request.fields()?).await?),
    "dm.read" => reply.ok(chat.conversations.read(client, request.fields()?).await?),
    "lobby.trending" => reply.ok(trending.buckets(request.fields()?).await?),
    "lobby.list" => reply.ok(lobby.list(request.fields()?).await?),
    "lobby.watch" => lobby.watch(client, &mut player.watched_buckets, request.fields()?, reply).await,
    "lobby.unwatch" => reply.ok(player.watched_buckets.end(request.fields()?)),
    "lobby.recommend" => reply.ok(lobby.recommend(client, request.fields()?).await?),
    "room.create" => rooms.create(client, request.fields()?, reply).await,
    "room.join" => rooms.join(client, request.fields()?, reply).await,
    "room.quick_join" => rooms.quick_join(client, request.fields()?, reply).await,
    "room.get" => rooms.get(client, request.fields()?, reply).await,
    "room.leave" => rooms.leave(client, request.fields()?, reply).await,
    "room.update" => rooms.update(client, request.fields()?, request.fields()?, reply).await,
    "room.set_member" => rooms.set_member(client, request.fields()?, request.fields()?, reply).await,
    "room.kick" => rooms.kick(client, request.fields()?, request.fields()?, reply).await,
    "room.transfer" => rooms.transfer(client, request.fields()?, request.fields()?, reply).await,
    "room.start" => rooms.start_match(client, request.fields()?, request.fields()?, reply).await,
    "room.finish" => rooms.finish_match(client, request.fields()?, reply).await,
    "room.invite" => reply.ok(social.invite(client, request.fields()?, request.fields()?, once()?).await?),
    "friend.request" => reply.ok(social.request(client, request.fields()?, once()?).await?),
    "friend.accept" => reply.ok(social.wish(client, Wish::Accept, request.fields()?, once()?).await?),
    "friend.decline" => reply.ok(social.wish(client, Wish::Decline, request.fields()?, once()?).await?),
    "friend.remove" => reply.ok(social.wish(client, Wish::Remove, request.fields()?, once()?).await?),
    "friend.list" => reply.ok(social.friends(&client.user.id, request.fields()?).await?),
    "friend.requests" => reply.ok(social.requests(&client.user.id).await?),
    "friend.common" => reply.ok(social.common_friends(client, request.fields()?, request.fields()?).await?),
    "friend.watch" => social.watch_friends(client, reply),
    "status.set" => reply.ok(social.set_status(client, request.fields()?, once()?).await?),
    "status.get" => reply.ok(social.status(&client.user.id).await?),
    "user.block" => reply.ok(social.block(client, request.fields()?, once()?).await?),
    "user.unblock" => reply.ok(social.unblock(client, request.fields()?, once()?).await?),
    "user.blocks" => reply.ok(social.blocks(&client.user.id, request.fields()?).await?),
    "user.report" => reply.ok(moderation.report(client, request.fields()?, once()?).await?),
    "inbox.watch" => social.watch_inbox(client, reply).await,
    "inbox.ack" => reply.ok(social.acknowledge(client, request.fields()?).await?),
    "mod.delete" => reply.ok(moderation.delete(moderator()?, request.fields()?).await?),
    "mod.mute" => reply.ok(moderation.mute(moderator()?, request.fields()?).await?),
    "mod.unmute" => reply.ok(moderation.unmute(moderator()?, request.fields()?).await?),
    "mod.ban" => reply.ok(moderation.ban(moderator()?, request.fields()?).await?),
    "mod.unban" => reply.ok(moderation.unban(moderator()?, request.fields()?).await?),
    "mod.slow" => reply.ok(moderation.slow(moderator()?, request.fields()?).await?),
    "mod.resolve" => reply.ok(moderation.resolve(moderator()?, request.fields()?).await?),
    "mod.mutes" => reply.ok(sanctions.mutes(moderators_page()?).await?),
    "mod.bans" => reply.ok(sanctions.bans(moderators_page()?).await?),
    "mod.reports" => reply.ok(moderation.reports(moderators_page()?).await?),
    "mod.log" => reply.ok(moderation.journal.read(moderators_page()?).await?),
}
