//! JWTs, as a game's backend would issue them.

use std::time::{SystemTime, UNIX_EPOCH};

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

pub const SECRET: &str = "a-test-secret-of-at-least-32-bytes";

pub fn unix_seconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

pub fn sign(claims: &Value, secret: &str) -> String {
    let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), claims, &key).unwrap()
}

/// Good for an hour; the user's name is their id.
pub fn token(user: &str) -> String {
    token_with(user, json!({}))
}

/// As [`token`], with `extra` claims added or replaced.
pub fn token_with(user: &str, extra: Value) -> String {
    let mut claims = json!({"sub": user, "name": user, "exp": unix_seconds() + 3600});
    claims.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    sign(&claims, SECRET)
}
