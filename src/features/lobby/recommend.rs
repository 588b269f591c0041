//! The best rooms of a bucket that fit, re-ranked for one player, with a seat held for them if they ask.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use serde::Serialize;

use super::{
    listing::{Listing, SharedListing, page_length, rooms_per_page},
    mirrors::{Found, Mirrors},
    search::Query,
    types::{RecommendRequest, Recommended},
};
use crate::{
    context::Context,
    features::presence::BlockCheck,
    protocol::{Bucket, Filter, ListedState, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::Session,
};

/// A full room's fill is worth 100 points by default, and so as much as 200 of rating.
const POINTS_PER_RATING: f64 = 0.5;
/// A room with no `rating` in its `meta` counts as this far from every player's rating.
const UNRATED_ROOM_DISTANCE: f64 = 200.0;
/// Bounds the rooms that one script loads.
pub const CANDIDATES_PER_CALL: usize = 24;
/// Of the rooms that fit, how many are ranked by rating or tried for a seat.
pub const MAX_CANDIDATES: usize = 1000;

/// Asks for a seat to be held in the first of some rooms that has one.
#[derive(Serialize)]
pub struct Hold<'a> {
    pub user: &'a UserId,
    pub candidates: Vec<&'a RoomId>,
    /// A room edited since this time may no longer fit the user's filter.
    pub seen: u64,
    pub min_free: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ListedState>,
    pub nonce: &'a Option<IdempotencyKey>,
}

/// Rooms implement this, since they decide who may have a seat.
pub trait SeatHolder {
    /// Returns the room in which a seat is now held, if any.
    fn hold(&self, bucket: &Bucket, hold: &Hold) -> impl Future<Output = Result<Option<RoomId>>> + Send;
}

pub struct Recommender {
    mirrors: Arc<Mirrors>,
    blocks: BlockCheck,
    score_per_point: f64,
}

impl Recommender {
    pub fn new(Context { config, redis, .. }: &Context, mirrors: &Arc<Mirrors>) -> Self {
        let score_per_point = config.lobby.score.freshness_s * 1000.0;
        Self { mirrors: mirrors.clone(), blocks: BlockCheck::new(redis), score_per_point }
    }

    pub async fn recommend(
        &self,
        session: &Session,
        RecommendRequest { bucket, limit, filter, hold, nonce }: RecommendRequest,
        holder: &impl SeatHolder,
    ) -> Result<Recommended> {
        let (user, filter, wants_hold) = (&session.user.id, filter.unwrap_or_default(), hold == Some(true));
        let Found { mut rooms, seen } = self.candidates(session, &bucket, &filter, wants_hold).await?;
        if let Some(rating) = session.rating() {
            let mut ranked: Vec<_> = rooms.into_iter().map(|room| (self.points(&room, rating), room)).collect();
            ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            rooms = ranked.into_iter().map(|(_, room)| room).collect();
        }

        let mut held = None;
        let open: Vec<_> = rooms.iter().filter(|room| wants_hold && !room.has_password).cloned().collect();
        let nonce = &IdempotencyKey::of(user, "lobby.recommend", &nonce);
        for chunk in open.chunks(CANDIDATES_PER_CALL) {
            let allowed = self.not_blocking(user, chunk.to_vec(), chunk.len()).await?;
            let candidates = allowed.iter().map(|room| &room.id).collect();
            let (min_free, state) = (filter.min_free, filter.state);
            held = holder.hold(&bucket, &Hold { user, candidates, seen, min_free, state, nonce }).await?;
            if held.is_some() {
                break;
            }
        }
        Ok(Recommended { rooms: self.page(user, rooms, rooms_per_page(limit), held.as_ref()).await?, held })
    }

    /// The best rooms that fit, without those whose host the user blocks.
    async fn candidates(&self, session: &Session, bucket: &Bucket, filter: &Filter, wants_hold: bool) -> Result<Found> {
        let (user, restrictions) = (Some(&session.user.id), session.restrictions());
        let is_blocked = |room: &Listing| {
            restrictions.as_ref().zip(room.host.as_ref()).is_some_and(|(own, host)| own.blocks.contains(host))
        };
        let query = Query { filter, after: None, limit: MAX_CANDIDATES, skip: &is_blocked };
        let Found { mut rooms, seen } = self.mirrors.find(user, bucket, query).await?;
        let with_password = rooms.iter().filter(|room| room.has_password).count();
        if !wants_hold || rooms.len() < MAX_CANDIDATES || with_password <= MAX_CANDIDATES / 2 {
            return Ok(Found { rooms, seen });
        }

        // No seat can be held in a room with a password, and such rooms have crowded out the rest. Search again.
        let skip = |room: &Listing| room.has_password || is_blocked(room);
        let query = Query { filter, after: None, limit: MAX_CANDIDATES, skip: &skip };
        let open = self.mirrors.find(user, bucket, query).await?;
        let open_ids: HashSet<_> = open.rooms.iter().map(|room| &room.id).collect();
        rooms.retain(|room| room.has_password && !open_ids.contains(&room.id));
        rooms.extend(open.rooms);
        rooms.sort_by_cached_key(|room| Reverse(room.position()));
        Ok(Found { rooms, seen: open.seen })
    }

    /// The rooms to reply with. The held room is among them even if it ranks lower, because the client must show it.
    async fn page(
        &self,
        user: &UserId,
        rooms: Vec<SharedListing>,
        size: usize,
        held: Option<&RoomId>,
    ) -> Result<Vec<SharedListing>> {
        let held_room = rooms.iter().find(|room| Some(&room.id) == held).cloned();
        let mut rooms = self.not_blocking(user, rooms, size).await?;
        rooms.extend(held_room.filter(|held| !rooms.contains(held)));
        let length = page_length(&rooms, size);
        if let Some(rank) = rooms.iter().position(|room| Some(&room.id) == held) {
            rooms.swap(rank, rank.min(length - 1));
        }
        rooms.truncate(length);
        Ok(rooms)
    }

    /// The first `most` of the rooms whose host does not block the user.
    async fn not_blocking(&self, user: &UserId, rooms: Vec<SharedListing>, most: usize) -> Result<Vec<SharedListing>> {
        self.blocks.visible(user, rooms, |room| room.host.as_ref(), most).await
    }

    /// The room's score in points, less a penalty for the distance between its rating and the player's.
    fn points(&self, room: &Listing, rating: f64) -> f64 {
        let rated = room.meta.get("rating").and_then(serde_json::Value::as_f64);
        let distance = rated.map_or(UNRATED_ROOM_DISTANCE, |theirs| (theirs - rating).abs());
        room.score as f64 / self.score_per_point - POINTS_PER_RATING * distance
    }
}
