use crate::database::{Table, integer, text, user};

pub static ITEMS: Table = Table {
    name: "items",
    columns: &[user("user_id"), text("item"), integer("count"), integer("entry")],
    primary_key: 2,
};

pub static LEDGER: Table = Table {
    name: "ledger",
    columns: &[
        user("user_id"),
        integer("number"),
        text("item"),
        integer("gained"),
        integer("spent"),
        text("entry_id"),
        text("source"),
        text("reason"),
        integer("created_at"),
    ],
    primary_key: 3,
};
