//! What holds of the parsers for any bytes at all. The targets in `fuzz/` search for exceptions, and the tests
//! here replay `fuzz/seeds`, where the input of each finding is kept.

use std::{fmt::Debug, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

// Not `super`, because `fuzz/` mounts this file beside `protocol`.
use crate::protocol::{
    Bucket, Channel, Code, Cursor, Error, Filter, Filterable, JoinCode, ListedState, PageCursor, Request, RequestId,
    RoomId, TeamName, UserId,
    input::{Address, ChatText, Int, Json, Nonce, Object, RoomName, blank_is_none},
    parse_body, text,
};

/// However large the request, so that a refusal is never a way to amplify traffic.
const LARGEST_REFUSAL_BYTES: usize = 2048;

/// A field of every kind that an op has.
#[derive(Deserialize, Serialize)]
struct Fields {
    channel: Option<Channel>,
    text: Option<ChatText>,
    data: Option<Json<2048>>,
    meta: Option<Object<Map<String, Value>>>,
    bucket: Option<Bucket>,
    room: Option<RoomId>,
    name: Option<RoomName>,
    team: Option<TeamName>,
    users: Option<Vec<UserId>>,
    capacity: Option<Int<1, 100>>,
    address: Option<Address>,
    #[serde(skip_serializing)]
    filter: Option<Filter>,
    #[serde(default, deserialize_with = "blank_is_none")]
    after: Option<Cursor>,
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<PageCursor>,
    #[serde(default, deserialize_with = "blank_is_none")]
    code: Option<JoinCode>,
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

/// A message is refused briefly and as the client's fault, or gives fields that survive being written and read.
pub fn request(message: &[u8]) {
    let (id, request) = Request::parse(message);
    let fields = match request.and_then(|request| request.fields::<Fields>()) {
        Ok(fields) => fields,
        Err(error) => return check_refusal(&id, &error),
    };
    assert_ne!(id, RequestId::Unreadable);
    let written = serde_json::to_string(&fields).unwrap();
    let reread: Fields = parse_body(written.as_bytes()).unwrap();
    assert_eq!(serde_json::to_string(&reread).unwrap(), written);
    assert_eq!(parse_body::<Fields>(message).unwrap().filter, fields.filter, "the API reads it otherwise");

    // Brackets that were inside a string must not come out as structure.
    let data = fields.data.unwrap_or_default().0;
    assert!(depth(&data) <= 32, "{data}");
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn check_refusal(id: &RequestId, error: &Error) {
    assert!(matches!(error.code, Code::BadRequest | Code::TooLarge), "{error:?}");
    let reply = json!({"id": id, "error": error}).to_string();
    assert!(reply.len() <= LARGEST_REFUSAL_BYTES, "{reply}");
}

/// Whatever is read as a cursor or an id prints as the same one, and cannot move a key's hash tag.
pub fn cursor(text: &[u8]) {
    let Ok(text) = str::from_utf8(text) else { return };
    if let Some(cursor) = round_trip::<Cursor>(text) {
        assert_eq!(cursor.seq as f64 as u64, cursor.seq, "Lua would round it");
        assert_eq!(cursor.stamp as f64 as u64, cursor.stamp, "Lua would round it");
    }
    if let Some(PageCursor { room, .. }) = round_trip(text) {
        assert_eq!(room.bucket().parse(), Ok(room.bucket()));
    }
    round_trip::<Channel>(text);
}

fn round_trip<T: FromStr + ToString + PartialEq + Debug>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    let printed = value.to_string();
    assert_eq!(printed.parse().ok().as_ref(), Some(&value));
    assert!(!printed.contains(['{', '}']), "{printed}");
    Some(value)
}

/// Reads `{filter, name, meta}`: the room passes the filter only if it passes each of the filter's parts, and
/// always passes a search for its own name.
pub fn filter(message: &[u8]) {
    #[derive(Deserialize)]
    struct Case {
        filter: Value,
        name: String,
        meta: Map<String, Value>,
    }

    let Ok(Case { filter, name, meta }) = parse_body(message) else { return };
    let room = Filterable {
        folded_name: &text::fold(&name),
        state: ListedState::Waiting,
        free_seats: 3,
        spectators_free: 3,
        has_password: false,
        meta: &meta,
    };
    let admits = |filter: Value| Some(serde_json::from_value::<Filter>(filter).ok()?.admits(&room));

    if let Some(whole) = admits(filter.clone()) {
        let entries = |object: &Value| object.as_object().cloned().unwrap_or_default().into_iter();
        let others = entries(&filter).filter(|(key, _)| key != "meta").map(|(key, value)| json!({key: value}));
        let conditions = entries(&filter["meta"]).map(|(key, condition)| json!({"meta": {key: condition}}));
        assert_eq!(others.chain(conditions).all(|part| admits(part).unwrap()), whole);
    }
    for search in [name.clone(), name.to_uppercase(), name.to_lowercase()] {
        assert_ne!(admits(json!({"name": search})), Some(false), "{search:?} does not find {name:?}");
    }
    for (key, value) in &meta {
        assert_ne!(admits(json!({"meta": {key: {"in": [value]}}})), Some(false), "{value} is not itself");
    }
}

#[cfg(test)]
mod tests {
    fn replay(target: &str, check: fn(&[u8])) {
        let seeds = std::fs::read_to_string(format!("{}/fuzz/seeds/{target}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(!seeds.is_empty());
        seeds.lines().for_each(|seed| check(seed.as_bytes()));
    }

    #[test]
    fn the_request_seeds_pass() {
        replay("request", super::request);
    }

    #[test]
    fn the_cursor_seeds_pass() {
        replay("cursor", super::cursor);
    }

    #[test]
    fn the_filter_seeds_pass() {
        replay("filter", super::filter);
    }
}
