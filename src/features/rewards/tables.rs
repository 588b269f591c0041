//! `migrations/0008_items.sql` explains the columns.

use crate::{
    config::Amounts,
    database::{Table, integer, text, user},
    protocol::Result,
    redis::decode,
};

pub static CHECKINS: Table = Table {
    name: "checkins",
    columns: &[
        user("user_id"),
        text("checkin"),
        text("day"),
        integer("streak"),
        integer("ends_at"),
        integer("claimed_at"),
    ],
    primary_key: 3,
};

pub static COUNTERS: Table = Table {
    name: "counters",
    columns: &[
        user("user_id"),
        text("kind"),
        text("name"),
        text("period"),
        integer("ends_at"),
        integer("count"),
        integer("is_claimed"),
        integer("updated_at"),
    ],
    primary_key: 3,
};

pub static SHOP_STOCK: Table =
    Table { name: "shop_stock", columns: &[text("offer"), text("period"), integer("sold")], primary_key: 2 };

pub static DRAW_PULLS: Table = Table {
    name: "draw_pulls",
    columns: &[
        user("user_id"),
        text("draw"),
        integer("number"),
        text("reward"),
        integer("since_rare"),
        integer("pulled_at"),
    ],
    primary_key: 3,
};

pub static CLAIMS: Table = Table {
    name: "claims",
    columns: &[user("user_id"), text("kind"), text("subject"), integer("claimed_at")],
    primary_key: 3,
};

pub static CODE_BATCHES: Table = Table {
    name: "code_batches",
    columns: &[
        text("batch_id"),
        text("lookup"),
        text("code"),
        text("secret"),
        integer("max_uses"),
        integer("uses"),
        text("reward"),
        text("note"),
        integer("created_at"),
        integer("expires_at"),
        integer("withdrawn_at"),
    ],
    primary_key: 1,
};

pub static CODE_CLAIMS: Table = Table {
    name: "code_claims",
    columns: &[text("batch_id"), integer("number"), user("user_id"), integer("claimed_at")],
    primary_key: 2,
};

pub static MAIL: Table = Table {
    name: "mail",
    columns: &[
        text("mail_id"),
        user("user_id"),
        text("source"),
        text("reward"),
        integer("created_at"),
        integer("expires_at"),
        text("body"),
    ],
    primary_key: 1,
};

pub static TRADES: Table = Table {
    name: "trades",
    columns: &[
        text("trade_id"),
        user("from_id"),
        user("to_id"),
        text("give"),
        text("take"),
        text("state"),
        integer("created_at"),
        integer("expires_at"),
    ],
    primary_key: 1,
};

/// Greater than every id that sorts by time, for the first page of a list that has the newest first.
pub(super) const AFTER_EVERY_ID: &str = "~";

pub(super) fn to_json(amounts: &Amounts) -> String {
    serde_json::json!(amounts).to_string()
}

pub(super) fn from_json(json: &str) -> Result<Amounts> {
    decode(json.as_bytes())
}
