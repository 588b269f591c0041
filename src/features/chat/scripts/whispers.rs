//! The whispers' scripts. `lua/chat/lib/whisper_unread.lua` and `whisper_lists.lua` have the layout.

use bytes::Bytes;
use serde::Serialize;

use crate::{
    protocol::{Cursor, Empty, UserId},
    redis::{Arguments, BatchScript, PositionalScript, Script, arguments, replies, script},
};

// These run under the conversation's log.
/// Answers with nothing if `read_up_to` is no message of the conversation.
pub static SUMMARIZE: BatchScript<Summarize, Option<Summary>> = script!("chat/whisper_summary");
pub static DROP_CONVERSATION: PositionalScript<DropConversation, ()> = script!("chat/whisper_drop");

// These run in the user's shard.
pub static NOTIFY: Script<Notify, Empty> = script!("chat/whisper_notify");
/// Answers with the other users, each with its score.
pub static LIST_CONVERSATIONS: PositionalScript<ListConversations, Vec<(String, u64)>> = script!("chat/whisper_list");
pub static SETTLE: BatchScript<Settle, ()> = script!("chat/whisper_settle");
pub static ERASE_CONVERSATIONS: PositionalScript<UserId, ()> = script!("chat/whisper_erase");

arguments! {
    pub struct Summarize<'a> {
        pub user: &'a UserId,
        pub read_up_to: Option<Cursor>,
        pub ttl_ms: u64,
        pub max_age_ms: u64,
    }

    pub struct DropConversation<'a> {
        pub sender: &'a UserId,
        pub other: &'a UserId,
    }

    pub struct ListConversations<'a> {
        pub user: &'a UserId,
        pub list: ConversationList,
        /// The scores lie strictly between these two.
        pub below: u64,
        pub above: u64,
        pub count: usize,
    }

    pub struct Settle<'a> {
        pub user: &'a UserId,
        pub other: &'a UserId,
        pub version: u64,
    }
}

replies! {
    pub struct Summary {
        pub unread: u64,
        pub read: Option<Cursor>,
        pub last_record: Option<Bytes>,
    }
}

pub enum ConversationList {
    /// All of a user's conversations, scored by the time of the last message.
    All,
    /// Those that the user's devices may need to be told of, scored by a rising version.
    Changed,
    /// Those whose other user may answer in spite of a privacy setting, scored by when that right ends.
    MayAnswer,
}

impl Arguments for ConversationList {
    fn write(&self, out: &mut redis::Cmd) {
        out.arg(match self {
            Self::All => "conversations",
            Self::Changed => "news",
            Self::MayAnswer => "whispered",
        });
    }
}

#[derive(Serialize)]
pub struct Notify<'a> {
    pub user: &'a UserId,
    pub other: &'a UserId,
    pub change: ConversationChange,
    pub max_conversations: usize,
    pub ttl_ms: u64,
    /// The job to finish in the same step.
    pub job: Option<JobToFinish<'a>>,
    /// Set if finishing the job also counts its message for a user who is offline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline_window_ms: Option<u64>,
}

/// What has happened in a conversation, as the notified user sees it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ConversationChange {
    /// The user wrote a message.
    Sent,
    /// There is a new message, which may be anybody's.
    Received,
    /// The read marker moved, or a message was deleted. The conversation keeps its place in the list.
    Edited,
}

#[derive(Serialize)]
pub struct JobToFinish<'a> {
    pub id: &'a str,
    pub due: u64,
}
