//! What a plan chooses.

/// An entry's place in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seated {
    /// In the pool.
    pub position: usize,
    pub team: usize,
    /// One for each player. Empty if the queue has no roles.
    pub roles: Vec<usize>,
}

/// A new match, or the substitutes for a running one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineup {
    /// The index of the vacancy that it fills.
    pub vacancy: Option<usize>,
    pub region: Option<usize>,
    /// Longest wait first.
    pub entries: Vec<Seated>,
}
