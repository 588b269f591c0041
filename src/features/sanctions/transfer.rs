//! Gives an account its guest's mutes and ban. Where both have one of a kind, the longer stays.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    jobs::{LiftSanction, UnseatBanned},
    scripts::Target,
    types::{Sanction, SanctionKind},
};
use crate::{
    jobs::Job,
    personal_data::Link,
    protocol::{Channel, Empty, Result, UserId},
    redis::{PositionalScript, Redis, Script, decode, script},
};

static READ_STORED: PositionalScript<UserId, BTreeMap<String, String>> = script!("sanctions/read_stored");
static INHERIT: Script<Inherit, Empty> = script!("sanctions/inherit");

#[derive(Serialize)]
struct Inherit<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    name: &'a str,
    stored: String,
    channel: Option<Channel>,
    unseat_job: Option<String>,
}

pub async fn transfer(redis: &Redis, Link { guest, account, .. }: &Link) -> Result<()> {
    let user = &account.id;
    for (field, stored) in READ_STORED.run(redis, &redis.shard(guest), guest).await? {
        let is_ban = field == SanctionKind::Ban.field();
        // The name of a conversation's channel has the guest's id in it.
        let channel = decode::<Sanction>(stored.as_bytes())?.channel.map(|channel| {
            let other = channel.other_than(guest).filter(|other| *other != user);
            other.map(|other| Channel::between(user, other)).unwrap_or(channel)
        });
        let field = if is_ban { field } else { SanctionKind::Mute(channel.as_ref()).field() };
        let target = Target { user, expiry_job: LiftSanction(user.clone(), field.clone()).id(), field };
        let unseat_job = is_ban.then(|| UnseatBanned(user.clone()).id());
        let request = Inherit { target, name: &account.name, stored, channel, unseat_job };
        INHERIT.run(redis, &redis.shard(user), &request).await?;
    }
    Ok(())
}
