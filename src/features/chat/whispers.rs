//! Whispers: the conversations between two users, with their unread counts.
//!
//! A conversation is a `dm:` channel, and a whisper is sent like any other message. Two things are added to that:
//! - **Unread counts and read markers** are stored with the channel. `lua/chat/lib/whisper_unread.lua` makes every
//!   change to a count. A count rises in the script that stores the message. It falls in [`Whispers::mark_read`], and
//!   when messages are deleted or expire.
//! - **Each user's list of conversations** is in that user's shard. A change to the list makes the user's nodes run
//!   [`Whispers::send_updates`], which sends `dm.update`.
//!
//! The channel and the two lists are in different slots, so no one script can change them all. A job is therefore
//! stored before each message. If the node crashes before it has updated the lists, another node runs the job.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{
    channels::not_a_member,
    message::Renderer,
    scripts::{
        ConversationChange, ConversationList, DROP_CONVERSATION, DropConversation, ERASE_CONVERSATIONS, JobToFinish,
        LIST_CONVERSATIONS, ListConversations, NOTIFY, Notify, SETTLE, SUMMARIZE, Settle, Summarize, Summary,
        log_prefix,
    },
    types::{Conversation, ConversationPage, InConversation, Opened, ReadRequest, Sent, Update},
};
use crate::{
    config::Config,
    context::Context,
    delivery::log::{BlockedAuthors, author_json, parse_record},
    features::{
        presence::Presence,
        social::{Target, WhisperJob, check_whisper},
    },
    jobs::{Job, JobHandlers, JobLease, Outcome, UserJobs},
    personal_data::{Erase, Export},
    protocol::{Channel, Code, Cursor, Empty, Error, ErrorReason, Paging, Result, UserId},
    redis::{Batcher, Redis},
    session::{Session, SessionMap},
};

/// How long a message has to reach its channel before its job falls due.
const JOB_DELAY_MS: u64 = 3000;
/// After this long, every device that was connected has been told of a change.
const SETTLED_AFTER_MS: u64 = 60_000;

/// Tells two users that their conversation may have a new message. The random number makes each message's job distinct.
#[derive(Serialize, Deserialize)]
struct AnnounceWhisper([UserId; 2], u32);

impl Job for AnnounceWhisper {
    const KIND: &'static str = "whisper";
}

/// A whisper whose job is stored, and whose message is not yet.
pub struct PendingWhisper {
    recipient: UserId,
    sender: UserId,
    /// False for the backend's message, and then `sender` and `recipient` are the two users in any order.
    is_from_player: bool,
    job: JobLease,
}

impl PendingWhisper {
    pub fn deadline(&self) -> u64 {
        self.job.due
    }
}

/// The job that a notification of the recipient finishes.
struct Finish<'a> {
    job: &'a JobLease,
    counts_if_offline: bool,
}

pub struct Whispers {
    config: Arc<Config>,
    redis: Arc<Redis>,
    presence: Arc<Presence>,
    user_jobs: UserJobs,
    summaries: Batcher<Summarize<'static>, Option<Summary>>,
    settles: Batcher<Settle<'static>, ()>,
    /// For each connection, the version of the latest change that it has been sent.
    sent_versions: SessionMap<u64>,
}

/// What clients ask.
impl Whispers {
    pub(super) fn new(Context { config, redis, .. }: &Context, presence: &Arc<Presence>) -> Self {
        Self {
            config: config.clone(),
            redis: redis.clone(),
            presence: presence.clone(),
            user_jobs: UserJobs::new(redis),
            summaries: Batcher::new(redis, &SUMMARIZE),
            settles: Batcher::new(redis, &SETTLE),
            sent_versions: SessionMap::default(),
        }
    }

    pub fn open(&self, session: &Session, target: Target) -> Result<Opened> {
        Ok(Opened { channel: Channel::between(&session.user.id, target.other_than(session)?) })
    }

    pub async fn list(&self, session: &Session, paging: Paging) -> Result<ConversationPage> {
        let (user, paging, blocked) = (&session.user.id, paging.within(20, 50), session.outbox.blocked_authors());
        let below = paging.number()?.unwrap_or(u64::MAX);
        let above = self.redis.now_ms().saturating_sub(self.config.chat.history_ttl_ms);
        let request = ListConversations { user, list: ConversationList::All, below, above, count: paging.size() + 1 };
        let listed = self.read_list(request).await?;
        let summary = async |(other, score): &(UserId, u64)| {
            Ok::<_, Error>((self.summary(user, other, None, blocked.as_deref()).await?, *score))
        };
        let (page, next) = paging.cut(try_join_all(listed.iter().map(summary)).await?, |(_, score)| score.to_string());
        Ok(ConversationPage { conversations: page.into_iter().map(|(conversation, _)| conversation).collect(), next })
    }

    /// Moves the user's read marker, which lowers their unread count, and tells their other devices.
    pub async fn mark_read(&self, session: &Session, request: ReadRequest) -> Result<InConversation> {
        let (ReadRequest { channel, cursor }, user) = (request, &session.user.id);
        let other = match channel {
            Channel::Direct(_) | Channel::Nonexistent(_) => channel.other_than(user).ok_or_else(not_a_member)?,
            _ => return Err(Error::invalid_field("channel", "channel: must be a dm: channel")),
        };
        let conversation = self.summary(user, other, Some(cursor), session.outbox.blocked_authors().as_deref()).await?;
        self.notify(user, other, ConversationChange::Edited, None).await?;
        Ok(InConversation { conversation })
    }

    pub(super) async fn has_messages(&self, user: &UserId, other: &UserId) -> Result<bool> {
        Ok(self.summary(user, other, None, None).await?.last.is_some())
    }

    /// Latest first, each with its score.
    async fn read_list(&self, request: ListConversations<'_>) -> Result<Vec<(UserId, u64)>> {
        let found = LIST_CONVERSATIONS.run(&self.redis, &self.redis.shard(request.user), &request).await?;
        Ok(found.into_iter().filter_map(|(other, score)| Some((other.parse().ok()?, score))).collect())
    }

    /// The conversation as `user` sees it, after moving their read marker to `read_up_to`.
    async fn summary(
        &self,
        user: &UserId,
        other: &UserId,
        read_up_to: Option<Cursor>,
        blocked: Option<&BlockedAuthors>,
    ) -> Result<Conversation> {
        let (channel, settings) = (Channel::between(user, other), &self.config.chat);
        let log = log_prefix(&self.redis, &channel);
        let request =
            Summarize { user, read_up_to, ttl_ms: settings.history_ttl_ms, max_age_ms: settings.max_age_ms() };
        let (summary, user) = tokio::try_join!(self.summaries.run(&log, &request), self.presence.user(other))?;
        let Summary { unread, read, last_record } = summary.ok_or_else(|| {
            Code::NotFound.because("cursor: is no message of this channel").reason(ErrorReason::NoSuchMessage)
        })?;
        let last = last_record.map(|last| Renderer::new(&channel).event(&parse_record(&last)?, blocked)).transpose()?;
        // The stored count is left as it is, so the messages count as unread again after an unblock.
        let is_blocked = blocked.is_some_and(|blocked| blocked.contains(author_json(other).as_bytes()));
        Ok(Conversation { channel, user, unread: if last.is_some() && !is_blocked { unread } else { 0 }, read, last })
    }
}

/// Telling the two users of a change.
impl Whispers {
    /// Stores the message's job. Refuses a player from whom the other user takes no whispers.
    pub(super) async fn before_message(&self, users: &[UserId; 2], player: Option<&UserId>) -> Result<PendingWhisper> {
        let [one, other] = users.clone();
        let (recipient, sender) = if player == Some(&one) { (other, one) } else { (one, other) };
        let id = AnnounceWhisper([recipient.clone(), sender.clone()], rand::random()).id();
        let due = check_whisper(&self.redis, &recipient, player, Some(WhisperJob { id: &id, lease_ms: JOB_DELAY_MS }));
        let job = JobLease { shard: self.redis.shard(&recipient), due: due.await?, id };
        Ok(PendingWhisper { recipient, sender, is_from_player: player.is_some(), job })
    }

    /// Updates both users' lists, and finishes the job. If anything fails here, the job stays and does it later.
    pub(super) async fn after_message(&self, pending: PendingWhisper, outcome: &Result<Sent>) {
        let PendingWhisper { recipient, sender, is_from_player, job } = pending;
        match outcome {
            Ok(sent) if !sent.is_repeat => {
                let change = if is_from_player { ConversationChange::Sent } else { ConversationChange::Received };
                let finish = Finish { job: &job, counts_if_offline: is_from_player };
                let finish = self.notify(&sender, &recipient, change, None).await.is_ok().then_some(finish);
                self.notify(&recipient, &sender, ConversationChange::Received, finish).await.ok();
            }
            Err(error) if error.is_uncertain() => {}
            _ => drop(self.user_jobs.finish(&job).await),
        }
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers) {
        // The sender's node may have died before or after it stored the message.
        handlers.user_job(self.clone(), |whispers, AnnounceWhisper([recipient, sender], _), job| async move {
            let Conversation { last, unread, .. } = whispers.summary(&recipient, &sender, None, None).await?;
            let change = if last.is_some() { ConversationChange::Received } else { ConversationChange::Edited };
            whispers.notify(&sender, &recipient, change, None).await?;
            let finish = Finish { job: &job, counts_if_offline: unread > 0 };
            whispers.notify(&recipient, &sender, change, Some(finish)).await.map(|_| Outcome::SETTLED)
        });
    }

    pub(super) async fn notify_both(&self, [one, other]: &[UserId; 2], change: ConversationChange) -> Result<()> {
        tokio::try_join!(self.notify(one, other, change, None), self.notify(other, one, change, None)).map(drop)
    }

    async fn notify(
        &self,
        user: &UserId,
        other: &UserId,
        change: ConversationChange,
        finish: Option<Finish<'_>>,
    ) -> Result<Empty> {
        let (max_conversations, ttl_ms) = (self.config.social.max_conversations, self.config.chat.history_ttl_ms);
        let counts = finish.as_ref().is_some_and(|finish| finish.counts_if_offline);
        let offline_window_ms = self.config.offline.window_if_enabled().filter(|_| counts);
        let job = finish.map(|Finish { job, .. }| JobToFinish { id: &job.id, due: job.due });
        let request = Notify { user, other, change, max_conversations, ttl_ms, job, offline_window_ms };
        NOTIFY.run(&self.redis, &self.redis.shard(user), &request).await
    }

    /// Sends a connection `dm.update` for each conversation that has changed since the last one that it was sent.
    pub async fn send_updates(&self, session: &Session) -> Result<()> {
        let (user, sent) = (&session.user.id, self.sent_versions.update(session, |sent| *sent).unwrap_or(0));
        let latest = session.restrictions().map_or(0, |restrictions| restrictions.conversations_version);
        if latest == 0 || latest == sent {
            return Ok(());
        }
        // If Redis has been rolled back, the versions are no guide, and every changed conversation is sent.
        let (above, count) = (if latest < sent { 0 } else { sent }, self.config.social.max_conversations);
        let request = ListConversations { user, list: ConversationList::Changed, below: latest + 1, above, count };
        let (changed, blocked) = (self.read_list(request).await?, session.outbox.blocked_authors());
        let settled_before = self.redis.now_ms().saturating_sub(SETTLED_AFTER_MS);
        let summaries = changed.iter().map(|(other, _)| self.summary(user, other, None, blocked.as_deref()));
        let mut settled = Vec::new();
        for (conversation, &(ref other, version)) in try_join_all(summaries).await?.iter().zip(&changed).rev() {
            // A new connection needs no event for an old conversation that has been read, and nor will later ones.
            if sent == 0 && conversation.unread == 0 && version < settled_before {
                settled.push(Settle { user, other, version });
            } else {
                session.outbox.send_when_there_is_room(&Update { conversation }).await?;
                self.sent_versions.upsert(session, |sent| *sent = version);
            }
        }
        self.sent_versions.upsert(session, |sent| *sent = latest);
        let shard = self.redis.shard(user);
        try_join_all(settled.iter().map(|settle| self.settles.run(&shard, settle))).await.map(drop)
    }

    pub(super) fn disconnect(&self, session: &Session) {
        self.sent_versions.remove(session);
    }

    /// Drops what `sender` whispered to an id that no user has. What real players got stays, as evidence.
    pub(super) async fn drop_if_unaddressed(&self, sender: &UserId, channel: &Channel) -> Result<()> {
        match channel.other_than(sender) {
            Some(other) if !self.presence.is_known(other).await? => {
                let log = log_prefix(&self.redis, channel);
                DROP_CONVERSATION.run(&self.redis, &log, &DropConversation { sender, other }).await
            }
            _ => Ok(()),
        }
    }
}

impl Export for Whispers {
    type Data = Vec<Conversation>;

    async fn export(&self, user: &UserId) -> Result<Vec<Conversation>> {
        let (list, count) = (ConversationList::All, self.config.social.max_conversations);
        let listed = self.read_list(ListConversations { user, list, below: u64::MAX, above: 0, count }).await?;
        try_join_all(listed.iter().map(|(other, _)| self.summary(user, other, None, None))).await
    }
}

impl Erase for Whispers {
    /// Deletes the user's lists of conversations. `AuthoredMessages` erases the text of their whispers.
    async fn erase(&self, user: &UserId) -> Result<()> {
        ERASE_CONVERSATIONS.run(&self.redis, &self.redis.shard(user), user).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_keeps_the_id_under_which_older_nodes_store_it() {
        let users = ["ana", "bo"].map(|id| id.parse().unwrap());
        assert_eq!(AnnounceWhisper(users, 7).id(), r#"{"whisper":[["ana","bo"],7]}"#);
    }
}
