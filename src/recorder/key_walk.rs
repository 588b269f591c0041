//! Finds every record that Redis has in some partitions. Redis keeps no list of them, so this scans its keys.

use super::{scripts::List, shared::Shared};
use crate::{
    protocol::{Error, Result},
    redis::{Each, KeyPrefix, KeyScan},
};

const KEYS_PER_CALL: usize = 100;

#[derive(Clone, Copy)]
pub enum Action {
    /// Has the record written to the database.
    Note,
    Remove,
}

pub struct KeyWalk<'a> {
    shared: &'a Shared,
    prefixes: &'a [KeyPrefix],
    pub scan: KeyScan<'a>,
    /// For each partition, the suffixes of keys that have yet to be looked into.
    found: Vec<Vec<String>>,
    /// Keys that are ready for a call: their partition, their suffixes and the cursor.
    calls: Vec<(usize, Vec<String>, String)>,
}

impl<'a> KeyWalk<'a> {
    pub fn new(shared: &'a Shared, prefixes: &'a [KeyPrefix]) -> Result<Self> {
        let scan = KeyScan::new(&shared.context.redis, prefixes)?;
        Ok(Self { shared, prefixes, scan, found: vec![Vec::new(); prefixes.len()], calls: Vec::new() })
    }

    /// The partition that the next call is for, by its index. None at the end.
    pub async fn next_partition(&mut self) -> Result<Option<usize>> {
        while self.calls.is_empty() {
            let Some(page) = self.scan.next_page().await? else {
                let rest = self.found.drain(..).enumerate().filter(|(_, suffixes)| !suffixes.is_empty());
                self.calls.extend(rest.map(|(index, suffixes)| (index, suffixes, "0".into())));
                break;
            };
            for (index, suffix) in page {
                self.found[index].push(suffix);
                if self.found[index].len() == KEYS_PER_CALL {
                    self.calls.push((index, std::mem::take(&mut self.found[index]), "0".into()));
                }
            }
        }
        Ok(self.calls.last().map(|(index, ..)| *index))
    }

    /// Makes that call, as a load's `step` if there is one. Gives the number of records that it found.
    pub async fn call(&mut self, action: Action, step: Option<u64>) -> Result<u64> {
        let Some((index, suffixes, cursor)) = self.calls.pop() else { return Ok(0) };
        let action = match action {
            Action::Note => "note",
            Action::Remove => "remove",
        };
        let request = List { step, action, cursor: &cursor, suffixes: Each(&suffixes) };
        let listed = self.shared.scripts.list_records.run(&self.shared.context.redis, &self.prefixes[index], &request);
        let listed = listed.await?.ok_or_else(Error::unavailable)?;
        for mut key in listed.unfinished {
            let cursor = key.pop().unwrap_or_default();
            self.calls.push((index, key, cursor));
        }
        Ok(listed.count)
    }
}
