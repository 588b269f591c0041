//! Gives an account its guest's status, privacy, blocks, friends, requests and inbox.
//!
//! Somebody on the guest's lists may be a guest who is linking at the same time. Whichever of the two links reads the
//! other's row writes the relation between the two accounts.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{
    friendships::ListEntry,
    scripts::{FriendAction, FriendshipState, Inherited, List, UserScript},
    service::Social,
};
use crate::{
    database::values,
    personal_data::{Link, Progress, Transfer},
    protocol::{Empty, Result, UserId},
    redis::{IdempotencyKey, Script, script},
};

const BLOCKERS: &str = "SELECT user_id FROM relations WHERE kind = 'block' AND other_id = $1";
const USERS_AT_ONCE: usize = 32;

static READ_BELONGINGS: UserScript<Empty, Belongings> = script!("social/read_belongings");
static INHERIT_SETTINGS: UserScript<InheritSettings, Empty> = script!("social/inherit_settings");
static INHERIT_ITEMS: UserScript<InheritItems, Empty> = script!("social/inherit_items");
static EXTEND_BLOCK: Script<ExtendBlock, Empty> = script!("social/extend_block");

#[derive(Deserialize)]
struct Belongings {
    settings: BTreeMap<String, String>,
    #[serde(default)]
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    seq: u64,
    body: String,
}

#[derive(Serialize)]
struct InheritSettings<'a> {
    name: &'a str,
    settings: BTreeMap<String, String>,
    replaces: bool,
    blocks: &'a [ListEntry],
}

#[derive(Serialize)]
struct InheritItems {
    items: Vec<Item>,
    nonce: Option<IdempotencyKey>,
}

#[derive(Serialize)]
struct ExtendBlock<'a> {
    user: &'a UserId,
    guest: &'a UserId,
    account: &'a UserId,
    nonce: Option<IdempotencyKey>,
}

impl Transfer for Social {
    /// Blocks come first, so that no friendship is made across one.
    async fn transfer(&self, link: &Link) -> Result<()> {
        let account = &link.account.id;
        let Belongings { settings, items } = self.shards.run(&READ_BELONGINGS, &link.guest, Empty {}).await?;
        let blocks = self.with_accounts(self.friendships.list(&link.guest, List::Blocks).await?, link).await?;
        let request =
            InheritSettings { name: &link.account.name, settings, replaces: link.prefers_guest, blocks: &blocks };
        self.shards.run(&INHERIT_SETTINGS, account, request).await?;
        for_each(blocks, |blocked| async move { self.settle(account, &blocked.user).await }).await?;
        self.extend_blocks(link).await?;
        for state in [FriendshipState::Friends, FriendshipState::Outgoing, FriendshipState::Incoming] {
            self.inherit_list(link, state).await?;
        }
        if !items.is_empty() {
            self.shards.run(&INHERIT_ITEMS, account, InheritItems { items, nonce: link.nonce(&["inbox"]) }).await?;
        }
        Ok(())
    }
}

impl Progress for Social {
    /// A friend.
    type Item = UserId;

    async fn progress(&self, user: &UserId, link: &Link) -> Result<Vec<UserId>> {
        Ok(self.friendships.friend_ids(user).await?.into_iter().filter(|friend| is_third(friend, link)).collect())
    }

    async fn drop_progress(&self, user: &UserId, friends: &[UserId], link: &Link) -> Result<()> {
        let remove = |friend: UserId| async move {
            let nonce = link.nonce(&["drop friend", &friend]);
            self.friendships.change_as_backend(user, FriendAction::Remove, &friend, nonce.as_ref()).await
        };
        for_each(friends.to_vec(), remove).await
    }
}

impl Social {
    async fn extend_blocks(&self, link: &Link) -> Result<()> {
        let (guest, account) = (&link.guest, &link.account.id);
        let rows = self.context.database()?.fetch::<(String,)>(BLOCKERS, values![guest]).await?;
        let blockers = rows.iter().filter_map(|(id,)| Some(ListEntry { user: id.parse().ok()?, time: 0 })).collect();
        let extend = |ListEntry { user, .. }| async move {
            let request = ExtendBlock { user: &user, guest, account, nonce: link.nonce(&["blocked by", &user]) };
            EXTEND_BLOCK.run(&self.shards.redis, &self.shards.redis.shard(&user), &request).await?;
            self.settle(account, &user).await
        };
        for_each(self.with_accounts(blockers, link).await?, extend).await
    }

    async fn inherit_list(&self, link: &Link, state: FriendshipState) -> Result<()> {
        let (account, rules) = (&link.account.id, &self.shards.rules);
        let (list, most) = match state {
            // At most one of the two had friends, and none of the guest's may be left out.
            FriendshipState::Friends => (List::Friends, usize::MAX),
            FriendshipState::Outgoing => (List::Outgoing, rules.max_requests),
            FriendshipState::Incoming => (List::Incoming, rules.max_requests),
        };
        let mut entries = self.friendships.list(&link.guest, list).await?;
        let accounts = self.links.accounts_of(&Vec::from_iter(entries.iter().map(|entry| &entry.user))).await?;
        for entry in &mut entries {
            entry.user = accounts.get(&entry.user).unwrap_or(&entry.user).clone();
        }
        let own = BTreeSet::from_iter(self.friendships.ids(account, list).await?);
        entries.retain(|entry| is_third(&entry.user, link) && !own.contains(&entry.user));
        entries.truncate(most.saturating_sub(own.len()));
        let inherit = |ListEntry { user, time }| async move {
            let nonce = link.nonce(&[list.into(), &user]);
            self.friendships.inherit(account, &user, Inherited { state, time }, nonce.as_ref()).await
        };
        for_each(entries, inherit).await
    }

    /// Adds the account of each listed guest who has one, and leaves out the link's own two users.
    async fn with_accounts(&self, mut entries: Vec<ListEntry>, link: &Link) -> Result<Vec<ListEntry>> {
        let accounts = self.links.accounts_of(&Vec::from_iter(entries.iter().map(|entry| &entry.user))).await?;
        let of_account = |entry: &ListEntry| Some(ListEntry { user: accounts.get(&entry.user)?.clone(), ..*entry });
        entries.extend(Vec::from_iter(entries.iter().filter_map(of_account)));
        entries.retain(|entry| is_third(&entry.user, link));
        Ok(entries)
    }

    /// Ends any friendship or request between two users of whom one blocks the other.
    async fn settle(&self, user: &UserId, other: &UserId) -> Result<()> {
        self.friendships.change_as_backend(user, FriendAction::Settle, other, None).await
    }
}

fn is_third(user: &UserId, link: &Link) -> bool {
    *user != link.guest && *user != link.account.id
}

async fn for_each<T, Change: Future<Output = Result<()>>>(items: Vec<T>, change: impl Fn(T) -> Change) -> Result<()> {
    stream::iter(items).map(change).buffer_unordered(USERS_AT_ONCE).try_collect().await
}
