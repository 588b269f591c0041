//! Made-up records of a relayed match, in which the checks must find what was planted.

use serde_json::{Value, json};

use crate::gamer::{GAMERS, GROUP};
use crate::record::{Record, Seen, Time};

const BEGINNING: Time = 100_000;
/// Long enough for any deadline to pass from one record to the next.
const STEP_MS: Time = 20_000;

/// g0 and g1 play against g2 and g3, and g4 watches.
pub fn room(host: &str) -> Value {
    let member = |(id, team)| json!({"id": id, "team": team, "connected": true});
    json!({
        "id": "arena", "version": 1, "host": host, "relay": true, "match": "first",
        "members": ([("g0", "red"), ("g1", "red"), ("g2", "blue"), ("g3", "blue")].map(member)),
        "spectators": [{"id": "g4", "connected": true}],
    })
}

pub fn answered(gamer: usize, request: Value, ok: Value) -> (usize, Seen) {
    (gamer, Seen::Answered { request, reply: json!({"ok": ok}) })
}

/// Everybody logs in to a match that g3 hosts. Then each of these gamers sees something.
pub fn in_a_match(then: impl IntoIterator<Item = (usize, Seen)>) -> Vec<Record> {
    let logins = (0..GROUP).map(|gamer| answered(gamer, json!({"op": "hello"}), json!({"room": room("g3")})));
    let record = |((gamer, seen), step)| Record { at: BEGINNING + step * STEP_MS, client: GAMERS.start + gamer, seen };
    logins.chain(then).zip(0..).map(record).collect()
}
