//! Finds the users whom rows name, in their own columns or inside others.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::columns::{Role, at, roles};
use crate::{
    database::{Row, Table},
    protocol::{Channel, UserId},
};

/// Gets a user's id and any name beside it, and may change them.
pub type Visitor<'a> = dyn FnMut(&mut String, Option<&mut String>) + 'a;

/// Each as a key. The backend, whose id is empty, is left out.
pub fn users_in(table: &Table, rows: &[Row]) -> Vec<[String; 1]> {
    let mut users = BTreeSet::new();
    for row in rows {
        users.extend(table.user_columns().filter_map(|place| row[place].as_str().map(String::from)));
        let mut note = |id: &mut String, _: Option<&mut String>| {
            users.insert(id.clone());
        };
        let text = |column| row[at(table, column)].as_str().unwrap_or_default();
        for role in roles(table) {
            match *role {
                Role::Channel(column) => visit_channel(&mut text(column).into(), &mut note),
                Role::Json(column) => {
                    visit_json(&mut serde_json::from_str(text(column)).unwrap_or_default(), &mut note)
                }
                _ => {}
            }
        }
    }
    users.into_iter().filter(|id| !id.is_empty()).map(|id| [id]).collect()
}

/// The name of a conversation has the ids of both users.
pub fn visit_channel(name: &mut String, visit: &mut Visitor) {
    let Ok(Channel::Direct(users)) = name.parse() else { return };
    let [one, other] = (*users).clone().map(|user| {
        let mut id = user.to_string();
        visit(&mut id, None);
        id.parse::<UserId>().unwrap_or(user)
    });
    *name = Channel::between(&one, &other).to_string();
}

/// Goes through JSON that lobbyd wrote. The `data` in it is a game's own, and is left alone.
pub fn visit_json(json: &mut Json, visit: &mut Visitor) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| visit_json(item, visit)),
        Json::Object(fields) => {
            let (mut id, mut name) = (None, None);
            for (field, value) in fields {
                match (field.as_str(), value) {
                    ("data", _) => {}
                    ("id", Json::String(text)) => id = Some(text),
                    ("name", Json::String(text)) => name = Some(text),
                    ("user", Json::String(user)) => visit(user, None),
                    ("channel", Json::String(channel)) => visit_channel(channel, visit),
                    (_, value) => visit_json(value, visit),
                }
            }
            if let (Some(id), Some(name)) = (id, name) {
                visit(id, Some(name));
            }
        }
        _ => {}
    }
}
