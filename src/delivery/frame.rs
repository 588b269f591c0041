//! Complete WebSocket frames as bytes. A server's frames are unmasked, so every socket can share one.

use bytes::Bytes;
use serde::Serialize;
use tokio_tungstenite::tungstenite::protocol::frame::{
    self, FrameHeader,
    coding::{Data, OpCode},
};

/// One or more whole frames.
pub type Frame = Bytes;

const MAX_HEADER_BYTES: usize = 10;

/// Frames the JSON that `write` appends.
pub fn text_frame_with(size_hint: usize, write: impl FnOnce(&mut Vec<u8>)) -> Frame {
    let mut buffer = Vec::with_capacity(MAX_HEADER_BYTES + size_hint);
    buffer.resize(MAX_HEADER_BYTES, 0);
    write(&mut buffer);
    // The header's size depends on the payload's, so it is written last, right up against it.
    let length = (buffer.len() - MAX_HEADER_BYTES) as u64;
    let header = FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() };
    let start = MAX_HEADER_BYTES - header.len(length);
    header.format(length, &mut &mut buffer[start..]).expect("room for the header was left");
    let mut frame = Bytes::from(buffer);
    bytes::Buf::advance(&mut frame, start);
    frame
}

pub fn text_frame(message: &impl Serialize) -> Frame {
    text_frame_with(128, |out| serde_json::to_writer(out, message).expect("wire types have string keys"))
}

pub fn control_frame(frame: frame::Frame) -> Frame {
    let mut buffer = Vec::with_capacity(frame.len());
    frame.format(&mut buffer).expect("a Vec takes any write");
    buffer.into()
}
