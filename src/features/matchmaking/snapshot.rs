//! A queue entry as scripts return and publish it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    summary::{PoolEntry, PoolMember},
    types::{Event, QueueEntry, QueueMember, QueueOutcome},
};
use crate::{
    delivery::{Frame, text_frame},
    features::seats::{Member, Outline, PartyMember, Snapshot, SnapshotText},
    protocol::{Code, Error, ErrorReason, QueueName, Result, RoomId},
    redis::embedded,
};

pub struct EntrySnapshot {
    outline: Outline,
    /// None once it has ended.
    created: Option<u64>,
    pub entry: StoredEntry,
    members: Vec<Member>,
}

impl EntrySnapshot {
    pub fn decode(text: SnapshotText) -> Result<Self> {
        #[derive(Deserialize)]
        struct Fields {
            created: Option<u64>,
            entry: StoredEntry,
        }
        let Fields { created, entry } = text.fields()?;
        Ok(Self { created, entry, members: text.members()?, outline: text.outline })
    }
}

/// The `entry` of `lua/matchmaking/lib/entry.lua`.
#[derive(Deserialize)]
pub struct StoredEntry {
    pub queue: QueueName,
    #[serde(default, deserialize_with = "embedded")]
    attributes: BTreeMap<String, String>,
    /// None once it has ended.
    #[serde(default, rename = "slip", deserialize_with = "embedded")]
    summary: Option<PoolEntry>,
    /// The party that it was made for.
    pub party: Option<RoomId>,
    offer: Option<Offer>,
    pub outcome: Option<QueueOutcome>,
    /// Whether it has come back from a match that was called off.
    #[serde(default)]
    pub returned: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Offer {
    ends: u64,
}

/// None if the group is not a queue entry, or has ended.
pub fn entry_in(snapshot: &dyn Snapshot) -> Option<QueueEntry> {
    let EntrySnapshot { created, entry, members, .. } = snapshot.as_kind()?;
    let roles = |member: &Member| {
        let mut summaries = entry.summary.iter().flat_map(|summary| &summary.members);
        summaries.find(|one| one.id == member.id).map(|PoolMember { roles, .. }| roles.clone()).unwrap_or_default()
    };
    let members = members.iter().map(|member| QueueMember {
        id: member.id.clone(),
        name: member.name.clone(),
        connected: member.connected,
        accepted: member.ready,
        roles: roles(member),
    });
    Some(QueueEntry {
        queue: entry.queue.clone(),
        version: snapshot.version(),
        since: (*created)?,
        attributes: entry.attributes.clone(),
        members: members.collect(),
        accept_by: entry.offer.map(|offer| offer.ends),
    })
}

impl Snapshot for EntrySnapshot {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn state_frame(&self) -> Frame {
        text_frame(&Event::State { entry: entry_in(self) })
    }

    fn refuse_second_seat(&self, party_member: Option<&PartyMember>) -> Error {
        match party_member {
            Some(member) => member.refusal(Code::Conflict, ErrorReason::UserInQueue, "is in a queue"),
            None => Code::Conflict.because("leave the queue that you are in first").reason(ErrorReason::InQueue),
        }
    }

    fn has_chat(&self) -> bool {
        false
    }

    fn has_new_phase(&self, earlier: &dyn Snapshot) -> bool {
        earlier.as_kind::<Self>().is_none_or(|earlier| earlier.entry.offer != self.entry.offer)
    }
}
