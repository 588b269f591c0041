//! A group at one version, as a script returned or published it.
//!
//! A snapshot is text that a script puts together from stored pieces, without decoding them. Its lines are:
//! 1. the group's id, its version (empty once it has ended), and how many joins it has had, with spaces between;
//! 2. the group's own fields, as a JSON object;
//! 3. its latest departures, each `[user, reason]` as JSON and then a tab;
//! 4. and on: one member each, as a JSON list.

use std::any::Any;

use serde::de::DeserializeOwned;

use super::types::{LeaveReason, Member, PartyMember};
use crate::{
    delivery::Frame,
    protocol::{Error, Result, RoomId, UserId},
    redis::decode,
};

/// The version of a group that has ended, which is newer than all others.
const ENDED: u64 = u64::MAX;

/// What the engine knows of a group of any kind, besides its members.
#[derive(Debug)]
pub struct Outline {
    id: RoomId,
    version: u64,
    joins: u64,
    /// Left as text, because only somebody who has just lost their seat needs it.
    departures: Box<str>,
}

/// A snapshot's text, for its kind to decode.
pub struct SnapshotText<'a> {
    pub outline: Outline,
    fields: &'a str,
    members: &'a str,
}

impl Outline {
    /// Of a group that Redis no longer has.
    pub fn ended(id: &RoomId) -> Self {
        Self { id: id.clone(), version: ENDED, joins: 0, departures: Box::default() }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn has_ended(&self) -> bool {
        self.version == ENDED
    }
}

impl<'a> SnapshotText<'a> {
    pub fn split(text: &'a [u8]) -> Result<Self> {
        let split = || {
            let mut lines = str::from_utf8(text).ok()?.splitn(4, '\n');
            let mut words = lines.next()?.split(' ');
            let (id, version, joins) = (words.next()?.parse().ok()?, words.next()?, words.next()?.parse().ok()?);
            let version = if version.is_empty() { ENDED } else { version.parse().ok()? };
            let (fields, departures) = (lines.next()?, lines.next()?.into());
            Some(Self {
                outline: Outline { id, version, joins, departures },
                fields,
                members: lines.next().unwrap_or(""),
            })
        };
        split().ok_or_else(|| Error::internal("a group's snapshot is malformed"))
    }

    /// An ended group has only those that its kind passed to `Store.delete`.
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T> {
        decode(self.fields.as_bytes())
    }

    /// None if the group has ended.
    pub fn fields_unless_ended<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        (!self.outline.has_ended()).then(|| self.fields()).transpose()
    }

    pub fn members(&self) -> Result<Vec<Member>> {
        serde_json::Deserializer::from_str(self.members).into_iter().collect::<Result<_, _>>().map_err(Error::internal)
    }
}

/// Each kind of group has its own type of snapshot.
pub trait Snapshot: Any + Send + Sync {
    fn outline(&self) -> &Outline;

    /// Everybody who has a seat, spectators included. Empty once the group has ended.
    fn members(&self) -> &[Member];

    /// The event that shows the group to its members.
    fn state_frame(&self) -> Frame;

    /// The refusal of another seat to somebody who has one here: the caller, or else a member of their party.
    fn refuse_second_seat(&self, party_member: Option<&PartyMember>) -> Error;

    fn has_chat(&self) -> bool {
        true
    }

    /// Whether something has begun or ended since `earlier` that members must not miss. Such a state is sent at once,
    /// and no later state replaces it in an outbox.
    fn has_new_phase(&self, _earlier: &dyn Snapshot) -> bool {
        false
    }

    fn id(&self) -> &RoomId {
        &self.outline().id
    }

    fn version(&self) -> u64 {
        self.outline().version
    }
}

impl dyn Snapshot {
    /// None if the group is of another kind.
    pub fn as_kind<T: Snapshot>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// None if the group is of another kind.
    pub fn into_kind<T: Snapshot>(self: Box<Self>) -> Option<T> {
        (self as Box<dyn Any>).downcast().ok().map(|snapshot| *snapshot)
    }

    pub fn has_ended(&self) -> bool {
        self.outline().has_ended()
    }

    /// How many seats have ever been taken.
    pub(super) fn joins(&self) -> u64 {
        self.outline().joins
    }

    pub fn member(&self, user: &UserId) -> Option<&Member> {
        self.members().iter().find(|member| member.id == *user)
    }

    /// Why a user who is not a member lost their seat. Only the latest departures are on record.
    pub fn leave_reason(&self, user: &UserId) -> LeaveReason {
        let unrecorded = if self.has_ended() { LeaveReason::Closed } else { LeaveReason::Timeout };
        let mut departures = self.outline().departures.rsplit_terminator('\t').flat_map(serde_json::from_str);
        departures.find(|(gone, _): &(UserId, _)| gone == user).map_or(unrecorded, |(_, reason)| reason)
    }
}
