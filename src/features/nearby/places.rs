//! The backend's own places, which are stored exactly and which players may see in full.

use super::{
    entry::Entry,
    scripts::{
        DELETE_PLACE, LIST_PLACES, ListPlaces, ListedPlaces, PUT_PLACE, PlaceRecord, PutPlace, READ_PLACES,
        StoredPlace, places_prefix,
    },
    search::{Checked, Records},
    service::{Nearby, Service, within_one_message},
    types::{Circle, GamePlace, NearbyPlace, NearbyPlaces, NewPlace, Origin, PlaceAnswer, PlacePage},
};
use crate::{
    context::Context,
    protocol::{Code, Empty, Error, ErrorReason, Location, Paging, PlaceId, Result, UserId, input::Int},
    redis::{AsJson, Each},
};

impl Nearby {
    pub async fn put_place(&self, id: &PlaceId, NewPlace { location, meta, ttl_ms }: NewPlace) -> Result<PlaceAnswer> {
        let Service { context: Context { config, redis, .. }, places, .. } = self.service()?;
        config.nearby.check(Some(&location))?;
        let request = PutPlace {
            id,
            text: Entry::unstamped(&location, id),
            meta: meta.map_or_else(|| "{}".into(), |meta| meta.embedded()),
            ttl_ms: ttl_ms.map(|Int(ttl_ms)| ttl_ms),
            max_places: config.nearby.max_places,
        };
        let StoredPlace { record, old } = PUT_PLACE.run(redis, &places_prefix(redis), &request).await?;
        places.replace(&record.entry, old).await?;
        Ok(PlaceAnswer { place: place_of(record).ok_or_else(|| Error::internal("a place has a malformed id"))? })
    }

    pub async fn place(&self, id: &PlaceId) -> Result<PlaceAnswer> {
        let redis = &self.service()?.context.redis;
        let record = READ_PLACES.run(redis, &places_prefix(redis), &Each(&[id.to_string()])).await?.pop().flatten();
        let missing = || Code::NotFound.because("there is no such place").reason(ErrorReason::NoSuchPlace);
        Ok(PlaceAnswer { place: record.and_then(|AsJson(record)| place_of(record)).ok_or_else(missing)? })
    }

    /// Succeeds also if there is no such place, which may have just expired.
    pub async fn delete_place(&self, id: &PlaceId) -> Result<Empty> {
        let Service { context: Context { redis, .. }, places, .. } = self.service()?;
        let old = DELETE_PLACE.run(redis, &places_prefix(redis), &id.to_string()).await?;
        // If this fails, the sweeper does it.
        places.remove(old.as_slice()).await.ok();
        Ok(Empty {})
    }

    pub async fn all_places(&self, paging: Paging) -> Result<PlacePage> {
        let (redis, size) = (&self.service()?.context.redis, paging.size());
        let request = ListPlaces { after: paging.after(), count: size + 1 };
        let ListedPlaces { ids, records } = LIST_PLACES.run(redis, &places_prefix(redis), &request).await?;
        let places = records.into_iter().take(size).flatten().filter_map(|AsJson(record)| place_of(record)).collect();
        Ok(PlacePage { places, next: ids.get(size - 1).filter(|_| ids.len() > size).cloned() })
    }

    pub async fn places_for(&self, user: &UserId, origin: Origin, circle: Circle) -> Result<NearbyPlaces> {
        self.places(&self.service()?.admit(user, origin).await?, circle).await
    }

    pub async fn places(&self, origin: &Location, circle: Circle) -> Result<NearbyPlaces> {
        let service = self.service()?;
        let found = service.search(&service.places, origin, circle)?.run(&PlaceRecords(&service.context)).await?;
        let place = |(place, distance)| NearbyPlace { place, distance: origin.rounded(distance) };
        Ok(NearbyPlaces { places: within_one_message(found.into_iter().map(place)) })
    }
}

fn place_of(PlaceRecord { entry, meta, expires }: PlaceRecord) -> Option<GamePlace> {
    Some(GamePlace { id: entry.id.parse().ok()?, location: entry.location, meta, expires })
}

struct PlaceRecords<'a>(&'a Context);

impl Records for PlaceRecords<'_> {
    type Found = GamePlace;

    async fn check(&self, entries: &[Entry]) -> Result<Vec<Checked<GamePlace>>> {
        let (redis, ids) = (&self.0.redis, entries.iter().map(|entry| entry.id.clone()).collect::<Vec<_>>());
        let checked = |record: Option<AsJson<PlaceRecord>>| Checked {
            entry: record.as_ref().map(|AsJson(record)| record.entry.clone()),
            found: record.and_then(|AsJson(record)| place_of(record)),
        };
        Ok(READ_PLACES.run(redis, &places_prefix(redis), &Each(&ids)).await?.into_iter().map(checked).collect())
    }
}
