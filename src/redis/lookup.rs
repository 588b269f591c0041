//! Reads many small values at once. These are plain commands, which cost Redis a fraction of a script's time.

use std::sync::atomic::Ordering;

use futures::future::join_all;
use redis::{Cmd, Pipeline, Value};

use super::{client::Redis, key_prefix::KeyPrefix, primary::Primary};

/// Names a value that one cheap command reads. Its key is `<prefix>:<name>`.
pub struct StoredValue {
    pub(super) slot: u16,
    pub(super) key: Box<str>,
    read: Read,
}

enum Read {
    String,
    Field(&'static str),
    Score(Box<str>),
    StreamLength,
}

impl StoredValue {
    /// The cheapest kind, since one command reads many.
    pub fn string(prefix: &KeyPrefix, name: &str) -> Self {
        Self::new(prefix, name, Read::String)
    }

    pub fn hash_field(prefix: &KeyPrefix, name: &str, field: &'static str) -> Self {
        Self::new(prefix, name, Read::Field(field))
    }

    pub fn score(prefix: &KeyPrefix, name: &str, member: &str) -> Self {
        Self::new(prefix, name, Read::Score(member.into()))
    }

    pub fn stream_length(prefix: &KeyPrefix, name: &str) -> Self {
        Self::new(prefix, name, Read::StreamLength)
    }

    fn new(prefix: &KeyPrefix, name: &str, read: Read) -> Self {
        Self { slot: prefix.slot, key: [prefix.name(), name].join(":").into(), read }
    }

    fn tag(&self) -> Option<&str> {
        self.key.split(['{', '}']).nth(1)
    }
}

impl Redis {
    /// One trip to each primary. Gives each value, or Redis's error for it; None where its primary did not answer.
    /// Neighbouring strings share a command, so order the values by slot.
    pub(super) async fn look_up(&self, values: &[&StoredValue]) -> Vec<Option<Value>> {
        let routes = self.routes.load_full();
        let owner = |value: &StoredValue| routes.owner(value.slot).map(|primary| &**primary);
        let address = |value| owner(value).map(std::ptr::from_ref);
        let runs: Vec<_> = values.chunk_by(|one, next| address(one) == address(next)).collect();
        let replies = join_all(runs.iter().map(|run| self.ask(owner(run[0]), routes.clustered, run))).await;
        let mut found = Vec::with_capacity(values.len());
        for (run, replies) in runs.iter().zip(replies) {
            let end = found.len() + run.len();
            found.extend(replies.into_iter().flatten().map(Some));
            found.resize(end, None);
        }
        found
    }

    async fn ask(&self, primary: Option<&Primary>, is_clustered: bool, values: &[&StoredValue]) -> Option<Vec<Value>> {
        let hides_slots = self.hides_slots.load(Ordering::Relaxed);
        let share_a_command = |one: &&StoredValue, next: &&StoredValue| {
            matches!((&one.read, &next.read), (Read::String, Read::String))
                && (!is_clustered || one.slot == next.slot)
                && (!hides_slots || one.tag() == next.tag())
        };
        let groups: Vec<_> = values.chunk_by(share_a_command).collect();
        let mut pipeline = Pipeline::with_capacity(groups.len());
        for group in &groups {
            pipeline.add_command(command(group));
        }
        let mut connection = primary?.commands().ok()?;
        let replies = connection.send_packed_commands(&pipeline, 0, groups.len()).await.ok()?;

        let mut found = Vec::with_capacity(values.len());
        for (group, reply) in groups.iter().zip(replies) {
            if matches!(&reply, Value::ServerError(error) if error.code() == "CROSSSLOT") {
                self.hides_slots.store(true, Ordering::Relaxed);
            }
            match reply {
                Value::Array(strings) => found.extend(strings),
                other => found.extend(std::iter::repeat_n(other, group.len())),
            }
        }
        Some(found)
    }
}

/// Reads some strings, or one value of another kind.
fn command(group: &[&StoredValue]) -> Cmd {
    let (verb, argument) = match &group[0].read {
        Read::String => ("MGET", None),
        Read::Field(field) => ("HGET", Some(*field)),
        Read::Score(member) => ("ZSCORE", Some(&**member)),
        Read::StreamLength => ("XLEN", None),
    };
    let mut command = Cmd::with_capacity(group.len() + 2, 64 * (group.len() + 1));
    command.arg(verb);
    for value in group {
        command.arg(value.key.as_bytes());
    }
    command.arg(argument);
    command
}
