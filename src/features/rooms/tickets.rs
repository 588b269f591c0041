//! What a player shows the game server, to prove that they belong in its match.

use schemars::JsonSchema;
use serde::Serialize;

use super::matches::{Match, MatchId, Stage};
use crate::{
    auth, clock,
    config::Config,
    protocol::{Error, Result, RoomId, TeamName, UserId},
};

/// Where a player's match is played, and the proof that they belong in it.
#[derive(Serialize, JsonSchema)]
pub struct Ticket {
    room: RoomId,
    #[serde(rename = "match")]
    match_id: MatchId,
    address: String,
    /// Whether the user only watches the match.
    spectator: bool,
    /// A JWT for the game server. Null without `rooms.ticket_secret`.
    ticket: Option<String>,
}

#[derive(Serialize)]
struct Claims<'a> {
    sub: &'a UserId,
    room: &'a RoomId,
    #[serde(rename = "match")]
    match_id: &'a MatchId,
    team: &'a Option<TeamName>,
    spectator: bool,
    exp: u64,
}

impl Match<'_> {
    /// A fresh ticket, if the match has a server and the user is one of its players or spectators.
    pub(super) fn ticket(&self, config: &Config, user: &UserId) -> Result<Option<Ticket>> {
        let seat = self.seats.iter().find(|seat| seat.id == *user);
        let (Stage::Playing { address }, Some(seat)) = (self.stage, seat) else { return Ok(None) };
        let exp = (clock::unix_ms() + config.rooms.ticket_ttl_ms).div_ceil(1000);
        let spectator = seat.is_spectator;
        let claims = Claims { sub: user, room: self.room, match_id: self.id, team: &seat.team, spectator, exp };
        let ticket = config.rooms.ticket_secret.first().map(|secret| auth::sign(&claims, secret));
        Ok(Some(Ticket {
            room: self.room.clone(),
            match_id: self.id.clone(),
            address: address.into(),
            spectator,
            ticket: ticket.transpose().map_err(Error::internal)?,
        }))
    }
}
