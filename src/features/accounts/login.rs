//! Makes guests, and stores and resumes sessions. Each step refuses a user who is revoked or banned.

use std::{net::IpAddr, sync::Arc};

use futures::future::OptionFuture;

use super::{
    scripts::{CHECK, Check, NewSession, RESUME, Resume, Resumed, SAVE, SAVE_GUEST, Save, SaveGuest, Saved},
    session_secret::SessionSecret,
};
use crate::{
    auth::{Claims, Identity, Rejection},
    clock,
    config::{Config, DAY_MS, LiveGame},
    context::Context,
    features::{
        filter::WordFilter,
        sanctions::{AddressBans, Sanctions, address_digest},
    },
    protocol::{Close, Code, Error, ErrorReason, OwnSanction, User, UserId},
    redis::{AsJson, Batcher, Quota, Quotas, Redis},
};

/// Bounds the sessions of tokens that practically never expire.
const LONGEST_SESSION_MS: u64 = 30 * DAY_MS;

/// A successful login.
pub struct Login {
    pub identity: Identity,
    pub secret: SessionSecret,
    /// When the token expires, or when a guest would if they left now.
    pub expires: u64,
    /// When the user was last revoked, or 0.
    pub revoked: u64,
}

pub struct Logins {
    config: Arc<Config>,
    game: LiveGame,
    redis: Arc<Redis>,
    quotas: Quotas,
    sanctions: Arc<Sanctions>,
    filter: Arc<WordFilter>,
    saves: Batcher<Save<'static>, Saved>,
    guest_saves: Batcher<SaveGuest<'static>, u64>,
    resumes: Batcher<Resume<'static>, Option<Resumed>>,
}

impl Logins {
    pub fn new(context: &Context, sanctions: &Arc<Sanctions>, filter: &Arc<WordFilter>) -> Self {
        let Context { config, game, redis, quotas, .. } = context.clone();
        Self {
            saves: Batcher::new(&redis, &SAVE),
            guest_saves: Batcher::new(&redis, &SAVE_GUEST),
            resumes: Batcher::new(&redis, &RESUME),
            config,
            game,
            redis,
            quotas,
            sanctions: sanctions.clone(),
            filter: filter.clone(),
        }
    }

    pub async fn new_guest(&self, name: &str, address: IpAddr) -> Result<Login, Rejection> {
        if !self.config.auth.guests {
            return Err(Code::Unauthorized
                .because("guest: this server takes no guests")
                .reason(ErrorReason::NoGuests)
                .into());
        }
        let quota = Quota {
            name: "guests",
            limit: self.config.limits.guests_per_minute,
            window_ms: 60_000,
            reason: ErrorReason::TooManyGuests,
            exceeded: "too many new guests from this address",
        };
        let (digest, refusals) = (address_digest(address), self.redis.partitions.refusals());
        let (taken, bans) = tokio::join!(self.quotas.take(&quota, &address), self.sanctions.address_bans(&digest));
        taken?;
        if let Some(ban) = bans?.against_new_guest() {
            self.quotas.refund(&quota, &address).await;
            return Err(self.banned(ErrorReason::AddressBanned, ban));
        }
        let mut identity =
            Identity { user: User::new(UserId::new_guest(), name), claims: Claims::default(), is_nameless: false };
        self.filter.mask_name(&mut identity.user);
        let secret = SessionSecret::random();
        let secret_digest = secret.digest();
        let session = new_session(&identity, &secret_digest);
        let request = SaveGuest { session, address: &digest, ttl_ms: self.config.auth.guest_ttl_ms };
        let expires = self.guest_saves.run(&self.redis.shard(&identity.user.id), &request).await?;
        if let Some(ban) = self.bans_after_loss(&digest, refusals).await?.and_then(AddressBans::against_new_guest) {
            return Err(self.banned(ErrorReason::AddressBanned, ban));
        }
        Ok(Login { identity, secret, expires, revoked: 0 })
    }

    /// Stores a token's new session, or replaces the identity of an existing session.
    pub async fn save(&self, mut identity: Identity, secret: SessionSecret) -> Result<Login, Rejection> {
        self.filter.mask_name(&mut identity.user);
        let (Claims { issued_ms, expires_ms, .. }, digest) = (&identity.claims, secret.digest());
        let request = Save {
            session: new_session(&identity, &digest),
            issued_ms: *issued_ms,
            expires_ms: *expires_ms,
            keep_ms: LONGEST_SESSION_MS,
            is_nameless: identity.is_nameless,
            has_boards: !self.game.get().boards.is_empty(),
        };
        match self.saves.run(&self.redis.shard(&identity.user.id), &request).await? {
            Saved { ban: Some(AsJson(ban)), .. } => Err(self.banned(ErrorReason::Banned, ban)),
            Saved { name: None, .. } => Err(revoked(&identity.claims)),
            Saved { name: Some(name), revoked, .. } => {
                identity.user.name = name.into();
                Ok(Login { expires: identity.claims.expires_ms.unwrap_or_default(), identity, secret, revoked })
            }
        }
    }

    /// Refuses a token as [`Self::save`] would, and stores nothing. `spare_name` is for a user who would have none.
    pub async fn check(
        &self,
        Identity { mut user, claims, is_nameless }: Identity,
        spare_name: &str,
    ) -> Result<User, Rejection> {
        let request = Check { user: &user.id, issued_ms: claims.issued_ms };
        let stored = match CHECK.run(&self.redis, &self.redis.shard(&user.id), &request).await? {
            Saved { ban: Some(AsJson(ban)), .. } => return Err(self.banned(ErrorReason::Banned, ban)),
            Saved { name, .. } => name.ok_or_else(|| revoked(&claims))?,
        };
        if is_nameless {
            let has_name = !stored.is_empty() && *stored != *user.name;
            user = User::new(user.id, if has_name { &stored } else { spare_name });
        }
        self.filter.mask_name(&mut user);
        Ok(user)
    }

    pub async fn resume(&self, token: &str, address: IpAddr) -> Result<Login, Rejection> {
        let unknown = || Rejection::expired("session: is unknown or has expired");
        let (secret, user) = SessionSecret::parse(token).ok_or_else(unknown)?;
        let (address, guest_ttl_ms) =
            user.is_guest().then(|| (address_digest(address), self.config.auth.guest_ttl_ms)).unzip();
        let request = Resume {
            user: &user,
            digest: &secret.digest(),
            address: address.as_deref(),
            guest_ttl_ms,
            new_name: None,
            has_boards: !self.game.get().boards.is_empty(),
        };
        let (shard, refusals) = (self.redis.shard(&user), self.redis.partitions.refusals());
        let bans = OptionFuture::from(address.as_deref().map(|address| self.sanctions.address_bans(address)));
        let (found, bans) = tokio::join!(self.resumes.run(&shard, &request), bans);
        let (found, mut bans) = (found?, bans.transpose()?);
        if let Some(address) = &address {
            bans = self.bans_after_loss(address, refusals).await?.or(bans);
        }

        let found = found.filter(|found| self.may_resume(&found.identity.0.claims)).ok_or_else(unknown)?;
        let Resumed { identity: AsJson(mut identity), name, revoked, ban, guest_since, guest_expires } = found;
        if let Some(AsJson(ban)) = ban {
            return Err(self.banned(ErrorReason::Banned, ban));
        } else if let Some(ban) = bans.and_then(|bans| bans.against_guest_made_at(guest_since)) {
            return Err(self.banned(ErrorReason::AddressBanned, ban));
        }
        let name = name.map_or(identity.user.name, Arc::from);
        identity.user = User::new(user.clone(), &name);
        self.filter.mask_name(&mut identity.user);
        // The rules for names may have changed since this one was stored. Connections take their name from the user's
        // record, so the record needs the corrected name too.
        if identity.user.name != name {
            self.resumes.run(&shard, &Resume { new_name: Some(AsJson(&identity.user.name)), ..request }).await?;
        }
        Ok(Login { expires: identity.claims.expires_ms.unwrap_or(guest_expires), identity, secret, revoked })
    }

    /// If a call has had to wait for a load since `refusals`, the address's bans may have been read from an empty Redis.
    async fn bans_after_loss(&self, address: &str, refusals: u64) -> Result<Option<AddressBans>, Error> {
        let had_loss = self.redis.partitions.refusals() != refusals;
        OptionFuture::from(had_loss.then(|| Box::pin(self.sanctions.address_bans(address)))).await.transpose()
    }

    /// Only a guest's claims have no expiry.
    fn may_resume(&self, claims: &Claims) -> bool {
        claims.expires_ms.map_or(self.config.auth.guests, |expires| expires > clock::unix_ms())
    }

    fn banned(&self, reason: ErrorReason, ban: OwnSanction) -> Rejection {
        let error = Code::Unauthorized.because("you are banned").reason(reason).sanction(ban, self.redis.now_ms());
        Rejection { error, close: Close::Revoked }
    }
}

fn new_session<'a>(identity: &'a Identity, digest: &'a str) -> NewSession<'a> {
    NewSession { user: &identity.user.id, digest, identity: AsJson(identity), name: &identity.user.name }
}

fn revoked(claims: &Claims) -> Rejection {
    let cause = match claims.issued_ms {
        Some(_) => "token: has been revoked",
        None => "token: this user's earlier tokens were revoked, and this one has no iat to show its age",
    };
    Rejection { error: Code::Unauthorized.because(cause).reason(ErrorReason::Revoked), close: Close::Revoked }
}
