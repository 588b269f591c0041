//! What a script needs to know to keep a guild's room for its members.

use futures::future::try_join_all;

use super::{scripts::Guildmates, service::Rooms};
use crate::{features::seats::JoinParams, protocol::Result};

impl Rooms {
    /// None for a caller who is in no guild.
    pub(super) async fn guildmates(&self, params: &JoinParams<'_>) -> Result<Option<Guildmates>> {
        let Some(own) = params.session.guild() else { return Ok(None) };
        // The attempt gathers the party again, and gives any refusal itself.
        let party = self.seats.followers(params).await.or_else(|error| match error.is_uncertain() {
            true => Err(error),
            false => Ok(Vec::new()),
        })?;
        let reads = Vec::from_iter(party.iter().map(|member| self.memberships.guild_of(&member.id)));
        let guilds = try_join_all(reads).await?;
        let mates = party.into_iter().zip(guilds).filter(|(_, guild)| guild.as_ref() == Some(&own.guild));
        Ok(Some(Guildmates { party: mates.map(|(member, _)| member.id).collect(), guild: own.guild }))
    }
}
