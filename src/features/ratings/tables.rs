//! The table of ratings. `lua/ratings/lib/tables.lua` reads and loads its rows.

use crate::{
    database::{Table, integer, text, user},
    recorder::Recorded,
};

static RATINGS: Table = Table {
    name: "ratings",
    columns: &[
        user("user_id"),
        text("rating"),
        integer("value_milli"),
        integer("deviation_milli"),
        integer("matches"),
        integer("changed_at"),
    ],
    primary_key: 2,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    vec![Box::new(ByUser)]
}

struct ByUser;

impl Recorded for ByUser {
    fn table(&self) -> &'static Table {
        &RATINGS
    }
}
