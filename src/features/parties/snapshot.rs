//! A party as scripts return and publish it.

use serde::Deserialize;

use super::types::{Event, Party, PartyMember};
use crate::{
    delivery::{Frame, text_frame},
    features::seats::{self, Member, Outline, Snapshot, SnapshotText},
    protocol::{Code, Error, ErrorReason, JoinCode, Preferences, Result, RoomId, UserId},
};

pub struct PartySnapshot {
    outline: Outline,
    /// None once it has ended.
    fields: Option<Fields>,
    members: Vec<Member>,
}

#[derive(Deserialize)]
struct Fields {
    #[serde(rename = "host")]
    leader: Option<UserId>,
    capacity: u64,
    #[serde(default)]
    open: bool,
    code: Option<JoinCode>,
}

/// None if the group is not a party, or has ended.
pub fn party_in(snapshot: &dyn Snapshot) -> Option<Party> {
    let fields = snapshot.as_kind::<PartySnapshot>()?.fields.as_ref()?;
    let members = snapshot.members().iter().map(|member| PartyMember {
        id: member.id.clone(),
        name: member.name.clone(),
        connected: member.connected,
        preferences: Preferences::deserialize(&member.data).unwrap_or_default(),
    });
    Some(Party {
        id: snapshot.id().clone(),
        version: snapshot.version(),
        leader: fields.leader.clone()?,
        capacity: fields.capacity,
        open: fields.open,
        code: fields.code.clone(),
        members: members.collect(),
    })
}

/// Whether the group is an open party with a free seat.
pub fn can_be_joined(snapshot: &dyn Snapshot) -> bool {
    let fields = snapshot.as_kind::<PartySnapshot>().and_then(|party| party.fields.as_ref());
    fields.is_some_and(|fields| fields.open && (snapshot.members().len() as u64) < fields.capacity)
}

impl PartySnapshot {
    pub fn decode(text: SnapshotText) -> Result<Self> {
        Ok(Self { fields: text.fields_unless_ended()?, members: text.members()?, outline: text.outline })
    }

    pub fn ended(id: &RoomId) -> Self {
        Self { outline: Outline::ended(id), fields: None, members: Vec::new() }
    }
}

impl Snapshot for PartySnapshot {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn state_frame(&self) -> Frame {
        text_frame(&Event::State { party: party_in(self) })
    }

    fn refuse_second_seat(&self, _: Option<&seats::PartyMember>) -> Error {
        Code::Conflict.because("leave the party that you are in first").reason(ErrorReason::InParty)
    }
}
