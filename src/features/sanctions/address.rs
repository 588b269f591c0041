//! Bans that cover an address. Without them, a banned guest could simply log in as a new guest.

use std::{net::IpAddr, sync::Arc};

use super::scripts::{ADDRESS, AddressAction, AtAddress, address_prefix};
use crate::{
    protocol::{OwnSanction, Result, UserId},
    redis::{Batcher, Redis, digest},
};

/// A player may make several guests in advance, to switch to after a ban. Guests made this close in time are a batch.
const BATCH_MS: u64 = 10 * 60_000;

/// An address as Redis holds it.
pub fn address_digest(address: IpAddr) -> String {
    digest(&["address", &address.to_string()])
}

/// For each address, the guests whose bans may cover it. Each guest's own ban says whether it does.
pub struct AddressIndex {
    redis: Arc<Redis>,
    calls: Batcher<AtAddress<'static>, Vec<UserId>>,
}

impl AddressIndex {
    pub fn new(redis: &Arc<Redis>) -> Self {
        Self { redis: redis.clone(), calls: Batcher::new(redis, &ADDRESS) }
    }

    pub async fn guests(&self, address: &str) -> Result<Vec<UserId>> {
        self.redis.wait_for_loads().await?;
        self.run(address, AddressAction::Read, None).await
    }

    pub async fn add(&self, address: &str, guest: &UserId) -> Result<()> {
        self.run(address, AddressAction::Add, Some(guest)).await.map(drop)
    }

    pub async fn remove(&self, address: &str, guest: &UserId) -> Result<()> {
        self.run(address, AddressAction::Remove, Some(guest)).await.map(drop)
    }

    async fn run(&self, address: &str, action: AddressAction, guest: Option<&UserId>) -> Result<Vec<UserId>> {
        self.calls.run(&address_prefix(&self.redis, address), &AtAddress { action, guest }).await
    }
}

/// The bans that cover one address, in the order in which they end.
pub struct AddressBans(Vec<AddressBan>);

pub struct AddressBan {
    /// When the banned guest was made, if that is known.
    pub guest_since: Option<u64>,
    pub until: Option<u64>,
}

impl AddressBans {
    pub(super) fn new(mut bans: Vec<AddressBan>) -> Self {
        bans.sort_by_key(|ban| ban.until.unwrap_or(u64::MAX));
        Self(bans)
    }

    /// Any ban refuses a new guest. None if the guest may log in.
    pub fn against_new_guest(self) -> Option<OwnSanction> {
        self.refusal(|_| true)
    }

    /// Thousands may share an address, so an existing guest is refused only if two of their batch have been banned.
    pub fn against_guest_made_at(self, since: u64) -> Option<OwnSanction> {
        self.refusal(|bans| has_two_from_batch(bans, since))
    }

    /// Says when enough bans will have ended. The caller may be a stranger, so the moderator's reason is left out.
    fn refusal(self, refuses: impl Fn(&[AddressBan]) -> bool) -> Option<OwnSanction> {
        let last_to_wait_for = (0..self.0.len()).take_while(|&ended| refuses(&self.0[ended..])).last()?;
        Some(OwnSanction { until: self.0[last_to_wait_for].until, ..OwnSanction::default() })
    }
}

fn has_two_from_batch(bans: &[AddressBan], since: u64) -> bool {
    let banned = || bans.iter().filter_map(|ban| ban.guest_since);
    let batch_of = |made: u64| banned().filter(move |banned| banned.abs_diff(made) <= BATCH_MS);
    batch_of(since).any(|banned| batch_of(banned).count() >= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_two_bans_from_one_batch_refuse_the_rest_of_it() {
        let minute = |n: u64| 1_800_000_000_000 + n * 60_000;
        let refused = |banned: &[u64], made| {
            let ban = |n: &u64| AddressBan { guest_since: Some(minute(*n)), until: None };
            AddressBans::new(banned.iter().map(ban).collect()).against_guest_made_at(minute(made)).is_some()
        };
        assert!(!refused(&[100], 101));
        assert!(!refused(&[100, 115], 107), "two bans that have nothing to do with each other");
        assert!(refused(&[100, 105], 91) && refused(&[100, 105], 114));
        assert!(!refused(&[100, 105], 89) && !refused(&[100, 105], 116));
    }

    #[test]
    fn a_refusal_lasts_until_too_few_bans_are_left() {
        let ban = |until| AddressBan { guest_since: Some(1), until: Some(until) };
        let bans = || AddressBans::new(vec![ban(30), ban(10), ban(20)]);
        assert_eq!(bans().against_new_guest().unwrap().until, Some(30));
        assert_eq!(bans().against_guest_made_at(1).unwrap().until, Some(20));
    }
}
