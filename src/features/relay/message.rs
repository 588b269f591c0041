//! A message as its sender gave it, and the frame in which others get it.

use std::borrow::Cow;

use serde_json::value::{RawValue, to_raw_value};

use super::{
    binary,
    types::{Event, MAX_DATA_BYTES, MAX_NAMED, SendRequest, To},
};
use crate::{
    delivery::{Frame, append_text_frame},
    protocol::{Code, Error, ErrorReason, Result, UserId, input::too_large},
};

/// What a `relay.message` has besides its sender's id and its data, with its frame's header.
const EVENT_BYTES: usize = 48;

pub struct Message<'a> {
    pub(super) to: To,
    payload: Payload<'a>,
}

enum Payload<'a> {
    Json(Cow<'a, RawValue>),
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    pub fn of_request(SendRequest { data, to }: SendRequest<'a>) -> Result<Self> {
        // Most data is passed on as it was written. The rest may fit once its spacing and escapes are undone, or may
        // have half of a surrogate pair, on which a receiver's parser would fail.
        let is_plain = data.get().len() <= MAX_DATA_BYTES && !data.get().contains("\\u");
        let json = if is_plain { Cow::Borrowed(data) } else { Cow::Owned(rewritten(data)?) };
        Self::new(to.unwrap_or_default(), Payload::Json(json))
    }

    pub fn of_binary(message: &'a [u8]) -> Result<Self> {
        let (to, bytes) = binary::read(message)?;
        Self::new(to, Payload::Bytes(bytes))
    }

    fn new(to: To, payload: Payload<'a>) -> Result<Self> {
        if payload.len() > MAX_DATA_BYTES {
            let refusal = Code::TooLarge.because(format!("data: {}", too_large(MAX_DATA_BYTES, "bytes")));
            Err(refusal.reason(ErrorReason::TooLong).field("data"))
        } else if matches!(&to, To::Named(ids) if ids.len() > MAX_NAMED) {
            Err(Error::invalid_field("to", format!("to: at most {MAX_NAMED} ids")))
        } else {
            Ok(Self { to, payload })
        }
    }

    /// What counts against `relay.bytes_per_second`.
    pub(super) fn bytes(&self) -> usize {
        self.payload.len() + if let To::Named(ids) = &self.to { ids.iter().map(|id| id.len()).sum() } else { 0 }
    }

    pub(super) fn frame(&self, from: &UserId) -> Frame {
        match &self.payload {
            Payload::Bytes(bytes) => binary::frame(from, bytes),
            Payload::Json(data) => {
                let (mut frame, event) =
                    (Vec::with_capacity(EVENT_BYTES + from.len() + data.get().len()), Event::Message { from, data });
                append_text_frame(&mut frame, |out| serde_json::to_writer(out, &event).expect("a Vec takes any write"));
                frame.into()
            }
        }
    }
}

impl Payload<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Json(data) => data.get().len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

fn rewritten(data: &RawValue) -> Result<Box<RawValue>> {
    let rewritten = serde_json::from_str::<serde_json::Value>(data.get()).and_then(|value| to_raw_value(&value));
    rewritten.map_err(|error| Error::invalid_field("data", format!("data: {error}")))
}
