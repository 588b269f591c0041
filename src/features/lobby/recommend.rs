//! The top of a bucket, re-ranked for one player, with a seat held for them if they ask.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{DEFAULT_LIMIT, Listing, Lobby, MAX_LIMIT};
use crate::{
    features::{Client, Once, buckets::room_script},
    protocol::{
        Bucket, Filter, Result, RoomId,
        input::{Int, Nonce, blank_is_none, page_size},
    },
    store::Script,
};

static HOLD: Script = room_script!("lobby/hold", "entry");

/// A full room's fill is worth 100 points by default, and so as much as 200 of rating.
const POINTS_PER_RATING: f64 = 0.5;
const UNRATED_ROOM_DISTANCE: f64 = 200.0;
/// Bounds the rooms that one script loads.
pub const CANDIDATES_PER_CALL: usize = 24;

#[derive(Deserialize, JsonSchema)]
pub struct RecommendRequest {
    bucket: Bucket,
    limit: Option<Int<1>>,
    filter: Option<Filter>,
    hold: Option<bool>,
    #[serde(default, deserialize_with = "blank_is_none")]
    nonce: Option<Nonce>,
}

#[derive(Serialize, JsonSchema)]
pub struct Recommended {
    rooms: Vec<Listing>,
    held: Option<RoomId>,
}

#[derive(Deserialize)]
struct Held {
    held: Option<RoomId>,
}

impl Lobby {
    pub async fn recommend(&self, client: &Client, request: RecommendRequest) -> Result<Recommended> {
        let (bucket, filter, hold) = (&request.bucket, request.filter.unwrap_or_default(), request.hold == Some(true));
        let (buckets, depth) = (&self.source.buckets, self.source.scan_depth);
        if hold { buckets.check_entry(bucket, client) } else { buckets.rule(bucket).map(drop) }?;
        let mut scan = self.source.scan(bucket, None, &filter, (depth, depth)).await?;
        if let Some(rating) = client.state().claims.rating {
            scan.rooms.sort_by(|a, b| self.appeal(b, rating).total_cmp(&self.appeal(a, rating)));
        }

        let mut held = None;
        let open: Vec<_> = scan.rooms.iter().filter(|room| hold && !room.has_password).map(|room| &room.id).collect();
        let nonce = Once::of(&client.user.id, "lobby.recommend", &request.nonce);
        for candidates in open.chunks(CANDIDATES_PER_CALL) {
            let (user, seen, min_free) = (&client.user.id, scan.seen, filter.min_free);
            let request =
                json!({"user": user, "candidates": candidates, "seen": seen, "min_free": min_free, "nonce": nonce});
            held = buckets.ask::<Held>(&HOLD, bucket, request).await?.held;
            if held.is_some() {
                break;
            }
        }
        let limit = page_size(request.limit, DEFAULT_LIMIT, MAX_LIMIT);
        // The caller needs the held room's listing to show it, however many better rooms had no seat to hold.
        if let Some(rank) = scan.rooms.iter().position(|room| Some(&room.id) == held.as_ref()) {
            scan.rooms.swap(rank, rank.min(limit - 1));
        }
        scan.rooms.truncate(limit);
        Ok(Recommended { rooms: scan.rooms, held })
    }

    fn appeal(&self, room: &Listing, rating: f64) -> f64 {
        let rated = room.meta.get("rating").and_then(serde_json::Value::as_f64);
        let distance = rated.map_or(UNRATED_ROOM_DISTANCE, |theirs| (theirs - rating).abs());
        room.score as f64 / self.score_per_point - POINTS_PER_RATING * distance
    }
}
