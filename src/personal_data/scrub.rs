//! Takes erased users' names and words out of copies that were made earlier: reports, webhook events, stored answers.
//!
//! It searches the JSON at any depth for objects that look like a user, a message, an entry of a board or
//! a ledger, a room or a host's result.

use serde_json::{Map, Value, json};

use crate::protocol::UserId;

/// The scripts that erase have this name too.
pub const ERASED_NAME: &str = "Erased";

/// Text for a quick search: any JSON that has the user's id contains it, however that JSON was escaped or nested.
pub fn needle(user: &UserId) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-:.|@ ".contains(c);
    let run = user.split(|c| !is_plain(c)).max_by_key(|run| run.len()).unwrap_or_default();
    // Without its opening quote, an id such as `17` is found in every timestamp.
    if user.starts_with(run) { format!("\"{run}") } else { run.into() }
}

/// Takes one user's name and words out of `copy`.
pub fn scrub(copy: &mut Value, user: &UserId) {
    scrub_where(copy, false, &mut |id| id == &**user);
}

/// `embeds` is true inside a room as scripts store it, where players' JSON is kept in strings.
pub(super) fn scrub_where(value: &mut Value, mut embeds: bool, is_erased: &mut dyn FnMut(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| scrub_where(item, embeds, is_erased)),
        Value::Object(fields) => {
            if fields.contains_key("bucket") && fields.contains_key("meta") {
                embeds = fields["meta"].is_string();
                scrub_room(fields, embeds, is_erased);
            } else {
                scrub_fields(fields, embeds, is_erased);
            }
            fields.values_mut().for_each(|field| scrub_where(field, embeds, is_erased));
        }
        _ => {}
    }
}

fn scrub_fields(fields: &mut Map<String, Value>, embeds: bool, is_erased: &mut dyn FnMut(&str) -> bool) {
    let mut names = |field: &str| fields.get(field).and_then(|user| user["id"].as_str()).is_some_and(&mut *is_erased);
    let (is_their_message, is_their_report) = (names("from"), names("by") || names("user"));
    if is_their_message {
        fields.retain(|field, _| field != "text" && field != "data");
        fields.insert("deleted".into(), true.into());
    }
    let owner = fields.get("user").and_then(Value::as_str).filter(|_| fields.contains_key("add"));
    if owner.is_some_and(&mut *is_erased) || is_their_report {
        replace(fields, "reason", Value::Null);
    }
    if fields.get("host_result_by").and_then(Value::as_str).is_some_and(&mut *is_erased) {
        fields.retain(|field, _| field != "host_result");
    }
    let id = ["user", "id"].iter().find_map(|field| fields.get(*field)?.as_str());
    if fields.contains_key("name") && id.is_some_and(is_erased) {
        replace(fields, "name", ERASED_NAME.into());
        replace(fields, "data", blank(Value::Null, embeds));
    }
}

fn scrub_room(room: &mut Map<String, Value>, embeds: bool, is_erased: &mut dyn FnMut(&str) -> bool) {
    // Version 0.1.0 did not note who named a room, and it was most likely the host.
    let authors = room.get("authors").cloned().unwrap_or_else(|| json!({"name": room.get("host")}));
    let blanks =
        [("name", room["bucket"].clone()), ("meta", blank(json!({}), embeds)), ("data", blank(Value::Null, embeds))];
    for (field, blank) in blanks {
        if authors[field].as_str().is_some_and(&mut *is_erased) {
            replace(room, field, blank);
        }
    }
}

fn blank(value: Value, embeds: bool) -> Value {
    if embeds { value.to_string().into() } else { value }
}

fn replace(fields: &mut Map<String, Value>, field: &str, value: Value) {
    if let Some(old) = fields.get_mut(field) {
        *old = value;
    }
}
