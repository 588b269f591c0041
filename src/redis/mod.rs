//! Redis: finding its primaries, running scripts on them and listening to them.
//!
//! One server, Sentinel and Cluster differ only in `discovery`. The rest sees primaries that own ranges of slots.

mod batch;
mod budget;
mod call;
mod channels;
mod client;
mod command_link;
mod connector;
mod discovery;
mod fault_log;
mod format;
mod idempotency;
mod inspect;
mod json;
mod key_prefix;
mod key_scan;
mod lookup;
mod memory;
mod partitions;
mod poller;
mod positional;
mod primary;
mod publish;
mod quota;
mod request_fields;
mod script;
mod script_runner;
mod subscriber_link;
mod subscriptions;
mod topology;

pub use batch::Batcher;
pub use budget::StorageBudget;
pub use channels::Listener;
pub use client::Redis;
pub use fault_log::FaultLog;
pub use idempotency::{IdempotencyKey, NONCE_TTL_MS, digest};
pub use inspect::{Facts, inspect};
pub use json::{decode, embed, embedded};
pub use key_prefix::{KeyPrefix, USER_SHARDS, shard_of};
pub use key_scan::KeyScan;
pub use lookup::StoredValue;
pub use memory::{Memory, Server, StreamSize};
pub use poller::{Expected, Poll, Poller};
pub use positional::{Arguments, AsJson, Each};
pub(crate) use positional::{arguments, replies};
pub use quota::{Quota, Quotas};
pub(crate) use script::script;
pub use script::{BatchScript, PositionalScript, Script};
pub use script_runner::ScriptRunner;
pub use subscriptions::Subscription;
