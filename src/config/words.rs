//! `[words.<name>]`: entries of the word filter, beside those of its files.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::values::List;

const MAX_ENTRY_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct WordList {
    pub deny: List<String>,
    pub allow: List<String>,
}

impl WordList {
    pub(super) fn check(&self, name: &str) -> Result<()> {
        for (key, entries) in [("deny", &self.deny), ("allow", &self.allow)] {
            let fits = entries.iter().all(|entry| entry.len() <= MAX_ENTRY_BYTES);
            ensure!(fits, "words.{name}.{key}: an entry has at most {MAX_ENTRY_BYTES} bytes");
        }
        Ok(())
    }
}
