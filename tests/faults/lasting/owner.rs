//! A user who owns one item of each kind, and the requests that write and read each item as a number.

use serde_json::{Value, json};

use crate::caller::Call;
use crate::record::{BANNED, Item, Kind, REVOKED, items, text};
use crate::support::token;

/// In every save, and in nothing else that is sent to the database.
pub const SAVE_MARKER: &str = "saved_number";

#[derive(Clone)]
pub struct Owner {
    pub id: String,
    pub credentials: Value,
    /// The one user whom they befriend.
    pub friend: String,
}

impl Owner {
    pub fn with_token(id: String) -> Self {
        Self { credentials: json!({"token": token(&id)}), friend: format!("friend-of-{id}"), id }
    }

    pub fn item(&self, kind: Kind) -> Item {
        Item { user: self.id.clone(), kind }
    }

    /// A card gets one more coin, whatever `value` is.
    /// `on_socket` chooses, where both a player and the backend can make the request.
    pub fn write(&self, kind: Kind, value: u64, on_socket: bool) -> Call {
        let Self { id, friend, .. } = self;
        let undo = |undo, make| if value == 0 { undo } else { make };
        match kind {
            Kind::Card => Call::Api(format!("POST /users/{id}/card"), json!({"add": {"coins": 1}})),
            Kind::Score => Call::Api("POST /boards/wins/scores".into(), json!({"user": id, "score": value})),
            Kind::Friendship => {
                Call::Api(format!("{} /users/{id}/friends/{friend}", undo("DELETE", "PUT")), Value::Null)
            }
            Kind::Block => self.ask(json!({"op": undo("user.unblock", "user.block"), "user": "pest"})),
            Kind::Login => Call::Api(format!("POST /mod/{}", undo("unban", "ban")), json!({"user": id})),
            Kind::Session => unreachable!("only `hello` makes one"),
            Kind::Save => {
                // If a repeat were taken for a new request, it would be refused, or else skip a version.
                let mut save = json!({"value": {SAVE_MARKER: value}});
                if value.is_multiple_of(2) {
                    save["if_version"] = (value - 1).into();
                }
                if !on_socket {
                    return Call::Api(format!("PUT /users/{id}/saves/progress"), save);
                }
                (save["op"], save["key"]) = ("save.put".into(), "progress".into());
                self.ask(save)
            }
        }
    }

    /// `other_way` reads on a socket in place of the API, or a friendship from its other side.
    pub fn read(&self, kind: Kind, other_way: bool) -> Call {
        let (Self { id, friend, .. }, get) = (self, |path| Call::Api(format!("GET {path}"), Value::Null));
        let as_stranger = |request| Call::Socket(json!({"token": token("stranger")}), request);
        match (kind, other_way) {
            (Kind::Card, false) => get(format!("/users/{id}/card")),
            (Kind::Card, true) => as_stranger(json!({"op": "card.get", "users": [id]})),
            (Kind::Score, false) => get(format!("/boards/wins/scores/{id}")),
            (Kind::Score, true) => as_stranger(json!({"op": "board.around", "board": "wins", "user": id, "limit": 1})),
            (Kind::Friendship, false) => get(format!("/users/{id}/friends")),
            (Kind::Friendship, true) => get(format!("/users/{friend}/friends")),
            (Kind::Block, _) => self.ask(json!({"op": "user.blocks"})),
            (Kind::Login | Kind::Session, _) => self.ask(Value::Null),
            (Kind::Save, _) => get(format!("/users/{id}/saves/progress")),
        }
    }

    /// The number in the reply to [`Self::read`], or None if the reply is no answer to it.
    pub fn value_in(&self, kind: Kind, other_way: bool, reply: &Value) -> Option<u64> {
        let Some(ok) = reply.get("ok") else {
            return match (kind, text(&reply["error"]["reason"])) {
                (Kind::Login, "banned") => Some(BANNED),
                (Kind::Login, "revoked") => Some(REVOKED),
                (Kind::Session, _) if reply["error"]["code"] == "unauthorized" => Some(0),
                _ => None,
            };
        };
        let has = |list: &str, id: &str| items(&ok[list]).iter().any(|user| user["id"] == id).into();
        let number = |value: &Value| value.as_u64().unwrap_or(0);
        Some(match kind {
            Kind::Card => number(&(if other_way { &ok["cards"][&self.id] } else { ok })["coins"]),
            Kind::Score => number(&ok["entries"][0]["score"]),
            Kind::Friendship => has("friends", if other_way { &self.id } else { &self.friend }),
            Kind::Block => has("users", "pest"),
            Kind::Login => 0,
            Kind::Session => (ok["user"]["id"] == self.id).into(),
            Kind::Save => number(&ok["value"][SAVE_MARKER]),
        })
    }

    pub fn ask(&self, request: Value) -> Call {
        Call::Socket(self.credentials.clone(), request)
    }
}
