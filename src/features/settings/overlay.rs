//! Lays live changes over a node's file.

use std::collections::BTreeMap;

use serde_json::Value;
use strum::VariantArray;

use super::types::{Change, EntryId, Setting, Source, State};
use crate::config::{Config, Game, Table};

/// What one node makes of the live changes.
pub struct Overlay {
    pub game: Game,
    pub(super) state: State,
    /// The changes that do not fit the file, each with the cause. The file may have changed since they were made.
    pub refused: BTreeMap<EntryId, String>,
}

impl Overlay {
    /// Leaves out as few changes as it can. One can depend on another, so a refused one is tried again.
    pub fn new(config: &Config, state: State) -> Self {
        let (mut accepted, mut waiting) = (Vec::new(), Vec::from_iter(&state.changes));
        waiting.sort_by_key(|change| change.id());
        let mut game = config.game.clone();
        loop {
            let (accepted_before, mut refused) = (accepted.len(), Vec::new());
            let mut batches = Vec::from_iter((!waiting.is_empty()).then_some(&waiting[..]));
            while let Some(batch) = batches.pop() {
                match (lay_over(config, [&accepted[..], batch].concat()), batch) {
                    (Ok(fitting), _) => {
                        game = fitting;
                        accepted.extend(batch);
                    }
                    (Err(cause), [change]) => refused.push((*change, format!("{cause:#}"))),
                    (Err(_), _) => batches.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]]),
                }
            }
            if refused.is_empty() || accepted.len() == accepted_before {
                let refused = refused.into_iter().map(|(change, cause)| (change.id(), cause)).collect();
                return Self { game, state, refused };
            }
            waiting = refused.into_iter().map(|(change, _)| change).collect();
        }
    }

    /// Every entry that the file or a change names, in the order of [`super::SettingPage`].
    pub(super) fn entries(&self) -> Vec<(Table, String)> {
        let mut entries = Vec::new();
        for &table in Table::VARIANTS {
            let in_force = self.game.written.get(&table).into_iter().flat_map(|entries| entries.keys().cloned());
            let changed = self.state.changes.iter().filter(|change| change.table == table);
            let others = changed.filter(|change| self.game.entry(table, &change.name).is_none());
            let mut names = Vec::from_iter(in_force.chain(others.map(|change| change.name.to_string())));
            if table != Table::Buckets {
                names.sort();
            }
            entries.extend(names.into_iter().map(|name| (table, name)));
        }
        entries
    }

    pub(super) fn describe(&self, file: &Game, table: Table, name: String) -> Setting {
        let change = self.state.changes.iter().find(|change| change.table == table && *change.name == *name).cloned();
        let refused = change.as_ref().and_then(|change| self.refused.get(&change.id())).cloned();
        let [value, file]: [Option<Value>; 2] = [&self.game, file].map(|game| game.entry(table, &name).cloned());
        let source = match value {
            None => Source::Disabled,
            Some(_) if change.is_some() && refused.is_none() => Source::Live,
            Some(_) => Source::File,
        };
        Setting { table, name, source, value, file, change, refused }
    }
}

/// The file's tables with all of these changes, checked as the file is.
pub fn lay_over(config: &Config, mut changes: Vec<&Change>) -> anyhow::Result<Game> {
    // So that the order of bucket rules does not depend on the order in which they were made.
    changes.sort_by_key(|change| change.id());
    let game =
        config.game.changed(changes.iter().map(|change| (change.table, &*change.name, change.value.as_ref())))?;
    config.check_game(&game)?;
    Ok(game)
}
