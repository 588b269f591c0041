//! Mutes and bans. `lua/sanctions/lib/restrictions.lua` has their layout in Redis.

mod address;
mod jobs;
mod personal_data;
mod scripts;
mod tables;
mod transfer;
mod types;

use std::sync::Arc;

pub use address::{AddressBans, address_digest};
use futures::future::try_join_all;
pub use jobs::{BanChanged, LiftSanction, UnseatBanned};
pub use tables::tables;
pub use types::{ActiveSanctions, BanReading, Sanction, SanctionKind, SanctionPage, Terms};

use self::{
    address::{AddressBan, AddressIndex},
    scripts::{IMPOSE, Impose, Index, LIFT, LIST, Lift, List, NewSanction, OF_USER, READ_BAN, StoredSanctions, Target},
};
use crate::{
    context::Context,
    jobs::{Job, JobHandlers},
    personal_data::{Erase, Export, Link, Transfer},
    protocol::{Code, Empty, ErrorReason, Paging, Result, UserId},
    redis::{AsJson, Batcher, IdempotencyKey, Redis},
};

/// A join that began before a ban may still succeed. By this long after the ban, it has been committed or refused.
const UNSEAT_DELAY_MS: u64 = 3500;

pub struct Sanctions {
    redis: Arc<Redis>,
    reads: Batcher<UserId, StoredSanctions>,
    ban_reads: Batcher<UserId, (bool, u64)>,
    addresses: AddressIndex,
}

impl Sanctions {
    pub fn new(Context { redis, .. }: &Context) -> Self {
        Self {
            redis: redis.clone(),
            reads: Batcher::new(redis, &OF_USER),
            ban_reads: Batcher::new(redis, &READ_BAN),
            addresses: AddressIndex::new(redis),
        }
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers) {
        handlers.user_job(self.clone(), |sanctions, LiftSanction(user, field), _| async move {
            // The sanction may have been extended since the job was claimed.
            sanctions.remove(Lift { target: target(&user, field), only_if_over: true, nonce: &None }).await
        });
    }

    /// Mutes or bans the user. It replaces any earlier sanction of the same kind.
    pub async fn impose(
        &self,
        user: &UserId,
        kind: SanctionKind<'_>,
        terms: Terms<'_>,
        nonce: &Option<IdempotencyKey>,
    ) -> Result<Empty> {
        let Terms { by, reason, duration_ms, address: covers_address, keep_longer } = terms;
        let mut sanction = NewSanction { channel: None, by, reason, address: None, guest_since: None };
        if covers_address {
            let (address, guest_since) = self.address_of(user).await?;
            // The index has no effect without the ban, so a crash between the two writes does no harm.
            self.addresses.add(&address, user).await?;
            (sanction.address, sanction.guest_since) = (Some(address), guest_since);
        }
        let mut unseat_job = None;
        match kind {
            SanctionKind::Mute(channel) => sanction.channel = channel,
            SanctionKind::Ban => unseat_job = Some(UnseatBanned(user.clone()).id()),
        }
        let (target, unseat_delay_ms) = (target(user, kind.field()), UNSEAT_DELAY_MS);
        let request = Impose { target, sanction, duration_ms, keep_longer, unseat_job, unseat_delay_ms, nonce };
        IMPOSE.run(&self.redis, &self.redis.shard(user), &request).await
    }

    pub async fn lift(&self, user: &UserId, kind: SanctionKind<'_>, nonce: &Option<IdempotencyKey>) -> Result<Empty> {
        self.remove(Lift { target: target(user, kind.field()), only_if_over: false, nonce }).await.map(|()| Empty {})
    }

    /// For a guest who can never return. A ban that covers their address stays.
    pub async fn lift_all(&self, guest: &UserId) -> Result<()> {
        let ActiveSanctions { ban, mutes } = self.of_user(guest).await?;
        let ban = ban.filter(|ban| ban.address.is_none()).map(|_| SanctionKind::Ban);
        let kinds = mutes.iter().map(|mute| SanctionKind::Mute(mute.channel.as_ref())).chain(ban);
        try_join_all(kinds.map(|kind| self.lift(guest, kind, &None)).collect::<Vec<_>>()).await.map(drop)
    }

    pub async fn mutes(&self, paging: Paging) -> Result<SanctionPage> {
        self.list(Index::Mutes, paging).await
    }

    pub async fn bans(&self, paging: Paging) -> Result<SanctionPage> {
        self.list(Index::Bans, paging).await
    }

    pub async fn of_user(&self, user: &UserId) -> Result<ActiveSanctions> {
        let StoredSanctions { ban, mutes, .. } = self.read(user).await?;
        Ok(ActiveSanctions {
            ban: ban.map(|AsJson(ban)| ban),
            mutes: mutes.into_iter().map(|AsJson(mute)| mute).collect(),
        })
    }

    pub async fn read_ban(&self, user: &UserId) -> Result<BanReading> {
        let (is_banned, read_at) = self.ban_reads.run(&self.redis.shard(user), user).await?;
        Ok(BanReading { is_banned, read_at })
    }

    /// Adds the job [`BanChanged`] for every ban in force.
    pub async fn announce_bans(&self) -> Result<()> {
        let mut cursor = None;
        loop {
            let SanctionPage { sanctions, next } = self.bans(Paging { cursor, limit: None }).await?;
            try_join_all(Vec::from_iter(sanctions.into_iter().map(|ban| BanChanged(ban.user.id).add(&self.redis))))
                .await?;
            cursor = next;
            if cursor.is_none() {
                return Ok(());
            }
        }
    }

    /// The bans in force that cover an address, which is given as its [`address_digest`].
    pub async fn address_bans(&self, address: &str) -> Result<AddressBans> {
        let guests = self.addresses.guests(address).await?;
        let found = try_join_all(guests.iter().map(|guest| self.of_user(guest)).collect::<Vec<_>>()).await?;
        let bans = found.into_iter().filter_map(|sanctions| sanctions.ban);
        let bans = bans.filter(|ban| ban.address.as_deref() == Some(address));
        Ok(AddressBans::new(bans.map(|ban| AddressBan { guest_since: ban.guest_since, until: ban.until }).collect()))
    }

    /// The digest of a guest's address, and when the guest was made. An earlier ban has both if the record has expired.
    async fn address_of(&self, user: &UserId) -> Result<(String, Option<u64>)> {
        if !user.is_guest() {
            return Err(Code::BadRequest
                .because("address: only a guest's ban can cover one")
                .reason(ErrorReason::NoAddress));
        }
        let StoredSanctions { address, guest_since, ban, .. } = self.read(user).await?;
        let ban = ban.map(|AsJson(ban)| ban);
        let guest_since = guest_since.or(ban.as_ref().and_then(|ban| ban.guest_since));
        let address = address.or(ban.and_then(|ban| ban.address)).ok_or_else(|| {
            Code::NotFound.because("user: this guest's address is not known").reason(ErrorReason::NoAddress)
        })?;
        Ok((address, guest_since))
    }

    async fn read(&self, user: &UserId) -> Result<StoredSanctions> {
        self.reads.run(&self.redis.shard(user), user).await
    }

    async fn remove(&self, request: Lift<'_>) -> Result<()> {
        let user = request.target.user;
        match LIFT.run(&self.redis, &self.redis.shard(user), &request).await?.address {
            Some(address) => self.addresses.remove(&address, user).await,
            None => Ok(()),
        }
    }

    async fn list(&self, index: Index, paging: Paging) -> Result<SanctionPage> {
        let (HexCursor(after), count) = (paging.parsed()?.unwrap_or_default(), paging.size() + 1);
        let request = List { index, after: &after, count };
        let read = async |shard| LIST.run(&self.redis, &shard, &request).await;
        let mut entries = Vec::from_iter(try_join_all(self.redis.shards().map(read)).await?.into_iter().flatten());
        entries.sort_by(|a, b| a.member.cmp(&b.member));
        let entries = entries.into_iter().take(count);
        let entries = entries.map(|entry| (entry.member, entry.sanction.map(|AsJson(sanction)| sanction))).collect();
        let (page, next) = paging.cut(entries, |(member, _)| hex::encode(member));
        Ok(SanctionPage { sanctions: page.into_iter().filter_map(|(_, sanction)| sanction).collect(), next })
    }
}

impl Export for Sanctions {
    type Data = ActiveSanctions;

    async fn export(&self, user: &UserId) -> Result<ActiveSanctions> {
        self.of_user(user).await.map(ActiveSanctions::without_callers)
    }
}

impl Erase for Sanctions {
    /// The sanctions stay in force, or erasure would be a way out of a ban. Only names and reasons go.
    async fn erase(&self, user: &UserId) -> Result<()> {
        personal_data::erase(&self.redis, user).await
    }
}

impl Transfer for Sanctions {
    async fn transfer(&self, link: &Link) -> Result<()> {
        transfer::transfer(&self.redis, link).await
    }
}

fn target(user: &UserId, field: String) -> Target<'_> {
    Target { user, expiry_job: LiftSanction(user.clone(), field.clone()).id(), field }
}

/// A member of an index. It contains a line break, so clients get it in hex.
#[derive(Default)]
struct HexCursor(Vec<u8>);

impl std::str::FromStr for HexCursor {
    type Err = hex::FromHexError;

    fn from_str(cursor: &str) -> Result<Self, Self::Err> {
        hex::decode(cursor).map(Self)
    }
}
