//! Redeem codes: batches of codes for one use each, and shared codes with one use for each player.

mod backend;
mod batch;
mod csv;
mod format;
mod redeem;

pub use backend::{BatchPage, CodeClaimPage, CodePage, NewCodes};
pub use batch::CodeBatch;
pub use redeem::Redemption;
