//! What players say to each server to start a match and to send a move.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::SEATS;
use crate::{
    client::parse_reply,
    colyseus::{JOIN_ROOM, ROOM_DATA_BYTES, reserve},
    socket::{BINARY, Opening, TEXT},
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Dialect {
    Lobbyd,
    Bun,
    Colyseus,
}

/// A player's socket, and the id by which the server names them to the others.
type Seated = (Opening, String);

impl Dialect {
    pub async fn start_match(self, number: usize, ports: &[u16]) -> Result<Vec<Seated>> {
        let (mut players, mut room) = (Vec::new(), None);
        for &port in ports.iter().cycle().take(SEATS) {
            players.push(match self {
                Self::Lobbyd => join_lobbyd(port, &mut room)?,
                Self::Bun => join_bun(port, number)?,
                Self::Colyseus => join_colyseus(port, &mut room).await?,
            });
        }
        if let Self::Lobbyd = self {
            call(&mut players[0].0, "room.start", json!({"relay": true}))?;
        }
        Ok(players)
    }

    /// What goes before a move, to send it to the others.
    pub fn header(self) -> &'static [u8] {
        match self {
            Self::Lobbyd => &[0xFF, 0],
            Self::Bun => &[],
            Self::Colyseus => &[ROOM_DATA_BYTES, 0],
        }
    }

    /// The first byte of a frame that brings a move.
    pub fn mark(self) -> u8 {
        match self {
            Self::Lobbyd | Self::Bun => 0xFF,
            Self::Colyseus => ROOM_DATA_BYTES,
        }
    }
}

fn call(socket: &mut Opening, op: &str, mut fields: Value) -> Result<Value> {
    (fields["id"], fields["op"]) = (1.into(), op.into());
    socket.say(TEXT, fields.to_string().as_bytes())?;
    parse_reply(op, &socket.await_frame(|frame| frame.starts_with(br#"{"id""#))?)
}

fn id_of(object: &Value) -> Result<String> {
    Ok(object["id"].as_str().context("no id")?.into())
}

/// The first player makes the room.
fn join_lobbyd(port: u16, room: &mut Option<String>) -> Result<Seated> {
    let mut socket = Opening::connect(port, "/ws")?;
    let id = id_of(&call(&mut socket, "hello", json!({"guest": "player"}))?["user"])?;
    if let Some(room) = room {
        call(&mut socket, "room.join", json!({"room": room}))?;
        call(&mut socket, "room.set_member", json!({"ready": true}))?;
    } else {
        let made = call(&mut socket, "room.create", json!({"bucket": "bench", "name": "A match", "capacity": SEATS}))?;
        *room = Some(id_of(&made["room"])?);
    }
    Ok((socket, id))
}

fn join_bun(port: u16, room: usize) -> Result<Seated> {
    let mut socket = Opening::connect(port, &format!("/{room}"))?;
    let id = String::from_utf8(socket.await_frame(|_| true)?)?;
    Ok((socket, id))
}

async fn join_colyseus(port: u16, room: &mut Option<String>) -> Result<Seated> {
    let method = room.as_ref().map_or("create/match".into(), |room| format!("joinById/{room}"));
    let seat = reserve(port, &method, json!({})).await?;
    let mut socket = Opening::connect(port, &seat.path)?;
    socket.await_frame(|frame| frame.first() == Some(&JOIN_ROOM))?;
    socket.say(BINARY, &[JOIN_ROOM])?;
    *room = Some(seat.room);
    Ok((socket, seat.session))
}
