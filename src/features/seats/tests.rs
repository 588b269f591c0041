//! The engine against a real Redis, with parties as its kind.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use futures::FutureExt;
use serde::Serialize;
use tempfile::TempDir;
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

use super::*;
use crate::{
    auth::{Claims, Identity},
    config::Config,
    context::Context,
    delivery::Writers,
    dev::PrivateRedis,
    features::{parties::PartyKind, presence::Presence},
    protocol::{Bucket, RoomId, User, UserId},
    redis::script,
    session::{SeatCategory, Session, Sessions},
};

static CREATE: JoinScript<Create> = script!("parties/create");

#[derive(Serialize)]
struct Create<'a> {
    create: NewGroup<'a>,
}

/// A node on which one user has made a party.
struct Node {
    seats: Arc<Seats>,
    session: Arc<Session>,
    _kept: (PrivateRedis, TempDir, TcpStream, Writers),
}

impl Node {
    async fn start() -> Self {
        let (folder, mut config) = (TempDir::new().unwrap(), Config::default());
        let redis = PrivateRedis::start(&PrivateRedis::find_program().unwrap(), folder.path()).await.unwrap();
        (config.redis.url, config.presence.heartbeat_ms) = (redis.url.clone(), 100);
        let context = Context::start(config).unwrap();
        let is_ready = async || context.redis.check_format().await.is_ok() && context.redis.is_ready();
        eventually("Redis is ready", is_ready).await;
        let (sessions, writers) = (Sessions::new(&context), Writers::start(&context.supervisor, 1 << 16));
        let (presence, locks) = (Presence::start(&context, &sessions), SeatLocks::new(&sessions));
        let shards = Buckets::new(&context, &sessions.node_id, SeatCategory::Party, 60_000);
        let seats = Seats::start(&context, &presence, &locks, &shards, Kinds::new(PartyKind::new(&shards)), None);

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let outbox = writers.outbox(listener.accept().await.unwrap().0.into_split().1);
        let identity =
            Identity { is_nameless: false, user: User::new("ana".parse().unwrap(), ""), claims: Claims::default() };
        let session = sessions.open(identity, 0, Ipv4Addr::LOCALHOST.into(), &outbox).unwrap();
        session.mark_welcomed();

        let bucket = &Bucket::numbered(0);
        let party = RoomId::random(bucket);
        let params =
            JoinParams { session: &session, bucket, party_mode: PartyMode::SOLO, nonce: None, new_id: Some(&party) };
        let entered = seats.enter(params, &CREATE, |_| Ok(Create { create: NewGroup::new(&party, 4) })).await;
        entered.unwrap().finish().await.unwrap();
        Self { seats, session, _kept: (redis, folder, client, writers) }
    }

    fn user(&self) -> &UserId {
        &self.session.user.id
    }
}

async fn eventually(what: &str, condition: impl AsyncFn() -> bool) {
    let poll = async {
        while !condition().await {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(Duration::from_secs(25), poll).await.expect(what);
}

#[tokio::test]
async fn a_feed_lets_go_of_the_snapshot_that_it_started_with() {
    let node = Node::start().await;
    let first = Arc::downgrade(&node.seats.shown(&node.session).unwrap());

    node.session.user.set_name("Ana the Bold");
    node.seats.refresh(node.user()).await.unwrap();

    eventually("nothing holds the first snapshot", async || first.strong_count() == 0).await;
}

#[tokio::test]
async fn a_lock_is_forgotten_once_nobody_holds_or_awaits_it() {
    let node = Node::start().await;
    let held = node.seats.lock(node.user()).await.unwrap();
    let mut waiting = Box::pin(node.seats.lock(node.user()));
    assert!((&mut waiting).now_or_never().is_none());

    drop(held);
    assert_eq!(node.seats.shared.locks.by_user.len(), 1);
    drop(waiting);
    assert_eq!(node.seats.shared.locks.by_user.len(), 0);
}
