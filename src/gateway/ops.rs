//! Which handler serves which op.

use serde_json::json;

use crate::{
    features::{Features, Player, Reply},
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
        let Features { presence, chat, lobby, rooms, .. } = &node.features;
    }
    "hello" => Err(Code::Conflict.because("this connection has said hello; auth.refresh changes its token")),
    "auth.refresh" => reply.ok(node.features.refresh_token(player, request.fields()?).await?),
    "ping" => reply.ok(json!({"ts": node.store.now_ms()})),
    "presence.watch" => presence.watch(&player.client, &mut player.watched_users, request.fields()?, reply).await,
    "presence.count" => reply.ok(presence.count().await?),
    "chat.join" => chat.join(&player.client, request.fields()?, reply).await,
    "chat.leave" => reply.ok(chat.leave(&player.client, request.fields()?)),
    "chat.send" => reply.ok(chat.send(&player.client, request.fields()?).await?),
    "chat.history" => reply.ok(chat.history_for(&player.client, request.fields()?).await?),
    "lobby.list" => reply.ok(lobby.list(request.fields()?).await?),
    "lobby.watch" => lobby.watch(&player.client, &mut player.watched_buckets, request.fields()?, reply).await,
    "lobby.unwatch" => reply.ok(player.watched_buckets.end(request.fields()?)),
    "lobby.recommend" => reply.ok(lobby.recommend(&player.client, request.fields()?).await?),
    "room.create" => rooms.create(&player.client, request.fields()?, reply).await,
    "room.join" => rooms.join(&player.client, request.fields()?, reply).await,
    "room.quick_join" => rooms.quick_join(&player.client, request.fields()?, reply).await,
    "room.get" => rooms.get(&player.client, request.fields()?, reply).await,
    "room.leave" => rooms.leave(&player.client, request.fields()?, reply).await,
    "room.update" => rooms.update(&player.client, request.fields()?, request.fields()?, reply).await,
    "room.set_member" => rooms.set_member(&player.client, request.fields()?, request.fields()?, reply).await,
    "room.kick" => rooms.kick(&player.client, request.fields()?, request.fields()?, reply).await,
    "room.transfer" => rooms.transfer(&player.client, request.fields()?, request.fields()?, reply).await,
    "room.start" => rooms.start_match(&player.client, request.fields()?, request.fields()?, reply).await,
    "room.finish" => rooms.finish_match(&player.client, request.fields()?, reply).await,
}
