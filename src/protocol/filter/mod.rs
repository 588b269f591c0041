//! Which rooms a player wants to see.

mod canonical;
mod matching;
mod terms;

pub use matching::{Filter, Filterable, ListedState};
pub use terms::Term;
