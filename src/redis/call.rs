//! Runs one script on the primary that owns its slot.

use std::{
    sync::{OnceLock, atomic::Ordering},
    time::Duration,
};

use redis::{Arg, Cmd, FromRedisValue, Value};
use tokio::time::{Instant, sleep};

use super::{client::Redis, key_prefix::KeyPrefix, positional::Arguments};
use crate::{
    protocol::{Code as ErrorCode, Error, Result},
    runtime::Backoff,
};

/// How long a call waits out a reconnection, an election or a moving slot. A longer outage is refused at once.
const PATIENCE: Duration = Duration::from_millis(1500);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A script's assembled text.
#[derive(Clone)]
pub struct Code {
    pub name: &'static str,
    pub(super) source: &'static str,
    /// It includes `lib/guard`.
    is_guarded: bool,
    sha: OnceLock<String>,
}

impl Code {
    pub const fn new(name: &'static str, source: &'static str, is_guarded: bool) -> Self {
        Self { name, source, is_guarded, sha: OnceLock::new() }
    }

    pub(super) fn sha(&self) -> &str {
        self.sha.get_or_init(|| redis::Script::new(self.source).get_hash().into())
    }
}

impl Redis {
    /// One call with a key and its arguments for each of `items`, which a single primary must own.
    pub(super) async fn call(&self, script: &Code, items: &[(&KeyPrefix, &Cmd)]) -> Result<Value> {
        while !self.format_checked.load(Ordering::Relaxed) {
            wait_since(self.started, POLL_INTERVAL).await?;
        }
        self.call_unchecked(script, items).await
    }

    /// Tries again only where Redis says that it did not run the script, so nothing here runs one twice.
    pub(super) async fn call_unchecked(&self, script: &Code, items: &[(&KeyPrefix, &Cmd)]) -> Result<Value> {
        let (began, mut backoff) = (Instant::now(), Backoff::default());
        let slot = items.first().map_or(0, |(prefix, _)| prefix.slot);
        let mut verb_and_script = ("EVALSHA", script.sha());
        loop {
            let Some(primary) = self.routes.load().owner(slot).cloned() else {
                wait_since(self.started, POLL_INTERVAL).await?;
                continue;
            };
            let mut connection = match primary.commands() {
                Ok(connection) => connection,
                Err(lost) => {
                    wait_since(lost.min(began), POLL_INTERVAL).await?;
                    continue;
                }
            };
            // After the connection is chosen, because a new one makes the versions wait to be read again.
            let mut command = invocation(verb_and_script, items);
            if script.is_guarded && !self.add_least_versions(&mut command, items) {
                self.partitions.wanted.notify_one();
                wait_since(began, backoff.next_delay()).await.map_err(|_| not_loaded())?;
                continue;
            }
            let _place = primary.calls.try_acquire().map_err(|_| Error::unavailable())?;
            let sent = Instant::now();
            let reply = connection.send_packed_command(&command).await;
            let seconds = sent.elapsed().as_secs_f64();
            self.metrics.redis_latency.observe(seconds);
            self.metrics.script_latency.get_or_create(&[("script", script.name)]).observe(seconds);
            let error = match reply {
                Ok(Value::ServerError(error)) => error,
                Ok(value) => return Ok(value),
                Err(_) => {
                    primary.suspect.notify_one();
                    return Err(Error::unavailable());
                }
            };
            match error.code() {
                // SCRIPT LOAD would need every node of a Cluster alive; EVAL goes by the key and caches as well.
                "NOSCRIPT" => {
                    verb_and_script = ("EVAL", script.source);
                    continue;
                }
                // ASK is not followed, because the slot is moving: see `KeyPrefix`.
                "ASK" | "TRYAGAIN" => {}
                "MOVED" | "CLUSTERDOWN" => self.rediscover.notify_one(),
                "READONLY" | "LOADING" | "MASTERDOWN" | "BUSY" => {
                    primary.suspect.notify_one();
                    self.rediscover.notify_one();
                }
                // The batcher splits these calls.
                "CROSSSLOT" => return Ok(Value::ServerError(error)),
                "UNLOADED" | "BACKLOG" if items.iter().any(|(prefix, _)| prefix.name != items[0].0.name) => {
                    return Ok(Value::ServerError(error));
                }
                "UNLOADED" => {
                    self.partitions.refusals.fetch_add(1, Ordering::SeqCst);
                    let since = self.partitions.loading_since(items[0].0);
                    if since.is_none() {
                        self.partitions.wanted.notify_one();
                    }
                    wait_since(since.unwrap_or(began).min(began), backoff.next_delay())
                        .await
                        .map_err(|_| not_loaded())?;
                    continue;
                }
                "BACKLOG" => {
                    return Err(ErrorCode::Unavailable.because("too many changes wait for the database; retry later"));
                }
                "OOM" => {
                    primary.was_full.store(true, Ordering::Relaxed);
                    return Err(Error::unavailable());
                }
                "MISCONF" | "NOREPLICAS" => return Err(Error::unavailable()),
                _ => return Err(Error::internal(format!("{}: {error}", script.name))),
            }
            wait_since(began, backoff.next_delay()).await?;
        }
    }

    /// For reading keys that are in no partition, but that a load rebuilds. It waits briefly until none is under way.
    pub async fn wait_for_loads(&self) -> Result<()> {
        let (began, mut backoff) = (Instant::now(), Backoff::default());
        while self.partitions.is_any_loading() {
            self.partitions.wanted.notify_one();
            wait_since(began, backoff.next_delay()).await.map_err(|_| not_loaded())?;
        }
        Ok(())
    }

    /// Adds the arguments that `lib/guard` takes. False if one is not known yet.
    fn add_least_versions(&self, command: &mut Cmd, items: &[(&KeyPrefix, &Cmd)]) -> bool {
        items
            .iter()
            .all(|(prefix, _)| self.partitions.least_version(prefix).map(|least| least.write(command)).is_some())
    }
}

fn not_loaded() -> Error {
    ErrorCode::Unavailable.because("this data is waiting to be loaded from the database; retry with the same nonce")
}

async fn wait_since(trouble_began: Instant, pause: Duration) -> Result<()> {
    if trouble_began.elapsed() > PATIENCE {
        return Err(Error::unavailable());
    }
    sleep(pause).await;
    Ok(())
}

fn invocation((verb, script): (&str, &str), items: &[(&KeyPrefix, &Cmd)]) -> Cmd {
    let mut command = Cmd::with_capacity(3 + 10 * items.len(), 64 + 448 * items.len());
    command.arg(verb).arg(script).arg(items.len());
    for (prefix, _) in items {
        command.arg(prefix.name());
    }
    for argument in items.iter().flat_map(|(_, args)| args.args_iter()) {
        if let Arg::Simple(bytes) = argument {
            command.arg(bytes);
        }
    }
    command
}

pub(super) fn convert<T: FromRedisValue>(script: &Code, value: Value) -> Result<T> {
    match value {
        Value::ServerError(error) => Err(Error::internal(format!("{}: {error}", script.name))),
        value => T::from_redis_value(value).map_err(|error| Error::internal(format!("{}: {error}", script.name))),
    }
}
