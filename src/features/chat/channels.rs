//! Which channels exist, and who may read and write them.

use std::sync::Arc;

use wildmatch::WildMatch;

use super::scripts::log_prefix;
use crate::{
    context::Context,
    delivery::{Progress, log::Source},
    features::{presence::Presence, seats::Seating},
    protocol::{Channel, Code, Error, ErrorReason, Result},
    redis::{KeyPrefix, Quota, Redis},
    session::Session,
};

pub struct Channels {
    /// Reads the channels' logs.
    pub(super) source: Arc<Source>,
    pub(super) new_channel_quota: Quota,
    redis: Arc<Redis>,
    seating: Seating,
    presence: Arc<Presence>,
    /// The names in `chat.public_channels`. With none, every name is allowed.
    public_names: Vec<WildMatch>,
}

impl Channels {
    pub(super) fn new(Context { config, redis, .. }: &Context, seating: &Seating, presence: &Arc<Presence>) -> Self {
        let pattern = |name: &String| WildMatch::new(name.trim_start_matches("public:"));
        Self {
            source: Arc::new(Source::new(redis, config.chat.history_ttl_ms, config.chat.max_age_ms())),
            new_channel_quota: Quota {
                name: "channels",
                limit: config.limits.new_channels_per_hour,
                window_ms: 3_600_000,
                reason: ErrorReason::TooManyChannels,
                exceeded: "you have opened too many new channels",
            },
            redis: redis.clone(),
            seating: seating.clone(),
            presence: presence.clone(),
            public_names: config.chat.public_channels.iter().map(pattern).collect(),
        }
    }

    pub fn check_exists(&self, channel: &Channel) -> Result<()> {
        let is_allowed = |name| self.public_names.iter().any(|pattern| pattern.matches(name));
        match channel {
            Channel::Public(name) if !self.public_names.is_empty() && !is_allowed(name) => {
                Err(Code::NotFound.because("channel: this game has no such channel").reason(ErrorReason::NoSuchChannel))
            }
            _ => Ok(()),
        }
    }

    pub async fn check_reader(&self, session: &Session, channel: &Channel) -> Result<()> {
        // The user may have joined the room, the team or the guild through another node, a moment ago.
        if channel.room().is_some() && !session.may_read(channel) {
            Box::pin(self.seating.refresh_for(&session.user.id, channel)).await?;
        } else if matches!(channel, Channel::Guild(_)) && !session.may_read(channel) {
            Box::pin(self.presence.reread(&session.user.id)).await?;
        }
        if session.may_read(channel) { Ok(()) } else { Err(not_a_member()) }
    }

    /// None unless the channel is for those who have a seat.
    pub(super) fn membership(&self, channel: &Channel) -> Option<Progress> {
        self.seating.progress_for(channel)
    }

    /// The checks that need no call to Redis. The send script checks that the user is in a channel's room.
    pub(super) fn check_writer(&self, session: &Session, channel: &Channel) -> Result<()> {
        if let Channel::System(_) = channel {
            return Err(Code::Forbidden
                .because("channel: only the game's backend writes to a system channel")
                .reason(ErrorReason::ReadOnlyChannel));
        } else if channel.room().is_none() && !session.may_read(channel) {
            return Err(not_a_member());
        }
        self.check_exists(channel)?;
        session.restrictions().map_or(Ok(()), |restrictions| {
            channel.other_than(&session.user.id).map_or(Ok(()), |other| restrictions.check_not_blocked(other))?;
            restrictions.check_not_muted(Some(channel), self.redis.now_ms())
        })
    }

    /// Where a channel's keys are. Fails if the channel cannot exist.
    pub(super) fn log(&self, channel: &Channel) -> Result<KeyPrefix> {
        match channel {
            Channel::Nonexistent(_) => Err(not_a_member()),
            _ => self.check_exists(channel).map(|()| log_prefix(&self.redis, channel)),
        }
    }

    /// As [`Self::log`], but also for a public channel that was taken out of the settings and may still hold messages.
    pub(super) fn stored_log(&self, channel: &Channel) -> Result<KeyPrefix> {
        match channel {
            Channel::Nonexistent(_) => {
                Err(Code::NotFound.because("channel: there is no such channel").reason(ErrorReason::NoSuchChannel))
            }
            _ => Ok(log_prefix(&self.redis, channel)),
        }
    }
}

pub fn not_a_member() -> Error {
    Code::Forbidden.because("channel: you are not a member").reason(ErrorReason::NotInChannel)
}
