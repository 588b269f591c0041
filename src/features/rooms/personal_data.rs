//! What a user wrote in rooms, which can outlast their seat there.
//!
//! An export and an erasure are rare, so they search every room, and making a room keeps no index by user.

use futures::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::{
    scripts::{AuthorScript, AuthorStep, ByAuthor, ERASE, ERASE_ROOMLESS, FIND_AUTHORED},
    service::Rooms,
    types::AuthoredRoom,
};
use crate::{
    features::seats::Seats,
    personal_data::{Erase, Export, needle},
    protocol::{Bucket, Result, UserId},
};

const BUCKETS_AT_ONCE: usize = 32;

impl Export for Rooms {
    type Data = Vec<AuthoredRoom>;

    async fn export(&self, user: &UserId) -> Result<Vec<AuthoredRoom>> {
        AuthorSearch::new(&self.seats, user).run_everywhere(&FIND_AUTHORED).await
    }
}

impl Erase for Rooms {
    /// Clears the user's words. Their seat stays until `Seating::expel` ends it.
    async fn erase(&self, user: &UserId) -> Result<()> {
        let search = &AuthorSearch::new(&self.seats, user);
        let erase = |bucket: Bucket| async move {
            // In this order, since a room can end meanwhile and leave its match behind.
            if search.run(&ERASE, &bucket).await?.roomless {
                search.run(&ERASE_ROOMLESS, &bucket).await?;
            }
            Result::<()>::Ok(())
        };
        stream::iter(self.seats.buckets().all().await?).map(erase).buffer_unordered(BUCKETS_AT_ONCE).try_collect().await
    }
}

/// A walk through all rooms, for what one user wrote there.
pub struct AuthorSearch<'a> {
    seats: &'a Seats,
    author: &'a UserId,
    needle: String,
    /// Only one large bucket is searched at a time, since players' requests wait behind all calls that are under way.
    long_step: Mutex<()>,
}

impl<'a> AuthorSearch<'a> {
    pub fn new(seats: &'a Seats, author: &'a UserId) -> Self {
        Self { seats, author, needle: needle(author), long_step: Mutex::default() }
    }

    /// Runs every step in every bucket, and gives the rooms of them all.
    pub async fn run_everywhere<Found: DeserializeOwned>(&self, script: &AuthorScript<Found>) -> Result<Vec<Found>> {
        let find = |bucket: Bucket| async move { self.run(script, &bucket).await.map(|found| found.rooms) };
        stream::iter(self.seats.buckets().all().await?).map(find).buffered(BUCKETS_AT_ONCE).try_concat().await
    }

    /// Runs every step in the bucket. Gives the last step, with the rooms of them all.
    async fn run<Found: DeserializeOwned>(
        &self,
        script: &AuthorScript<Found>,
        bucket: &Bucket,
    ) -> Result<AuthorStep<Found>> {
        let request = |after| ByAuthor { author: self.author, needle: &self.needle, after };
        let mut found = self.seats.ask(script, bucket, &request(None)).await?;
        while found.next.is_some() {
            let _one_at_a_time = self.long_step.lock().await;
            let step = self.seats.ask(script, bucket, &request(found.next.take())).await?;
            found.rooms.extend(step.rooms);
            (found.roomless, found.next) = (step.roomless, step.next);
        }
        Ok(found)
    }
}
