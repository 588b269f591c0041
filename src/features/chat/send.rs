//! Writing to a channel.

use redis::Value;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Chat, forbidden, message::Body};
use crate::{
    config,
    features::{Client, Once},
    protocol::{
        Channel, Code, Cursor, Error, Result, User, UserId,
        input::{ChatText, Json, Nonce, blank_is_none},
    },
    store::{Script, args, script},
};

pub(super) static SEND: Script = script!("chat/send", ["clock", "batch", "window", "log"]);

#[derive(Deserialize)]
pub struct SendRequest {
    channel: Channel,
    text: ChatText,
    data: Option<Json<2048>>,
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

/// A message from the game's backend.
#[derive(Deserialize, ToSchema)]
pub struct Post {
    #[schema(value_type = String, max_length = 2000)]
    text: ChatText,
    /// Any JSON of at most 2 KiB.
    #[schema(value_type = Option<Value>)]
    data: Option<Json<2048>>,
    /// Whom readers see as the sender. Without it the id is empty, as no user's can be.
    from: Option<Sender>,
}

#[derive(Deserialize, ToSchema)]
pub struct Sender {
    #[schema(value_type = String, min_length = 1, max_length = 64)]
    id: UserId,
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Sent {
    #[schema(value_type = String)]
    cursor: Cursor,
    seq: u64,
}

/// A message on its way to the script.
struct Draft<'a> {
    channel: &'a Channel,
    /// Empty for the backend, which no window limits.
    sender: &'a str,
    body: Vec<u8>,
    nonce: &'a str,
    policy: &'a str,
}

/// The script's `policy` argument.
pub(super) fn policy(settings: &config::Chat, nonce_ttl_ms: u64) -> String {
    let config::Chat { history_len, history_ttl_ms, rate_limit, rate_window_ms, .. } = settings;
    format!("{history_len} {history_ttl_ms} {rate_limit} {rate_window_ms} {nonce_ttl_ms}")
}

impl Chat {
    pub async fn send(&self, client: &Client, SendRequest { channel, text, data, nonce }: SendRequest) -> Result<Sent> {
        if let Channel::System(_) = channel {
            return Err(Code::Forbidden.because("channel: only the game's backend writes to a system channel"));
        }
        // The script itself checks a room's members.
        if channel.room().is_none() && !client.state().may_read(&channel) {
            return Err(forbidden());
        }
        let user = &client.user.id;
        let body =
            serde_json::to_vec(&Body { from: &client.user, text: &text, data: &data }).map_err(Error::internal)?;
        let nonce = Once::of(user, "chat.send", &nonce).map(|once| once.digest).unwrap_or_default();
        let draft = Draft { channel: &channel, sender: user, body, nonce: &nonce, policy: &self.policy };
        if let Some(sent) = self.append(&draft, false).await? {
            return Ok(sent);
        }
        Box::pin(self.quotas.take(&self.new_channels, user)).await?;
        self.append(&draft, true).await?.ok_or_else(forbidden)
    }

    pub async fn post(&self, channel: &Channel, Post { text, data, from }: Post, nonce: Option<Once>) -> Result<Sent> {
        let from = from.map_or_else(User::server, |from| User::new(from.id, &from.name.unwrap_or_default()));
        let body = serde_json::to_vec(&Body { from: &from, text: &text, data: &data }).map_err(Error::internal)?;
        let (nonce, ttl_ms) = nonce.map(|once| (once.digest, once.ttl_ms)).unwrap_or_default();
        let draft = Draft { channel, sender: "", body, nonce: &nonce, policy: &policy(&self.settings, ttl_ms) };
        // The backend may write anywhere, so it is refused only where there is no room.
        match self.append(&draft, true).await {
            Err(error) if error.code != Code::Forbidden => Err(error),
            sent => sent.ok().flatten().ok_or_else(|| Code::NotFound.because("channel: there is no such room or team")),
        }
    }

    /// None if the channel would be a new one and `create` is false.
    async fn append(&self, draft: &Draft<'_>, create: bool) -> Result<Option<Sent>> {
        let membership = match draft.channel {
            Channel::Room(room) => Some(format!(" {}", self.rooms.scope(room).name())),
            Channel::Team(room, team) => Some(format!("{team} {}", self.rooms.scope(room).name())),
            _ => None,
        };
        let access = membership.as_deref().unwrap_or(if create { "create" } else { "open" });
        let arguments = args![draft.sender, &draft.body[..], draft.nonce, access, draft.policy];
        match self.sends.run(&self.scope(draft.channel)?, arguments).await? {
            Value::Int(wait_ms) => Err(Error::rate_limited("you are sending too fast", wait_ms as u64)),
            Value::BulkString(word) if word[..] == *b"new" => Ok(None),
            Value::BulkString(word) if word[..] == *b"forbidden" => Err(forbidden()),
            Value::BulkString(id) => {
                let cursor: Cursor = String::from_utf8_lossy(&id).parse().map_err(Error::internal)?;
                Ok(Some(Sent { cursor, seq: cursor.seq }))
            }
            other => Err(Error::internal(format!("chat/send gave {other:?}"))),
        }
    }
}
