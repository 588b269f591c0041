use crate::{
    database::{Table, integer, text, user},
    recorder::Recorded,
};

pub static GUILDS: Table = Table {
    name: "guilds",
    columns: &[
        text("guild_id"),
        text("name"),
        text("folded_name"),
        text("lower_key"),
        text("written_key"),
        text("tag"),
        text("folded_tag"),
        text("notice"),
        user("notice_by"),
        text("meta"),
        text("join_rule"),
        integer("created_at"),
    ],
    primary_key: 1,
};

pub(super) static GUILD_MEMBERS: Table = Table {
    name: "guild_members",
    columns: &[user("user_id"), text("guild_id"), text("role"), integer("muted_until"), integer("joined_at")],
    primary_key: 1,
};

pub static GUILD_REQUESTS: Table = Table {
    name: "guild_requests",
    columns: &[text("guild_id"), user("user_id"), text("kind"), integer("created_at"), integer("expires_at")],
    primary_key: 2,
};

pub static GUILD_SANCTIONS: Table = Table {
    name: "guild_sanctions",
    columns: &[text("guild_id"), user("user_id"), text("kind"), integer("imposed_at"), integer("ends_at")],
    primary_key: 3,
};

pub static GUILD_LOG: Table = Table {
    name: "guild_log",
    columns: &[
        text("guild_id"),
        integer("number"),
        text("action"),
        user("by_id"),
        user("user_id"),
        text("role"),
        integer("ends_at"),
        text("reason"),
        integer("created_at"),
    ],
    primary_key: 2,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    vec![Box::new(Members)]
}

/// The recorder loads Redis's copies from this table, and never writes it: see `lua/guilds/lib/tables.lua`.
struct Members;

impl Recorded for Members {
    fn table(&self) -> &'static Table {
        &GUILD_MEMBERS
    }
}
