//! What a player shows the game server.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{
    Rooms,
    model::{Phase, Snapshot},
};
use crate::{
    auth, clock,
    protocol::{Error, Result, RoomId, UserId},
};

#[derive(Serialize, JsonSchema)]
pub struct Ticket {
    room: RoomId,
    #[serde(rename = "match")]
    pub match_id: String,
    address: String,
    /// Null without `rooms.ticket_secret`.
    ticket: Option<String>,
}

impl Rooms {
    /// A fresh one, if the user is a member and the room is playing.
    pub(super) fn ticket(&self, snapshot: &Snapshot, user: &UserId) -> Result<Option<Ticket>> {
        let playing = snapshot.room.as_ref().filter(|room| room.state == Phase::Playing);
        let (Some(match_id), Some(address), Some(member)) =
            (playing.and_then(|room| room.match_id.clone()), snapshot.address.clone(), snapshot.member(user))
        else {
            return Ok(None);
        };
        let (settings, now) = (&self.config.rooms, clock::unix_ms());
        let claims = json!({
            "sub": user,
            "room": snapshot.id,
            "match": match_id,
            "team": member.team,
            "exp": (now + settings.ticket_ttl_ms).div_ceil(1000),
        });
        let ticket = settings.ticket_secret.first().map(|secret| auth::sign(&claims, secret));
        Ok(Some(Ticket {
            room: snapshot.id.clone(),
            match_id,
            address,
            ticket: ticket.transpose().map_err(Error::internal)?,
        }))
    }
}
