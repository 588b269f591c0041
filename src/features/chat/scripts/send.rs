//! `lua/chat/send.lua`, the script that runs most often.

use redis::{FromRedisValue, ParsingError, Value};
use serde::Serialize;

use crate::{
    config,
    protocol::{Cursor, UserId},
    redis::{Arguments, AsJson, BatchScript, arguments, script},
};

pub static SEND: BatchScript<SendMessage, SendOutcome> = script!("chat/send");

arguments! {
    pub struct SendMessage<'a> {
        /// None for the backend, which has no rate limit.
        pub user: Option<&'a UserId>,
        pub body: &'a [u8],
        /// The nonce's digest.
        pub nonce: Option<&'a str>,
        /// The key of the channel's room or party.
        pub room: Option<&'a str>,
        pub team: Option<&'a str>,
        pub limits: &'a SendLimits,
        /// None if all are at their defaults, which saves Redis decoding them.
        pub options: Option<AsJson<SendOptions<'a>>>,
    }
}

/// The settings that the script needs, encoded once. Every message carries them, so they go without their names.
pub struct SendLimits(Vec<u8>);

impl SendLimits {
    pub fn new(settings: &config::Chat, nonce_ttl_ms: u64) -> Self {
        let config::Chat { history_len, history_ttl_ms, rate_limit, rate_window_ms, .. } = *settings;
        let limits = [history_len, history_ttl_ms, settings.max_age_ms(), rate_limit, rate_window_ms, nonce_ttl_ms];
        // In digits, or Redis would format each number again for every command that takes it.
        let fields = limits.map(|limit| limit.to_string());
        Self(serde_json::to_vec(&fields).expect("strings can be encoded"))
    }
}

impl Arguments for SendLimits {
    fn write(&self, out: &mut redis::Cmd) {
        self.0[..].write(out);
    }
}

/// What few messages need.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct SendOptions<'a> {
    /// Begin the channel's log if it does not exist. A room's log is always begun.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub create: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<DryRun>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skip_slow_mode: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whisper: Option<Whisper<'a>>,
}

/// A call that stores no message.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DryRun {
    /// Only looks the nonce up.
    FindRepeat,
    /// Makes every check, and counts against a rate limit of its own, which protects the studio's hook from a flood.
    CheckLimits,
}

/// Has the script count the message as unread.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Whisper<'a> {
    pub users: &'a [UserId; 2],
    /// It is unread for each of `users` who is not its sender.
    pub sender: &'a UserId,
    /// When the job that announces the whisper falls due.
    pub deadline: u64,
}

pub enum SendOutcome {
    Stored(Cursor),
    /// An earlier request with this nonce stored the message.
    Repeat(Cursor),
    DryRunPassed,
    /// The channel would be a new one, and `create` was false.
    NoSuchLog,
    /// The sender is not in the channel's room or team.
    NotAMember,
    /// The whisper's deadline has passed.
    PastDeadline,
    /// The rate limit or slow mode refuses the message.
    TooFast {
        wait_ms: u64,
    },
}

impl FromRedisValue for SendOutcome {
    /// The usual outcome is a bare id, so that neither side builds a list for it.
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        let Value::Array(items) = value else { return Cursor::from_redis_value(value).map(Self::Stored) };
        let mut items = items.into_iter();
        let (outcome, detail) = (items.next().unwrap_or_default(), items.next().unwrap_or_default());
        Ok(match String::from_redis_value(outcome)?.as_str() {
            "repeat" => Self::Repeat(Cursor::from_redis_value(detail)?),
            "dry_run_passed" => Self::DryRunPassed,
            "no_such_log" => Self::NoSuchLog,
            "not_a_member" => Self::NotAMember,
            "past_deadline" => Self::PastDeadline,
            "too_fast" => Self::TooFast { wait_ms: u64::from_redis_value(detail)? },
            other => return Err(format!("the unknown outcome {other}").into()),
        })
    }
}
