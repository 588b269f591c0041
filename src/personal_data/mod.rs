//! What features share in order to export, erase and transfer one user's data. `app` calls them all.

mod erasures;
mod records;
mod rewrite;
mod scripts;
mod scrub;
mod transfer;

pub use erasures::{mark_erased, scrub_erased};
pub use records::Search;
pub use rewrite::{RewriteScript, rewrite};
pub use scrub::{ERASED_NAME, needle, scrub};
pub use transfer::{Link, Progress, Transfer};

use crate::protocol::{Result, UserId};

/// Implemented by each feature that stores something of a user.
pub trait Export {
    /// The feature's part of the export.
    type Data;

    fn export(&self, user: &UserId) -> impl Future<Output = Result<Self::Data>> + Send;
}

/// Implemented by each feature that stores something of a user.
pub trait Erase {
    /// Removes what the feature holds of the user. It must be safe to run again: another node repeats it after a crash.
    fn erase(&self, user: &UserId) -> impl Future<Output = Result<()>> + Send;
}
