//! The least of RFC 6455 that a client needs, kept cheap so that the server is what is measured.

use std::{
    io::{ErrorKind, Read, Write},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use memchr::memmem;

pub const TEXT: u8 = 1;
pub const BINARY: u8 = 2;
const CLOSE: u8 = 8;
const PING: u8 = 9;
const PONG: u8 = 10;

/// A socket that is being set up, and waits for each answer.
pub struct Opening {
    stream: std::net::TcpStream,
    unread: Vec<u8>,
}

impl Opening {
    pub fn connect(port: u16, path: &str) -> Result<Self> {
        let mut stream = std::net::TcpStream::connect(("127.0.0.1", port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        let request = format!(
            "GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
             Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
        );
        stream.write_all(request.as_bytes())?;

        let mut opening = Self { stream, unread: Vec::new() };
        let head = loop {
            match memmem::find(&opening.unread, b"\r\n\r\n") {
                Some(end) => break opening.unread.drain(..end + 4).collect::<Vec<_>>(),
                None => opening.read_more()?,
            }
        };
        ensure!(head.starts_with(b"HTTP/1.1 101"), "no upgrade: {}", String::from_utf8_lossy(&head));
        Ok(opening)
    }

    pub fn say(&mut self, opcode: u8, payload: &[u8]) -> Result<()> {
        let mut frame = Vec::new();
        encode(&mut frame, opcode, payload);
        Ok(self.stream.write_all(&frame)?)
    }

    /// The first data frame that is wanted. Those before it are dropped.
    pub fn await_frame(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        let mut last = Vec::new();
        loop {
            let Some((opcode, payload, len)) = decode(&self.unread) else {
                self.read_more().with_context(|| format!("after {}", String::from_utf8_lossy(&last)))?;
                continue;
            };
            last = payload.to_vec();
            self.unread.drain(..len);
            if opcode <= BINARY && is_wanted(&last) {
                return Ok(last);
            }
        }
    }

    pub fn finish(self) -> Result<Socket> {
        self.stream.set_nonblocking(true)?;
        let stream = mio::net::TcpStream::from_std(self.stream);
        Ok(Socket { stream, keepalive: None, partial: self.unread, unsent: Vec::new() })
    }

    fn read_more(&mut self) -> Result<()> {
        let mut chunk = [0; 4096];
        let read = self.stream.read(&mut chunk)?;
        ensure!(read > 0, "the server closed a connection");
        self.unread.extend_from_slice(&chunk[..read]);
        Ok(())
    }
}

pub struct Socket {
    pub stream: mio::net::TcpStream,
    /// A ping in the server's own protocol, and its answer.
    pub keepalive: Option<(&'static [u8], &'static [u8])>,
    partial: Vec<u8>,
    unsent: Vec<u8>,
}

impl Socket {
    pub fn send(&mut self, text: &str) -> Result<()> {
        self.queue(TEXT, text.as_bytes());
        self.flush()
    }

    /// Keeps a frame for the next flush.
    pub fn queue(&mut self, opcode: u8, payload: &[u8]) {
        encode(&mut self.unsent, opcode, payload);
    }

    pub fn flush(&mut self) -> Result<()> {
        while !self.unsent.is_empty() {
            match self.stream.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Hands every data frame that has arrived to `on_payload`, and answers keep-alives.
    pub fn receive(&mut self, scratch: &mut Vec<u8>, mut on_payload: impl FnMut(&[u8])) -> Result<()> {
        loop {
            let kept = self.partial.len();
            if scratch.len() < 2 * kept {
                scratch.resize(2 * kept, 0);
            }
            scratch[..kept].copy_from_slice(&self.partial);
            let end = match self.stream.read(&mut scratch[kept..]) {
                Ok(0) => bail!("the server closed a connection"),
                Ok(read) => kept + read,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            };
            let mut at = 0;
            while let Some((opcode, payload, len)) = decode(&scratch[at..end]) {
                at += len;
                match (opcode, self.keepalive) {
                    (CLOSE, _) => bail!("close frame: {}", String::from_utf8_lossy(payload)),
                    (PING, _) => encode(&mut self.unsent, PONG, payload),
                    (_, Some((ping, answer))) if payload == ping => encode(&mut self.unsent, TEXT, answer),
                    _ => on_payload(payload),
                }
            }
            self.partial.clear();
            self.partial.extend_from_slice(&scratch[at..end]);
            if end < scratch.len() {
                break;
            }
        }
        self.flush()
    }
}

/// Appends one frame with an all-zero mask, which leaves the payload as it is.
fn encode(out: &mut Vec<u8>, opcode: u8, payload: &[u8]) {
    out.push(0x80 | opcode);
    match u16::try_from(payload.len()).expect("requests are short") {
        len @ ..126 => out.push(0x80 | len as u8),
        len => out.extend([0x80 | 126, (len >> 8) as u8, len as u8]),
    }
    out.extend([0; 4]);
    out.extend_from_slice(payload);
}

/// The first whole frame in `bytes`: its opcode, its payload and its length with the header.
fn decode(bytes: &[u8]) -> Option<(u8, &[u8], usize)> {
    let (head, len) = match *bytes.get(1)? & 0x7f {
        126 => (4, u16::from_be_bytes(bytes.get(2..4)?.try_into().ok()?) as usize),
        127 => (10, u64::from_be_bytes(bytes.get(2..10)?.try_into().ok()?) as usize),
        len => (2, len as usize),
    };
    Some((bytes[0] & 0x0f, bytes.get(head..head + len)?, head + len))
}
