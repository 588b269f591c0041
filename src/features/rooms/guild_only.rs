//! Keeps a guild's room for its members.

use futures::future::try_join_all;

use super::{
    scripts::Guildmates,
    service::{Rooms, into_room},
};
use crate::{
    features::seats::JoinParams,
    protocol::{Code, ErrorReason, GuildId, Result, UserId},
};

impl Rooms {
    /// Ends the user's seat if it is in the room of a guild that they are no longer in.
    pub async fn unseat_outsider(&self, user: &UserId) -> Result<()> {
        let Some(guild) = into_room(self.seats.seat_of(user).await?).and_then(|room| room.guild) else { return Ok(()) };
        if self.memberships.guild_of(user).await? == Some(guild) { Ok(()) } else { self.seats.expel(user).await }
    }

    /// Refuses an invitation that its recipient could not use.
    pub(super) async fn check_in_guild(&self, user: &UserId, guild: &GuildId) -> Result<()> {
        if self.memberships.guild_of(user).await?.as_ref() != Some(guild) {
            return Err(Code::Forbidden
                .because("user: is not in this room's guild")
                .reason(ErrorReason::UserNotInGuild));
        }
        Ok(())
    }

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
