//! A guild's live roster: one task on each node, for all of its watchers there.
//!
//! Its one subscription says when to read the database again. Who is online comes from the shards' feeds, which the
//! node follows anyway.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::try_join_all;
use tokio::time::Instant;

use super::{
    rows::{StoredMember, find_guild},
    types::{Guild, Member, RosterEvent},
};
use crate::{
    context::Context,
    delivery::{Feed, Frame, Lane, Mail, Mailbox, Subscriber, text_frame},
    features::presence::{Observation, Presence, UserPresence},
    protocol::{GuildId, Result, UserId, fitting},
    redis::{Expected, KeyPrefix, Poll, PositionalScript, Redis, StoredValue, script},
};

/// Changes are gathered for this long.
const TICK: Duration = Duration::from_millis(100);
const IDLE: Duration = Duration::from_secs(60);
/// These leave room in a message for the guild itself.
const MEMBER_BYTES: usize = 52 * 1024;
const IDS_PER_MESSAGE: usize = 100;

static READ_VERSION: PositionalScript<(), u64> = script!("guilds/read_version");

pub fn guild_prefix(redis: &Redis, guild: &GuildId) -> KeyPrefix {
    redis.prefix(&format!("guild:{guild}"))
}

pub struct Watcher {
    pub viewer: UserId,
    pub subscriber: Subscriber,
}

pub enum Command {
    Watch(Watcher),
    PresenceChanged(UserId),
}

#[derive(Clone)]
pub struct Setup {
    pub context: Context,
    pub presence: Arc<Presence>,
    pub id: GuildId,
}

/// A member as watchers were last sent them.
struct Shown {
    presence: UserPresence,
    visible: Member,
    hidden: Member,
}

impl Shown {
    fn to(&self, viewer: &UserId) -> &Member {
        if self.presence.shows_to(viewer) { &self.visible } else { &self.hidden }
    }
}

pub struct RosterFeed {
    setup: Setup,
    guild: Option<Guild>,
    members: BTreeMap<UserId, StoredMember>,
    is_outdated: bool,
    /// The members who must be read from Redis and sent again.
    stale: HashSet<UserId>,
    sent_guild: Option<Guild>,
    shown: BTreeMap<UserId, Shown>,
    watchers: Vec<Watcher>,
    /// They get a snapshot once the roster lists them.
    waiting: Vec<Watcher>,
    observation: Option<Observation>,
    poll: Option<Poll>,
    tick_at: Instant,
    has_work: bool,
}

impl Feed for RosterFeed {
    const NAME: &'static str = "guild_feed";
    type Setup = Setup;
    type Command = Command;

    fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            guild: None,
            members: BTreeMap::new(),
            is_outdated: true,
            stale: HashSet::new(),
            sent_guild: None,
            shown: BTreeMap::new(),
            watchers: Vec::new(),
            waiting: Vec::new(),
            observation: None,
            poll: None,
            tick_at: Instant::now(),
            has_work: true,
        }
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        self.is_outdated |= mail.needs_resync || mail.poll_differs || !mail.published.is_empty();
        mail.commands.into_iter().for_each(|command| self.handle(command));
        self.has_work = true;
        if Instant::now() < self.tick_at {
            return Ok(());
        }
        self.tick_at = Instant::now() + TICK;
        // Presence goes on while the database is away.
        let read = if self.is_outdated { self.read_roster(mailbox).await } else { Ok(()) };
        self.send().await.and(read)?;
        self.has_work = false;
        Ok(())
    }

    fn next_step(&self) -> Instant {
        if self.has_work { self.tick_at } else { self.tick_at + IDLE }
    }
}

impl RosterFeed {
    fn handle(&mut self, command: Command) {
        match command {
            Command::PresenceChanged(user) => drop(self.stale.insert(user)),
            Command::Watch(watcher) => {
                self.is_outdated |= !self.members.contains_key(&watcher.viewer);
                // These were read without asking whether they hide from the newcomer.
                let hiding = self.shown.iter().filter(|(_, shown)| shown.presence.may_hide());
                self.stale.extend(hiding.map(|(user, _)| user.clone()));
                self.waiting.push(watcher);
            }
        }
    }

    async fn read_roster(&mut self, mailbox: &Mailbox<Command>) -> Result<()> {
        let Setup { context, presence, id } = &self.setup;
        let (database, prefix) = (context.database()?, guild_prefix(&context.redis, id));
        // The version first, so that a change after the read makes it differ.
        let version = READ_VERSION.run(&context.redis, &prefix, &()).await?;
        let mut snapshot = database.begin_snapshot().await?;
        let guild = find_guild(context, &mut snapshot, id).await?;
        let members = StoredMember::page(&mut snapshot, id, "", u64::MAX).await?;

        let changed = members.iter().filter(|member| self.members.get(&member.id) != Some(member));
        self.stale.extend(changed.map(|member| member.id.clone()));
        self.members = members.into_iter().map(|member| (member.id.clone(), member)).collect();
        (self.guild, self.is_outdated) = (guild, false);
        let observe = || presence.observe(mailbox.sender(Command::PresenceChanged));
        self.observation.get_or_insert_with(observe).set_users(self.members.keys().cloned().collect());
        let poll = || mailbox.poll(&context.poller, StoredValue::string(&prefix, "version"));
        self.poll.get_or_insert_with(poll).expect(Some(Expected::Number(version)));
        Ok(())
    }

    async fn send(&mut self) -> Result<()> {
        self.watchers.retain(|watcher| watcher.subscriber.is_open());
        self.waiting.retain(|watcher| watcher.subscriber.is_open());
        self.waiting.extend(self.watchers.extract_if(.., |watcher| !self.members.contains_key(&watcher.viewer)));

        let viewers: Vec<_> = self.watchers.iter().chain(&self.waiting).map(|watcher| &watcher.viewer).collect();
        let stale = self.stale.iter().filter_map(|user| self.members.get(user));
        let fresh = try_join_all(Vec::from_iter(stale.map(|member| self.read_member(member, &viewers)))).await?;
        let removed: Vec<_> = self.shown.keys().filter(|user| !self.members.contains_key(user)).cloned().collect();
        self.send_deltas(&fresh, &removed);

        self.stale = HashSet::new();
        self.sent_guild.clone_from(&self.guild);
        self.shown.retain(|user, _| self.members.contains_key(user));
        self.shown.extend(fresh.into_iter().map(|shown| (shown.visible.id.clone(), shown)));
        for watcher in self.waiting.extract_if(.., |watcher| self.members.contains_key(&watcher.viewer)) {
            let members: Vec<_> = self.shown.values().map(|shown| shown.to(&watcher.viewer)).collect();
            let (members, rest) = members.split_at(fitting(&members, MEMBER_BYTES));
            let snapshot = text_frame(&RosterEvent::Snapshot { guild: self.guild.as_ref(), members });
            for frame in [snapshot].into_iter().chain(deltas(None, rest, &[])) {
                watcher.subscriber.push(frame, Lane::Direct);
            }
            self.watchers.push(watcher);
        }
        Ok(())
    }

    async fn read_member(&self, member: &StoredMember, viewers: &[&UserId]) -> Result<Shown> {
        let presence = self.setup.presence.read_for(&member.id, viewers).await?;
        let [visible, hidden] = [true, false].map(|is_shown| member.with(&presence, &self.setup.id, is_shown));
        Ok(Shown { presence, visible, hidden })
    }

    /// Watchers who see the same share their frames.
    fn send_deltas(&self, fresh: &[Shown], removed: &[UserId]) {
        let guild = self.guild.as_ref().filter(|_| self.guild != self.sent_guild);
        let (lane, mut frames) = (Lane::for_audience(self.watchers.len()), HashMap::new());
        for Watcher { viewer, subscriber } in &self.watchers {
            let is_new =
                |new: &&Shown| self.shown.get(&new.visible.id).map(|old| old.to(viewer)) != Some(new.to(viewer));
            let upsert: Vec<_> = fresh.iter().filter(is_new).map(|new| new.to(viewer)).collect();
            let view: Vec<_> = upsert.iter().map(|member| std::ptr::from_ref(*member).addr()).collect();
            for frame in frames.entry(view).or_insert_with(|| deltas(guild, &upsert, removed)) {
                subscriber.push(frame.clone(), lane);
            }
        }
    }
}

/// As many events as the changes need, which may be none.
fn deltas(guild: Option<&Guild>, mut upsert: &[&Member], removed: &[UserId]) -> Vec<Frame> {
    let delta = |guild, upsert, remove| text_frame(&RosterEvent::Delta { guild, upsert, remove });
    let mut frames: Vec<_> = removed.chunks(IDS_PER_MESSAGE).map(|remove| delta(None, &[], remove)).collect();
    let mut guild = guild;
    while !upsert.is_empty() || guild.is_some() {
        let (some, rest) = upsert.split_at(fitting(upsert, MEMBER_BYTES));
        frames.push(delta(guild.take(), some, &[]));
        upsert = rest;
    }
    frames
}
