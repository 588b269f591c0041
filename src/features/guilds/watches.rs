//! Keeps each connection that watches a roster on the feed of whichever guild its user is in.

use std::sync::Arc;

use futures::future::try_join_all;

use super::{
    feed::{Command, RosterFeed, Setup, Watcher, guild_prefix},
    types::RosterEvent,
};
use crate::{
    context::Context,
    delivery::{Handle, Hub, Subscriber, SubscriberGuard},
    features::presence::Presence,
    protocol::{Empty, GuildId, Result},
    redis::{PositionalScript, script},
    session::{Reply, Session, SessionMap},
};

static PUBLISH: PositionalScript<(), ()> = script!("guilds/publish");

pub struct RosterWatches {
    context: Context,
    presence: Arc<Presence>,
    feeds: Hub<GuildId, RosterFeed>,
    watches: SessionMap<Watch>,
}

#[derive(Default)]
enum Watch {
    #[default]
    New,
    WithoutGuild,
    Following {
        guild: GuildId,
        _guard: SubscriberGuard,
        _feed: Handle<Command>,
    },
}

impl RosterWatches {
    pub(super) fn new(context: &Context, presence: &Arc<Presence>) -> Self {
        let feeds = Hub::new(&context.redis);
        Self { context: context.clone(), presence: presence.clone(), feeds, watches: SessionMap::default() }
    }

    /// Replaces any earlier watch of the connection.
    pub fn start(&self, session: &Session, reply: &mut Reply<'_>) -> Result<()> {
        self.stop(session);
        reply.ok(Empty {})?;
        self.watches.insert(session, Watch::New);
        self.update(session);
        Ok(())
    }

    /// Must be called when the connection has ended.
    pub fn stop(&self, session: &Session) -> Empty {
        self.watches.remove(session);
        Empty {}
    }

    /// If the connection watches its roster and its user's guild has changed, starts over with the new one.
    pub fn update(&self, session: &Session) {
        self.watches.update(session, |watch| match (&*watch, session.guild().map(|own| own.guild)) {
            (Watch::WithoutGuild, None) => {}
            (Watch::Following { guild, .. }, Some(own)) if *guild == own => {}
            (_, own) => {
                // First, so that no event of the former guild can follow the snapshot.
                *watch = Watch::WithoutGuild;
                match own {
                    Some(guild) => *watch = self.follow(session, guild),
                    None => session.outbox.send(&RosterEvent::Snapshot { guild: None, members: &[] }),
                }
            }
        });
    }

    /// Has every node that watches these guilds read them again.
    pub async fn publish(&self, guilds: &[GuildId]) -> Result<()> {
        try_join_all(Vec::from_iter(guilds.iter().map(|guild| self.publish_one(guild)))).await.map(drop)
    }

    async fn publish_one(&self, guild: &GuildId) -> Result<()> {
        PUBLISH.run(&self.context.redis, &guild_prefix(&self.context.redis, guild), &()).await
    }

    fn follow(&self, session: &Session, guild: GuildId) -> Watch {
        let setup = || Setup { context: self.context.clone(), presence: self.presence.clone(), id: guild.clone() };
        let feed = self.feeds.open(&guild, &guild_prefix(&self.context.redis, &guild), setup);
        let (subscriber, guard) = Subscriber::open(&session.outbox);
        feed.send(Command::Watch(Watcher { viewer: session.user.id.clone(), subscriber }));
        Watch::Following { guild, _guard: guard, _feed: feed }
    }
}
