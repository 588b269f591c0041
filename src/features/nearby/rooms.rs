//! The search for rooms. It goes through the room list, so it finds only what the list would show.

use super::{
    service::{Nearby, within_one_message},
    types::{Circle, NearbyRoom, NearbyRooms, Origin, RoomSearch},
};
use crate::{
    features::lobby::{Listing, NearQuery},
    protocol::{Result, UserId},
    session::Session,
};

/// How many more rooms than the limit are found, since some of their hosts may block the searcher.
const SPARE_ROOMS: usize = 100;

impl Nearby {
    pub async fn rooms(
        &self,
        session: &Session,
        RoomSearch { bucket, filter }: RoomSearch,
        origin: Origin,
        circle: Circle,
    ) -> Result<NearbyRooms> {
        let (service, user) = (self.service()?, &session.user.id);
        let origin = service.admit(user, origin).await?.snapped();
        let (search, own) = (service.search(&service.users, &origin, circle)?, session.restrictions());
        let is_blocked = |host: &UserId| own.as_ref().is_some_and(|own| own.blocks.contains(host));
        let query = NearQuery {
            filter: &filter.unwrap_or_default(),
            origin: &origin,
            radius: search.radius,
            limit: search.limit + SPARE_ROOMS,
            skip: &|room: &Listing| room.host.as_ref().is_some_and(is_blocked),
        };
        let found = service.lobby.nearest(user, &bucket, query).await?;
        let found = service.blocks.visible(user, found, |(room, _)| room.host.as_ref(), search.limit).await?;
        let rooms = found
            .into_iter()
            .map(|(room, distance)| NearbyRoom { listing: Listing::clone(&room), distance: origin.rounded(distance) });
        Ok(NearbyRooms { rooms: within_one_message(rooms) })
    }
}
