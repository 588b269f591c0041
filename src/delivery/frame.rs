//! Complete WebSocket frames as bytes. A server's frames are unmasked, so every socket can share one.

use std::{io::Cursor, ops::Range};

use bytes::Bytes;
use serde::Serialize;
use tokio_tungstenite::tungstenite::protocol::frame::{
    self, FrameHeader,
    coding::{Data, OpCode},
};

/// One or more whole frames.
pub type Frame = Bytes;

/// The header of a payload from 126 bytes to 64 KiB.
const USUAL_HEADER_BYTES: usize = 4;
const MAX_HEADER_BYTES: usize = 10;

/// Frames the JSON that `write` appends.
pub fn append_text_frame(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend([0; USUAL_HEADER_BYTES]);
    write(out);
    // The header's size depends on the payload's, so it is written last.
    let length = (out.len() - start - USUAL_HEADER_BYTES) as u64;
    let (header, mut bytes) =
        (FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() }, [0; MAX_HEADER_BYTES]);
    header.format(length, &mut &mut bytes[..]).expect("no header is longer");
    out.splice(start..start + USUAL_HEADER_BYTES, bytes.into_iter().take(header.len(length)));
}

pub fn text_frame(message: &impl Serialize) -> Frame {
    let mut out = Vec::with_capacity(128);
    append_text_frame(&mut out, |out| serde_json::to_writer(out, message).expect("wire types have string keys"));
    out.into()
}

/// The payload is the `parts` end to end.
pub fn binary_frame(parts: &[&[u8]]) -> Frame {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
    let mut out = Vec::with_capacity(header.len(length as u64) + length);
    header.format(length as u64, &mut out).expect("a Vec takes any write");
    parts.iter().for_each(|part| out.extend_from_slice(part));
    out.into()
}

/// Where each frame's payload is.
pub fn payloads(frames: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut reader = Cursor::new(frames);
    std::iter::from_fn(move || {
        let (_, length) = FrameHeader::parse(&mut reader).ok()??;
        let start = reader.position();
        reader.set_position(start + length);
        Some(start as usize..reader.position() as usize)
    })
}

pub fn control_frame(frame: frame::Frame) -> Frame {
    let mut buffer = Vec::with_capacity(frame.len());
    frame.format(&mut buffer).expect("a Vec takes any write");
    buffer.into()
}
