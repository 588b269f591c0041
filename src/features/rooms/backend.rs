//! What the game's backend does with rooms.

use super::{
    scripts::{ALL, CLOSE, OPEN, Open, Page, READ, RENEW, Read, UPDATE},
    service::{Rooms, into_room},
    stored_fields::{RoomFields, Update},
    types::{RoomAnswer, RoomPage, ServerChanges, ServerRoom, UserRoom},
};
use crate::{
    features::seats::{Act, NoFields},
    protocol::{
        Bucket, Empty, Result, RoomId, UserId,
        input::{Int, page_size},
    },
    redis::IdempotencyKey,
};

const DEFAULT_TTL_MS: u64 = 60_000;

impl Rooms {
    /// Makes an empty room for a game server.
    pub async fn open(
        &self,
        ServerRoom { room, server }: ServerRoom,
        nonce: Option<IdempotencyKey>,
    ) -> Result<RoomAnswer> {
        let (bucket, buckets) = (room.bucket()?, self.seats.buckets());
        room.check(&buckets.rules(), bucket)?;
        self.context.config.nearby.check(room.location.as_ref())?;
        let mut create = RoomFields::new(&RoomId::random(bucket), &room)?;
        create.lease_ms = Some(server.ttl_ms.map_or(DEFAULT_TTL_MS, |Int(ttl_ms)| ttl_ms));
        create.server_address = server.address;
        buckets.touch(bucket).await?;
        let answer = self.room_after(&OPEN, bucket, &Open { create, nonce }).await?;
        self.kind.codes.register(&answer.room.code, &answer.room.listing.id).await?;
        Ok(answer)
    }

    pub async fn read(&self, room: &RoomId) -> Result<RoomAnswer> {
        self.room_after(&READ, &room.bucket(), &Read { group: room }).await
    }

    pub async fn room_of(&self, user: &UserId) -> Result<UserRoom> {
        Ok(UserRoom { room: into_room(self.seats.seat_of(user).await?) })
    }

    pub async fn all(&self, bucket: &Bucket, after: Option<RoomId>, limit: Option<Int<1>>) -> Result<RoomPage> {
        self.seats.ask(&ALL, bucket, &Page::After { after, count: page_size(limit, 20, 50) }).await
    }

    /// Changes any room, and renews a game server's.
    pub async fn amend(
        &self,
        id: &RoomId,
        ServerChanges { room, server }: ServerChanges,
        nonce: Option<IdempotencyKey>,
    ) -> Result<RoomAnswer> {
        let (bucket, buckets) = (id.bucket(), self.seats.buckets());
        self.context.config.nearby.check(room.new_location())?;
        let mut update = Update::new(id, &room, &buckets.rules())?;
        (update.lease_ms, update.address) = (server.ttl_ms.map(|Int(ttl_ms)| ttl_ms), server.address);
        // An empty room has no member whose node would keep its bucket in the directory.
        buckets.note_use(&bucket);
        let script = if room.is_empty() { &RENEW } else { &UPDATE };
        self.room_after(script, &bucket, &Act::by_backend(id, &nonce, &update)).await
    }

    pub async fn close(&self, room: &RoomId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.seats.run(&CLOSE, &room.bucket(), &Act::by_backend(room, &nonce, &NoFields {})).await.map(|_| Empty {})
    }
}
