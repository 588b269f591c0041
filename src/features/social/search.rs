//! Finds users by their names, in the database's index of all users and in Redis's of those who are online.
//!
//! The database lags and may be away, so a search merges the two. In Redis (`lua/presence/lib/name_index.lua`) each
//! shard has its own index, which a login changes in the script that puts the user online.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::{OptionFuture, try_join_all};

use super::{
    scripts::{FIND_NAMES, FindNames, IS_CONTACTABLE, IsContactable},
    types::{FindRequest, FoundUsers, UserPage},
};
use crate::{
    context::Context,
    features::{presence::Presence, sanctions::Sanctions},
    protocol::{Code, ErrorReason, Paging, Result, SearchText, User, UserId, text::fold},
    redis::{Batcher, Quota, Quotas, Redis},
};

const MAX_WITH_ONE_NAME: usize = 50;
/// Searches are limited because, on a Cluster, each is one call for every shard.
const SEARCHES: Quota = Quota {
    name: "finds",
    limit: 120,
    window_ms: 60_000,
    reason: ErrorReason::TooManySearches,
    exceeded: "you have searched for too many players",
};

/// An entry of an index, `<folded name>\n<id>`, and its user as the database has them.
type Candidate = (String, Option<User>);

struct Match {
    user: User,
    /// As the viewer sees it.
    is_online: bool,
}

pub struct UserSearch {
    redis: Arc<Redis>,
    quotas: Quotas,
    presence: Arc<Presence>,
    sanctions: Arc<Sanctions>,
    names: Batcher<FindNames<'static>, Vec<String>>,
    contact_checks: Batcher<IsContactable<'static>, bool>,
}

impl UserSearch {
    pub(super) fn new(
        Context { redis, quotas, .. }: &Context,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
    ) -> Self {
        Self {
            redis: redis.clone(),
            quotas: quotas.clone(),
            presence: presence.clone(),
            sanctions: sanctions.clone(),
            names: Batcher::new(redis, &FIND_NAMES),
            contact_checks: Batcher::new(redis, &IS_CONTACTABLE),
        }
    }

    /// Those whom the caller can see to be online come first. Nothing else in the result depends on who is online.
    pub async fn find(&self, caller: &UserId, FindRequest { name }: FindRequest) -> Result<FoundUsers> {
        self.quotas.take(&SEARCHES, caller).await?;
        let prefix = format!("{}\n", fold(&name));
        let by_id = OptionFuture::from(name.parse().ok().map(async |id| self.presence.find(&id).await));
        let (by_name, by_id) = tokio::join!(self.candidates(&prefix, None, MAX_WITH_ONE_NAME, true), by_id);
        let (candidates, online_only) = by_name?;
        let mut matches = self.confirm(candidates, Some(caller)).await?;
        matches.sort_by_key(|found| !found.is_online);
        let by_name = matches.into_iter().map(|found| found.user).filter(|user| *user.id != *name);
        let users = by_id.transpose()?.flatten().into_iter().chain(by_name.take(MAX_WITH_ONE_NAME));
        let checks: Vec<_> = users.map(|user| self.if_contactable(user, caller)).collect();
        Ok(FoundUsers { users: try_join_all(checks).await?.into_iter().flatten().collect(), online_only })
    }

    /// For the backend, from which nobody hides.
    pub async fn starting_with(&self, prefix: &SearchText, with_offline: bool, paging: Paging) -> Result<UserPage> {
        let prefix = fold(prefix);
        let after = hex::decode(paging.after()).ok().and_then(|entry| String::from_utf8(entry).ok());
        let after = after.filter(|entry| entry.is_empty() || entry.starts_with(&prefix));
        let after = after.ok_or_else(|| Code::BadRequest.because("cursor: is not a cursor of this search"))?;
        let after = Some(&*after).filter(|entry| !entry.is_empty());
        let (candidates, online_only) = self.candidates(&prefix, after, paging.size() + 1, with_offline).await?;
        let (page, next) = paging.cut(candidates, |(entry, _)| hex::encode(entry));
        let users = self.confirm(page, None).await?.into_iter().map(|found| found.user).collect();
        Ok(UserPage { users, next, online_only })
    }

    /// The first `count` entries of each index, in order. True if the database's was not read.
    async fn candidates(
        &self,
        prefix: &str,
        after: Option<&str>,
        count: usize,
        with_offline: bool,
    ) -> Result<(Vec<Candidate>, bool)> {
        let stored = OptionFuture::from(with_offline.then(|| self.presence.directory.entries(prefix, after, count)));
        let (online, stored) = tokio::join!(self.online_entries(prefix, after, count), stored);
        let mut candidates: BTreeMap<_, _> = online?.into_iter().map(|entry| (entry, None)).collect();
        let stored = stored.flatten();
        let online_only = stored.is_none();
        candidates.extend(stored.into_iter().flatten().map(|(entry, user)| (entry, Some(user))));
        Ok((candidates.into_iter().collect(), online_only))
    }

    /// The first `count` entries over all shards.
    async fn online_entries(&self, prefix: &str, after: Option<&str>, count: usize) -> Result<Vec<String>> {
        let request = &FindNames { prefix, after, count };
        let read = |shard| async move { self.names.run(&shard, request).await };
        let mut entries = try_join_all(self.redis.shards().map(read).collect::<Vec<_>>()).await?.concat();
        entries.sort();
        entries.truncate(count);
        Ok(entries)
    }

    /// Leaves out an entry that is outdated, as one is for a moment after its user is renamed. An entry that only Redis
    /// has shows that its user is online, so it is also left out if they hide that from the viewer.
    async fn confirm(&self, candidates: Vec<Candidate>, viewer: Option<&UserId>) -> Result<Vec<Match>> {
        let mut reads = Vec::new();
        for (entry, stored) in candidates {
            reads.push(async move {
                let Some((folded_name, Ok(id))) = entry.split_once('\n').map(|(name, id)| (name, id.parse())) else {
                    return Result::<_>::Ok(None);
                };
                let presence = self.presence.read(&id, viewer).await?;
                let is_online = viewer.map_or_else(|| presence.status(), |viewer| presence.status_for(viewer)).online;
                let user = match stored {
                    Some(stored) if presence.exists() => Some(presence.user_or(stored)),
                    Some(forgotten) => Some(forgotten),
                    None => is_online.then_some(presence.user),
                };
                Ok(user.filter(|user| fold(&user.name) == folded_name).map(|user| Match { user, is_online }))
            });
        }
        Ok(try_join_all(reads).await?.into_iter().flatten().collect())
    }

    /// None if the user is banned, or accepts no whisper, invitation or friend request from the caller.
    async fn if_contactable(&self, user: User, caller: &UserId) -> Result<Option<User>> {
        let (shard, request) = (self.redis.shard(&user.id), IsContactable { user: &user.id, other: caller });
        let (accepts, sanctions) =
            tokio::try_join!(self.contact_checks.run(&shard, &request), self.sanctions.of_user(&user.id))?;
        Ok((user.id == *caller || accepts && sanctions.ban.is_none()).then_some(user))
    }
}
