//! What clients write down, and the little that the checker is told of the faults.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::{Map, Value, json};

/// Unix milliseconds. Everything runs on one machine, so Redis's clock is this one.
pub type Time = u64;

pub fn now() -> Time {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as Time
}

pub fn overlap(one: &RangeInclusive<Time>, other: &RangeInclusive<Time>) -> bool {
    one.start() <= other.end() && other.start() <= one.end()
}

/// How far SQL may be behind Redis while both are there.
const WRITE_BEHIND_MS: Time = 2000;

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
    /// The client is about to send this through the relay.
    Moved(Move),
    /// The game server of this match has stopped calling, for good.
    Died {
        match_id: String,
    },
    /// All has been still for long enough: what this client believes now must be true.
    Audit(()),
    /// This client sat an audit out, as planned.
    Away(()),
    Closed(String),
    /// One attempt at a request about lasting data. It is not served if its outcome is unknown.
    Tried {
        node: usize,
        what: String,
        asked: Time,
        needs_database: bool,
        is_served: bool,
        error: Value,
    },
    /// An acknowledged write, and when its first attempt began. Only a save has a version.
    Wrote {
        item: Item,
        value: u64,
        version: Option<u64>,
        asked: Time,
        is_repeated: bool,
    },
    Read {
        item: Item,
        value: u64,
        version: Option<u64>,
        asked: Time,
    },
    Erased {
        user: String,
        asked: Time,
    },
    Linked {
        guest: String,
        user: String,
        asked: Time,
    },
    /// A refusal that the request gave no cause for, or null if every attempt failed.
    Unexpected {
        item: Item,
        reply: Value,
    },
    /// An item at an audit, as a node serves it and as SQL has it.
    Compared {
        item: Item,
        served: Option<u64>,
        stored: u64,
    },
    /// An answer of `/readyz`.
    Probed {
        node: usize,
        asked: Time,
        is_ready: bool,
    },
    /// How an operation on items ended, after all its attempts. The reply is null if none was heard.
    Settled {
        intent: Intent,
        reply: Value,
        is_repeated: bool,
    },
    /// At an audit: each user's items as a node serves them, and the whole ledger as SQL has it.
    Counted {
        inventories: BTreeMap<String, Value>,
        ledger: Vec<Entry>,
    },
    /// How a request to change a guild ended, after all its attempts. The reply is null if none was heard.
    Changed {
        change: GuildChange,
        reply: Value,
        is_repeated: bool,
    },
    /// At an audit: the guilds as SQL has them, and the label of each user who is on the board.
    Guilds {
        guilds: Vec<Guild>,
        labels: BTreeMap<String, Value>,
    },
    /// How a live change that denies this word ended, after all its attempts. The reply is null if none was heard.
    SettingChanged {
        word: String,
        reply: Value,
    },
    /// The version of the live settings on a node that is ready.
    SettingsServed {
        node: usize,
        asked: Time,
        version: u64,
    },
    /// At an audit: each change's version and word, oldest first, and the version on each node that answers.
    SettingsAudited {
        history: Vec<(u64, String)>,
        versions: Vec<Option<u64>>,
    },
}

/// By user.
pub type Roles = BTreeMap<String, String>;

#[derive(Serialize)]
pub struct Guild {
    pub id: String,
    pub name: String,
    pub roles: Roles,
    /// Oldest first. Each entry has the role that it gave, which is empty unless its action is `role_set`.
    pub log: Vec<(GuildChange, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct GuildChange {
    /// As the log names it.
    pub action: String,
    /// Empty for lobbyd itself.
    pub by: String,
    pub user: String,
}

/// Amounts by item.
pub type Counts = BTreeMap<String, i64>;

/// An entry of the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Entry {
    pub user: String,
    pub number: u64,
    pub id: String,
    pub reason: String,
    pub ts: Time,
    pub add: Counts,
}

/// What an operation must write in the ledger if it succeeds.
#[derive(Clone, Serialize)]
pub struct Intent {
    /// The reason of its entries. An operation that has none gives its own name.
    pub reason: String,
    /// The user and the amounts of each entry. The amounts are null for a pull whose prize was not heard.
    pub effects: Vec<(String, Value)>,
    /// How many entries with this reason the whole ledger may have.
    pub most_entries: Option<usize>,
    pub is_once_per_user: bool,
}

impl Intent {
    pub fn new(reason: String) -> Self {
        Self { reason, effects: Vec::new(), most_entries: None, is_once_per_user: false }
    }

    /// Of something that each user can have once.
    pub fn claim(reason: String, most_entries: Option<usize>) -> Self {
        Self { most_entries, is_once_per_user: true, ..Self::new(reason) }
    }

    pub fn adding(mut self, user: &str, add: Value) -> Self {
        self.effects.push((user.into(), add));
        self
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Move {
    /// How many its sender has sent before. It is also the payload.
    pub number: usize,
    pub to: To,
    pub is_binary: bool,
    /// It is the last of its round, and is sent when nothing is wrong.
    pub is_last: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum To {
    Others,
    Host,
    Team,
    #[serde(untagged)]
    Named(Vec<String>),
}

impl Move {
    pub fn bytes(&self) -> [u8; 4] {
        (self.number as u32).to_be_bytes()
    }

    /// Whether a `relay.message` has this move's payload.
    pub fn is_in(&self, message: &Value) -> bool {
        if self.is_binary { message["bytes"] == json!(self.bytes()) } else { message["data"] == self.number }
    }
}

/// A piece of lasting data. Its value is a number, and 0 stands for nothing.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Item {
    pub user: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, strum::VariantArray)]
pub enum Kind {
    Card,
    Score,
    Friendship,
    Block,
    Save,
    /// What keeps the user's token out: [`BANNED`] or [`REVOKED`].
    Login,
    /// Whether a guest's session logs them in.
    Session,
}

pub const BANNED: u64 = 1;
pub const REVOKED: u64 = 2;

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

    /// The client's room from now on, or null, if this says what it is.
    pub fn shown_room(&self) -> Option<&Value> {
        let shown = self.event("room.state").or(self.ok("hello").map(|(_, welcome)| welcome));
        shown.map(|body| &body["room"]).or(self.event("room.left").map(|_| &Value::Null))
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
    /// Each node that was started again, and when.
    pub starts: Vec<(usize, Time)>,
    /// When some node could not write to the database.
    pub database_away: Vec<RangeInclusive<Time>>,
    /// When some part of Redis could not be read, or had two primaries.
    pub redis_away: Vec<RangeInclusive<Time>>,
    /// When each fault struck that is not one of the database.
    pub other_faults: Vec<RangeInclusive<Time>>,
}

impl Weather {
    pub fn clear(&mut self, kind: impl ToString, at: Time) {
        if at > self.cleared {
            (self.cleared, self.last) = (at, kind.to_string());
        }
    }

    /// The end of each loss, back to the last 2 s in which changes could go from Redis to SQL without a break.
    pub fn losses_with_database(&self) -> Vec<RangeInclusive<Time>> {
        let shorten = |loss: &RangeInclusive<Time>| {
            let mut end = *loss.end();
            let breaks = self.database_away.iter().chain(&self.redis_away);
            while let Some(away) = breaks.clone().find(|away| *away.start() < end && away.end() + WRITE_BEHIND_MS > end)
            {
                end = *away.start();
            }
            end.saturating_sub(WRITE_BEHIND_MS).max(*loss.start())..=*loss.end()
        };
        self.losses.iter().map(shorten).collect()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Brings a copy of the shared state up to a `shared.update`.
pub fn apply_update(copy: &mut Map<String, Value>, update: &Value) {
    if update["whole"] == true {
        copy.clear();
    }
    copy.extend(update["values"].as_object().cloned().unwrap_or_default());
    copy.retain(|_, value| !value.is_null());
}
