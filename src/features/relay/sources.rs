//! Notices when a sender's messages come from another connection than before. Nothing orders the messages of a user's
//! two connections, such as one on a node that stood still.

use std::collections::HashMap;

use super::batch::Entry;
use crate::features::seats::Snapshot;

#[derive(Default)]
pub struct Sources {
    by_member: HashMap<Box<str>, Source>,
    /// The room's version when a sender with two connections was last forgotten. Their messages may yet arrive.
    forgotten_at: u64,
}

struct Source {
    /// Where the latest message came from.
    connection: u64,
    has_had_gap: bool,
}

impl Sources {
    /// Whether a gap must come before the entry, which was sent under `version` of the room or a later one.
    pub fn follows_gap(&mut self, entry: &Entry, version: u64) -> bool {
        let Some(source) = self.by_member.get_mut(entry.from) else {
            let has_had_gap = entry.follows_gap || version < self.forgotten_at;
            self.by_member.insert(entry.from.into(), Source { connection: entry.connection, has_had_gap });
            return has_had_gap;
        };
        let is_other = std::mem::replace(&mut source.connection, entry.connection) != entry.connection;
        source.has_had_gap |= is_other || entry.follows_gap;
        is_other || entry.follows_gap
    }

    pub fn forget_those_who_left(&mut self, room: &dyn Snapshot) {
        self.by_member.retain(|user, source| {
            let is_member = room.members().iter().any(|seat| *seat.id == **user);
            if !is_member && source.has_had_gap {
                self.forgotten_at = room.version();
            }
            is_member
        });
    }
}
