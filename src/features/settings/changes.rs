//! Checks and stores live changes.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde_json::Value;
use tokio::task::spawn_blocking;

use super::{
    overlay::{Overlay, lay_over},
    service::{Settings, no_such_setting},
    store::{self, KEPT_CHANGES},
    types::{Action, Change, Edit, EntryFilter, EntryId, Rollback, SettingsVersion, State},
};
use crate::{
    config::{Config, Game, Table},
    protocol::{Code, Error, ErrorReason, Result, User, input::Int},
    redis::IdempotencyKey,
    write_through::{Begun, Transaction, unless_repeat},
};

/// Of the live entries together, as JSON. Every node reads them all after each change.
const MAX_BYTES: usize = 2 << 20;

/// What entries are to become.
type Wanted = BTreeMap<EntryId, (Action, Option<Value>)>;

impl Settings {
    pub async fn edit(
        &self,
        id: EntryId,
        edit: Edit,
        by: &str,
        key: Option<IdempotencyKey>,
    ) -> Result<SettingsVersion> {
        let mut transaction = unless_repeat!(self.begin(key).await?);
        let state = store::read_state(&mut transaction).await?;
        let is_live = state.changes.iter().any(|change| change.id() == id);
        let is_in_file = self.context.config.game.entry(id.table, &id.name).is_some();
        let wanted = match edit {
            Edit::Set(entry) => (Action::Set, Some(id.table.without_name(&id.name, entry).map_err(invalid)?)),
            _ if !is_live && !is_in_file => return Err(no_such_setting(format!("the settings have no {id}"))),
            Edit::Delete if !is_live => {
                let cause = format!("{id} has no live change: it is the file's. To turn it off, disable it");
                return Err(no_such_setting(cause));
            }
            Edit::Delete => (Action::Delete, None),
            Edit::Disable => (Action::Disable, None),
        };
        self.commit(transaction, state, [(id, wanted)].into(), by, None).await
    }

    /// Adds changes to the history, so that a rollback can be rolled back too.
    pub async fn roll_back(&self, to: Rollback, by: &str, key: Option<IdempotencyKey>) -> Result<SettingsVersion> {
        let mut transaction = unless_repeat!(self.begin(key).await?);
        let (Rollback { version: Int(version), table, name }, state) = (to, store::read_state(&mut transaction).await?);
        let (oldest, newest) = (state.stamp.version.saturating_sub(KEPT_CHANGES), state.stamp.version);
        if version != 0 && !(oldest..=newest).contains(&version) {
            let cause = format!("version: the history goes from {oldest} to {newest}");
            return Err(Error::invalid_field("version", cause));
        }
        let undone = state.changes.iter().map(|change| (change.id(), (Action::Delete, None)));
        let earlier = store::in_force_at(&mut transaction, version).await?;
        let earlier = earlier.into_iter().map(|change| (change.id(), (change.action, change.value)));
        let (mut wanted, filter) = (Wanted::from_iter(undone), EntryFilter { table, name });
        wanted.extend(earlier);
        wanted.retain(|id, _| filter.admits(id.table, &id.name));
        self.commit(transaction, state, wanted, by, Some(version)).await
    }

    /// All changes take the lock of the server's own user, and so come one after another.
    async fn begin(&self, key: Option<IdempotencyKey>) -> Result<Begun<Transaction<'_>, SettingsVersion>> {
        self.write_through.begin(&User::server().id, &[], key).await
    }

    async fn commit(
        &self,
        mut transaction: Transaction<'_>,
        state: State,
        mut wanted: Wanted,
        by: &str,
        rollback_to: Option<u64>,
    ) -> Result<SettingsVersion> {
        for Change { table, name, action, value, .. } in state.changes.iter().cloned() {
            let id = EntryId { table, name };
            // Making a refused change again must give the cause, and not say that it is in force.
            let needs_check = rollback_to.is_none() && self.is_refused(&id);
            if wanted.get(&id) == Some(&(action, value)) && !needs_check {
                wanted.remove(&id);
            }
        }
        let earlier = self.earlier_boards(&mut transaction, &wanted).await?;
        let (last, ts) = (state.stamp.version, transaction.now_ms);
        let change = |((EntryId { table, name }, (action, value)), version)| Change {
            version,
            table,
            name,
            action,
            value,
            previous: None,
            rollback_to,
            key: by.into(),
            ts,
        };
        let (changes, config) =
            (Vec::from_iter(wanted.into_iter().zip(last + 1..).map(change)), self.context.config.clone());
        let subject = if let [only] = &changes[..] { only.id().to_string() } else { "the settings".into() };
        let checked = spawn_blocking(move || check(&config, state, &earlier, changes));
        let checked = checked.await.map_err(Error::internal)?;
        let changes = checked.with_context(|| format!("cannot change {subject}")).map_err(invalid)?;
        store::append(&mut transaction, &changes).await?;
        let answer = transaction.commit(SettingsVersion { version: last + changes.len() as u64 }).await?;
        // The change has been made either way, and the next poll finds it.
        self.refresh().await.ok();
        Ok(answer)
    }

    /// What each wanted board that has scores was before its last change. A removed board keeps its scores.
    async fn earlier_boards(&self, transaction: &mut Transaction<'_>, wanted: &Wanted) -> Result<Vec<(String, Value)>> {
        let mut boards = Vec::new();
        for id in wanted.keys() {
            if id.table == Table::Boards
                && let Some(earlier) = store::last_replaced(transaction, id).await?
                && (self.has_scores)(transaction, &id.name).await?
            {
                boards.push((id.name.to_string(), earlier));
            }
        }
        Ok(boards)
    }
}

/// Also fills in what each change replaces. Stored changes that already do not fit stand in no other's way.
fn check(
    config: &Config,
    state: State,
    earlier_boards: &[(String, Value)],
    mut changes: Vec<Change>,
) -> anyhow::Result<Vec<Change>> {
    let before = Overlay::new(config, state);
    for change in &mut changes {
        change.previous = before.game.entry(change.table, &change.name).cloned();
    }
    let mut after = BTreeMap::from_iter(before.state.changes.iter().map(|change| (change.id(), change)));
    after.retain(|id, _| !before.refused.contains_key(id));
    after.extend(changes.iter().map(|change| (change.id(), change)));
    after.retain(|_, change| change.action != Action::Delete);
    let size = |change: &&Change| change.name.len() + change.value.as_ref().map_or(0, |value| value.to_string().len());
    ensure!(after.values().map(size).sum::<usize>() <= MAX_BYTES, "live settings have at most {MAX_BYTES} bytes");
    let removed = earlier_boards.iter().filter(|(name, _)| before.game.entry(Table::Boards, name).is_none());
    let stored_under = before.game.changed(removed.map(|(name, board)| (Table::Boards, &**name, Some(board))))?;
    Game::check_change(&stored_under, &lay_over(config, after.into_values().collect())?)?;
    Ok(changes)
}

fn invalid(cause: anyhow::Error) -> Error {
    Code::BadRequest.because(format!("{cause:#}")).reason(ErrorReason::InvalidSetting)
}
