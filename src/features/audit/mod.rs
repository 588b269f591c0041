//! The audit trail: who asked the API for which write or export, and what came of it.
//!
//! An entry is stored in Redis before its request runs, and again with the outcome, so a crash in between leaves it
//! with the outcome `unknown`. A worker moves entries to the database. Without one, the newest stay in Redis.

mod scripts;
mod search;
mod service;
mod summary;
mod tables;
mod types;
mod worker;

pub use service::Audit;
pub use summary::summarize;
pub use tables::AUDIT;
pub use types::{AuditFilter, AuditPage, Call, Ending};
