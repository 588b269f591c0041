//! The blocks that the matcher knows of.

use std::collections::{HashMap, HashSet};

use crate::protocol::UserId;

/// Who must not be on one team, both ways round.
#[derive(Clone, Debug, Default)]
pub struct Blocks(HashMap<UserId, HashSet<UserId>>);

impl Blocks {
    /// False if it was known.
    pub fn add(&mut self, one: &UserId, other: &UserId) -> bool {
        self.0.entry(other.clone()).or_default().insert(one.clone());
        self.0.entry(one.clone()).or_default().insert(other.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn between(&self, one: &UserId, other: &UserId) -> bool {
        self.0.get(one).is_some_and(|blocked| blocked.contains(other))
    }

    /// Everybody who must not be on the user's team.
    pub(super) fn of(&self, user: &UserId) -> impl Iterator<Item = &UserId> {
        self.0.get(user).into_iter().flatten()
    }
}
