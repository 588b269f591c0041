//! Where keys live: which share a slot, and which shard has a name.

use std::{fmt::Write, sync::Arc};

const SLOTS: usize = 16_384;

/// The start of the names of some keys that share a slot. It is also the name of their Pub/Sub channel.
///
/// While a Cluster moves a slot, a script could find half of its keys and publish to nobody. So a script declares
/// only this prefix as its key. No key has that very name, and the Cluster refuses such a script until the move ends.
#[derive(Clone, Debug)]
pub struct KeyPrefix {
    pub(super) name: Arc<str>,
    pub(super) slot: u16,
    /// It has lasting data, which a database records.
    pub(super) is_partition: bool,
}

impl KeyPrefix {
    pub(super) fn new(namespace: &str, tag: &str) -> Self {
        let name = [namespace, ":{", tag, "}"].concat().into();
        Self { name, slot: shard_of(tag, SLOTS) as u16, is_partition: false }
    }

    pub(super) fn partition(namespace: &str, tag: &str) -> Self {
        Self { is_partition: true, ..Self::new(namespace, tag) }
    }

    /// A longer prefix, in the same slot.
    pub fn child(&self, name: impl std::fmt::Display) -> Self {
        let mut longer = String::with_capacity(self.name.len() + 64);
        longer.extend([&*self.name, ":"]);
        write!(longer, "{name}").expect("a String takes any write");
        Self { name: longer.into(), slot: self.slot, is_partition: false }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What stands between the braces.
    pub fn tag(&self) -> &str {
        self.name.split(['{', '}']).nth(1).unwrap_or_default()
    }

    /// What follows the braces.
    pub fn suffix(&self) -> &str {
        self.name.split_once('}').unwrap_or_default().1
    }
}

/// Spreads names over `count` shards. Stored data depends on it.
pub fn shard_of(name: &str, count: usize) -> usize {
    usize::from(crc16::State::<crc16::XMODEM>::calculate(name.as_bytes())) % count
}

/// Part of the stored format.
pub const USER_SHARDS: usize = 64;
