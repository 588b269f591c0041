//! Finds every record that Redis has in some partitions. Redis keeps no list of them, so this scans its keys.

use futures::future::try_join_all;

use super::{
    scripts::{List, Listed},
    shared::Shared,
};
use crate::{
    protocol::{Error, Result},
    redis::{Each, KeyPrefix, KeyScan},
};

const KEYS_PER_CALL: usize = 100;
/// Small calls go together, up to this many keys. The key of a call that goes on from a cursor counts as a whole call.
const KEYS_AT_ONCE: usize = 2 * KEYS_PER_CALL;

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

    /// Scans until there is a call to make. False at the end.
    pub async fn has_more(&mut self) -> Result<bool> {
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
        Ok(!self.calls.is_empty())
    }

    /// Makes the next calls, each for another partition. `plan` gives the action for a partition's index, and the step
    /// if it is being loaded. Gives each call's index, and the number of records that it found.
    pub async fn call(&mut self, plan: impl Fn(usize) -> (Action, Option<u64>)) -> Result<Vec<(usize, u64)>> {
        let (mut calls, mut keys) = (Vec::<(usize, Vec<String>, String)>::new(), 0);
        while keys < KEYS_AT_ONCE
            && let Some(call) = self.calls.pop_if(|(index, ..)| calls.iter().all(|(taken, ..)| taken != index))
        {
            keys += if call.2 == "0" { call.1.len() } else { KEYS_PER_CALL };
            calls.push(call);
        }
        let lists = calls.iter().map(|(index, suffixes, cursor)| self.list(*index, suffixes, cursor, plan(*index)));
        let (lists, mut counts) = (lists.collect::<Vec<_>>(), Vec::new());
        for (listed, (index, ..)) in try_join_all(lists).await?.into_iter().zip(&calls) {
            for mut key in listed.unfinished {
                let cursor = key.pop().unwrap_or_default();
                self.calls.push((*index, key, cursor));
            }
            counts.push((*index, listed.count));
        }
        Ok(counts)
    }

    async fn list(
        &self,
        index: usize,
        suffixes: &[String],
        cursor: &str,
        plan: (Action, Option<u64>),
    ) -> Result<Listed> {
        let action = match plan.0 {
            Action::Note => "note",
            Action::Remove => "remove",
        };
        let request = List { step: plan.1, action, cursor, suffixes: Each(suffixes) };
        let listed = self.shared.scripts.list_records.run(&self.shared.context.redis, &self.prefixes[index], &request);
        listed.await?.ok_or_else(Error::unavailable)
    }
}
