//! [`Guilds`] itself, and how its transactions begin and end. Its ops are in the files named after their tasks.

use std::sync::Arc;

use serde::Serialize;

use super::{
    locked::LockedGuild,
    memberships::Memberships,
    rows::membership_of,
    types::{not_in_guild, role_too_low},
    watches::RosterWatches,
};
use crate::{
    context::Context,
    database::Database,
    features::{
        accounts::StoredLink,
        filter::WordFilter,
        presence::{BlockCheck, Presence},
        sanctions::Sanctions,
    },
    protocol::{Code, Empty, ErrorReason, GuildId, GuildRole, Result, User, UserId},
    redis::{IdempotencyKey, Quota},
    session::Session,
    write_through::{Begun, Transaction, WriteThrough},
};

/// Who acts on a guild.
#[derive(Clone, Copy)]
pub enum GuildActor<'a> {
    /// On their own guild, as far as their role allows.
    Player(&'a Session),
    /// On this guild, above every role.
    Backend(&'a GuildId),
}

impl<'a> GuildActor<'a> {
    pub(super) fn session(self) -> Option<&'a Session> {
        if let Self::Player(session) = self { Some(session) } else { None }
    }
}

pub(super) type Change<'a> = LockedGuild<Transaction<'a>>;

pub struct Guilds {
    pub memberships: Arc<Memberships>,
    pub watches: RosterWatches,
    pub(super) context: Context,
    pub(super) write_through: Arc<WriteThrough>,
    pub(super) presence: Arc<Presence>,
    pub(super) sanctions: Arc<Sanctions>,
    pub(super) filter: Arc<WordFilter>,
    pub(super) blocks: BlockCheck,
    requests: Quota,
}

impl Guilds {
    pub fn new(
        context: &Context,
        write_through: &Arc<WriteThrough>,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
        filter: &Arc<WordFilter>,
    ) -> Arc<Self> {
        Arc::new(Self {
            memberships: Memberships::new(context),
            watches: RosterWatches::new(context, presence),
            context: context.clone(),
            write_through: write_through.clone(),
            presence: presence.clone(),
            sanctions: sanctions.clone(),
            filter: filter.clone(),
            blocks: BlockCheck::new(&context.redis),
            requests: Quota {
                name: "guilds",
                limit: context.config.guilds.requests_per_minute,
                window_ms: 60_000,
                reason: ErrorReason::TooManyRequests,
                exceeded: "you have made too many requests about guilds in the last minute",
            },
        })
    }

    pub fn check_on(&self) -> Result<()> {
        if !self.context.config.guilds.enabled {
            return Err(Code::NotFound.because("guilds are off: set guilds.enabled").reason(ErrorReason::FeatureOff));
        }
        Ok(())
    }

    /// Gives the database, after counting a player's request against their limit.
    pub async fn admit(&self, player: Option<&Session>) -> Result<&Arc<Database>> {
        self.check_on()?;
        let database = self.context.database()?;
        if let Some(session) = player {
            self.context.quotas.take(&self.requests, &session.user.id).await?;
        }
        Ok(database)
    }

    /// Locks the actor's guild and `target`, and refuses a player whose role is below `least`. None for a repeat.
    pub(super) async fn begin(
        &self,
        actor: GuildActor<'_>,
        least: GuildRole,
        target: Option<&UserId>,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Option<Change<'_>>> {
        self.admit(actor.session()).await?;
        let (player, server) = (actor.session().map(|session| &session.user.id), User::server().id);
        let owner = player.or(target).unwrap_or(&server);
        let Begun::First(mut transaction) = self.write_through.begin::<Empty>(owner, target.as_slice(), nonce).await?
        else {
            return Ok(None);
        };
        let id = match actor {
            GuildActor::Player(_) => membership_of(&mut transaction, owner).await?.ok_or_else(not_in_guild)?.guild,
            GuildActor::Backend(id) => id.clone(),
        };
        let now_ms = transaction.now_ms;
        let mut guild = LockedGuild::open(transaction, &id, player, now_ms).await?;
        // Read again, because an officer may have changed it before the guild was locked.
        if let Some(player) = player {
            check_role(guild.role_of(player).await?.ok_or_else(not_in_guild)?, least)?;
        }
        Ok(Some(guild))
    }

    /// The outbox's job does all that must follow. The copies are made here too, so the next request sees them.
    pub(super) async fn commit<Answer: Serialize>(
        &self,
        LockedGuild { sql: mut transaction, mut changed, logged, .. }: Change<'_>,
        player: Option<&Session>,
        answer: Answer,
    ) -> Result<Answer> {
        changed.users.sort();
        changed.users.dedup();
        transaction.enqueue_shared(&changed).await?;
        if !logged.changes.is_empty() && self.context.config.api.webhook_url.is_some() {
            transaction.enqueue_shared(&logged).await?;
        }
        let answer = transaction.commit(answer).await?;
        for change in &logged.changes {
            self.context.metrics.guild_changes.get_or_create(&[("action", change.action.into())]).inc();
        }
        if self.memberships.copy(&changed.users).await.is_ok()
            && let Some(session) = player.filter(|session| changed.users.contains(&session.user.id))
        {
            self.presence.reread(&session.user.id).await.ok();
        }
        Ok(answer)
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.context.redis.now_ms()
    }
}

pub(super) fn check_role(role: GuildRole, least: GuildRole) -> Result<()> {
    match least {
        _ if role >= least => Ok(()),
        GuildRole::Leader => Err(role_too_low("only the guild's leader may do this")),
        _ => Err(role_too_low("only the guild's officers may do this")),
    }
}

/// Comes before a row is added for the user, so that none is left behind by their erasure or their link.
pub(super) async fn check_user_stays(transaction: &mut Transaction<'_>, user: &UserId, began_ms: u64) -> Result<()> {
    transaction.check_not_erased_since(user, began_ms).await?;
    StoredLink::check_none_of(transaction, user).await
}
