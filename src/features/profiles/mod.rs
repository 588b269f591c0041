//! Profiles that the studio keeps, such as avatars and titles. lobbyd fetches them from `profiles.url` and caches them
//! in Redis and on each node. `lua/profiles/read.lua` has the layout in Redis.

mod fetch;
mod local_cache;
mod read_through;
mod scripts;
mod types;

use futures::future::try_join_all;
pub use types::{StudioProfile, StudioProfiles};

use self::read_through::ReadThrough;
use crate::{
    context::Context,
    personal_data::{Erase, Export},
    protocol::{Code, Empty, ErrorReason, Lookup, Result, UserId},
    redis::IdempotencyKey,
    webhooks::Receiver,
};

pub struct Profiles {
    /// None without `profiles.url`.
    cache: Option<ReadThrough>,
}

impl Profiles {
    pub fn new(context: &Context) -> anyhow::Result<Self> {
        Ok(Self { cache: Receiver::of_profiles(&context.config)?.map(|studio| ReadThrough::new(context, studio)) })
    }

    /// The profiles of several users. Those that must be fetched count against the quota of `asker`.
    pub async fn get(&self, asker: &UserId, lookup: Lookup) -> Result<StudioProfiles> {
        let cache = self.cache()?;
        let find = async |user: UserId| cache.find(&user, Some(asker)).await.map(|found| (user, found));
        let mut reply = StudioProfiles::default();
        for (user, found) in try_join_all(lookup.users()?.into_iter().map(find)).await? {
            match found {
                Some(answer) => reply.profiles.extend(answer.map(|profile| (user.to_string(), profile))),
                None => reply.unavailable.push(user),
            }
        }
        Lookup::if_it_fits(reply, "profiles")
    }

    /// One user's profile, for the backend, which is told why a fetch failed.
    pub async fn profile(&self, user: &UserId) -> Result<StudioProfile> {
        let cache = self.cache()?;
        let Some(answer) = cache.find(user, None).await? else {
            let cause = cache.read(user).await?.failure.unwrap_or_else(|| "no answer in time".into());
            return Err(Code::Unavailable.because(format!("profiles.url failed: {cause}")));
        };
        answer.ok_or_else(|| {
            Code::NotFound.because("id: the studio has no profile of this user").reason(ErrorReason::NoSuchProfile)
        })
    }

    /// Drops the cached profile, in Redis and on every node.
    pub async fn invalidate(&self, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.cache()?.invalidate(user, nonce).await
    }

    fn cache(&self) -> Result<&ReadThrough> {
        let off = || Code::NotFound.because("profiles are off: set profiles.url").reason(ErrorReason::FeatureOff);
        self.cache.as_ref().ok_or_else(off)
    }
}

impl Export for Profiles {
    type Data = Option<StudioProfile>;

    /// Only what is cached. The studio exports its own data.
    async fn export(&self, user: &UserId) -> Result<Self::Data> {
        let Some(cache) = &self.cache else { return Ok(None) };
        Ok(cache.read(user).await?.answer.flatten())
    }
}

impl Erase for Profiles {
    async fn erase(&self, user: &UserId) -> Result<()> {
        let Some(cache) = &self.cache else { return Ok(()) };
        cache.invalidate(user, None).await.map(drop)
    }
}
