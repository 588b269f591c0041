use crate::database::{Table, integer, text, user};

pub static IDEMPOTENCY_KEYS: Table = Table {
    name: "idempotency_keys",
    columns: &[text("digest"), user("user_id"), text("answer"), integer("created_at"), integer("expires_at")],
    primary_key: 1,
};

pub static OUTBOX: Table = Table {
    name: "outbox",
    columns: &[
        text("kind"),
        text("id"),
        user("user_id"),
        text("payload"),
        integer("created_at"),
        integer("due_at"),
        integer("attempts"),
    ],
    primary_key: 2,
};
