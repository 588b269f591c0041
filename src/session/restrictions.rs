//! What a node must know of a user beyond their token.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::profile::Profile;
use crate::protocol::{Channel, Code, ErrorReason, GuildId, GuildRole, OwnSanction, Result, UserId};

/// A user's sanctions, blocks, settings and guild, cached so that a request need not read them from Redis.
///
/// `presence` reads them with the user's record: at login, and whenever they change. Most users have none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Restrictions {
    pub ban: Option<Box<OwnSanction>>,
    pub mutes: Vec<OwnSanction>,
    pub blocks: BTreeSet<UserId>,
    pub profile: Profile,
    /// Not everybody may see that the user is online, so channels leave the user out of their lists of members.
    pub unlisted: bool,
    /// The user is a guest who has linked an account, so their connections must end.
    pub is_linked: bool,
    pub has_friends: bool,
    pub guild: Option<GuildMembership>,
    /// Changes whenever the user's friends or friend requests do.
    pub friends_version: Option<String>,
    /// The version of the latest change to the user's conversations.
    pub conversations_version: u64,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct GuildMembership {
    pub guild: GuildId,
    pub role: GuildRole,
}

impl Restrictions {
    /// Refuses a user who is muted everywhere, or in `channel`.
    pub fn check_not_muted(&self, channel: Option<&Channel>, now: u64) -> Result<()> {
        let here = self.mutes.iter().filter(|mute| mute.channel.is_none() || mute.channel.as_ref() == channel);
        match here.max_by_key(|mute| mute.until.unwrap_or(u64::MAX)) {
            Some(mute) if mute.until.is_none_or(|until| until > now) => {
                Err(Code::Forbidden.because("you are muted").reason(ErrorReason::Muted).sanction(mute.clone(), now))
            }
            _ => Ok(()),
        }
    }

    /// Refuses to contact somebody whom the user blocks.
    pub fn check_not_blocked(&self, other: &UserId) -> Result<()> {
        if self.blocks.contains(other) {
            Err(Code::Forbidden.because("user: is blocked; unblock them first").reason(ErrorReason::BlockedByYou))
        } else {
            Ok(())
        }
    }
}
