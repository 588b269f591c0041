//! A WebSocket: tungstenite reads it, and the outbox alone writes it.

use std::{future::poll_fn, sync::Arc, time::Duration};

use rustls::ServerConnection;
use tokio::{io::AsyncReadExt, net::TcpStream, time::timeout};
use tokio_tungstenite::tungstenite::{Error, Message, error::ProtocolError, protocol::CloseFrame};

use super::reader::Reader;
use crate::{
    delivery::{Outbox, Writers, split},
    protocol::Close,
};

/// How long a slow reader gets to reach its close frame.
const LAST_WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const LAST_PONG_TIMEOUT: Duration = Duration::from_millis(500);
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(2);

pub enum Incoming {
    /// Text or binary.
    Message(Message),
    /// A pong, or a ping that has been answered.
    Control,
    End(Ending),
}

/// Why no more is read from a socket.
pub enum Ending {
    Server(Close),
    /// Boxed, since every connection keeps room for an ending.
    Client(Option<Box<CloseFrame>>),
    Lost,
}

pub struct Socket {
    reader: Reader,
    pub outbox: Arc<Outbox>,
}

impl Socket {
    /// `early` is what the client sent behind its HTTP request.
    pub fn new(
        tcp: TcpStream,
        tls: Option<ServerConnection>,
        early: Vec<u8>,
        writers: &Writers,
        max_message_bytes: usize,
    ) -> Self {
        let (reader, writer) = split(tcp, tls);
        Self { reader: Reader::new(reader, early, max_message_bytes), outbox: writers.outbox(writer) }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Incoming {
        Incoming::End(match poll_fn(|context| self.reader.poll_message(context)).await {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => return Incoming::Message(message),
            Ok(Message::Ping(payload)) => {
                self.outbox.pong(payload);
                return Incoming::Control;
            }
            Ok(Message::Pong(payload)) => {
                self.outbox.receive_pong(&payload);
                return Incoming::Control;
            }
            Ok(Message::Frame(_)) => return Incoming::Control,
            Ok(Message::Close(frame)) => Ending::Client(frame.map(Box::new)),
            Err(Error::Capacity(_)) => Ending::Server(Close::MessageTooLarge),
            Err(Error::Utf8(_)) => Ending::Server(Close::InvalidUtf8),
            Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Ending::Lost,
            Err(Error::Protocol(_)) => Ending::Server(Close::ProtocolError),
            Err(_) => Ending::Lost,
        })
    }

    /// Ends early if the client does.
    async fn last_pong(&mut self) {
        while let Ok(message) = poll_fn(|context| self.reader.poll_message(context)).await {
            if message.is_close() || matches!(&message, Message::Pong(payload) if payload == Outbox::LAST_PING) {
                return;
            }
        }
    }

    /// Writes what is queued and the close frame, and waits for the client to hang up.
    pub async fn finish(mut self, ending: Ending) {
        match ending {
            Ending::Server(reason) => self.outbox.close(reason),
            Ending::Client(frame) => self.outbox.echo_close(frame.map(|frame| *frame)),
            Ending::Lost => return self.outbox.abort(),
        }
        if self.outbox.holds_close() {
            timeout(LAST_PONG_TIMEOUT, self.last_pong()).await.ok();
            self.outbox.release_close();
        }
        let mut reader = self.reader.into_tcp();
        let written = timeout(LAST_WRITE_TIMEOUT, poll_fn(|context| self.outbox.poll_closed(context))).await;
        self.outbox.abort();
        if written.is_ok() {
            // Closing over unread input would reset the connection, and the client would lose the close code.
            let discard = async { while reader.read(&mut [0; 1024]).await.is_ok_and(|read| read > 0) {} };
            timeout(HANG_UP_TIMEOUT, discard).await.ok();
        }
    }
}
