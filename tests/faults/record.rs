//! What clients write down, and the little that the checker is told of the faults.

use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::Value;

/// Unix milliseconds. Everything runs on one machine, so Redis's clock is this one.
pub type Time = u64;

pub fn now() -> Time {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as Time
}

#[derive(Serialize)]
pub struct Record {
    pub at: Time,
    pub client: usize,
    #[serde(flatten)]
    pub seen: Seen,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    Opened {
        node: usize,
    },
    Asked(Value),
    Answered {
        request: Value,
        reply: Value,
    },
    Told(Value),
    /// All has been still for long enough: what this client believes now must be true.
    Audit(()),
    Closed(String),
}

impl Record {
    /// The request and its `ok`, if this is a successful answer to `op`.
    pub fn ok(&self, op: &str) -> Option<(&Value, &Value)> {
        match &self.seen {
            Seen::Answered { request, reply } if request["op"] == op => Some((request, reply.get("ok")?)),
            _ => None,
        }
    }

    pub fn event(&self, name: &str) -> Option<&Value> {
        match &self.seen {
            Seen::Told(event) if event["ev"] == name => Some(event),
            _ => None,
        }
    }
}

/// One round's faults, as the checker knows them.
#[derive(Default, Serialize)]
pub struct Weather {
    /// When the last fault ended: a link healed, a node started, Redis returned or a replica took over.
    pub cleared: Time,
    /// Redis was entitled to lose what was written in these times, and in no others.
    pub losses: Vec<RangeInclusive<Time>>,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
