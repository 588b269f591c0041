//! Gives an account its guest's conversations.
//!
//! A conversation's channel is named after its two users, so each is copied to a new channel, and both users' lists
//! then lead there. The original expires by itself.

use std::{collections::BTreeMap, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{
    authorship::Authorship,
    scripts::{ConversationChange, ConversationList, LIST_CONVERSATIONS, ListConversations, log_prefix},
    whispers::Whispers,
};
use crate::{
    config::Config,
    context::Context,
    delivery::log::author_json,
    personal_data::{Link, Transfer},
    protocol::{Channel, Empty, Result, UserId},
    redis::{Redis, Script, script},
};

const CONVERSATIONS_AT_ONCE: usize = 8;

static READ_COPY: Script<ReadCopy, WhisperCopy> = script!("chat/whisper_read_copy");
static WRITE_COPY: Script<WriteCopy, Empty> = script!("chat/whisper_write_copy");
static RELIST: Script<Relist, Empty> = script!("chat/whisper_relist");

#[derive(Serialize)]
struct ReadCopy<'a> {
    users: [&'a UserId; 2],
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct WhisperCopy {
    entries: Vec<Entry>,
    redacted: Vec<String>,
    readers: Vec<Reader>,
    ttl_ms: u64,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    previous: String,
    body: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Reader {
    unread: Vec<String>,
    read: Option<String>,
}

#[derive(Serialize)]
struct WriteCopy<'a> {
    users: [&'a UserId; 2],
    #[serde(flatten)]
    copy: WhisperCopy,
    history_ttl_ms: u64,
}

#[derive(Serialize)]
struct Relist<'a> {
    user: &'a UserId,
    other: &'a UserId,
    former: Option<&'a UserId>,
    places: BTreeMap<&'static str, u64>,
    max_conversations: usize,
    ttl_ms: u64,
}

pub struct ConversationTransfer {
    config: Arc<Config>,
    redis: Arc<Redis>,
    whispers: Arc<Whispers>,
    authorship: Arc<Authorship>,
}

impl Transfer for ConversationTransfer {
    async fn transfer(&self, link: &Link) -> Result<()> {
        let may_answer = &self.read_list(&link.guest, ConversationList::MayAnswer).await?;
        let transfer_one = |(other, time): (UserId, u64)| async move {
            let answer = may_answer.get(&other).map(|until| ("whispered", *until));
            self.transfer_one(link, &other, [("conversations", time)].into_iter().chain(answer).collect()).await
        };
        let mut conversations = self.read_list(&link.guest, ConversationList::All).await?;
        conversations.remove(&link.account.id);
        stream::iter(conversations).map(transfer_one).buffer_unordered(CONVERSATIONS_AT_ONCE).try_collect().await
    }
}

impl ConversationTransfer {
    pub(super) fn new(context: &Context, whispers: &Arc<Whispers>, authorship: &Arc<Authorship>) -> Self {
        let Context { config, redis, .. } = context.clone();
        Self { config, redis, whispers: whispers.clone(), authorship: authorship.clone() }
    }

    async fn transfer_one(&self, link: &Link, other: &UserId, places: BTreeMap<&'static str, u64>) -> Result<()> {
        let account = &link.account.id;
        if !self.whispers.has_messages(account, other).await? {
            self.copy_messages(link, other).await?;
        }
        let (max_conversations, ttl_ms) = (self.config.social.max_conversations, self.config.chat.history_ttl_ms);
        let own = Relist { user: account, other, former: None, places, max_conversations, ttl_ms };
        let theirs = Relist { user: other, other: account, former: Some(&link.guest), places: BTreeMap::new(), ..own };
        for request in [own, theirs] {
            RELIST.run(&self.redis, &self.redis.shard(request.user), &request).await?;
        }
        self.whispers.notify_both(&[account.clone(), other.clone()], ConversationChange::Edited).await
    }

    async fn copy_messages(&self, Link { guest, account, .. }: &Link, other: &UserId) -> Result<()> {
        let (redis, account) = (&*self.redis, &account.id);
        let original = log_prefix(redis, &Channel::between(guest, other));
        let mut copy = READ_COPY.run(redis, &original, &ReadCopy { users: [guest, other] }).await?;
        if copy.entries.is_empty() {
            return Ok(());
        }
        let start = |author: &UserId| format!(r#"{{"from":{{"id":{},"name":"#, author_json(author));
        let (as_guest, as_account) = (start(guest), start(account));
        for entry in copy.entries.iter_mut().filter(|entry| entry.body.starts_with(&as_guest)) {
            entry.body.replace_range(..as_guest.len(), &as_account);
        }
        // So that an erasure of either user finds the copy. One who has been erased already gets no new note.
        let channel = Channel::between(account, other);
        for author in [account, other] {
            let start = start(author);
            let has_words = |entry: &Entry| entry.body.starts_with(&start) && !entry.body.ends_with(r#""text":""}"#);
            if copy.entries.iter().any(has_words) {
                self.authorship.note(author, &channel).await?;
            }
        }
        let request = WriteCopy { users: [account, other], copy, history_ttl_ms: self.config.chat.history_ttl_ms };
        WRITE_COPY.run(redis, &log_prefix(redis, &channel), &request).await.map(drop)
    }

    async fn read_list(&self, user: &UserId, list: ConversationList) -> Result<BTreeMap<UserId, u64>> {
        let count = self.config.social.max_conversations;
        let request = ListConversations { user, list, below: u64::MAX, above: 0, count };
        let found = LIST_CONVERSATIONS.run(&self.redis, &self.redis.shard(user), &request).await?;
        Ok(found.into_iter().filter_map(|(other, score)| Some((other.parse().ok()?, score))).collect())
    }
}
