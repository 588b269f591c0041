//! Players' levels, and the titles that go with them.

use anyhow::Result;
use rand::random_range;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::api::Api;
use crate::dev::bots;

pub const BOARD: &str = "points";
const RATING: &str = "skill";
/// Each with the level that earns it, highest first.
const TITLES: [(i64, &str); 5] = [(40, "Legend"), (25, "Champion"), (12, "Veteran"), (5, "Regular"), (2, "Contender")];

/// The answer to `profile.get`.
pub async fn profile(api: &Api, user: &str) -> Result<Value> {
    let level = api.get(&["users", user, "card"]).await?["level"].as_i64();
    let title = TITLES.iter().find(|(least, _)| level >= Some(*least)).map_or("Newcomer", |(_, title)| title);
    Ok(json!({"profile": {"title": title}}))
}

/// A win is a level.
pub async fn count_match(api: &Api, user: &str, of_match: &str, won: bool) -> Result<()> {
    // A user's id need not be ASCII, as a key must.
    let key = format!("card {of_match} {}", hex::encode(Sha256::digest(user)));
    let changes = json!({"add": {"matches": 1, "level": u8::from(won)}, "saturate": true});
    api.post_once(&key, &["users", user, "card"], changes).await?;
    api.delete(&["users", user, "profile"]).await.map(drop)
}

/// For the bots that have never played.
pub async fn invent(api: &Api, count: u16) -> Result<()> {
    for number in (0..count).filter(|number| !bots::starts_as_guest(*number)) {
        let (id, level) = (bots::id(number), random_range(2..45));
        if api.get(&["users", &id, "card"]).await?["matches"] == 0 {
            let card = json!({"set": {"level": level, "matches": 2 * level}, "saturate": true});
            api.post(&["users", &id, "card"], card).await?;
            // Few enough that a visitor's first win reaches the top ten.
            let score = json!({"user": id, "name": bots::words::name(number), "score": level * 3 / 4});
            api.post(&["boards", BOARD, "scores"], score).await?;
            api.put(&["ratings", RATING, "users", &id], json!({"rating": 1250 + 10 * level})).await?;
        }
    }
    Ok(())
}
