//! Reads a filter, and matches rooms against it.

use std::{borrow::Cow, cmp::Ordering, collections::BTreeMap};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use crate::protocol::{
    envelope::parse_body,
    error::Error,
    input::{Int, Object, strict::parse_strictly, too_large, whole},
    text::fold,
};

const MAX_META_ENTRIES: usize = 32;
const MAX_CHOICES: usize = 100;
const MAX_BYTES: usize = 4096;
const OPERATORS: [&str; 3] = ["in", "gte", "lte"];

/// What a filter can ask about a room.
pub struct Filterable<'a> {
    /// As `text::fold` gives it.
    pub folded_name: &'a str,
    pub state: ListedState,
    /// 0 while no new player can join.
    pub free_seats: u64,
    pub spectators_free: u64,
    pub has_password: bool,
    pub meta: &'a Map<String, Value>,
}

/// Whether a listed room is `waiting` for players, or `playing` a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ListedState {
    Waiting,
    Playing,
}

/// Which rooms a player wants to see. Filters that ask for the same thing are equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Object<FilterFields>")]
pub struct Filter {
    pub(super) meta: BTreeMap<String, Condition>,
    pub min_free: u64,
    pub has_password: Option<bool>,
    pub(super) folded_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ListedState>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub spectate: bool,
}

/// Which rooms to list or join. A room must meet every condition that is given.
#[derive(Deserialize, JsonSchema)]
pub struct FilterFields {
    /// Conditions on the room's `meta`, by key. Each is a value to equal, `{"in":[…]}`, or `{"gte":n,"lte":n}`.
    #[schemars(with = "Option<Map<String, Value>>")]
    meta: Option<Object<BTreeMap<String, Condition>>>,
    /// The fewest free seats that the room may have. With `spectate`, these are spectators' seats.
    min_free: Option<Int<0>>,
    /// Whether the room must have a password, or must have none.
    has_password: Option<bool>,
    /// Text that the room's name must contain, in any letter case.
    name: Option<String>,
    /// Only the rooms that wait for players, or only those in a match.
    state: Option<ListedState>,
    /// If true, lists the rooms with a free seat for a spectator, in place of those with one for a player.
    spectate: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(super) enum Condition {
    Any,
    OneOf(Vec<Value>),
    Between(Option<Number>, Option<Number>),
}

impl JsonSchema for Filter {
    fn schema_name() -> Cow<'static, str> {
        "Filter".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        FilterFields::json_schema(generator)
    }
}

impl Filter {
    /// Refuses an unknown field, and an unknown operator beside a known one. An object with no known operator is a
    /// value to compare with.
    pub fn parse_strictly(json: &[u8]) -> Result<Self, Error> {
        let (filter, written): (Self, Value) = (parse_strictly(json)?, parse_body(json)?);
        for (key, condition) in written["meta"].as_object().into_iter().flatten() {
            let operators = condition.as_object().filter(|object| object.keys().any(|name| is_operator(name)));
            if let Some(unknown) = operators.into_iter().flat_map(Map::keys).find(|name| !is_operator(name)) {
                let known = OPERATORS.join(", ");
                let message = format!("meta.{key:.64}.{unknown:.64}: unknown field; the fields are {known}");
                return Err(Error::invalid_field("meta", message));
            }
        }
        Ok(filter)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// For an op that takes or holds a player's seat.
    pub fn check_not_spectating(&self) -> Result<(), Error> {
        if self.spectate {
            let message = "filter.spectate: this op finds a player's seat; to watch a room, use room.join";
            return Err(Error::invalid_field("filter.spectate", message));
        }
        Ok(())
    }

    pub fn admits(&self, room: &Filterable) -> bool {
        let free_seats = if self.spectate { room.spectators_free } else { room.free_seats };
        free_seats >= self.min_free.max(1)
            && self.state.is_none_or(|wanted| wanted == room.state)
            && self.has_password.is_none_or(|wanted| wanted == room.has_password)
            && self.meta.iter().all(|(key, condition)| condition.holds_for(room.meta.get(key)))
            && (self.folded_name.is_empty() || room.folded_name.contains(&self.folded_name))
    }
}

impl TryFrom<Object<FilterFields>> for Filter {
    type Error = String;

    fn try_from(Object(fields): Object<FilterFields>) -> Result<Self, String> {
        let mut meta = fields.meta.unwrap_or_default().0;
        meta.retain(|_, condition| *condition != Condition::Any);
        if meta.len() > MAX_META_ENTRIES {
            return Err(format!("meta may have at most {MAX_META_ENTRIES} entries"));
        }
        let filter = Self {
            meta,
            // Every listed room has a free seat.
            min_free: fields.min_free.map(|Int(seats)| seats).filter(|&seats| seats > 1).unwrap_or(0),
            has_password: fields.has_password,
            folded_name: fold(&fields.name.unwrap_or_default()),
            state: fields.state,
            spectate: fields.spectate == Some(true),
        };
        let fits = serde_json::to_vec(&filter).is_ok_and(|json| json.len() <= MAX_BYTES);
        if fits { Ok(filter) } else { Err(too_large(MAX_BYTES, "bytes")) }
    }
}

impl Condition {
    fn holds_for(&self, value: Option<&Value>) -> bool {
        match (self, value) {
            (Self::Any, _) => true,
            (Self::OneOf(choices), Some(value)) => choices.iter().any(|choice| same(choice, value)),
            (Self::Between(least, most), Some(Value::Number(number))) => {
                least.as_ref().is_none_or(|least| compare(number, least).is_ge())
                    && most.as_ref().is_none_or(|most| compare(number, most).is_le())
            }
            _ => false,
        }
    }
}

impl TryFrom<Value> for Condition {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let operators = match value {
            Value::Null => return Ok(Self::Any),
            Value::Object(object) if object.keys().any(|name| is_operator(name)) => object,
            value => return Ok(Self::OneOf(vec![value])),
        };
        let given = |key| operators.get(key).filter(|value| !value.is_null());
        let bound = |key| given(key).map(|value| value.as_number().cloned().ok_or(format!("{key} must be a number")));
        match (given("in"), bound("gte").transpose()?, bound("lte").transpose()?) {
            (None, None, None) => Ok(Self::Any),
            (None, least, most) => Ok(Self::Between(least, most)),
            (Some(Value::Array(choices)), None, None) if choices.len() <= MAX_CHOICES => {
                Ok(Self::OneOf(choices.clone()))
            }
            (Some(_), None, None) => Err(format!("in must be a list of at most {MAX_CHOICES} values")),
            _ => Err("in cannot be combined with gte or lte".into()),
        }
    }
}

fn is_operator(name: &str) -> bool {
    OPERATORS.contains(&name)
}

fn compare(a: &Number, b: &Number) -> Ordering {
    match (whole(a), whole(b)) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// JSON equality with numbers taken by value.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare(a, b).is_eq(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn admits(filter: Value) -> bool {
        let meta = json!({"mode": "ctf", "level": 4, "steam": 76561198012345678u64, "maps": [1, 2]});
        let room = Filterable {
            folded_name: &fold("Große ΟΔΟΣ"),
            state: ListedState::Waiting,
            free_seats: 2,
            spectators_free: 0,
            has_password: false,
            meta: meta.as_object().unwrap(),
        };
        serde_json::from_value::<Filter>(filter).unwrap().admits(&room)
    }

    #[test]
    fn numbers_compare_by_value_without_losing_digits() {
        assert!(admits(json!({"meta": {"level": 4.0, "maps": [1.0, 2]}})));
        assert!(admits(json!({"meta": {"level": {"gte": 3.5, "lte": 4}, "mode": {"in": ["dm", "ctf"]}}})));
        assert!(admits(json!({"meta": {"steam": 76561198012345678u64}})));
        assert!(!admits(json!({"meta": {"steam": 76561198012345679u64}})));
        assert!(!admits(json!({"meta": {"level": "4"}})));
        assert!(!admits(json!({"meta": {"absent": {"gte": 0}}})));
    }

    #[test]
    fn names_match_in_any_case() {
        assert!(admits(json!({"name": "GROSSE οδος"})));
        assert!(!admits(json!({"name": "kleine"})));
    }

    #[test]
    fn filters_that_ask_nothing_are_empty() {
        for written in [json!([]), json!({"meta": [], "name": "", "min_free": 1.0}), json!({"meta": {"mode": null}})] {
            assert!(serde_json::from_value::<Filter>(written).unwrap().is_empty());
        }
    }
}
