//! Keeps this node's settings up with the database, and reads them out.

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::{sync::Mutex, task::spawn_blocking, time::sleep};

use super::{
    copy,
    overlay::Overlay,
    store,
    types::{ChangePage, EntryFilter, EntryId, SettingPage, Stamp, State},
};
use crate::{
    context::Context,
    database::Connection,
    protocol::{Code, Error, ErrorReason, Paging, Result, input::MAX_SAFE_INTEGER},
    runtime::Importance,
    write_through::WriteThrough,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Requests wait for the first load.
const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(20);
const POLLS_PER_COPY: usize = 5;

/// Whether the board or the pattern with this name has scores.
pub type HasScores = for<'a> fn(&'a mut Connection, &'a str) -> BoxFuture<'a, Result<bool>>;

pub struct Settings {
    pub(super) context: Context,
    pub(super) write_through: Arc<WriteThrough>,
    pub(super) has_scores: HasScores,
    overlay: ArcSwap<Overlay>,
    /// Held from a read until it is in force, so that an older one cannot replace a newer one.
    refreshing: Mutex<()>,
}

impl Settings {
    pub fn start(context: &Context, write_through: &Arc<WriteThrough>, has_scores: HasScores) -> Arc<Self> {
        let settings = Arc::new(Self {
            context: context.clone(),
            write_through: write_through.clone(),
            has_scores,
            overlay: ArcSwap::from_pointee(Overlay::new(&context.config, State::default())),
            refreshing: Mutex::new(()),
        });
        if context.database.is_some() {
            context.supervisor.spawn_worker("settings", Importance::Ordinary, settings.clone(), Self::keep_polling);
        }
        settings
    }

    pub async fn list(&self, filter: EntryFilter, paging: Paging) -> Result<SettingPage> {
        let (overlay, skipped) = (self.fresh().await, paging.parsed()?.unwrap_or(0));
        let entries = overlay.entries().into_iter().filter(|(table, name)| filter.admits(*table, name));
        let page = entries.skip(skipped).take(paging.size() + 1);
        let page = page.map(|(table, name)| overlay.describe(&self.context.config.game, table, name));
        let (settings, next) = paging.cut(page.collect(), |_| String::new());
        let next = next.map(|_| (skipped + settings.len()).to_string());
        Ok(SettingPage { version: overlay.state.stamp.version, settings, next })
    }

    /// What is in force, as it was written.
    pub async fn entry(&self, id: &EntryId) -> Result<Value> {
        let entry = self.fresh().await.game.entry(id.table, &id.name).cloned();
        entry.ok_or_else(|| no_such_setting(format!("no {id} is in force")))
    }

    pub async fn history(&self, filter: EntryFilter, paging: Paging) -> Result<ChangePage> {
        let before = paging.number()?.unwrap_or(MAX_SAFE_INTEGER);
        let mut connection = self.context.database()?.connect().await?;
        let changes = store::history(&mut connection, &filter, before, paging.size() + 1).await?;
        let (changes, next) = paging.cut(changes, |change| change.version.to_string());
        Ok(ChangePage { changes, next })
    }

    pub(super) fn is_refused(&self, id: &EntryId) -> bool {
        self.overlay.load().refused.contains_key(id)
    }

    /// Has a change that another node has just made, unless the database is away.
    async fn fresh(&self) -> Arc<Overlay> {
        self.refresh().await.ok();
        self.overlay.load_full()
    }

    async fn keep_polling(self: Arc<Self>) {
        for poll in (0..POLLS_PER_COPY).cycle() {
            match self.refresh().await {
                Ok(()) if poll == 0 => self.copy_to_redis().await,
                Ok(()) => {}
                Err(_) => drop(self.refresh_from_copy().await),
            }
            sleep(if self.context.game.is_loaded() { POLL_INTERVAL } else { FIRST_POLL_INTERVAL }).await;
        }
    }

    pub(super) async fn refresh(&self) -> Result<()> {
        let database = self.context.database()?;
        let turn = self.refreshing.lock().await;
        let mut connection = database.connect().await?;
        if Some(store::read_stamp(&mut connection).await?) != self.stamp() {
            let state = store::read_state(&mut connection).await?;
            drop(connection);
            self.put_in_force(state).await?;
            drop(turn);
            self.copy_to_redis().await;
        }
        Ok(())
    }

    async fn refresh_from_copy(&self) -> Result<()> {
        let _turn = self.refreshing.lock().await;
        let own = self.stamp();
        let is_newer = |copy: &State| own.is_none_or(|own| copy.stamp.version > own.version);
        match copy::read(&self.context.redis, own).await?.filter(is_newer) {
            Some(state) => self.put_in_force(state).await,
            None => Ok(()),
        }
    }

    /// A failure is made up for by a later poll.
    async fn copy_to_redis(&self) {
        if self.context.redis.is_ready() {
            copy::keep(&self.context.redis, &self.overlay.load_full().state).await.ok();
        }
    }

    fn stamp(&self) -> Option<Stamp> {
        self.context.game.is_loaded().then(|| self.overlay.load().state.stamp)
    }

    async fn put_in_force(&self, state: State) -> Result<()> {
        let (Context { config, game, metrics, .. }, version) = (self.context.clone(), state.stamp.version);
        let overlay = spawn_blocking(move || Overlay::new(&config, state)).await.map_err(Error::internal)?;
        for (id, cause) in &overlay.refused {
            tracing::error!(setting = %id, cause, "a live setting does not fit this node's file, and is left out");
        }
        if version > 0 {
            tracing::info!(version, "live settings are in force");
        }
        metrics.settings_version.set(version as i64);
        metrics.settings_refused.set(overlay.refused.len() as i64);
        let in_force = overlay.game.clone();
        self.overlay.store(Arc::new(overlay));
        game.set(in_force);
        Ok(())
    }
}

pub fn no_such_setting(cause: String) -> Error {
    Code::NotFound.because(cause).reason(ErrorReason::NoSuchSetting)
}
