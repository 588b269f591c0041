//! The scripts in `lua/audit`. `lua/audit/put.lua` has the layout.

use super::types::Record;
use crate::redis::{AsJson, BatchScript, Each, PositionalScript, arguments, script};

/// Gives the number of entries that it dropped.
pub static PUT: BatchScript<Put, u64> = script!("audit/put");
pub static READ: PositionalScript<Read, Vec<AsJson<Record>>> = script!("audit/read");
pub static TAKE: PositionalScript<Take, Vec<String>> = script!("audit/take");

/// Sorts above the JSON of the records with lower ids, and below that of all others.
pub fn bound(id: &str) -> String {
    format!(r#"{{"id":"{id}"#)
}

arguments! {
    pub struct Put {
        pub entry: String,
        pub earlier: Option<String>,
        pub max_entries: u64,
        pub ttl_ms: u64,
    }

    pub struct Read<'a> {
        pub below: &'a str,
        pub count: usize,
    }

    pub struct Take<'a> {
        pub below: &'a str,
        pub count: usize,
        pub done: Each<'a, String>,
    }
}
