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
    protocol::{Error, ErrorReason, Paging, Result, SearchText, User, UserId, text::fold},
    redis::{Batcher, Quota, Quotas, Redis},
};

const MAX_WITH_ONE_NAME: usize = 50;
/// How many pages of that size a search reads of each index, which bounds its cost.
const MAX_PAGES: usize = 10;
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

#[derive(Clone, Copy)]
enum Index {
    Online,
    Database,
}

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
        let (online, stored, by_id) = tokio::join!(
            self.namesakes(caller, &prefix, Index::Online),
            self.namesakes(caller, &prefix, Index::Database),
            by_id
        );
        let stored = stored?;
        let online_only = stored.is_none();
        let matches = online?.into_iter().chain(stored).flatten().filter(|found| *found.user.id != *name);
        // A user who is online is in both indexes.
        let mut matches: Vec<_> = matches.collect();
        matches.sort_by(|a, b| a.user.id.cmp(&b.user.id));
        matches.dedup_by(|a, b| a.user.id == b.user.id);
        matches.sort_by_key(|found| !found.is_online);
        let by_id = by_id.transpose()?.flatten().map(|user| Match { user, is_online: false });
        let by_id = self.contactable(by_id.into_iter().collect(), caller).await?;
        let users = by_id.into_iter().chain(matches.into_iter().take(MAX_WITH_ONE_NAME));
        Ok(FoundUsers { users: users.map(|found| found.user).collect(), online_only })
    }

    /// Reads on in one index until it has enough users whom the caller may contact. None if the index cannot be read.
    async fn namesakes(&self, caller: &UserId, prefix: &str, index: Index) -> Result<Option<Vec<Match>>> {
        let (mut found, mut after) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            let Some(page) = self.entries(index, prefix, after.as_deref(), MAX_WITH_ONE_NAME).await? else {
                return Ok(after.map(|_| found));
            };
            after = page.get(MAX_WITH_ONE_NAME - 1).map(|(entry, _)| entry.clone());
            found.extend(self.contactable(self.confirm(page, Some(caller)).await?, caller).await?);
            if after.is_none() || found.len() >= MAX_WITH_ONE_NAME {
                break;
            }
        }
        Ok(Some(found))
    }

    /// For the backend, from which nobody hides.
    pub async fn starting_with(&self, prefix: &SearchText, with_offline: bool, paging: Paging) -> Result<UserPage> {
        let prefix = fold(prefix);
        let after = hex::decode(paging.after()).ok().and_then(|entry| String::from_utf8(entry).ok());
        let after = after.filter(|entry| entry.is_empty() || entry.starts_with(&prefix));
        let after = after.ok_or_else(|| Error::invalid_field("cursor", "cursor: is not a cursor of this search"))?;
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
        let stored = OptionFuture::from(with_offline.then(|| self.entries(Index::Database, prefix, after, count)));
        let (online, stored) = tokio::join!(self.entries(Index::Online, prefix, after, count), stored);
        let stored = stored.transpose()?.flatten();
        let online_only = stored.is_none();
        let mut candidates: BTreeMap<_, _> = online?.into_iter().flatten().collect();
        candidates.extend(stored.into_iter().flatten());
        Ok((candidates.into_iter().collect(), online_only))
    }

    /// None if there is no database, or it does not answer.
    async fn entries(
        &self,
        index: Index,
        prefix: &str,
        after: Option<&str>,
        count: usize,
    ) -> Result<Option<Vec<Candidate>>> {
        Ok(match index {
            Index::Online => {
                let entries = self.online_entries(prefix, after, count).await?;
                Some(entries.into_iter().map(|entry| (entry, None)).collect())
            }
            Index::Database => {
                let entries = self.presence.directory.entries(prefix, after, count).await;
                entries.map(|entries| entries.into_iter().map(|(entry, user)| (entry, Some(user))).collect())
            }
        })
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

    async fn contactable(&self, matches: Vec<Match>, caller: &UserId) -> Result<Vec<Match>> {
        let checks: Vec<_> = matches.iter().map(|found| self.is_contactable(&found.user.id, caller)).collect();
        let verdicts = try_join_all(checks).await?;
        Ok(matches.into_iter().zip(verdicts).filter_map(|(found, is_kept)| is_kept.then_some(found)).collect())
    }

    /// False if the user is banned, or accepts no whisper, invitation or friend request from the caller.
    async fn is_contactable(&self, user: &UserId, caller: &UserId) -> Result<bool> {
        let (shard, request) = (self.redis.shard(user), IsContactable { user, other: caller });
        let (accepts, sanctions) =
            tokio::try_join!(self.contact_checks.run(&shard, &request), self.sanctions.of_user(user))?;
        Ok(user == caller || accepts && sanctions.ban.is_none())
    }
}
