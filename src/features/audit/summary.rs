//! What an entry keeps of a request's fields: numbers, flags and ids.
//!
//! Text is kept only in the fields that are listed here. So a new route's secrets stay out by default, and an entry has
//! no names or words of a player's for an erasure to remove.

use serde_json::{Map, Value};

const OMITTED: &str = "…";
const MAX_BYTES: usize = 2048;
const MAX_TEXT_BYTES: usize = 255;
const MAX_DEPTH: usize = 5;

/// The fields whose text is an id, or a name that the studio chose.
#[rustfmt::skip]
const IDS: &[&str] = &[
    "address", "board", "bucket", "channel", "deserted", "event", "guild", "id", "if_free", "if_version", "join",
    "leader", "map", "match", "period", "pool", "region", "report", "role", "room", "target", "type", "user", "users",
];
/// The fields of which not even a number is kept.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "code", "data", "key", "meta", "name", "note", "notice", "password", "reason", "result", "secret", "text", "ticket",
    "token", "value",
];
/// The fields whose keys are the names of items or of a card's fields, which may be among the above.
const AMOUNTS: &[&str] = &["add", "price", "reward", "set"];

/// About [`MAX_BYTES`] at most. It has `"…": "…"` if more was left out.
pub fn summarize(fields: Map<String, Value>) -> Map<String, Value> {
    let mut summary = Summary { bytes_left: MAX_BYTES, is_cut: false };
    // Amounts come first, so that no other field can push them out.
    let is_amounts = |(name, _): &(String, Value)| AMOUNTS.contains(&name.as_str()) || name == "grants";
    let (amounts, others): (Vec<_>, Vec<_>) = fields.into_iter().partition(is_amounts);
    let mut kept = summary.object(amounts.into_iter().chain(others), "", 0);
    if summary.is_cut {
        kept.insert(OMITTED.into(), OMITTED.into());
    }
    kept
}

struct Summary {
    bytes_left: usize,
    is_cut: bool,
}

impl Summary {
    fn object(
        &mut self,
        fields: impl Iterator<Item = (String, Value)>,
        parent: &str,
        depth: usize,
    ) -> Map<String, Value> {
        let mut kept = Map::new();
        for (name, value) in fields.filter(|(_, value)| !value.is_null()) {
            let is_amount = AMOUNTS.contains(&parent) && value.is_number();
            let value = if SECRETS.contains(&name.as_str()) && !is_amount { OMITTED.into() } else { value };
            if self.fits(&name.as_str().into())
                && let Some(value) = self.value(&name, value, depth)
            {
                kept.insert(name, value);
            }
        }
        kept
    }

    /// None if there is no room for it.
    fn value(&mut self, field: &str, value: Value, depth: usize) -> Option<Value> {
        let plain = match value {
            Value::Object(fields) if depth < MAX_DEPTH => {
                return self.fits(&Value::Null).then(|| self.object(fields.into_iter(), field, depth + 1).into());
            }
            Value::Array(items) if depth < MAX_DEPTH => {
                let has_room = self.fits(&Value::Null);
                return has_room
                    .then(|| items.into_iter().map_while(|item| self.value(field, item, depth + 1)).collect());
            }
            Value::String(text) if IDS.contains(&field) && text.len() <= MAX_TEXT_BYTES => text.into(),
            Value::Object(_) | Value::Array(_) | Value::String(_) => OMITTED.into(),
            number_or_flag => number_or_flag,
        };
        self.fits(&plain).then_some(plain)
    }

    fn fits(&mut self, value: &Value) -> bool {
        let left = self.bytes_left.checked_sub(value.to_string().len() + 1);
        self.bytes_left = left.unwrap_or_default();
        self.is_cut |= left.is_none();
        left.is_some()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn summary(body: Value) -> Value {
        summarize(serde_json::from_value(body).unwrap()).into()
    }

    #[test]
    fn amounts_and_ids_stay_and_secrets_and_words_go() {
        let body = json!({"user": "ana", "add": {"key": 2}, "code": 1234, "value": {"gold": 5}, "new": ["words", 7]});
        let kept = json!({"user": "ana", "add": {"key": 2}, "code": "…", "value": "…", "new": ["…", 7]});
        assert_eq!(summary(body), kept);
    }

    #[test]
    fn a_long_body_is_cut_after_its_amounts_and_says_so() {
        let kept = summary(json!({"scores": vec![json!({"user": "\u{1}", "more": [[]]}); 1000], "add": {"coins": 9}}));
        assert_eq!((&kept["add"], &kept["…"]), (&json!({"coins": 9}), &json!("…")));
        assert!(kept.to_string().len() <= MAX_BYTES + 32);
    }
}
