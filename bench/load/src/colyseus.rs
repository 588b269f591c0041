//! Colyseus's protocol: a seat is reserved over HTTP, and is a WebSocket of its own.

use anyhow::{Context, Result};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

/// The first byte of a frame.
pub const JOIN_ROOM: u8 = 10;
pub const LEAVE_ROOM: u8 = 12;
pub const ROOM_DATA: u8 = 13;
pub const ROOM_DATA_BYTES: u8 = 17;

pub struct Reservation {
    pub room: String,
    /// Where to open the socket.
    pub path: String,
    pub session: String,
}

pub async fn reserve(port: u16, method: &str, options: Value) -> Result<Reservation> {
    let (mut http, body) = (TcpStream::connect(("127.0.0.1", port)).await?, options.to_string());
    let head = format!("POST /matchmake/{method} HTTP/1.1\r\nHost: bench\r\nConnection: close\r\n");
    let request = format!("{head}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    http.write_all(request.as_bytes()).await?;
    let mut response = String::new();
    http.read_to_string(&mut response).await?;
    let body = response.split_once("\r\n\r\n").filter(|(head, _)| head.starts_with("HTTP/1.1 200"));
    let seat: Value = serde_json::from_str(body.with_context(|| format!("{method}: {response}"))?.1)?;
    let [process, room, session] =
        ["processId", "roomId", "sessionId"].map(|field| seat[field].as_str().unwrap_or_default().to_owned());
    Ok(Reservation { path: format!("/{process}/{room}?sessionId={session}"), room, session })
}
