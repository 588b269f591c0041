//! What clients write down, and the little that the checker is told of the faults.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::Value;

/// Unix milliseconds. Everything runs on one machine, so Redis's clock is this one.
pub type Time = u64;

pub fn now() -> Time {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as Time
}

/// Why a connection closed, if the client meant it to.
pub const LEFT: &str = "left";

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
    /// The node would not take a connection.
    Refused {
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
    /// This client sat an audit out, as planned.
    Away(()),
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

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).unwrap())
    }
}

/// One round's faults, as the checker knows them.
#[derive(Default, Serialize)]
pub struct Weather {
    /// When the last fault ended: a link healed, a node started, Redis returned or a replica took over.
    pub cleared: Time,
    /// The kind of that fault.
    pub last: String,
    /// Redis was entitled to lose what was written in these times, and in no others.
    pub losses: Vec<RangeInclusive<Time>>,
    /// The nodes that were killed, paused or drained, or whose links to clients were touched.
    pub cut_from_clients: Vec<usize>,
    /// The nodes whose links to Redis were touched.
    pub cut_from_redis: Vec<usize>,
}

impl Weather {
    pub fn clear(&mut self, kind: impl ToString, at: Time) {
        if at > self.cleared {
            (self.cleared, self.last) = (at, kind.to_string());
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
