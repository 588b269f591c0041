//! Lua scripts, each with the Rust types of its request and its reply.
//!
//! `build.rs` assembles a script with the files that its header includes. The includes also decide which of the three
//! kinds it is, so a declaration of the wrong kind does not compile.

use std::marker::PhantomData;

use redis::{FromRedisValue, Value};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    call::{Code, convert},
    client::Redis,
    json::decode,
    key_prefix::KeyPrefix,
    positional::Arguments,
    request_fields::mismatched_fields,
};
use crate::protocol::{Error, Result};

/// `script!("chat/send")` is `lua/chat/send.lua`.
///
/// A script that only reads, renews or frees has `-- flags: allow-oom` in its header, so that a full Redis runs it.
/// None is marked read-only, because a demoted primary would then answer it.
macro_rules! script {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/lua/", $name, ".rs"))
    };
}
pub(crate) use script;

/// Includes `lib/request`: takes one JSON object, and answers with another or with a refusal.
pub struct Script<Request, Reply> {
    pub(super) code: Code,
    request_fields: &'static [&'static str],
    /// It includes `lib/each_request`, and only a `ScriptRunner` can run it.
    pub(super) is_batched: bool,
    types: Types<Request, Reply>,
}

/// Takes its request as `ARGV` and answers in Redis's own types, which costs Redis less than JSON.
pub struct PositionalScript<Request, Reply>(pub(super) Code, Types<Request, Reply>);

/// Includes `lib/batch`: a positional script that serves many callers in one call. A `Batcher` runs it.
pub struct BatchScript<Request, Reply>(pub(super) Code, Types<Request, Reply>);

/// Covariant, so that a script declared with `Request<'static>` takes a request that borrows.
pub(super) type Types<Request, Reply> = PhantomData<fn() -> (Request, Reply)>;

impl<Request: Serialize, Reply: DeserializeOwned> Script<Request, Reply> {
    pub const fn new(
        name: &'static str,
        source: &'static str,
        is_guarded: bool,
        request_fields: &'static [&'static str],
        is_batched: bool,
    ) -> Self {
        Self { code: Code::new(name, source, is_guarded), request_fields, is_batched, types: PhantomData }
    }

    pub async fn run(&self, redis: &Redis, prefix: &KeyPrefix, request: &Request) -> Result<Reply> {
        Ok(self.run_alone(redis, prefix, request).await?.0)
    }

    pub(super) async fn run_alone(
        &self,
        redis: &Redis,
        prefix: &KeyPrefix,
        request: &Request,
    ) -> Result<(Reply, Option<Vec<u8>>)> {
        debug_assert!(!self.is_batched, "{} needs a ScriptRunner", self.code.name);
        let arguments = self.encode(request)?.to_command();
        self.decode(convert(&self.code, redis.call(&self.code, &[(prefix, &arguments)]).await?)?)
    }

    pub(super) fn encode(&self, request: &Request) -> Result<Vec<u8>> {
        let mut json = Vec::with_capacity(1024);
        serde_json::to_writer(&mut json, request).map_err(Error::internal)?;
        debug_assert_eq!(mismatched_fields(self.request_fields, &json), [""; 0], "in a request to {}", self.code.name);
        Ok(json)
    }

    /// The answer, and its attachment.
    pub(super) fn decode(&self, reply: Value) -> Result<(Reply, Option<Vec<u8>>)> {
        let mut items = reply.into_sequence().unwrap_or_default().into_iter();
        let mut next = || items.next().unwrap_or_default();
        let is_ok: bool = convert(&self.code, next())?;
        let answer: Vec<u8> = convert(&self.code, next())?;
        if is_ok { Ok((decode(&answer)?, convert(&self.code, next())?)) } else { Err(decode(&answer)?) }
    }
}

impl<Request: Arguments, Reply: FromRedisValue> PositionalScript<Request, Reply> {
    pub const fn new(name: &'static str, source: &'static str, is_guarded: bool) -> Self {
        Self(Code::new(name, source, is_guarded), PhantomData)
    }

    pub async fn run(&self, redis: &Redis, prefix: &KeyPrefix, request: &Request) -> Result<Reply> {
        convert(&self.0, redis.call(&self.0, &[(prefix, &request.to_command())]).await?)
    }
}

impl<Request: Arguments, Reply: FromRedisValue> BatchScript<Request, Reply> {
    pub const fn new(name: &'static str, source: &'static str, is_guarded: bool) -> Self {
        Self(Code::new(name, source, is_guarded), PhantomData)
    }
}
