//! A room as scripts return and publish it.

use super::{
    matches::{Match, Stage},
    room::{Phase, Room},
    types::Event,
};
use crate::{
    delivery::{Frame, text_frame},
    features::seats::{Member, Outline, PartyMember, Snapshot, SnapshotText},
    protocol::{Code, Error, ErrorReason, Result, RoomId},
};

#[derive(Debug)]
pub struct RoomSnapshot {
    outline: Outline,
    /// None once it has ended.
    pub(super) room: Option<Room>,
}

impl RoomSnapshot {
    pub(super) fn decode(text: SnapshotText) -> Result<Self> {
        let members = text.members()?;
        Ok(Self { room: text.fields_unless_ended()?.map(|room| Room { members, ..room }), outline: text.outline })
    }

    pub(super) fn ended(id: &RoomId) -> Self {
        Self { outline: Outline::ended(id), room: None }
    }

    /// None if the group is not a room, or has ended.
    pub fn room_of(snapshot: &dyn Snapshot) -> Option<&Room> {
        snapshot.as_kind::<Self>()?.room.as_ref()
    }

    /// None if the group is not a room, or is not in a match.
    pub fn match_of(snapshot: &dyn Snapshot) -> Option<Match<'_>> {
        let room = Self::room_of(snapshot)?;
        let stage = match room.state {
            Phase::Waiting => return None,
            Phase::Starting => Stage::Starting,
            Phase::Playing if room.relay => Stage::Relayed,
            Phase::Playing => Stage::Playing { address: room.address.as_deref()? },
        };
        Some(Match { id: room.match_id.as_ref()?, room: snapshot.id(), stage, players: &room.members })
    }
}

impl Snapshot for RoomSnapshot {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn members(&self) -> &[Member] {
        self.room.as_ref().map_or(&[], |room| &room.members)
    }

    fn state_frame(&self) -> Frame {
        text_frame(&Event::State { room: &self.room })
    }

    fn refuse_second_seat(&self, party_member: Option<&PartyMember>) -> Error {
        match party_member {
            Some(member) => member.refusal(Code::AlreadyInRoom, ErrorReason::UserInRoom, "is in a room"),
            None => Code::AlreadyInRoom.because("leave the room that you are in first").reason(ErrorReason::InRoom),
        }
    }

    fn has_new_phase(&self, earlier: &dyn Snapshot) -> bool {
        let phase = |snapshot| Self::match_of(snapshot).map(|current| (current.id, current.stage));
        phase(self) != phase(earlier)
    }
}
