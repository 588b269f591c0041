use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{
    features::{stored::embedded, window::Row},
    protocol::{Bucket, Filter, Filterable, PageCursor, RoomId, UserId},
};

// The limits on its fields make 50 of these fit in one message.
/// A room as its bucket's list shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, JsonSchema)]
pub struct Listing {
    #[schema(value_type = String)]
    pub id: RoomId,
    #[schema(value_type = String)]
    pub bucket: Bucket,
    pub name: String,
    /// Null while a game server's room is empty.
    #[schema(value_type = Option<String>, required)]
    pub host: Option<UserId>,
    pub players: u64,
    pub capacity: u64,
    pub score: u64,
    pub created: u64,
    pub has_password: bool,
    #[serde(deserialize_with = "embedded")]
    #[schema(value_type = Object)]
    pub meta: Map<String, Value>,
}

impl Row for Listing {
    fn id(&self) -> &str {
        &self.id
    }
}

impl Listing {
    pub fn position(&self) -> PageCursor {
        PageCursor { score: self.score, room: self.id.clone() }
    }

    pub fn fits(&self, filter: &Filter) -> bool {
        let free_seats = self.capacity.saturating_sub(self.players);
        filter.admits(&Filterable { name: &self.name, free_seats, has_password: self.has_password, meta: &self.meta })
    }
}
