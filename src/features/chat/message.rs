//! A message as a log stores it, and as clients see it.

use std::io::Write;

use serde::Serialize;

use crate::{
    delivery::{
        Frame,
        log::{Entry, Gap, Render},
        text_frame,
    },
    protocol::{
        Channel, User,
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

#[derive(Serialize)]
#[serde(tag = "ev", rename = "chat.gap")]
struct GapEvent<'a> {
    channel: &'a str,
    #[serde(flatten)]
    gap: Gap,
}

pub struct Renderer {
    /// Channel names hold nothing that JSON would escape.
    channel: Box<str>,
}

impl Renderer {
    pub fn new(channel: &Channel) -> Self {
        Self { channel: channel.to_string().into() }
    }
}

impl Render for Renderer {
    /// Splices the stored object's fields in, so that no node parses a message to deliver it.
    fn write(&self, Entry { cursor, body, .. }: &Entry<&[u8]>, out: &mut Vec<u8>) {
        let (channel, seq, ts) = (&self.channel, cursor.seq, cursor.unix_ms());
        write!(out, r#"{{"ev":"chat.message","channel":"{channel}","cursor":"{cursor}","seq":{seq},"ts":{ts},"#)
            .expect("a Vec takes any write");
        out.extend_from_slice(body.get(1..).unwrap_or_default());
    }

    fn gap(&self, gap: Gap) -> Frame {
        text_frame(&GapEvent { channel: &self.channel, gap })
    }
}
