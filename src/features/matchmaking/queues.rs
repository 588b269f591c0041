//! The queues that are in force, each with a matcher that follows its settings.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{maker::MatchMaker, matcher};
use crate::{
    config::{Derived, Game, Queue},
    context::Context,
    features::{rooms::RoomKind, seats::Seats, servers::Servers},
    protocol::QueueName,
    runtime::Importance,
};

pub type Makers = BTreeMap<QueueName, Arc<MatchMaker>>;

pub struct Queues {
    context: Context,
    servers: Arc<Servers>,
    makers: Derived<Makers>,
    /// A matcher outlasts its queue, so that two never run for one name.
    with_matcher: Mutex<BTreeSet<QueueName>>,
}

impl Queues {
    pub fn start(context: &Context, seats: &Arc<Seats>, rooms: &Arc<RoomKind>, servers: &Arc<Servers>) -> Arc<Self> {
        let (own_context, seats, rooms) = (context.clone(), seats.clone(), rooms.clone());
        let makers = context.game.derive_from_last(move |game: &Game, last: Option<&Makers>| {
            let maker = |name: &QueueName, queue: &Queue| match last.and_then(|last| last.get(name)) {
                Some(unchanged) if unchanged.queue == *queue => unchanged.clone(),
                _ => {
                    queue.warning(name).inspect(|warning| tracing::warn!("{warning}"));
                    MatchMaker::new(&own_context, &seats, &rooms, name, queue)
                }
            };
            game.queues.iter().map(|(name, queue)| (name.clone(), maker(name, queue))).collect()
        });
        let with_matcher = Mutex::default();
        let queues = Arc::new(Self { context: context.clone(), servers: servers.clone(), makers, with_matcher });
        context.supervisor.spawn_worker("queues", Importance::Ordinary, queues.clone(), Self::keep_starting_matchers);
        queues
    }

    pub fn get(&self) -> Arc<Makers> {
        self.makers.get()
    }

    async fn keep_starting_matchers(self: Arc<Self>) {
        let Context { game, supervisor, .. } = &self.context;
        game.loaded().await;
        let mut changes = game.changes();
        loop {
            for name in self.get().keys().filter(|name| self.with_matcher.lock().insert((*name).clone())) {
                supervisor.spawn_worker("matcher", Importance::Ordinary, (self.clone(), name.clone()), Self::follow);
            }
            changes.changed().await.ok();
        }
    }

    async fn follow((this, name): (Arc<Self>, QueueName)) {
        loop {
            this.context.game.until(|game| game.queues.contains_key(&name)).await;
            let Some(maker) = this.get().get(&name).cloned() else { continue };
            let is_current = || this.get().get(&name).is_some_and(|current| Arc::ptr_eq(current, &maker));
            matcher::run(maker.clone(), this.servers.clone(), is_current).await;
        }
    }
}
