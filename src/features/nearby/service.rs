//! [`Nearby`] itself. Its ops are in the files that are named after what they find.

use std::sync::Arc;

use serde::Serialize;

use super::{
    entry::Entry,
    index::{Index, Kind},
    scripts::{CHECK_USER, CheckUser, CheckedUser, READ},
    search::Search,
    types::{Circle, Origin},
    worker,
};
use crate::{
    context::Context,
    features::{lobby::Lobby, presence::BlockCheck},
    protocol::{Code, Error, ErrorReason, Location, MAX_MESSAGE_BYTES, Result, UserId, fitting, input::page_size},
    redis::{Batcher, Quota, Redis},
};

const DEFAULT_LIMIT: usize = 20;
/// Room for the reply around a list.
const ENVELOPE_BYTES: usize = 256;

/// It runs no task unless `nearby.enabled` is set.
pub struct Nearby {
    pub(super) service: Option<Service>,
    pub(super) redis: Arc<Redis>,
}

pub struct Service {
    pub context: Context,
    pub lobby: Arc<Lobby>,
    pub blocks: BlockCheck,
    pub users: Index,
    pub places: Index,
    pub reads: Batcher<UserId, Option<Entry>>,
    pub checks: Batcher<CheckUser<'static>, CheckedUser>,
    pub updates: Quota,
    searches: Quota,
}

impl Nearby {
    pub fn start(context: &Context, lobby: &Arc<Lobby>) -> Self {
        let service = context.config.nearby.enabled.then(|| Service::start(context, lobby));
        Self { service, redis: context.redis.clone() }
    }

    pub(super) fn service(&self) -> Result<&Service> {
        self.service.as_ref().ok_or_else(crate::config::Nearby::off)
    }
}

impl Service {
    fn start(context: &Context, lobby: &Arc<Lobby>) -> Self {
        let (redis, settings) = (&context.redis, &context.config.nearby);
        let quota = |name, limit, reason, exceeded| Quota { name, limit, window_ms: 60_000, reason, exceeded };
        worker::start(context);
        Self {
            context: context.clone(),
            lobby: lobby.clone(),
            blocks: BlockCheck::new(redis),
            users: Index::new(redis, Kind::Users),
            places: Index::new(redis, Kind::Places),
            reads: Batcher::new(redis, &READ),
            checks: Batcher::new(redis, &CHECK_USER),
            updates: quota(
                "locations",
                settings.updates_per_minute,
                ErrorReason::TooManyLocations,
                "you have set your location too often",
            ),
            searches: quota(
                "nearby",
                settings.searches_per_minute,
                ErrorReason::TooManySearches,
                "you have searched nearby too often",
            ),
        }
    }

    pub async fn location_of(&self, user: &UserId) -> Result<Option<Location>> {
        Ok(self.reads.run(&self.context.redis.shard(user), user).await?.map(|entry| entry.location))
    }

    /// Counts a player's search, and gives the location at which it starts.
    pub async fn admit(&self, user: &UserId, Origin { location }: Origin) -> Result<Location> {
        let counted = self.context.quotas.take(&self.searches, user);
        if let Some(location) = location {
            return counted.await.map(|()| location);
        }
        let ((), own) = tokio::try_join!(counted, self.location_of(user))?;
        own.ok_or_else(|| {
            Code::Conflict.because("you have no location: send location.set").reason(ErrorReason::NoLocation)
        })
    }

    /// Refuses a search that the settings do not allow.
    pub fn search<'a>(&'a self, index: &'a Index, origin: &'a Location, circle: Circle) -> Result<Search<'a>> {
        let (settings, Circle { radius, limit }) = (&self.context.config.nearby, circle);
        settings.check(Some(origin))?;
        let (most, setting) = match origin.map {
            Some(_) => (settings.max_map_radius, "nearby.max_map_radius"),
            None => (settings.max_radius, "nearby.max_radius"),
        };
        if !(0.0..=most as f64).contains(&radius) {
            return Err(Error::invalid_field(
                "radius",
                format!("radius: must be from 0 to {most}, which is {setting}"),
            ));
        }
        let limit = page_size(limit, DEFAULT_LIMIT.min(settings.max_results), settings.max_results);
        Ok(Search { index, metrics: &self.context.metrics, origin, radius, limit })
    }
}

/// The first of the results, as many as one message holds.
pub fn within_one_message<T: Serialize>(results: impl Iterator<Item = T>) -> Vec<T> {
    let mut results: Vec<_> = results.collect();
    results.truncate(fitting(&results, MAX_MESSAGE_BYTES - ENVELOPE_BYTES));
    results
}
