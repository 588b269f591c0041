//! The boards of the settings that are in force.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    board::{Board, Services},
    register::Register,
};
use crate::{
    config::{self, Derived, Game, LiveGame, board_table},
    context::Context,
    protocol::{Code, Error, ErrorReason, Result},
};

/// Gives a new [`BoardSet`] after each live change.
pub struct LiveBoards {
    pub game: LiveGame,
    set: Derived<BoardSet>,
}

impl LiveBoards {
    pub fn new(context: &Context, services: Arc<Services>) -> Arc<Self> {
        let config = context.config.clone();
        let set = context.game.derive(move |game| BoardSet::new(&config, game, &services));
        Arc::new(Self { game: context.game.clone(), set })
    }

    /// A node that is starting waits here, since its file's boards may have been changed or removed.
    pub async fn get(&self) -> Arc<BoardSet> {
        if !self.game.is_loaded() {
            self.game.loaded().await;
        }
        self.set.get()
    }
}

pub struct BoardSet {
    /// By the name of their table. A pattern is one of them.
    tables: BTreeMap<String, Arc<Board>>,
    pub register: Arc<Register>,
}

impl BoardSet {
    fn new(config: &config::Config, game: &Game, services: &Arc<Services>) -> Self {
        let (mut tables, register) = (BTreeMap::new(), Arc::new(Register::new(&services.redis, &game.boards)));
        for (name, settings) in &game.boards {
            let rating = settings.rating.as_ref().and_then(|rating| config.ratings.get(rating));
            let settings = rating.map_or_else(|| settings.clone(), |rating| rating.followed_by(settings));
            match Board::new(name, settings, services, &register) {
                Ok(board) => drop(tables.insert(name.clone(), Arc::new(board))),
                Err(cause) => tracing::error!(board = name, %cause, "a board with invalid settings is left out"),
            }
        }
        Self { tables, register }
    }

    /// A pattern's board is made for the caller, and nothing of it stays on the node.
    pub fn get(&self, name: &str) -> Result<Arc<Board>> {
        let table = self.table(&board_table(name)).filter(|_| !name.ends_with('@')).ok_or_else(|| unknown(name))?;
        Ok(if table.is_pattern() { Arc::new(table.board_named(name)) } else { table.clone() })
    }

    /// A single board, or a whole pattern.
    pub fn table(&self, name: &str) -> Option<&Arc<Board>> {
        self.tables.get(name)
    }

    /// In order of name.
    pub fn tables(&self) -> impl Iterator<Item = &Arc<Board>> {
        self.tables.values()
    }
}

pub fn unknown(name: &str) -> Error {
    Code::NotFound.because(format!("board: this game has no board named {name:.66}")).reason(ErrorReason::NoSuchBoard)
}
