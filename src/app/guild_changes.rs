//! Carries a change to a guild from the database to chat, rosters, boards and rooms.

use futures::future::try_join_all;

use super::features::Features;
use crate::{
    features::guilds::GuildChanged,
    protocol::{Result, UserId},
};

pub(super) async fn apply_guild_change(features: &Features, changed: GuildChanged) -> Result<()> {
    let Features { guilds, recorder, rooms, .. } = features;
    let since = recorder.checkpoint();
    // Each goes ahead even if the other fails, since they may be on different Redis servers.
    let (copied, published) =
        tokio::join!(copy_memberships(features, &changed.users), guilds.watches.publish(&changed.guilds));
    copied.and(published)?;
    try_join_all(Vec::from_iter(changed.users.iter().map(|user| rooms.unseat_outsider(user)))).await?;
    // The job's row goes next, so none of this may be among the changes that a failure of Redis can lose.
    recorder.flush(since).await
}

pub(super) async fn copy_memberships(Features { boards, guilds, .. }: &Features, users: &[UserId]) -> Result<()> {
    boards.set_guilds(&guilds.memberships.copy(users).await?).await
}
