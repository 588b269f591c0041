//! Searches the entries in Redis and those in the database as one list.

use std::collections::BTreeMap;

use super::{
    scripts::{READ, Read, bound},
    service::Audit,
    tables,
    types::{AuditEntry, AuditFilter, AuditPage, Call, END_OF_IDS, Record, first_id_at},
};
use crate::{
    protocol::{Error, Paging, Result},
    redis::AsJson,
};

/// One page examines this many entries at most: the first read is only as long as the page.
const READS_PER_PAGE: usize = 20;
const READ_SIZE: usize = 500;

impl Audit {
    /// The entries from `since` up to, and not including, `until`.
    pub async fn search(
        &self,
        filter: &AuditFilter,
        (since, until): (Option<u64>, Option<u64>),
        paging: Paging,
    ) -> Result<AuditPage> {
        if !paging.after().bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid_field("cursor", "cursor: is not a cursor that this server gave out"));
        }
        let oldest = first_id_at(since.unwrap_or_default()).max(self.first_kept_id());
        let newest = [paging.cursor.clone(), until.map(first_id_at)].into_iter().flatten().min();
        let (mut rest, mut found) = (Some(newest.unwrap_or_else(|| END_OF_IDS.into())), Vec::new());
        let text = filter.text.as_deref().map(str::to_lowercase);
        for nth in 0..READS_PER_PAGE {
            let Some(before) = rest.as_deref().filter(|_| found.len() <= paging.size()) else { break };
            let count = if nth == 0 { paging.size() + 1 } else { READ_SIZE };
            let (records, last) = self.read(filter, before, count).await?;
            let is_wanted = |record: &Record| record.id >= oldest && matches(record, filter, text.as_deref());
            found.extend(records.into_iter().filter(is_wanted));
            rest = last.filter(|last| *last > oldest);
        }
        let entries = found.into_iter().map(|record| AuditEntry { outcome: record.outcome(), record }).collect();
        let (entries, next) = paging.cut(entries, |entry: &AuditEntry| entry.record.id.clone());
        Ok(AuditPage { entries, next: next.or(rest) })
    }

    /// The newest records below `before`, and the id from which to go on if there may be more.
    async fn read(&self, filter: &AuditFilter, before: &str, count: usize) -> Result<(Vec<Record>, Option<String>)> {
        // Redis comes first, so that an entry that moves meanwhile is in at least one of the two.
        let waiting = READ.run(&self.context.redis, &self.prefix, &Read { below: &bound(before), count }).await?;
        let waiting: Vec<_> = waiting.into_iter().map(|AsJson(record)| record).collect();
        let written = match self.context.database {
            Some(_) => tables::read(self.context.database()?, filter, before, count).await?,
            None => Vec::new(),
        };
        // Below the end of a full read, only one of the two has been seen.
        let ends = [&waiting, &written].map(|records| records.get(count - 1).map(|record| record.id.clone()));
        let last = ends.into_iter().flatten().max();
        let mut merged = BTreeMap::new();
        for record in waiting.into_iter().chain(written) {
            let is_seen_in_both = last.as_ref().is_none_or(|last| record.id >= *last);
            if is_seen_in_both && (record.ending.status.is_some() || !merged.contains_key(&record.id)) {
                merged.insert(record.id.clone(), record);
            }
        }
        Ok((merged.into_values().rev().collect(), last))
    }
}

/// `text` is the filter's, in small letters.
fn matches(record: &Record, filter: &AuditFilter, text: Option<&str>) -> bool {
    let Call { key, method, path, operation, user, fields } = &record.call;
    let has_text = |text: &str| {
        let fields = serde_json::to_string(fields).unwrap_or_default();
        let parts = [key, path, operation, &fields].into_iter().chain(user).chain(&record.ending.reason);
        parts.map(|part| part.to_lowercase()).any(|part| part.contains(text))
    };
    filter.key.as_ref().is_none_or(|wanted| wanted == key)
        && filter.user.as_deref().is_none_or(|wanted| Some(wanted) == user.as_deref())
        && filter.method.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
        && filter.operation.as_ref().is_none_or(|wanted| wanted == operation)
        && filter.outcome.is_none_or(|wanted| wanted == record.outcome())
        && text.is_none_or(has_text)
}
