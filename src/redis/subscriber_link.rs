//! Keeps one primary's sharded subscriptions equal to those that are wanted of it.
//!
//! The redis crate cannot do this: it has no SSUBSCRIBE outside a Cluster, loses subscriptions inside one, and
//! queues publishes without a bound. So this speaks RESP2 on a socket of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::{Bytes, BytesMut};
use redis_protocol::resp2::{decode::decode_bytes_mut, types::BytesFrame};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{MissedTickBehavior, interval, sleep, timeout},
};

use super::{
    channels::Review,
    client::Redis,
    connector::CONNECT_TIMEOUT,
    fault_log::FaultLog,
    primary::{PROBE_INTERVAL, Primary, REDIAL_INTERVAL, SILENCE},
};

const READ_BYTES: usize = 32 * 1024;
/// A replica takes subscriptions too, and an address that is being switched over may still lead to one.
const ONLY_ON_A_PRIMARY: &str = "#!lua flags=allow-oom\nreturn 1";

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// A subscribe or unsubscribe is on its way. One at a time keeps the confirmations unambiguous.
    Changing,
    Subscribed,
}

struct Subscriber<'a> {
    redis: &'a Redis,
    primary: &'a Arc<Primary>,
    channels: HashMap<Bytes, State>,
    output: Vec<u8>,
    /// Redis refused something. The error does not say what, so everything unconfirmed is asked for again.
    refused: bool,
}

pub async fn keep_listening((redis, primary): (Arc<Redis>, Arc<Primary>)) {
    let mut faults = FaultLog::default();
    loop {
        let subscriber = Subscriber {
            redis: &redis,
            primary: &primary,
            channels: HashMap::new(),
            output: Vec::new(),
            refused: false,
        };
        let Err(error) = subscriber.listen(&mut faults).await;
        faults.warn(&format!("Redis at {} delivers no publishes", primary.address), &error);
        if primary.listening.swap(false, Ordering::Relaxed) {
            redis.metrics.redis_reconnects.get_or_create(&[("link", "subscriber")]).inc();
            redis.lost_links.fetch_add(1, Ordering::Relaxed);
        }
        primary.subscription_changes.review_all();
        primary.suspect.notify_one();
        sleep(REDIAL_INTERVAL).await;
    }
}

impl Subscriber<'_> {
    async fn listen(mut self, faults: &mut FaultLog) -> Result<Infallible> {
        let (redis, primary) = (self.redis, self.primary);
        let mut socket = timeout(CONNECT_TIMEOUT, redis.connector.socket(&primary.address)).await??;
        if let Some(login) = redis.connector.login() {
            login.write_packed_command(&mut self.output);
        }
        redis::cmd("EVAL").arg(ONLY_ON_A_PRIMARY).arg(0).write_packed_command(&mut self.output);
        self.review(Review { all: true, channels: Vec::new() });

        let mut input = BytesMut::new();
        let mut probes = interval(PROBE_INTERVAL);
        // Counting probes, not time, keeps a node that was paused from blaming Redis.
        probes.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut unanswered = 0;
        let mut demoted = std::pin::pin!(primary.demoted.notified());
        loop {
            if input.capacity() - input.len() < READ_BYTES / 8 {
                input.reserve(READ_BYTES);
            }
            tokio::select! {
                read = socket.read_buf(&mut input) => {
                    ensure!(read? > 0, "it closed the connection");
                    unanswered = 0;
                    while let Some((frame, ..)) = decode_bytes_mut(&mut input).map_err(|error| anyhow!("{error}"))? {
                        self.receive(frame, faults)?;
                    }
                }
                review = primary.subscription_changes.next() => self.review(review),
                _ = probes.tick() => {
                    ensure!(PROBE_INTERVAL * unanswered < SILENCE, "it went silent");
                    unanswered += 1;
                    self.review(primary.subscription_changes.take());
                    self.ask_again_if_refused();
                    redis::cmd("PING").write_packed_command(&mut self.output);
                }
                () = &mut demoted => bail!("it is a replica"),
            }
            if !self.output.is_empty() {
                let output = std::mem::take(&mut self.output);
                let write = async { socket.write_all(&output).await.and(socket.flush().await) };
                timeout(SILENCE, write).await.context("it stopped reading")??;
            }
        }
    }

    fn receive(&mut self, frame: BytesFrame, faults: &mut FaultLog) -> Result<()> {
        use BytesFrame::{Array, BulkString, Error, SimpleString};
        match frame {
            Array(parts) => match &parts[..] {
                [BulkString(kind), BulkString(channel), BulkString(message)] if kind == "smessage" => {
                    if let Some(wanted) = self.redis.channels.get(channel) {
                        wanted.listener.published(message.clone());
                    }
                }
                [BulkString(kind), BulkString(channel), _] if kind == "ssubscribe" => {
                    // A copy, or the key would pin the whole read buffer.
                    self.channels.insert(Bytes::copy_from_slice(channel), State::Subscribed);
                    if let Some(wanted) = self.redis.channels.get(channel) {
                        wanted.confirm();
                    }
                    self.reconcile(channel);
                }
                // Redis also says this unasked, when the slot has moved.
                [BulkString(kind), BulkString(channel), _] if kind == "sunsubscribe" => {
                    self.channels.remove(channel);
                    self.reconcile(channel);
                }
                _ => self.ponged(faults),
            },
            SimpleString(pong) if pong == "PONG" => self.ponged(faults),
            Error(error) if ["MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN"].iter().any(|code| error.starts_with(code)) => {
                self.refused = true;
                self.redis.rediscover.notify_one();
            }
            Error(error) => bail!("{}", &*error),
            _ => {}
        }
        Ok(())
    }

    /// Replies come in order, so every subscription asked for before the ping is settled.
    fn ponged(&self, faults: &mut FaultLog) {
        faults.clear();
        self.primary.listening.store(!self.refused, Ordering::Relaxed);
    }

    fn ask_again_if_refused(&mut self) {
        if std::mem::take(&mut self.refused) {
            self.channels.retain(|_, state| *state == State::Subscribed);
            self.review(Review { all: true, channels: Vec::new() });
        }
    }

    fn review(&mut self, mut review: Review) {
        if review.all {
            review.channels.extend(self.redis.channels.iter().map(|wanted| wanted.key().clone()));
            review.channels.extend(self.channels.keys().cloned());
        }
        review.channels.iter().for_each(|channel| self.reconcile(channel));
    }

    fn reconcile(&mut self, channel: &[u8]) {
        let slot = self.redis.channels.get(channel).map(|wanted| wanted.slot);
        let owned = |slot| self.redis.routes.load().owner(slot).is_some_and(|owner| Arc::ptr_eq(owner, self.primary));
        let verb = match (slot.is_some_and(owned), self.channels.get(channel)) {
            (true, None) => "SSUBSCRIBE",
            (false, Some(State::Subscribed)) => "SUNSUBSCRIBE",
            (true, Some(State::Subscribed)) => {
                return self.redis.channels.get(channel).iter().for_each(|wanted| wanted.confirm_if_new());
            }
            _ => return,
        };
        self.channels.insert(Bytes::copy_from_slice(channel), State::Changing);
        redis::cmd(verb).arg(channel).write_packed_command(&mut self.output);
    }
}
