//! The feed that keeps one shard and this node in step: heartbeats go out, and changes come in.
//!
//! It waits for its calls before it makes more, so a user's departure cannot overtake their next arrival.

use std::{collections::HashSet, sync::Arc};

use bytes::Bytes;
use futures::future::{join_all, try_join_all};
use tokio::{sync::oneshot, time::Instant};

use super::{
    connections,
    heartbeat::{ArrivalReply, Batchers, Heartbeats},
    reader::Reader,
    scripts::{Announcement, Change},
    watchers::{Observer, Observers, Watcher, Watchers},
};
use crate::{
    context::Context,
    delivery::{Feed, Handle, Hub, IN_FLIGHT, Mail, Mailbox, Subscriber, VersionChain},
    protocol::{Result, UserId},
    redis::{Expected, KeyPrefix, Poll, StoredValue, USER_SHARDS, decode, shard_of},
    runtime::Importance,
    session::{SessionShard, Sessions, Topic},
};

pub enum Command {
    Arrive(UserId, ArrivalReply),
    Depart {
        user: UserId,
        is_moving: bool,
    },
    Watch {
        user: UserId,
        watcher: Watcher,
        /// The version of the shard at which the watcher has read the user, if it has.
        read_at: Option<u64>,
    },
    RemoveFriend(UserId, Subscriber),
    /// Forgets the user's watchers whose subscriptions have ended.
    Unwatch(UserId),
    Observe(UserId, Observer),
    Unobserve(UserId, Observer),
    Flush(oneshot::Sender<Result<()>>),
}

/// Every shard's feed. They run for as long as the node does.
pub struct ShardFeeds(Vec<Handle<Command>>);

impl ShardFeeds {
    pub fn start(context: &Context, sessions: &Arc<Sessions>, reader: &Arc<Reader>) -> Self {
        let (hub, batchers) = (Hub::<_, ShardFeed>::new(&context.redis), Arc::new(Batchers::new(&context.redis)));
        let start = |(index, prefix): (usize, KeyPrefix)| {
            let (context, sessions, reader) = (context.clone(), sessions.clone(), reader.clone());
            hub.open(&index, &prefix, || Shard {
                context,
                sessions,
                reader,
                batchers: batchers.clone(),
                index,
                prefix: prefix.clone(),
            })
        };
        Self(context.redis.shards().enumerate().map(start).collect())
    }

    pub fn of(&self, user: &UserId) -> &Handle<Command> {
        &self.0[shard_of(user, USER_SHARDS)]
    }

    pub async fn flush(&self) {
        join_all(self.0.iter().map(|feed| feed.ask(Command::Flush))).await;
    }
}

#[derive(Clone)]
struct Shard {
    context: Context,
    sessions: Arc<Sessions>,
    reader: Arc<Reader>,
    batchers: Arc<Batchers>,
    index: usize,
    prefix: KeyPrefix,
}

impl Shard {
    fn connected(&self) -> &SessionShard {
        self.sessions.shard(self.index)
    }
}

/// The connected users are listed in `Sessions` and not here, so a feed that restarts after a panic finds them again.
struct ShardFeed {
    shard: Shard,
    chain: VersionChain,
    heartbeats: Heartbeats,
    watchers: Watchers,
    observers: Observers,
    /// Watched users who may have changed, and must be read again.
    stale: HashSet<UserId>,
    heartbeat_at: Instant,
    /// Compares the chain's version with Redis, in case the last publish was lost.
    poll: Option<Poll>,
    /// When to find out whether a difference was a lost publish.
    check_at: Option<Instant>,
}

impl Feed for ShardFeed {
    const NAME: &'static str = "presence_feed";
    /// Every login of the shard's users waits for it.
    const IMPORTANCE: Importance = Importance::Essential;
    type Setup = Shard;
    type Command = Command;

    fn new(shard: &Shard) -> Self {
        let now = Instant::now();
        Self {
            shard: shard.clone(),
            chain: VersionChain::default(),
            heartbeats: Heartbeats::new(&shard.context, &shard.sessions, &shard.batchers, &shard.prefix),
            watchers: Watchers::default(),
            observers: Observers::default(),
            stale: HashSet::new(),
            // Shards send their heartbeats at different moments, to spread the load.
            heartbeat_at: now + shard.context.config.presence.heartbeat().mul_f64(rand::random()),
            poll: None,
            check_at: None,
        }
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        if mail.needs_resync {
            self.chain = VersionChain::default();
        }
        if mail.poll_differs {
            self.check_at.get_or_insert_with(Instant::now);
        }
        self.receive(&mail.published);
        let flushes: Vec<_> = mail.commands.into_iter().filter_map(|command| self.handle(command)).collect();
        let outcome = self.sync().await;
        self.heartbeats.answer_remaining_arrivals(&outcome);
        flushes.into_iter().for_each(|reply| drop(reply.send(outcome.clone())));
        let (Shard { context, prefix, .. }, version) = (&self.shard, self.chain.version().filter(|_| !self.is_idle()));
        let start = || mailbox.poll(&context.poller, StoredValue::string(prefix, "version"));
        self.poll.get_or_insert_with(start).expect(version.map(Expected::Number));
        outcome
    }

    fn next_step(&self) -> Instant {
        self.check_at.map_or(self.heartbeat_at, |at| at.min(self.heartbeat_at))
    }
}

impl ShardFeed {
    fn is_idle(&self) -> bool {
        self.shard.connected().is_empty() && self.watchers.is_empty() && self.observers.is_empty()
    }

    fn receive(&mut self, published: &[Bytes]) {
        for announcement in published.iter().filter_map(|json| decode::<Announcement>(json).ok()) {
            if self.chain.follow(announcement.previous, announcement.version) {
                announcement.changes().for_each(|(change, user)| self.note_change(change, user));
                announcement.topics().for_each(|(topic, user)| self.note_topic(topic, user));
            }
        }
    }

    fn note_change(&mut self, change: Change, user: UserId) {
        let Shard { context, sessions, .. } = &self.shard;
        // What a watcher may see of a change depends on who is watching, so the user is read again.
        let is_seen = matches!(change, Change::CameOnline | Change::WentOffline | Change::Appearance);
        if is_seen {
            self.observers.notify(&user);
        }
        if is_seen && self.watchers.is_watched(&user) {
            self.stale.insert(user.clone());
        }
        match change {
            // A connected user goes offline if this node stalled until the lease ran out. The read takes a new lease.
            Change::Record | Change::WentOffline if sessions.is_connected(&user) => self.heartbeats.reread(user),
            Change::ConnectionsWanted if sessions.is_connected(&user) => {
                let report = connections::report(context.redis.clone(), sessions.clone(), user);
                context.supervisor.spawn_task("connection_report", report);
            }
            _ => {}
        }
    }

    /// Without a user, it is for all of the shard's.
    fn note_topic(&self, topic: Topic, user: Option<UserId>) {
        let Shard { context, sessions, .. } = &self.shard;
        match user {
            _ if !context.has_items() => {}
            Some(user) if sessions.is_connected(&user) => sessions.changes.topics.add((user, topic)),
            Some(_) => {}
            None => {
                // Whoever is welcomed later reads what they need after this change.
                let welcomed = self.shard.connected().sessions().into_iter().filter(|session| session.is_welcomed());
                welcomed.for_each(|session| sessions.changes.paced_topics.add((session.user.id.clone(), topic)));
            }
        }
    }

    /// Gives back the reply of a flush, which must wait for this step's heartbeat.
    fn handle(&mut self, command: Command) -> Option<oneshot::Sender<Result<()>>> {
        match command {
            Command::Arrive(user, reply) => self.heartbeats.arrive(user, reply),
            Command::Depart { user, is_moving } => self.heartbeats.depart(user, is_moving),
            Command::Watch { user, watcher, read_at } => {
                if self.chain.version().is_none_or(|version| Some(version) > read_at) {
                    self.stale.insert(user.clone());
                }
                self.watchers.add(user, watcher);
            }
            Command::RemoveFriend(user, subscriber) => self.watchers.remove_friend(&user, &subscriber),
            Command::Unwatch(user) => self.watchers.forget_closed(&user),
            Command::Observe(user, observer) => self.observers.add(user, observer),
            Command::Unobserve(user, observer) => self.observers.remove(&user, &observer),
            Command::Flush(reply) => return Some(reply),
        }
        None
    }

    async fn sync(&mut self) -> Result<()> {
        let now = Instant::now();
        if self.check_at.is_some_and(|at| now >= at) || self.chain.is_broken() && !self.is_idle() {
            self.check_version(now).await?;
        }
        if now >= self.heartbeat_at {
            self.heartbeat_at = now + self.shard.context.config.presence.heartbeat();
            self.heartbeats.renew(self.shard.connected().users());
        }
        self.heartbeats.send().await?;
        self.update_watchers().await
    }

    /// Compares versions with Redis. If a publish has been lost, every user must be read again.
    async fn check_version(&mut self, now: Instant) -> Result<()> {
        let version = self.shard.reader.summary(&self.shard.prefix).await?.version;
        self.check_at = self.chain.check(version).then_some(now + IN_FLIGHT);
        if self.chain.is_broken() {
            self.chain = VersionChain::at(version);
            self.shard.connected().users().into_iter().for_each(|user| self.heartbeats.reread(user));
            self.stale.extend(self.watchers.watched());
            self.observers.notify_all();
            Topic::EVERYTHING.into_iter().for_each(|topic| self.note_topic(topic, None));
        }
        Ok(())
    }

    async fn update_watchers(&mut self) -> Result<()> {
        let Shard { reader, prefix, .. } = &self.shard;
        let watched = self.stale.iter().map(|user| (user, self.watchers.viewers(user)));
        let (friends, others): (Vec<_>, Vec<_>) =
            watched.partition(|(user, _)| self.watchers.is_watched_as_friend(user));
        let reads: Vec<_> = others.iter().map(|(user, viewers)| reader.read(user, viewers)).collect();
        let (friends, others) = tokio::try_join!(reader.read_friends(prefix, &friends), try_join_all(reads))?;
        friends.iter().chain(&others).for_each(|presence| self.watchers.send_changes(presence));
        self.stale = HashSet::new();
        Ok(())
    }
}
