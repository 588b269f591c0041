//! The [`Game`] that is in force on this node: the file's, with the live changes.

use std::sync::Arc;

use arc_swap::{ArcSwap, ArcSwapOption};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::game::Game;

#[derive(Clone)]
pub struct LiveGame(Arc<Shared>);

struct Shared {
    current: ArcSwap<Game>,
    /// Whether the live changes have been read. Each change is announced here too.
    is_loaded: watch::Sender<bool>,
}

impl LiveGame {
    pub fn new(file: &Game, is_loaded: bool) -> Self {
        Self(Arc::new(Shared {
            current: ArcSwap::from_pointee(file.clone()),
            is_loaded: watch::Sender::new(is_loaded),
        }))
    }

    /// A request takes this once, so that it sees one state throughout.
    pub fn get(&self) -> Arc<Game> {
        self.0.current.load_full()
    }

    pub fn set(&self, game: Game) {
        self.0.current.store(Arc::new(game));
        self.0.is_loaded.send_replace(true);
    }

    /// Until then, [`Self::get`] gives the file's settings, which other nodes may have replaced.
    pub fn is_loaded(&self) -> bool {
        *self.0.is_loaded.borrow()
    }

    pub async fn loaded(&self) {
        self.until(|_| true).await;
    }

    /// Waits for loaded settings that meet the condition.
    pub async fn until(&self, condition: impl Fn(&Game) -> bool) {
        self.changes().wait_for(|is_loaded| *is_loaded && condition(&self.get())).await.ok();
    }

    /// Wakes at each later change, the first load included.
    pub fn changes(&self) -> watch::Receiver<bool> {
        self.0.is_loaded.subscribe()
    }

    pub fn derive<T>(&self, build: impl Fn(&Game) -> T + Send + 'static) -> Derived<T> {
        self.derive_from_last(move |game, _| build(game))
    }

    /// `build` also gets what it last gave, to keep the parts that have not changed.
    pub fn derive_from_last<T>(&self, build: impl Fn(&Game, Option<&T>) -> T + Send + 'static) -> Derived<T> {
        Derived { game: self.clone(), built: ArcSwapOption::empty(), build: Mutex::new(Box::new(build)) }
    }
}

type Build<T> = Box<dyn Fn(&Game, Option<&T>) -> T + Send>;

/// A value that is built from the settings, at its first use after each change.
pub struct Derived<T> {
    game: LiveGame,
    built: ArcSwapOption<(Arc<Game>, Arc<T>)>,
    build: Mutex<Build<T>>,
}

impl<T> Derived<T> {
    pub fn get(&self) -> Arc<T> {
        self.current().unwrap_or_else(|| {
            let build = self.build.lock();
            self.current().unwrap_or_else(|| {
                let (game, last) = (self.game.get(), self.built.load_full());
                let value = Arc::new(build(&game, last.as_ref().map(|last| &*last.1)));
                self.built.store(Some(Arc::new((game, value.clone()))));
                value
            })
        })
    }

    fn current(&self) -> Option<Arc<T>> {
        let built = self.built.load();
        built.as_ref().filter(|built| Arc::ptr_eq(&built.0, &self.game.0.current.load())).map(|built| built.1.clone())
    }
}
