//! One waiting call of a game server. It keeps the server registered, and wakes when there may be news.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use super::{
    scripts::{CallTimes, RENEW, Renew, Renewed},
    service::Servers,
};
use crate::{
    protocol::{Result, ServerId},
    redis::{KeyPrefix, Listener, Subscription},
};

/// How long a lost publish can delay the news.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Wakeup(Notify);

impl Listener for Wakeup {
    fn published(&self, _: Bytes) {
        self.0.notify_one();
    }

    fn subscribed(&self) {
        self.0.notify_one();
    }
}

pub struct Wait<'a> {
    servers: &'a Servers,
    id: &'a ServerId,
    times: CallTimes,
    until: Instant,
    pause: Duration,
    wakeup: Arc<Wakeup>,
    /// The server's registration has been made to last beyond the end of the wait.
    is_extended: bool,
    _subscription: Subscription,
}

impl<'a> Wait<'a> {
    pub fn begin(
        servers: &'a Servers,
        id: &'a ServerId,
        times: CallTimes,
        channel: &KeyPrefix,
        ttl: Duration,
        until: Instant,
    ) -> Self {
        let wakeup = Arc::new(Wakeup::default());
        let _subscription = servers.context.redis.subscribe(channel, wakeup.clone());
        // Another call of the same server may shorten its registration to one time to live.
        let pause = LONGEST_PAUSE.min(ttl / 3);
        Self { servers, id, times, until, pause, wakeup, is_extended: false, _subscription }
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.until
    }

    /// Returns when it is time to look again.
    pub async fn pause(&mut self) {
        let woken = timeout_at(self.until.min(Instant::now() + self.pause), self.wakeup.0.notified());
        if self.servers.draining.run_until_cancelled(woken).await.is_none() {
            self.until = Instant::now();
        }
    }

    /// Also ends the wait if the server has been removed or replaced.
    pub async fn renew(&mut self) -> Result<Renewed> {
        let wait_ms = self.until.saturating_duration_since(Instant::now()).as_millis() as u64;
        self.is_extended = true;
        let request = Renew { id: self.id, since: self.times.since, wait_ms, hung_up: None };
        let renewed = RENEW.run(&self.servers.context.redis, &self.servers.prefix, &request).await?;
        self.is_extended = renewed.is_registered && wait_ms > 0;
        if !renewed.is_registered {
            self.until = Instant::now();
        }
        Ok(renewed)
    }

    /// Makes the server's time to live count from now.
    pub async fn end(mut self) -> Result<()> {
        self.until = Instant::now();
        if self.is_extended { self.renew().await.map(drop) } else { Ok(()) }
    }
}

/// The server has hung up, perhaps because it crashed, so it must not get a match or outlast its time to live.
impl Drop for Wait<'_> {
    fn drop(&mut self) {
        if !self.is_extended {
            return;
        }
        let Servers { context, prefix, .. } = self.servers;
        let (redis, prefix, id, times) = (context.redis.clone(), prefix.clone(), self.id.clone(), self.times);
        let shorten = async move {
            let request = Renew { id: &id, since: times.since, wait_ms: 0, hung_up: Some(times.renewed) };
            RENEW.run(&redis, &prefix, &request).await.is_ok()
        };
        drop(context.supervisor.spawn_task("server_wait", shorten));
    }
}
