//! The task that follows one room for its members on this node, and holds this node's leases on their seats.

use std::{
    collections::HashSet,
    sync::{Arc, Weak},
    time::Duration,
};

use serde_json::json;
use tokio::time::Instant;

use super::{Rooms, model::Snapshot};
use crate::{
    delivery::{Handle, Inbox},
    features::{Client, buckets::room_script, presence::Departure},
    protocol::{Result, RoomId, UserId},
    store::{Script, args, decode, script},
};

pub(super) static PEEK: Script = script!("rooms/peek", ["batch"], allow_oom);
static ATTEND: Script = room_script!("rooms/attend"; allow_oom);

const LOOK_INTERVAL: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

pub enum Command {
    Sit(UserId, Arc<Snapshot>),
    /// One of the user's connections closed, or their seat ended.
    Rise {
        user: UserId,
        linger: bool,
    },
}

/// A connection's hold on its room's feed.
pub struct Following {
    feed: Handle<Command>,
    user: UserId,
    client: Weak<Client>,
}

impl Drop for Following {
    fn drop(&mut self) {
        let linger = self.client.upgrade().is_some_and(|client| client.is_moving());
        self.feed.send(Command::Rise { user: self.user.clone(), linger });
    }
}

impl Rooms {
    pub(super) fn follow(self: &Arc<Self>, client: &Arc<Client>, snapshot: &Arc<Snapshot>) -> Following {
        let start = |inbox| self.feeds.track_future(RoomFeed::new(self, snapshot).run(inbox));
        let feed = self.hub.open(&snapshot.id, &self.kind.home(&self.store, &snapshot.id), start);
        feed.send(Command::Sit(client.user.id.clone(), snapshot.clone()));
        Following { feed, user: client.user.id.clone(), client: Arc::downgrade(client) }
    }
}

struct RoomFeed {
    rooms: Arc<Rooms>,
    id: RoomId,
    latest: Arc<Snapshot>,
    /// Somebody may not have been told of `latest`.
    has_news: bool,
    present: HashSet<UserId>,
    absent: Vec<Departure>,
    beat_at: Instant,
    look_at: Instant,
}

impl RoomFeed {
    fn new(rooms: &Arc<Rooms>, snapshot: &Arc<Snapshot>) -> Self {
        let (now, (has_news, present, absent)) = (Instant::now(), Default::default());
        let (beat_at, look_at) = (now + rooms.config.presence.heartbeat(), now + LOOK_INTERVAL);
        let (rooms, id, latest) = (rooms.clone(), snapshot.id.clone(), snapshot.clone());
        Self { rooms, id, latest, has_news, present, absent, beat_at, look_at }
    }

    async fn run(mut self, inbox: Inbox<Command>) {
        let mut wake_at = self.beat_at.min(self.look_at);
        while let Some(mail) = inbox.next(wake_at).await {
            if mail.doubt {
                self.look_at = Instant::now();
            }
            mail.commands.into_iter().for_each(|command| self.obey(command));
            // The newest wins, and it lists the latest departures.
            if let Some(snapshot) = mail.published.last().and_then(|json| decode(json).ok()) {
                self.learn(Arc::new(snapshot));
            }
            self.tell();
            wake_at = match Box::pin(self.consult_redis()).await {
                Ok(()) => self.beat_at.min(self.look_at),
                Err(_) => Instant::now() + RETRY_INTERVAL,
            };
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Sit(user, snapshot) => {
                if self.latest.room.is_none() {
                    // Either a slow reply, or a failover has brought the room back.
                    (self.latest, self.look_at) = (snapshot.clone(), Instant::now());
                }
                self.learn(snapshot);
                self.absent.retain(|absence| absence.user != user);
                self.present.insert(user);
                self.has_news = true;
            }
            Command::Rise { user, linger } => match self.rooms.presence.local(&user) {
                Some(local) if local.clients().iter().any(|client| self.seats(client)) => {}
                // They have left, or a new connection of theirs is about to take over the lease.
                Some(_) => drop(self.present.remove(&user)),
                None => {
                    self.present.remove(&user);
                    let linger_ms = if linger { self.rooms.config.presence.linger_ms() } else { 0 };
                    self.absent.extend(self.latest.member(&user).is_some().then_some(Departure { user, linger_ms }));
                }
            },
        }
    }

    fn seats(&self, client: &Client) -> bool {
        client.seated_in(self.rooms.kind).as_ref() == Some(&self.id)
    }

    fn learn(&mut self, snapshot: Arc<Snapshot>) {
        if snapshot.version() > self.latest.version() {
            (self.latest, self.has_news) = (snapshot, true);
        }
    }

    fn tell(&mut self) {
        if !std::mem::take(&mut self.has_news) {
            return;
        }
        let frame = self.rooms.kind.state_frame(&self.latest);
        for user in &self.present {
            if self.latest.member(user).is_some() {
                let clients = self.rooms.presence.local(user).map(|local| local.clients()).unwrap_or_default();
                clients.iter().for_each(|client| self.rooms.show(client, &self.latest, &frame));
            } else {
                // Their turn may be a while in coming, which must not hold up the others.
                let (rooms, user, latest) = (self.rooms.clone(), user.clone(), self.latest.clone());
                tokio::spawn(async move { rooms.turn(&user).await.map(|turn| turn.end_if_absent(&latest)) });
            }
        }
    }

    async fn consult_redis(&mut self) -> Result<()> {
        let (now, bucket) = (Instant::now(), self.id.bucket());
        let Some(room) = &self.latest.room else {
            (self.beat_at, self.look_at) = (now + LOOK_INTERVAL, now + LOOK_INTERVAL);
            return Ok(());
        };
        let wronged = room.members.iter().any(|member| !member.connected && self.present.contains(&member.id));
        if now < self.beat_at && !wronged && self.absent.is_empty() {
            if now < self.look_at {
                return Ok(());
            }
            let stored: Option<u64> =
                self.rooms.peeks.run(&self.rooms.buckets.scope(&bucket), args![&*self.id]).await?;
            if stored == Some(room.version) {
                self.look_at = now + LOOK_INTERVAL;
                return Ok(());
            }
        }
        let request =
            json!({"room": self.id, "present": self.present, "absent": self.absent, "known_version": room.version});
        let answer = self.rooms.run(&ATTEND, &bucket, request).await?;
        self.rooms.buckets.note_use(&bucket);
        self.absent.clear();
        (self.beat_at, self.look_at) = (now + self.rooms.config.presence.heartbeat(), now + LOOK_INTERVAL);
        self.learn(Arc::new(answer.snapshot.unwrap_or_else(|| Snapshot::gone(&self.id))));
        self.tell();
        Ok(())
    }
}
