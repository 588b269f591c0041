//! What a game server does: it registers, asks for its match, and leaves.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::{
    scripts::{
        Binding, CallTimes, MatchRef, REGISTER, REMOVE, Register, Registered, Remove, Removed, Settle, Settled,
        match_channel, server_channel,
    },
    service::Servers,
    types::{LONGEST_WAIT_MS, Registration, ServerAnswer, ServerMatchEnd},
    wait::Wait,
};
use crate::{
    protocol::{Code, Empty, Error, ErrorReason, REQUEST_DEADLINE, Result, ServerId, input::Int},
    redis::IdempotencyKey,
};

const DEFAULT_TTL_MS: u64 = 30_000;
/// They all share one slot, on which each waiting server runs a script every few seconds.
const MAX_SERVERS: u64 = 20_000;
const MAX_MATCH_ID_BYTES: usize = 64;
/// A second attempt finds the stale binding gone, unless other calls with the same id keep making new ones.
const ATTEMPTS: usize = 3;

/// One call, once it has been checked.
struct Call<'a> {
    servers: &'a Servers,
    id: &'a ServerId,
    registration: &'a Registration,
    /// What the server says that it is running.
    running: Option<MatchRef>,
    ttl_ms: u64,
}

impl Servers {
    /// Registers or renews a server, and answers with its match.
    pub async fn register(&self, id: &ServerId, registration: &Registration) -> Result<ServerAnswer> {
        let running = running_match(registration)?;
        // A match in play must outlast a change of the settings.
        if running.is_none() {
            self.pools.get().check(&registration.pool, &registration.region)?;
        }
        let wait_ms = registration.wait_ms.map_or(0, |Int(wait_ms)| wait_ms.min(LONGEST_WAIT_MS));
        let until = Instant::now() + Duration::from_millis(wait_ms);
        let ttl_ms = registration.ttl_ms.map_or(DEFAULT_TTL_MS, |Int(ttl_ms)| ttl_ms);
        let call = Call { servers: self, id, registration, running, ttl_ms };
        let first = async {
            let Registered { times, binding, .. } = call.enter().await?;
            Ok((times, call.answer(binding).await?))
        };
        let (times, answer) = in_time(first).await?;
        if call.is_news(&answer) || Instant::now() >= until || self.draining.is_cancelled() {
            return Ok(answer);
        }
        call.wait(times, until).await
    }

    /// With `if_free`, a server that has a match in play is kept, since it may not have heard of that match yet.
    pub async fn remove(&self, id: &ServerId, if_free: bool, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let request = Remove { id, if_free, nonce: &nonce };
        for _ in 0..ATTEMPTS {
            let Removed { kept, binding } = REMOVE.run(&self.context.redis, &self.prefix, &request).await?;
            if let Some(binding) = binding {
                self.lose(id, &binding).await?;
            }
            let Some(kept) = kept else { return Ok(Empty {}) };
            if self.settle_bound(&kept).await?.is_open {
                return Err(Code::Conflict.because("the game server has a match").reason(ErrorReason::ServerBusy));
            }
            self.release(id, &kept.binding).await?;
        }
        Err(Error::unavailable())
    }
}

fn running_match(Registration { room, match_id, version, .. }: &Registration) -> Result<Option<MatchRef>> {
    let refuse = |field: &str, fault: &str| Err(Error::invalid_field(field, format!("{field}: {fault}")));
    match (room, match_id.as_ref().filter(|id| !id.is_empty())) {
        (_, Some(id)) if id.len() > MAX_MATCH_ID_BYTES => refuse("match", "is not a match's id"),
        (Some(room), Some(id)) => Ok(Some(MatchRef { room: room.clone(), id: id.clone() })),
        (Some(_), None) => refuse("match", "must come with `room`"),
        (None, Some(_)) => refuse("room", "must come with `match`"),
        // An engine without optional numbers sends 0.
        (None, None) if version.is_some_and(|Int(version)| version > 0) => {
            refuse("version", "needs `room` and `match`")
        }
        (None, None) => Ok(None),
    }
}

/// The route's own deadline allows for the longest wait. A server must hear sooner that it should try another node.
async fn in_time<T>(step: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(REQUEST_DEADLINE, step).await.unwrap_or_else(|_| Err(Error::unavailable()))
}

impl Call<'_> {
    /// Registers the server, and ends any match that lobbyd has given it but that it cannot be playing.
    async fn enter(&self) -> Result<Registered> {
        let Self { servers, id, running, ttl_ms, .. } = self;
        let Registration { pool, region, address, .. } = self.registration;
        let request = Register { id, pool, region, address, ttl_ms: *ttl_ms, running, max_servers: MAX_SERVERS };
        for _ in 0..ATTEMPTS {
            let registered = REGISTER.run(&servers.context.redis, &servers.prefix, &request).await?;
            servers.count("registered", registered.is_new.into());
            let Some(binding) = &registered.binding else { return Ok(registered) };
            if binding.lost.is_none() && !self.plays_another(binding).await? {
                return Ok(registered);
            }
            servers.lose(id, binding).await?;
        }
        Err(Error::unavailable())
    }

    /// After a failover, a server in play may have been reserved again. A late call can also name another match, but
    /// that match has ended, and must not cost the server its present one.
    async fn plays_another(&self, binding: &Binding) -> Result<bool> {
        match self.running.as_ref().filter(|running| **running != binding.of) {
            Some(running) => Ok(self.settle(running, None).await?.is_open),
            None => Ok(false),
        }
    }

    /// What the bucket says, which is all that a server is ever told.
    async fn answer(&self, binding: Option<Binding>) -> Result<ServerAnswer> {
        let binding = binding.filter(|binding| binding.lost.is_none());
        if let Some(running) = &self.running {
            let reserved = binding.filter(|binding| binding.of == *running).map(|binding| binding.reserved);
            let Settled { is_open, ended, current, .. } = self.settle(running, reserved).await?;
            return Ok(ServerAnswer { current, ended: (!is_open).then(|| ended.unwrap_or(ServerMatchEnd::Unknown)) });
        }
        let Some(binding) = binding else { return Ok(ServerAnswer::default()) };
        let settled = self.settle(&binding.of, Some(binding.reserved)).await?;
        if !settled.is_open {
            self.servers.release(self.id, &binding).await?;
        }
        Ok(ServerAnswer { current: settled.current, ended: None })
    }

    async fn settle(&self, of: &MatchRef, reserved: Option<u64>) -> Result<Settled> {
        let (address, ttl_ms) = (&self.registration.address, self.ttl_ms);
        self.servers.settle(&Settle { server: self.id, address, ttl_ms, of, reserved, wants_match: true }).await
    }

    fn is_news(&self, answer: &ServerAnswer) -> bool {
        match (&answer.current, &self.running) {
            (Some(current), Some(_)) => self.registration.version.is_some_and(|Int(seen)| current.room.version > seen),
            (None, None) => false,
            (Some(_), None) | (None, Some(_)) => true,
        }
    }

    async fn wait(&self, times: CallTimes, until: Instant) -> Result<ServerAnswer> {
        let Servers { context, seats, .. } = self.servers;
        let channel = match &self.running {
            Some(running) => match_channel(&seats.buckets().prefix(&running.room.bucket()), &running.id),
            None => server_channel(&context.redis, self.id),
        };
        let mut wait = Wait::begin(self.servers, self.id, times, &channel, Duration::from_millis(self.ttl_ms), until);
        loop {
            wait.pause().await;
            let answer = in_time(async { self.answer(wait.renew().await?.binding).await }).await?;
            if self.is_news(&answer) || wait.is_over() {
                in_time(wait.end()).await?;
                return Ok(answer);
            }
        }
    }
}
