//! What every kind of group has in common on the wire.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    protocol::{
        Code, Error, ErrorReason, RoleName, TeamName, User, UserId,
        input::{Nonce, blank_is_none},
    },
    redis::embedded,
};

/// A player who has a seat in a room.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub id: UserId,
    pub name: String,
    /// Null in a room without teams.
    pub team: Option<TeamName>,
    pub ready: bool,
    /// False while the seat is kept for a player who has lost their connection.
    pub connected: bool,
    /// Any JSON that the player has set with `room.set_member`.
    #[serde(default, deserialize_with = "embedded")]
    pub data: Value,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub is_spectator: bool,
    /// What they play in the match, if a queue with roles made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<RoleName>,
}

/// Why a player's seat in a room or party ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::IntoStaticStr, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LeaveReason {
    Left,
    Kicked,
    Timeout,
    Closed,
}

/// The fields that every op on the caller's own room takes.
#[derive(Deserialize, JsonSchema)]
pub struct OwnRoomFields {
    /// The room that the caller expects to be in. If they are in another, the op is refused.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub room: Option<String>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) nonce: Option<Nonce>,
}

/// The field that every op on the caller's own party or queue entry takes.
#[derive(Deserialize, JsonSchema)]
pub struct NonceField {
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

impl OwnRoomFields {
    /// Whichever party or queue entry the caller has.
    pub fn any(NonceField { nonce }: NonceField) -> Self {
        Self { room: None, nonce }
    }
}

/// Somebody whom their party's leader brings along.
pub struct PartyMember {
    pub id: UserId,
    pub name: String,
    pub rating: Option<f64>,
}

impl PartyMember {
    /// Refuses the leader on this member's account. `fault` follows the member's name.
    pub fn refusal(&self, code: Code, reason: ErrorReason, fault: &str) -> Error {
        let user = User { id: self.id.clone(), name: self.name.as_str().into() };
        code.because(format!("{} {fault}", self.name)).reason(reason).user(user)
    }
}
