//! Chat. Each channel is a log: a Redis Stream whose entries `delivery::log` brings to the readers.
//!
//! [`Chat`] joins channels and reads their history. Its parts do the rest. Whispers are channels too, and `whispers`
//! has what they add: lists of conversations, and unread counts.

mod authorship;
mod channels;
mod hook;
mod members;
mod message;
mod message_store;
mod moderation;
mod personal_data;
mod scripts;
mod sending;
mod shedding;
mod signals;
mod transfer;
mod types;
mod whispers;

use std::sync::Arc;

pub use authorship::NotedChannels;
pub use message::{GapEvent, Message, Position, Redaction};
pub use personal_data::ExportCursor;
pub use types::{
    Conversation, ConversationPage, History, HistoryRequest, InConversation, JoinRequest, Joined, LeaveRequest,
    Members, MembersRequest, Opened, Post, ReadRequest, SendRequest, Sent, Signal, SignalRequest, Update,
};

use self::{
    authorship::Authorship,
    channels::{Channels, not_a_member},
    members::MemberLists,
    message::Renderer,
    message_store::MessageStore,
    moderation::ChannelModeration,
    personal_data::AuthoredMessages,
    sending::Sending,
    signals::Signals,
    transfer::ConversationTransfer,
    whispers::Whispers,
};
use crate::{
    context::Context,
    delivery::log::{BlockedAuthors, Logs},
    features::{activity::Trending, filter::WordFilter, presence::Presence, seats::Seating},
    protocol::{
        Code, Empty, Error, ErrorReason, MAX_MESSAGE_BYTES, Result,
        input::{Int, page_size},
    },
    redis::Quotas,
    session::{Reply, Session, Sessions},
};

const MAX_JOINED_CHANNELS: usize = 64;
/// What a page of history leaves free for the reply around it.
const ENVELOPE_BYTES: usize = 256;

pub struct Chat {
    pub channels: Arc<Channels>,
    pub messages: Sending,
    pub signals: Signals,
    pub whispers: Arc<Whispers>,
    pub members: MemberLists,
    pub moderation: Arc<ChannelModeration>,
    /// Exports and erases what a user has written.
    pub authored: AuthoredMessages,
    /// Copies a guest's conversations to their account.
    pub conversations: ConversationTransfer,
    logs: Logs,
    quotas: Quotas,
}

impl Chat {
    pub fn start(
        context: &Context,
        sessions: &Arc<Sessions>,
        presence: &Arc<Presence>,
        seating: &Seating,
        filter: &Arc<WordFilter>,
        trending: &Arc<Trending>,
    ) -> anyhow::Result<Arc<Self>> {
        let channels = Arc::new(Channels::new(context, seating, presence));
        let authorship = Arc::new(Authorship::new(context));
        let whispers = Arc::new(Whispers::new(context, presence));
        let store = MessageStore::new(context, &channels, &whispers);
        let moderation = Arc::new(ChannelModeration::new(context, &channels, &whispers, &authorship));
        shedding::start(context);
        Ok(Arc::new(Self {
            messages: Sending::new(context, &channels, store, &authorship, filter, trending)?,
            signals: Signals::new(context, &channels, presence),
            members: MemberLists::start(context, &channels, sessions, presence),
            authored: AuthoredMessages::new(context, &channels, &authorship, &moderation),
            conversations: ConversationTransfer::new(context, &whispers, &authorship),
            logs: Logs::new(context, &channels.source),
            quotas: context.quotas.clone(),
            channels,
            whispers,
            moderation,
        }))
    }

    pub async fn join(&self, session: &Session, request: JoinRequest, reply: &mut Reply<'_>) -> Result<()> {
        let (channel, Int(recent)) = (request.channel, request.recent.unwrap_or(Int(0)));
        if request.after.is_some() && recent > 0 {
            return Err(Error::invalid_field("recent", "recent: give after or recent, not both"));
        }
        self.channels.check_reader(session, &channel).await?;
        if session.count_channels_besides(&channel) >= MAX_JOINED_CHANNELS {
            return Err(Code::BadRequest
                .because(format!("channel: at most {MAX_JOINED_CHANNELS} can be joined"))
                .reason(ErrorReason::TooManyWatches));
        }
        let membership = self.channels.membership(&channel);
        let log = self.logs.open(&self.channels.log(&channel)?, membership, || Arc::new(Renderer::new(&channel)));
        // A new channel counts against the user's quota, unless it is a room's: those are few, and end with the room.
        let mut position = log.locate(recent, channel.room().is_some()).await?;
        if position.is_none() {
            self.quotas.take(&self.channels.new_channel_quota, &session.user.id).await?;
            position = log.locate(recent, true).await?;
        }
        let cursor = request.after.or(position).ok_or_else(Error::unavailable)?;
        let start = || {
            reply.ok(Joined { cursor }).ok();
            log.read(&session.outbox, &session.user.id, cursor)
        };
        if session.join(channel, start) { Ok(()) } else { Err(not_a_member()) }
    }

    pub fn leave(&self, session: &Session, LeaveRequest { channel }: LeaveRequest) -> Empty {
        session.leave(&channel);
        Empty {}
    }

    /// A page of history for a player, who must be allowed to read the channel.
    pub async fn history_for(&self, session: &Session, request: HistoryRequest) -> Result<History> {
        let channel = request.channel.clone();
        self.channels.check_reader(session, &channel).await?;
        let history = self.history(request, session.outbox.blocked_authors().as_deref()).await?;
        // The page may have messages from after a removal that this node had yet to act on.
        if let Some(membership) = self.channels.membership(&channel) {
            membership.caught_up().await;
        }
        if session.may_read(&channel) { Ok(history) } else { Err(not_a_member()) }
    }

    pub async fn history(
        &self,
        HistoryRequest { channel, before, limit }: HistoryRequest,
        blocked: Option<&BlockedAuthors>,
    ) -> Result<History> {
        let (log, count) = (self.channels.log(&channel)?, page_size(limit, 50, 200));
        let (newest_first, has_older) = self.channels.source.read_back(&log, before, count, MAX_MESSAGE_BYTES).await?;
        let (renderer, mut messages, mut bytes) = (Renderer::new(&channel), Vec::new(), ENVELOPE_BYTES);
        for entry in &newest_first {
            let message = renderer.event(entry, blocked)?;
            bytes += message.get().len() + 1;
            if bytes > MAX_MESSAGE_BYTES {
                break;
            }
            messages.push(message);
        }
        messages.reverse();
        Ok(History { more: has_older || messages.len() < newest_first.len(), messages })
    }

    /// Call it when a connection has ended.
    pub fn disconnect(&self, session: &Session) {
        self.whispers.disconnect(session);
    }

    /// Returns once Redis has been told of those who have left their channels, or could not be.
    pub async fn flush(&self) {
        self.members.flush().await;
    }
}
