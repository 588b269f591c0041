//! Reads the studio's word lists, and reloads them when their files or the settings change.

use std::{panic::resume_unwind, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use arc_swap::ArcSwapOption;
use parking_lot::Mutex;
use tokio::{task::spawn_blocking, time::sleep};
use tokio_util::sync::CancellationToken;

use super::words::Words;
use crate::config::{self, LiveGame, WordList, read_text};

const MAX_LIST_BYTES: u64 = 4 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The text of the two files.
#[derive(Clone, Default, PartialEq)]
struct Lists {
    denied: String,
    allowed: String,
}

pub struct Reloader {
    settings: config::Chat,
    game: LiveGame,
    words: Arc<ArcSwapOption<Words>>,
    /// What `words` was built from.
    in_force: (Lists, Vec<WordList>),
    pub has_live_lists: CancellationToken,
    last_read: Result<Lists, String>,
    /// What was last loaded, or logged as an error.
    last_handled: Result<Lists, String>,
}

impl Reloader {
    /// Loads the lists into `words` for the first time.
    pub fn load(settings: &config::Chat, game: &LiveGame, words: &Arc<ArcSwapOption<Words>>) -> anyhow::Result<Self> {
        let (files, settings, game, words) = (Lists::read(settings)?, settings.clone(), game.clone(), words.clone());
        let (last_read, last_handled) = (Ok(files.clone()), Ok(files.clone()));
        let (in_force, has_live_lists) = Default::default();
        let mut reloader = Self { settings, game, words, in_force, has_live_lists, last_read, last_handled };
        reloader.build(files)?;
        reloader.follow_settings();
        Ok(reloader)
    }

    /// A file that is being saved is empty or cut short, so a change counts only when two polls in a row agree.
    fn poll_files(&mut self) {
        let read = Lists::read(&self.settings).map_err(|error| format!("{error:#}"));
        if read == self.last_read && read != self.last_handled {
            self.last_handled = read.clone();
            self.rebuild(read.clone());
        }
        self.last_read = read;
    }

    fn follow_settings(&mut self) {
        let is_loaded = self.game.is_loaded();
        if !self.game.get().words.values().eq(&self.in_force.1) {
            self.rebuild(Ok(self.in_force.0.clone()));
        }
        if is_loaded {
            self.has_live_lists.cancel();
        }
    }

    fn rebuild(&mut self, files: Result<Lists, String>) {
        match files.and_then(|files| self.build(files).map_err(|error| format!("{error:#}"))) {
            Ok(()) => tracing::info!("the word filter has a new list"),
            Err(cause) => tracing::error!(cause, "the word filter keeps its old list"),
        }
    }

    fn build(&mut self, files: Lists) -> anyhow::Result<()> {
        let lists = Vec::from_iter(self.game.get().words.values().cloned());
        let is_on = self.settings.filter_file.is_some() || !lists.is_empty();
        let words = is_on.then(|| Words::new(&files.denied, &files.allowed, &lists)).transpose()?;
        self.words.store(words.map(Arc::new));
        self.in_force = (files, lists);
        Ok(())
    }
}

pub async fn reload_forever(reloader: Arc<Mutex<Reloader>>) {
    let (mut changes, has_files) = {
        let reloader = reloader.lock();
        (reloader.game.changes(), reloader.settings.filter_file.is_some())
    };
    changes.mark_changed();
    loop {
        let step: fn(&mut Reloader) = tokio::select! {
            _ = changes.changed() => Reloader::follow_settings,
            () = sleep(POLL_INTERVAL), if has_files => Reloader::poll_files,
        };
        let reloader = reloader.clone();
        // Reading files and compiling a list both block.
        if let Err(failure) = spawn_blocking(move || step(&mut reloader.lock())).await
            && let Ok(panic) = failure.try_into_panic()
        {
            resume_unwind(panic);
        }
    }
}

impl Lists {
    fn read(settings: &config::Chat) -> anyhow::Result<Self> {
        let denied = read_file("chat.filter_file", &settings.filter_file)?;
        Ok(Self { denied, allowed: read_file("chat.filter_allow_file", &settings.filter_allow_file)? })
    }
}

fn read_file(setting: &str, file: &Option<PathBuf>) -> anyhow::Result<String> {
    let Some(path) = file else { return Ok(String::new()) };
    let read = || {
        ensure!(path.metadata()?.len() <= MAX_LIST_BYTES, "it is over {MAX_LIST_BYTES} bytes");
        read_text(path)
    };
    read().with_context(|| format!("{setting}: cannot read {}", path.display()))
}
