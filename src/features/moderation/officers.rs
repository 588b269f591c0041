//! What a guild's officers may do with the moderators' ops: delete and mute in their guild's channel.
//!
//! Their actions go to the guild's log, and not to the moderators'.

use serde::Deserialize;

use super::{
    action_log::{Actor, Details},
    service::Moderation,
    types::{Deletion, Mute, Unmute},
};
use crate::{
    features::guilds::{GuildActor, GuildMute},
    protocol::{Channel, Empty, GuildRole, Request, Result, input::Int},
    redis::decode,
    session::Session,
};

const OFFICERS_OPS: [&str; 3] = ["mod.delete", "mod.mute", "mod.unmute"];

#[derive(Deserialize)]
struct InChannel {
    channel: Channel,
}

/// Refuses a `mod.*` op, unless the caller is a moderator, or it is one for an officer in their own guild's channel.
pub fn check_may_moderate(session: &Session, request: &Request) -> Result<()> {
    let own = session.guild().filter(|own| own.role >= GuildRole::Officer && OFFICERS_OPS.contains(&&*request.op));
    let is_in = |guild| request.fields().is_ok_and(|InChannel { channel }| channel == Channel::Guild(guild));
    if own.is_some_and(|own| is_in(own.guild)) { Ok(()) } else { session.check_moderator() }
}

/// [`check_may_moderate`] must have passed.
impl Moderation {
    pub async fn delete_for(&self, session: &Session, actor: Actor, deletion: Deletion) -> Result<Empty> {
        if session.is_moderator() {
            return self.delete(actor, deletion).await;
        }
        let found = self.chat.moderation.read_in_context(&deletion.channel, deletion.target).await?;
        let author = Details::of_message(&decode(found.messages[found.index].get().as_bytes())?).subject;
        let author = author.as_ref().map(|author| &author.id);
        self.guilds.allow_deletion(session, author, deletion.reason.clone(), actor.nonce).await?;
        self.delete_message(&deletion).await
    }

    pub async fn mute_for(&self, session: &Session, actor: Actor, mute: Mute) -> Result<Empty> {
        if session.is_moderator() {
            return self.mute(actor, mute).await;
        }
        let (user, duration_ms) = (self.links.current_id(&mute.user).await?, mute.duration_ms.map(|Int(ms)| ms));
        let mute = GuildMute { duration_ms, reason: mute.reason, keep_longer: mute.keep_longer == Some(true) };
        self.guilds.mute(GuildActor::Player(session), &user, mute, actor.nonce).await
    }

    pub async fn unmute_for(&self, session: &Session, actor: Actor, unmute: Unmute) -> Result<Empty> {
        if session.is_moderator() {
            return self.unmute(actor, unmute).await;
        }
        let user = self.links.current_id(&unmute.user).await?;
        self.guilds.unmute(GuildActor::Player(session), &user, actor.nonce).await
    }
}
