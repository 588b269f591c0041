//! What each table's columns say about users, for a restore that renames some users and leaves others out.
//! Every column of the type `User` is renamed without being listed here.

use crate::database::Table;

/// Where a role is about one user, its first column has the user's id.
#[derive(Clone, Copy)]
pub enum Role {
    /// The row goes when this user is erased.
    Owner(&'static str),
    /// As `Owner`, unless the second column has the value that follows it.
    OwnerUnless(&'static str, &'static str, &'static str),
    /// A copy of the user's name.
    Name(&'static str, &'static str),
    /// Becomes null when the user is erased.
    Private(&'static str, &'static str),
    /// A digest of the user's id, among other things. It must come to differ from that of the user who keeps the id.
    Digest(&'static str, &'static str),
    /// The id of a job, which must be in the shard of jobs that follows from the user's id.
    JobId(&'static str, &'static str),
    /// A name, and what searches compare of it.
    Folded(&'static str, &'static str),
    /// JSON that lobbyd wrote, with users anywhere in it.
    Json(&'static str),
    /// The name of a channel, which has users' ids if it is a conversation.
    Channel(&'static str),
    /// Both databases may have the row. The one that is there stays, and these columns must agree.
    Common(&'static [&'static str]),
}

use Role::{Channel, Common, Digest, Folded, JobId, Json, Name, Owner, OwnerUnless, Private};

const ROLES: &[(&str, &[Role])] = &[
    ("erasures", &[Owner("user_id")]),
    ("nonces", &[]),
    ("users", &[Owner("user_id"), Name("user_id", "name"), Folded("name", "folded_name")]),
    ("revocations", &[Owner("user_id")]),
    ("user_groups", &[Owner("user_id")]),
    ("user_settings", &[Owner("user_id"), Name("user_id", "name")]),
    ("relations", &[Owner("user_id"), OwnerUnless("other_id", "kind", "block")]),
    (
        "sanctions",
        &[
            Name("user_id", "name"),
            Name("by_id", "by_name"),
            Private("user_id", "reason"),
            Private("by_id", "reason"),
            Channel("channel"),
        ],
    ),
    ("boards", &[Common(&["best"])]),
    ("board_periods", &[Common(&[])]),
    ("scores", &[Owner("user_id"), Name("user_id", "name")]),
    ("ratings", &[Owner("user_id")]),
    ("card_fields", &[Common(&["initial"])]),
    // Their users are found in cards.rs.
    ("unnamed_cards", &[]),
    ("cards", &[Owner("user_id")]),
    (
        "reports",
        &[
            Name("by_id", "by_name"),
            Name("user_id", "user_name"),
            Private("by_id", "reason"),
            Private("user_id", "reason"),
            Digest("by_id", "report_id"),
            Digest("user_id", "report_id"),
            Digest("by_id", "source"),
            Channel("channel"),
            Json("messages"),
        ],
    ),
    ("deleted_messages", &[Common(&[])]),
    ("moderation_log", &[Json("entry")]),
    ("jobs", &[Owner("user_id"), JobId("user_id", "job_id"), Json("task"), Common(&[])]),
    ("matches", &[Private("host_id", "host_result"), Private("host_id", "host_id")]),
    ("match_players", &[Owner("user_id")]),
    ("links", &[Owner("guest_id"), Owner("user_id")]),
    ("idempotency_keys", &[Private("user_id", "answer"), Private("user_id", "user_id")]),
    ("outbox", &[Owner("user_id")]),
    ("saves", &[Owner("user_id")]),
    ("save_deletions", &[Owner("user_id")]),
    ("items", &[Owner("user_id")]),
    ("ledger", &[Owner("user_id")]),
    ("checkins", &[Owner("user_id")]),
    ("counters", &[Owner("user_id")]),
    // The trail outlasts an erasure, and has no names or words.
    ("audit", &[]),
    ("shop_stock", &[Common(&[])]),
    ("draw_pulls", &[Owner("user_id")]),
    ("claims", &[Owner("user_id")]),
    ("code_batches", &[]),
    ("code_claims", &[Private("user_id", "user_id")]),
    ("mail", &[Owner("user_id")]),
    ("trades", &[Owner("from_id"), Owner("to_id")]),
    ("guilds", &[Private("notice_by", "notice"), Private("notice_by", "notice_by")]),
    ("guild_members", &[Owner("user_id")]),
    ("guild_requests", &[Owner("user_id")]),
    ("guild_sanctions", &[Owner("user_id")]),
    (
        "guild_log",
        &[
            Private("by_id", "reason"),
            Private("user_id", "reason"),
            Private("by_id", "by_id"),
            Private("user_id", "user_id"),
        ],
    ),
    // A merge leaves these out.
    ("setting_changes", &[]),
];

pub fn roles(table: &Table) -> &'static [Role] {
    ROLES.iter().find(|(name, _)| *name == table.name).map_or(&[], |(_, roles)| roles)
}

/// The place of a column that a role names.
pub fn at(table: &Table, column: &str) -> usize {
    table.position(column).expect("a test checks the columns of every role")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        app::tables::{WRITTEN_THROUGH, recorded},
        config::{Config, LiveGame},
        database::ColumnType,
    };

    #[test]
    fn every_table_has_roles_that_fit_its_columns() {
        let config = Config::default();
        let recorded = recorded(&config, &LiveGame::new(&config.game, true));
        for table in recorded.iter().map(|recorded| recorded.table()).chain(WRITTEN_THROUGH.iter().copied()) {
            assert!(
                ROLES.iter().any(|(name, _)| *name == table.name),
                "say in ROLES what a merge and an erasure do to {}",
                table.name
            );
            for role in roles(table) {
                let (user, others) = match *role {
                    Owner(user) => (Some(user), vec![]),
                    OwnerUnless(user, other, _)
                    | Name(user, other)
                    | Private(user, other)
                    | Digest(user, other)
                    | JobId(user, other) => (Some(user), vec![other]),
                    Channel(column) | Json(column) => (None, vec![column]),
                    Folded(name, folded) => (None, vec![name, folded]),
                    Common(columns) => (None, columns.to_vec()),
                };
                assert!(user.is_none_or(|user| table.columns[at(table, user)].holds == ColumnType::User));
                assert!(others.iter().all(|column| table.position(column).is_some()), "{}: {others:?}", table.name);
            }
        }
    }
}
