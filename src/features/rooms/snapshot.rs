//! A room as scripts return and publish it.

use super::{
    matches::{Match, Stage},
    room::{Room, Spectator},
    types::Event,
};
use crate::{
    delivery::{Frame, text_frame},
    features::{
        lobby::Phase,
        seats::{Member, Outline, PartyMember, Snapshot, SnapshotText},
    },
    protocol::{Code, Error, ErrorReason, Result, RoomId},
};

#[derive(Debug)]
pub struct RoomSnapshot {
    outline: Outline,
    /// None once it has ended.
    pub(super) room: Option<Room>,
    /// Players and spectators together. None if the room's `members` are everybody.
    seats: Option<Vec<Member>>,
}

impl RoomSnapshot {
    pub(super) fn decode(text: SnapshotText) -> Result<Self> {
        let mut members = text.members()?;
        let seats = members.iter().any(|member| member.is_spectator).then(|| members.clone());
        let spectators: Vec<_> = members
            .extract_if(.., |member| member.is_spectator)
            .map(|Member { id, name, connected, .. }| Spectator { id, name, connected })
            .collect();
        let room = text.fields_unless_ended()?.map(|mut room: Room| {
            let free = room.spectator_seats.saturating_sub(spectators.len() as u64);
            room.listing.spectators_free = (room.spectator_seats > 0).then_some(free);
            Room { members, spectators, ..room }
        });
        Ok(Self { room, seats, outline: text.outline })
    }

    pub(super) fn ended(id: &RoomId) -> Self {
        Self { outline: Outline::ended(id), room: None, seats: None }
    }

    /// None if the group is not a room, or has ended.
    pub fn room_of(snapshot: &dyn Snapshot) -> Option<&Room> {
        snapshot.as_kind::<Self>()?.room.as_ref()
    }

    /// Whether the group is a room whose shared state has ever been set.
    pub fn has_shared_state(snapshot: &dyn Snapshot) -> bool {
        Self::room_of(snapshot).is_some_and(|room| room.has_shared_state)
    }

    /// None if the group is not a room, or is not in a match.
    pub fn match_of(snapshot: &dyn Snapshot) -> Option<Match<'_>> {
        let room = Self::room_of(snapshot)?;
        let stage = match room.listing.state {
            Phase::Waiting => return None,
            Phase::Starting => Stage::Starting,
            Phase::Playing if room.relay => Stage::Relayed,
            Phase::Playing => Stage::Playing { address: room.address.as_deref()? },
        };
        Some(Match { id: room.match_id.as_ref()?, room: snapshot.id(), stage, seats: snapshot.members() })
    }
}

impl Snapshot for RoomSnapshot {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn members(&self) -> &[Member] {
        self.room.as_ref().map_or(&[], |room| self.seats.as_ref().unwrap_or(&room.members))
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
        // A connection follows the shared state from when it is sent a state of the room that has some.
        phase(self) != phase(earlier) || Self::has_shared_state(self) != Self::has_shared_state(earlier)
    }
}
