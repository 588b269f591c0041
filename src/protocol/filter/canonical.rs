//! Filters and rooms in a form that `lua/rooms/lib/filter.lua` can match by comparing strings: Lua can neither fold the
//! case of a name nor tell two 64-bit integers apart.

use serde_json::{Map, Value, json};

use super::matching::{Condition, Filter};
use crate::protocol::{input::whole, text::fold};

impl Filter {
    /// Every condition on what only an update changes. Null if there is none.
    pub fn canonical(&self) -> Value {
        if self.meta.is_empty() && self.folded_name.is_empty() && self.has_password != Some(true) {
            return Value::Null;
        }
        let condition = |condition: &Condition| match condition {
            Condition::Any => Value::Null,
            Condition::OneOf(choices) => json!({"choices": choices.iter().map(text_of).collect::<Value>()}),
            Condition::Between(least, most) => json!({"least": least, "most": most}),
        };
        let meta: Map<_, _> = self.meta.iter().map(|(key, wanted)| (key.clone(), condition(wanted))).collect();
        json!({"name": self.folded_name, "has_password": self.has_password, "meta": meta})
    }

    /// What a canonical filter is matched against.
    pub fn traits_of(name: &str, meta: Option<&Map<String, Value>>) -> Value {
        let meta: Map<_, _> =
            meta.into_iter().flatten().map(|(key, value)| (key.clone(), text_of(value).into())).collect();
        json!({"name": fold(name), "meta": meta})
    }
}

/// Values that a filter treats as equal have the same text.
pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::Number(number) => whole(number).map_or_else(|| number.to_string(), |integer| integer.to_string()),
        Value::Array(items) => format!("[{}]", items.iter().map(text_of).collect::<Vec<_>>().join(",")),
        Value::Object(object) => {
            let mut fields: Vec<_> = object.iter().map(|(key, value)| format!("{key:?}:{}", text_of(value))).collect();
            fields.sort();
            format!("{{{}}}", fields.join(","))
        }
        other => other.to_string(),
    }
}
