//! The summary of an entry in the pool: all that matching needs of it.
//!
//! It is stored as a list of its fields, in order, without the last ones where they are empty.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use crate::protocol::{RegionName, RoleName, RoomId, UserId};

#[derive(Deserialize)]
pub struct PoolEntry {
    pub id: RoomId,
    /// As canonical JSON.
    pub attributes: String,
    pub members: Vec<PoolMember>,
    /// The worst among its members, for each region in which all can play. None if it can play anywhere.
    #[serde(default)]
    pub latency: Option<BTreeMap<RegionName, u32>>,
}

#[derive(Deserialize)]
pub struct PoolMember {
    pub id: UserId,
    pub rating: f64,
    /// Empty if any will do.
    #[serde(default)]
    pub roles: Vec<RoleName>,
}

impl Serialize for PoolEntry {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.latency {
            Some(latency) => (&self.id, &self.attributes, &self.members, latency).serialize(out),
            None => (&self.id, &self.attributes, &self.members).serialize(out),
        }
    }
}

impl Serialize for PoolMember {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.roles.is_empty() {
            (&self.id, self.rating).serialize(out)
        } else {
            (&self.id, self.rating, &self.roles).serialize(out)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_in_the_pool_is_stored_as_a_list_that_starts_with_its_id() {
        for stored in [
            r#"["queue:duel.0123456789ab","{}",[["ada",1500.0]]]"#,
            r#"["queue:duel.0123456789ab","{}",[["ada",1500.0,["tank"]],["bo",900.5]],{"eu":20}]"#,
        ] {
            let entry: PoolEntry = serde_json::from_str(stored).unwrap();
            assert_eq!(serde_json::to_string(&entry).unwrap(), stored);
        }
    }
}
