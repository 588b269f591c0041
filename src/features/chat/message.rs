//! A message as a log stores it, and as clients see it.
//!
//! To save time, no node parses a message in order to deliver it: fields are found by searching for their names' bytes.
//! That is safe because a stored body starts with `from` and `text`, and every quote inside their strings is escaped.

use std::io::Write;

use memchr::memmem::find;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    delivery::{
        Frame,
        log::{BlockedAuthors, Entry, Gap, Render},
        text_frame,
    },
    protocol::{
        Channel, Cursor, Error, Result, User, UserId,
        input::{ChatText, Json},
    },
};

/// The body of an entry. Its position, time and channel are added as it is read.
#[derive(Serialize)]
pub struct Body<'a> {
    pub from: &'a User,
    pub text: &'a ChatText,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: &'a Option<Json<2048>>,
}

impl Body<'_> {
    pub fn to_json(&self) -> Result<Vec<u8>> {
        let mut json = Vec::with_capacity(128 + self.text.len());
        serde_json::to_writer(&mut json, self).map_err(Error::internal)?;
        Ok(json)
    }
}

/// Earlier messages have lost their text and data: one message, or all of one user's.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Redaction<'a> {
    #[serde(rename = "chat.deleted")]
    Deleted { target: Cursor },
    #[serde(rename = "chat.erased")]
    Erased { user: &'a UserId },
}

/// Some of a channel's events cannot be delivered. Delivery goes on after `cursor`.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev", rename = "chat.gap")]
pub struct GapEvent<'a> {
    channel: &'a str,
    #[serde(flatten)]
    gap: Gap,
}

/// An event's channel, and its place in that channel.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes what is spliced together")]
pub struct Position {
    channel: Channel,
    cursor: Cursor,
    /// Rises by exactly 1 in a channel.
    seq: u64,
    ts: u64,
}

/// A chat message, as an event or from a channel's history.
#[derive(Serialize, JsonSchema)]
pub struct Message {
    #[schemars(extend("const" = "chat.message"))]
    ev: String,
    channel: Channel,
    /// The message's position in the channel, for `chat.join`, `chat.history` and reports.
    cursor: Cursor,
    /// The message's number, which rises by exactly 1 in a channel.
    seq: u64,
    /// When it was sent, in Unix milliseconds.
    ts: u64,
    from: User,
    /// Absent if the message is hidden or deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Json<2048>>,
    /// True if the reader has blocked the sender.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    /// True if a moderator has deleted the message, or its sender has been erased.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
}

/// Makes a channel's stored entries into events.
pub struct Renderer {
    /// Channel names hold nothing that JSON would escape.
    channel: Box<str>,
}

impl Renderer {
    pub fn new(channel: &Channel) -> Self {
        Self { channel: channel.to_string().into() }
    }

    /// The event for a reply, to a reader who blocks these authors.
    pub fn event(&self, entry: &Entry<Vec<u8>>, blocked: Option<&BlockedAuthors>) -> Result<Box<RawValue>> {
        let mut json = Vec::new();
        self.write(&entry.with(&entry.body[..]), &mut json);
        let is_blocked = blocked.zip(self.author(&json)).is_some_and(|(blocked, author)| blocked.contains(author));
        let placeholder = is_blocked.then(|| self.placeholder(&json)).flatten();
        serde_json::from_slice(&placeholder.unwrap_or(json)).map_err(Error::internal)
    }
}

impl Render for Renderer {
    fn write(&self, Entry { cursor, body, .. }: &Entry<&[u8]>, out: &mut Vec<u8>) {
        let (channel, seq, ts) = (&self.channel, cursor.seq, cursor.unix_ms());
        let kind = if self.redacts(body) { "" } else { r#""ev":"chat.message","# };
        write!(out, r#"{{{kind}"channel":"{channel}","cursor":"{cursor}","seq":{seq},"ts":{ts},"#)
            .expect("a Vec takes any write");
        out.extend_from_slice(body.get(1..).unwrap_or_default());
    }

    fn gap(&self, gap: Gap) -> Frame {
        text_frame(&GapEvent { channel: &self.channel, gap })
    }

    fn redacts(&self, body: &[u8]) -> bool {
        body.starts_with(br#"{"ev":"#)
    }

    fn author<'a>(&self, event: &'a [u8]) -> Option<&'a [u8]> {
        const BEFORE: &[u8] = br#","from":{"id":"#;
        let rest = &event[find(event, BEFORE)? + BEFORE.len()..];
        Some(&rest[..find(rest, br#","name":"#)?])
    }

    fn placeholder(&self, event: &[u8]) -> Option<Vec<u8>> {
        let end = find(event, br#","text":"#).unwrap_or(event.len().saturating_sub(1));
        event.starts_with(br#"{"ev":"chat.message""#).then(|| [&event[..end], br#","hidden":true}"#].concat())
    }
}
