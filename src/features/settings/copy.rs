//! A copy of the live settings in Redis, for a node that starts or runs while it cannot reach the database.

use super::types::{Stamp, State};
use crate::{
    config::DAY_MS,
    protocol::Result,
    redis::{AsJson, PositionalScript, Redis, arguments, decode, script},
};

const TAG: &str = "settings";
/// From the last time that a node looked at it.
const TTL_MS: u64 = 30 * DAY_MS;

static READ: PositionalScript<Read, Option<String>> = script!("settings/read");
static WRITE: PositionalScript<Write, ()> = script!("settings/write");

arguments! {
    struct Read {
        stamp: AsJson<Option<Stamp>>,
        ttl_ms: u64,
    }

    struct Write<'a> {
        stamp: AsJson<Stamp>,
        state: AsJson<&'a State>,
        ttl_ms: u64,
    }
}

/// None if Redis has no copy, or one with the stamp `known`.
pub async fn read(redis: &Redis, known: Option<Stamp>) -> Result<Option<State>> {
    let copy = ask(redis, known).await?.filter(|state| !state.is_empty());
    copy.map(|state| decode(state.as_bytes())).transpose()
}

/// A slow node can replace a newer copy. The next call of any node mends that.
pub async fn keep(redis: &Redis, state: &State) -> Result<()> {
    if ask(redis, Some(state.stamp)).await?.is_some_and(|other| other.is_empty()) {
        return Ok(());
    }
    let request = Write { stamp: AsJson(state.stamp), state: AsJson(state), ttl_ms: TTL_MS };
    WRITE.run(redis, &redis.prefix(TAG), &request).await
}

async fn ask(redis: &Redis, known: Option<Stamp>) -> Result<Option<String>> {
    READ.run(redis, &redis.prefix(TAG), &Read { stamp: AsJson(known), ttl_ms: TTL_MS }).await
}
