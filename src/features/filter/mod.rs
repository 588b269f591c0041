//! The word filter: masks or refuses text that has a word from the studio's list.

mod fold;
mod korean;
mod list;
mod spelling;
mod words;
mod worker;

use std::{ops::Deref, str::FromStr, sync::Arc};

use arc_swap::ArcSwapOption;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::{words::Words, worker::Reloader};
use crate::{
    config::FilterAction,
    context::Context,
    protocol::{Code, Error, ErrorReason, Result, User},
    runtime::Importance,
};

pub struct WordFilter {
    /// None without a list.
    words: Arc<ArcSwapOption<Words>>,
    action: FilterAction,
    has_live_lists: CancellationToken,
}

impl WordFilter {
    pub fn start(Context { config, game, supervisor, .. }: &Context) -> anyhow::Result<Arc<Self>> {
        let words = Arc::default();
        let reloader = Arc::new(Mutex::new(Reloader::load(&config.chat, game, &words)?));
        let has_live_lists = reloader.lock().has_live_lists.clone();
        supervisor.spawn_worker("word_filter_reload", Importance::Ordinary, reloader, worker::reload_forever);
        Ok(Arc::new(Self { words, action: config.chat.filter_action, has_live_lists }))
    }

    /// Waits, after the node's start, until the live settings are loaded and their lists are in the filter.
    pub async fn loaded(&self) {
        if !self.has_live_lists.is_cancelled() {
            self.has_live_lists.cancelled().await;
        }
    }

    /// None if nothing in the text matches.
    pub fn masked(&self, text: &str) -> Option<String> {
        self.words.load().as_ref()?.mask(text)
    }

    /// Masks the field's text or refuses it, as `chat.filter_action` says.
    pub fn screen<T: Deref<Target = str> + FromStr<Err = String>>(&self, field: &str, text: &mut T) -> Result<()> {
        match (self.masked(text), self.action) {
            (None, _) => {}
            (Some(masked), FilterAction::Mask) => *text = masked.parse().map_err(Error::internal)?,
            (Some(_), FilterAction::Refuse) => return Err(refusal(field)),
        }
        Ok(())
    }

    /// Refuses the field's text whatever `chat.filter_action` says.
    pub fn check(&self, field: &str, text: &str) -> Result<()> {
        self.masked(text).map_or(Ok(()), |_| Err(refusal(field)))
    }

    /// A name is never refused, because its user may have no way to change it.
    pub fn mask_name(&self, user: &mut User) {
        if let Some(masked) = self.masked(&user.name) {
            user.name = masked.into();
        }
    }
}

fn refusal(field: &str) -> Error {
    let cause = format!("{field}: has a word that this game does not allow");
    Code::Forbidden.because(cause).reason(ErrorReason::FilteredWord).field(field)
}
