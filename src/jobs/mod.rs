//! Jobs: work that must be done even if the node that began it crashes.
//!
//! A job is stored with the time at which it is due. Any node may then claim it, which moves that time to the end of a
//! lease. If the node dies, the lease ends and another node runs the job, so every job must be safe to run twice.
//!
//! There are two stores. [`UserJobs`] are in the users' shards, so that one script can make a change and add its job.
//! [`ScheduledJobs`] have shards of their own, and a record that counts attempts. A feature defines a type that is a
//! [`Job`], and registers its handler with [`JobHandlers`]. The [`Runner`] claims and runs jobs and webhook events.

mod due_set;
mod handlers;
mod job;
mod renewal;
mod runner;
mod scheduled_jobs;
mod scripts;
mod shares;
mod tables;
mod user_jobs;

pub use handlers::JobHandlers;
pub use job::{Job, JobLease, JobRecord, Outcome, Retry};
pub use runner::{Claim, Drain, Runner, Source};
pub use scheduled_jobs::ScheduledJobs;
pub use scripts::SCHEDULED_SHARDS;
pub use shares::{Limits, Offer};
pub use tables::tables;
pub use user_jobs::UserJobs;
