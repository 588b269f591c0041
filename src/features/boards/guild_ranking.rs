//! Ranks guilds against each other, and keeps each entry in its user's guild.

use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    board::Board,
    score::from_text,
    scripts::{BoardScript, CurrentScript, FromCursor, SelectedPeriod, Visited},
};
use crate::{
    features::guilds::{Guilds, StampedGuild},
    protocol::{GuildId, Paging, Result, UserId, input::blank_is_none},
    redis::script,
};

const MEMBERS_PER_CALL: usize = 50;

static PAGE: BoardScript<ReadPage, Page> = script!("boards/guild_page");
static SET_GUILDS: CurrentScript<FromCursor<SetGuilds>, Visited> = script!("boards/set_guilds");

/// Asks for the guilds above and below one.
#[derive(Deserialize, JsonSchema)]
pub struct AroundGuild {
    /// Gives the page that has this guild in its middle, which is empty if no member has a score.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub around: Option<GuildId>,
}

/// A guild's place on a board.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GuildStanding {
    guild: GuildId,
    /// Null for a guild that has been disbanded since the period ended.
    name: Option<String>,
    tag: Option<String>,
    /// The sum of its members' scores or, on a board where the lowest wins, the lowest of them.
    #[serde(deserialize_with = "from_text")]
    #[schemars(with = "i64")]
    score: i64,
    /// How many of its members have a score.
    members: u64,
    /// 1 is the best.
    rank: u64,
}

/// A page of the ranking between guilds, best first.
#[derive(Serialize, JsonSchema)]
pub struct GuildStandings {
    /// The period's id.
    period: String,
    /// How many guilds all pages have together.
    total: u64,
    entries: Vec<GuildStanding>,
    /// The `cursor` for the next page. Null at the end.
    next: Option<String>,
}

#[derive(Serialize)]
struct ReadPage<'a> {
    #[serde(flatten)]
    within: &'a SelectedPeriod,
    first: u64,
    count: usize,
    around: Option<GuildId>,
}

#[derive(Deserialize)]
struct Page {
    total: u64,
    #[serde(default)]
    rows: Vec<GuildStanding>,
    /// The last row's position, from 1.
    last: Option<u64>,
}

#[derive(Clone, Serialize)]
struct SetGuilds<'a> {
    members: &'a [StampedGuild],
}

impl Board {
    pub async fn guild_standings(
        &self,
        guilds: &Guilds,
        within: SelectedPeriod,
        AroundGuild { around }: AroundGuild,
        paging: Paging,
    ) -> Result<GuildStandings> {
        let (after, count) = (paging.number()?, paging.size());
        let (first, around) = (after.unwrap_or(0).saturating_add(1), around.filter(|_| after.is_none()));
        let Page { total, rows: mut entries, last } =
            self.run(&PAGE, ReadPage { within: &within, first, count, around }).await?;
        let mut names = guilds.names(&Vec::from_iter(entries.iter().map(|entry| &entry.guild))).await?;
        for entry in &mut entries {
            (entry.name, entry.tag) = names.remove(&*entry.guild).map(|[name, tag]| (name, tag)).unzip();
        }
        let next = last.filter(|last| *last < total).map(|last| last.to_string());
        Ok(GuildStandings { period: within.period, total, entries, next })
    }

    /// Past periods stay as they ended.
    pub async fn set_guilds(&self, members: &[StampedGuild]) -> Result<()> {
        for members in members.chunks(MEMBERS_PER_CALL) {
            // On a pattern, one member can have more entries than a call visits.
            let calls = members.chunks(if self.is_pattern() { 1 } else { MEMBERS_PER_CALL });
            try_join_all(Vec::from_iter(calls.map(|members| self.move_entries(members)))).await?;
        }
        Ok(())
    }

    async fn move_entries(&self, members: &[StampedGuild]) -> Result<()> {
        let mut cursor = None;
        loop {
            let request = FromCursor { cursor, request: SetGuilds { members } };
            cursor = self.run_in_current(&SET_GUILDS, request).await?.1.cursor;
            if cursor.is_none() {
                return Ok(());
            }
        }
    }

    /// Empty for a user who is in no guild. None if guilds are off.
    pub async fn own_guild(&self, user: &UserId) -> Result<Option<String>> {
        let Some(memberships) = &self.services.memberships else { return Ok(None) };
        Ok(Some(memberships.guild_of(user).await?.as_deref().unwrap_or_default().into()))
    }
}
