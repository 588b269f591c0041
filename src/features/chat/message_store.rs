//! Stores one message in its channel's log.

use std::sync::Arc;

use super::{
    channels::{Channels, not_a_member},
    scripts::{DryRun, SEND, SendLimits, SendMessage, SendOptions, SendOutcome, Whisper},
    types::Sent,
    whispers::Whispers,
};
use crate::{
    context::Context,
    features::seats::group_key,
    protocol::{Channel, Cursor, Error, ErrorReason, Result, UserId},
    redis::{AsJson, Batcher, KeyPrefix, Quotas, Redis},
};

/// A message that has yet to be stored.
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    pub channel: &'a Channel,
    /// None for the backend.
    pub player: Option<&'a UserId>,
    pub body: &'a [u8],
    /// The nonce's digest.
    pub nonce: Option<&'a str>,
    pub limits: &'a SendLimits,
    pub options: SendOptions<'a>,
}

pub struct MessageStore {
    redis: Arc<Redis>,
    quotas: Quotas,
    channels: Arc<Channels>,
    whispers: Arc<Whispers>,
    sends: Batcher<SendMessage<'static>, SendOutcome>,
}

impl MessageStore {
    pub fn new(Context { redis, quotas, .. }: &Context, channels: &Arc<Channels>, whispers: &Arc<Whispers>) -> Self {
        let (channels, whispers) = (channels.clone(), whispers.clone());
        Self { redis: redis.clone(), quotas: quotas.clone(), channels, whispers, sends: Batcher::new(redis, &SEND) }
    }

    /// `sender` is whom readers see as the message's author.
    pub async fn store(&self, draft: &Draft<'_>, sender: &UserId) -> Result<Sent> {
        match draft.channel {
            Channel::Direct(users) => Box::pin(self.store_whisper(draft, users, sender)).await,
            _ => self.append_or_create(draft).await,
        }
    }

    /// Stores nothing. Gives the earlier message if the draft is a repeat.
    pub async fn dry_run(&self, draft: &Draft<'_>, dry_run: DryRun) -> Result<Option<Sent>> {
        self.append(draft, SendOptions { dry_run: Some(dry_run), ..draft.options }).await
    }

    async fn store_whisper(&self, draft: &Draft<'_>, users: &[UserId; 2], sender: &UserId) -> Result<Sent> {
        let pending = self.whispers.before_message(users, draft.player).await?;
        let whisper = Some(Whisper { users, sender, deadline: pending.deadline() });
        let outcome =
            self.append_or_create(&Draft { options: SendOptions { whisper, ..draft.options }, ..*draft }).await;
        self.whispers.after_message(pending, &outcome).await;
        outcome
    }

    /// A player pays for a new channel from their quota, so the first call is not allowed to create one.
    async fn append_or_create(&self, draft: &Draft<'_>) -> Result<Sent> {
        let create = || {
            let options = SendOptions { create: true, ..draft.options };
            Box::pin(async move { self.append(draft, options).await?.ok_or_else(not_a_member) })
        };
        let Some(player) = draft.player else { return create().await };
        match self.append(draft, draft.options).await? {
            Some(sent) => Ok(sent),
            None => Box::pin(self.quotas.spend(&self.channels.new_channel_quota, player, create())).await,
        }
    }

    /// None after a dry run, or if the channel would be a new one and may not be created.
    async fn append(&self, draft: &Draft<'_>, options: SendOptions<'_>) -> Result<Option<Sent>> {
        let (log, room) = (self.channels.log(draft.channel)?, group_key(&self.redis, draft.channel));
        let request = SendMessage {
            user: draft.player,
            body: draft.body,
            nonce: draft.nonce,
            room: room.as_ref().map(KeyPrefix::name),
            team: if let Channel::Team(_, team) = draft.channel { Some(team) } else { None },
            limits: draft.limits,
            options: (options != SendOptions::default()).then_some(AsJson(options)),
        };
        let sent = |cursor: Cursor, is_repeat| Ok(Some(Sent { cursor, seq: cursor.seq, is_repeat }));
        match self.sends.run(&log, &request).await? {
            SendOutcome::Stored(cursor) => sent(cursor, false),
            SendOutcome::Repeat(cursor) => sent(cursor, true),
            SendOutcome::DryRunPassed | SendOutcome::NoSuchLog => Ok(None),
            SendOutcome::NotAMember => Err(not_a_member()),
            SendOutcome::PastDeadline => Err(Error::unavailable()),
            SendOutcome::TooFast { wait_ms } => {
                Err(Error::rate_limited(ErrorReason::SendingTooFast, "you are sending too fast", wait_ms))
            }
        }
    }
}
