//! Reads a WebSocket's messages. Most sockets are silent most of the time, so a parser exists only while it has bytes.

use std::{
    io::{self, ErrorKind, Read, Write},
    task::{Context, Poll, ready},
};

use tokio::net::tcp::OwnedReadHalf;
use tokio_tungstenite::tungstenite::{
    Error, Message, Result,
    protocol::{Role, WebSocketConfig, WebSocketContext, frame::FrameHeader},
};

use crate::delivery::ReadHalf;

/// Zeroed before every read, and enough for most requests.
const READ_BUFFER_BYTES: usize = 512;

pub struct Reader {
    socket: ReadHalf,
    parser: Option<Box<WebSocketContext>>,
    /// The bytes that the parser was given, less the fewest that its messages can have taken. At 0 it holds nothing.
    /// A client that sends fragments or padded lengths never gets back to 0, and keeps its parser.
    unparsed_bytes: u32,
    max_message_bytes: u32,
}

impl Reader {
    /// `early` has been read from the socket already.
    pub fn new(socket: ReadHalf, early: Vec<u8>, max_message_bytes: usize) -> Self {
        let unparsed_bytes = early.len() as u32;
        let parser = (!early.is_empty()).then(|| new_parser(early, max_message_bytes));
        Self { socket, parser, unparsed_bytes, max_message_bytes: max_message_bytes as u32 }
    }

    pub fn poll_message(&mut self, context: &mut Context) -> Poll<Result<Message>> {
        if self.parser.is_none() {
            ready!(self.socket.poll_read_ready(context))?;
        }
        let parser = self.parser.get_or_insert_with(|| new_parser(Vec::new(), self.max_message_bytes as usize));
        let outcome =
            parser.read(&mut Input { socket: &mut self.socket, context, bytes_read: &mut self.unparsed_bytes });
        // The parser stays after a close frame, to refuse what follows.
        if let Some(message) = outcome.as_ref().ok().filter(|message| !message.is_close()) {
            self.unparsed_bytes -= shortest_frame_bytes(message);
        }
        if self.unparsed_bytes == 0 {
            self.parser = None;
        }
        match outcome {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
            outcome => Poll::Ready(outcome),
        }
    }

    pub fn into_tcp(self) -> OwnedReadHalf {
        self.socket.into_tcp()
    }
}

fn new_parser(early: Vec<u8>, max_message_bytes: usize) -> Box<WebSocketContext> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_message_size(Some(max_message_bytes))
        .max_frame_size(Some(max_message_bytes));
    Box::new(WebSocketContext::from_partially_read(early, Role::Server, Some(config)))
}

fn shortest_frame_bytes(message: &Message) -> u32 {
    let (header, length) = (FrameHeader { mask: Some([0; 4]), ..FrameHeader::default() }, message.len() as u64);
    header.len(length) as u32 + length as u32
}

/// The socket as the parser wants it. What the parser writes by itself goes nowhere, since only the outbox may write.
struct Input<'a, 'b> {
    socket: &'a mut ReadHalf,
    context: &'a mut Context<'b>,
    bytes_read: &'a mut u32,
}

impl Read for Input<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.socket.read(self.context, buffer)?;
        *self.bytes_read = self.bytes_read.saturating_add(read as u32);
        Ok(read)
    }
}

impl Write for Input<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use tokio::{
        io::AsyncWriteExt,
        net::{TcpListener, TcpStream},
    };
    use tokio_tungstenite::tungstenite::protocol::frame::{
        Frame,
        coding::{Data, OpCode},
    };

    use super::*;

    async fn connect(early: &[u8]) -> (TcpStream, Reader) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (tcp, _) = listener.accept().await.unwrap().0.into_split();
        (client, Reader::new(tcp.into(), early.to_vec(), 1 << 20))
    }

    fn masked(mut frame: Frame) -> Vec<u8> {
        let mut bytes = Vec::new();
        frame.header_mut().mask = Some([1, 2, 3, 4]);
        frame.format(&mut bytes).unwrap();
        bytes
    }

    fn text(text: &str) -> Vec<u8> {
        masked(Frame::message(text.to_owned(), OpCode::Data(Data::Text), true))
    }

    async fn next(reader: &mut Reader) -> Message {
        poll_fn(|context| reader.poll_message(context)).await.unwrap()
    }

    #[tokio::test]
    async fn no_parser_is_kept_after_a_message_of_any_size_or_a_pong() {
        let (mut client, mut reader) = connect(&[]).await;

        for length in [0, 125, 126, 504, 65_535, 65_536] {
            let sent = "x".repeat(length);
            let frame = text(&sent);
            let (_, message) = tokio::join!(client.write_all(&frame), next(&mut reader));
            assert_eq!((message, reader.parser.is_some()), (Message::text(sent), false));
        }
        client.write_all(&masked(Frame::pong("beat"))).await.unwrap();
        assert_eq!((next(&mut reader).await, reader.parser.is_some()), (Message::Pong("beat".into()), false));
    }

    #[tokio::test]
    async fn messages_arrive_whole_wherever_the_bytes_are_cut() {
        let bytes = [
            text("one"),
            masked(Frame::message("t", OpCode::Data(Data::Text), false)),
            masked(Frame::ping("between")),
            masked(Frame::message("wo", OpCode::Data(Data::Continue), true)),
            text("three"),
        ]
        .concat();

        for cut in 0..bytes.len() {
            let (mut client, mut reader) = connect(&bytes[..cut]).await;
            client.write_all(&bytes[cut..]).await.unwrap();
            for expected in ["one".into(), Message::Ping("between".into()), "two".into(), "three".into()] {
                assert_eq!(next(&mut reader).await, expected, "cut at {cut}");
            }
        }
    }
}
