//! Friends, blocks, a user's status and privacy, and their inbox. The files in `lua/social/lib` have the layout.

mod blocks;
mod contact;
mod friend_watch;
mod friends;
mod friendships;
mod inbox;
mod inbox_feed;
mod invitations;
mod personal_data;
mod scripts;
mod search;
mod service;
mod shards;
mod status;
mod tables;
mod transfer;
mod types;

pub use self::{
    contact::check_whisper,
    friendships::Friendships,
    inbox_feed::InboxWatch,
    invitations::{Invitation, drop_invitations},
    personal_data::SocialData,
    scripts::{FriendAction, WhisperJob},
    service::Social,
    tables::{Friendship, OnFriendships, tables},
    types::{
        AckRequest, BlockPage, FindRequest, FoundUsers, FriendPage, InboxEvent, InboxGap, InboxItem, Notice, Notified,
        PendingEvent, Requested, Requests, StatusChanges, Target, UserPage,
    },
};
