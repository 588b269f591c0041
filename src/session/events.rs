//! The events that tell a connection of changes to what it may do.

use schemars::JsonSchema;
use serde::Serialize;

use super::{profile::Profile, restrictions::Restrictions};
use crate::protocol::{Channel, GuildId, GuildRole, OwnSanction, UserId};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev", rename = "chat.left")]
pub struct ChatLeft<'a> {
    pub(super) channel: &'a Channel,
    pub(super) reason: &'a str,
}

/// What the user has changed on any of their devices, or a moderator has. Every connection of the user gets it.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum UserEvent<'a> {
    #[serde(rename = "user.blocked")]
    Blocked { user: &'a UserId },
    #[serde(rename = "user.unblocked")]
    Unblocked { user: &'a UserId },
    #[serde(rename = "user.muted")]
    Muted { sanction: &'a OwnSanction },
    #[serde(rename = "user.unmuted")]
    Unmuted { sanction: &'a OwnSanction },
    #[serde(rename = "user.banned")]
    Banned { sanction: &'a OwnSanction },
    #[serde(rename = "guild.update")]
    Guild {
        /// The guild's id. Null if the user is in none.
        guild: Option<&'a GuildId>,
        role: Option<GuildRole>,
    },
    #[serde(rename = "status.update")]
    Status {
        #[serde(flatten)]
        profile: &'a Profile,
    },
}

/// The events come from comparing two reads of the user's record, so a lost publish only delays them.
pub(super) fn differences<'a>(old: &'a Restrictions, new: &'a Restrictions) -> impl Iterator<Item = UserEvent<'a>> {
    let unblocked = old.blocks.difference(&new.blocks).map(|user| UserEvent::Unblocked { user });
    let blocked = new.blocks.difference(&old.blocks).map(|user| UserEvent::Blocked { user });
    let ended = old.mutes.iter().filter(|mute| new.mutes.iter().all(|kept| kept.channel != mute.channel));
    let unmuted = ended.map(|sanction| UserEvent::Unmuted { sanction });
    let muted = new.mutes.iter().filter(|mute| !old.mutes.contains(mute)).map(|sanction| UserEvent::Muted { sanction });
    let status = (old.profile != new.profile).then_some(UserEvent::Status { profile: &new.profile });
    let (guild, role) = new.guild.as_ref().map(|own| (&own.guild, own.role)).unzip();
    let guild = (old.guild != new.guild).then_some(UserEvent::Guild { guild, role });
    unblocked.chain(blocked).chain(guild).chain(unmuted).chain(muted).chain(status)
}
