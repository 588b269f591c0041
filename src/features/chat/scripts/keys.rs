//! Where each channel's keys are. `lua/lib/log.lua` has the keys under a log's prefix.

use std::fmt::Write;

use crate::{
    features::seats::group_key,
    protocol::Channel,
    redis::{KeyPrefix, Redis},
};

const NAMED_TAG: &str = "c:";
const ROOM_SUFFIX: &str = "chat";
const TEAM_SUFFIX: &str = "team";

/// A room's logs share its slot, so that the send script can check who is in the room.
pub fn log_prefix(redis: &Redis, channel: &Channel) -> KeyPrefix {
    match (channel, group_key(redis, channel)) {
        (Channel::Team(_, team), Some(room)) => room.child(format_args!("{TEAM_SUFFIX}:{team}")),
        (_, Some(room)) => room.child(ROOM_SUFFIX),
        (named, None) => {
            let mut tag = String::with_capacity(64);
            write!(tag, "{NAMED_TAG}{named}").expect("a String takes any write");
            redis.prefix(&tag)
        }
    }
}

/// The channel of a log that a scan has found. None for a room's channel.
pub fn named_channel(log: &KeyPrefix) -> Option<Channel> {
    log.tag().strip_prefix(NAMED_TAG)?.parse().ok()
}

/// Whether a log that a scan has found is a channel's. Inboxes and the moderators' log are logs too.
pub fn is_chat_log(log: &KeyPrefix) -> bool {
    let (tag, mut parts) = (log.tag(), log.suffix().rsplit(':'));
    let is_in_bucket_or_party = tag.starts_with("b:") || tag.starts_with("p:");
    tag.starts_with(NAMED_TAG)
        || is_in_bucket_or_party && (parts.next() == Some(ROOM_SUFFIX) || parts.any(|part| part == TEAM_SUFFIX))
}

/// The lease on freeing the memory of the primary at this address.
pub fn shedding_prefix(redis: &Redis, address: &str) -> KeyPrefix {
    redis.prefix("shedding").child(address)
}
