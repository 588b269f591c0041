//! Logging in by token, as a guest or by session; revocation; and the groups that the backend grants.
//! `lua/accounts/lib/keys.lua` has the layout in Redis.

mod jobs;
mod links;
mod login;
mod scripts;
mod session_secret;
mod tables;
mod types;
mod worker;

use std::{collections::BTreeSet, net::IpAddr, sync::Arc, time::Duration};

pub use jobs::{ApplyRename, ReviewGuest};
pub use links::{LINKS, LinkSide, LinkStage, Links, StoredLink, moving};
pub use login::Login;
pub use session_secret::SessionSecret;
pub use tables::{USERS, recorded_last_seen, tables};
pub use types::{Hello, Refresh, Refreshed};

use self::{
    login::Logins,
    scripts::{
        ERASE, GRANT, GROUPS, GuestTtl, MARK_OWNER, NAME_ACCOUNT, NameAccount, RETIRE_GUEST, REVIEW_GUEST, REVOKE,
        Revoke, SetGroup, StoredGroups,
    },
};
use crate::{
    auth::{Identity, Rejection, Verifier},
    clock,
    config::Config,
    context::Context,
    features::{filter::WordFilter, sanctions::Sanctions},
    personal_data::{Erase, Export, Link, Transfer},
    protocol::{Code, Empty, ErrorReason, GroupName, Result, User, UserId},
    redis::{AsJson, IdempotencyKey, Redis},
    runtime::Importance,
    session::{Session, is_in_group},
};

pub struct Accounts {
    pub links: Links,
    config: Arc<Config>,
    redis: Arc<Redis>,
    verifier: Arc<Verifier>,
    filter: Arc<WordFilter>,
    logins: Logins,
}

impl Accounts {
    pub fn start(context: &Context, sanctions: &Arc<Sanctions>, filter: &Arc<WordFilter>) -> anyhow::Result<Self> {
        let Context { config, redis, supervisor, .. } = context;
        let verifier = Arc::new(Verifier::new(&config.auth)?);
        if verifier.has_keys_to_fetch() {
            supervisor.spawn_worker("jwks_refresh", Importance::Essential, verifier.clone(), Verifier::keep_keys_fresh);
        }
        if config.auth.guests {
            let ttl_ms = config.auth.guest_ttl_ms;
            let adopt = move |redis| worker::adopt_old_guests(redis, ttl_ms);
            supervisor.spawn_worker("guest_adoption", Importance::Ordinary, redis.clone(), adopt);
        }
        Ok(Self {
            config: config.clone(),
            redis: redis.clone(),
            verifier,
            filter: filter.clone(),
            links: Links::new(context),
            logins: Logins::new(context, sanctions, filter),
        })
    }

    /// `admit` may refuse the user before a new session is stored, which could push out a session that is in use.
    pub async fn log_in(
        &self,
        hello: Hello,
        address: IpAddr,
        admit: impl FnOnce(&UserId) -> Result<()>,
    ) -> Result<Login, Rejection> {
        // Nobody is served by settings that a live change has replaced.
        self.filter.loaded().await;
        match (hello.token, hello.guest, hello.session) {
            (Some(token), None, None) => {
                let identity = self.verifier.verify(&token).await?;
                admit(&identity.user.id)?;
                self.logins.save(identity, SessionSecret::random()).await
            }
            (None, Some(name), None) => self.logins.new_guest(&name, address).await,
            (None, None, Some(session)) => self.logins.resume(&session, address).await,
            _ => Err(Rejection::invalid("hello takes exactly one of token, guest and session")),
        }
    }

    /// Gives an open connection a newer token. A refusal leaves the connection as it was.
    pub async fn refresh(&self, session: &Session, secret: SessionSecret, request: Refresh) -> Result<Refreshed> {
        let identity = self.identify(&request.token).await?;
        if identity.user.id != session.user.id {
            return Err(Code::Unauthorized
                .because("token: is for another user")
                .reason(ErrorReason::InvalidCredentials));
        }
        let login = self.logins.save(identity, secret).await.map_err(|rejection| rejection.error)?;
        session.user.set_name(&login.identity.user.name);
        session.set_claims(login.identity.claims);
        Ok(Refreshed { expires: login.expires })
    }

    async fn identify(&self, token: &str) -> Result<Identity> {
        self.verifier.verify(token).await.map_err(|rejection| rejection.error)
    }

    /// Refuses a token that could not log in. Gives its user, under the guest's name if they have none.
    pub async fn check_link_token(&self, token: &str, guest_name: &str) -> Result<User> {
        self.logins.check(self.identify(token).await?, guest_name).await.map_err(|rejection| rejection.error)
    }

    /// Ends the session of a guest who has linked an account, and closes their sockets on every node.
    pub async fn retire_guest(&self, guest: &UserId) -> Result<()> {
        RETIRE_GUEST.run(&self.redis, &self.redis.shard(guest), guest).await
    }

    /// Closes the user's sockets on every node, and refuses their sessions and the tokens issued so far.
    /// Returns the time of the revocation.
    pub async fn revoke(&self, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<u64> {
        let request = Revoke { user, ttl_ms: self.config.auth.revocation_ttl_ms, nonce };
        let revoked = REVOKE.run(&self.redis, &self.redis.shard(user), &request).await?.revoked;
        // `iat` counts whole seconds, so a token issued later in this second would be refused too. Wait for the next.
        let next_second = (revoked / 1000 + 1) * 1000;
        tokio::time::sleep(Duration::from_millis(next_second.saturating_sub(clock::unix_ms()).min(1000))).await;
        Ok(revoked)
    }

    /// Adds the user to a group or removes them, whatever their earlier tokens say.
    pub async fn set_group(
        &self,
        user: &UserId,
        group: &GroupName,
        member: bool,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        let request = SetGroup { user, group, member, ttl_ms: self.config.auth.revocation_ttl_ms, nonce };
        GRANT.run(&self.redis, &self.redis.shard(user), &request).await
    }

    /// Runs a [`ReviewGuest`] job, and says in how many milliseconds to run it again.
    /// None if the guest has expired, and the caller is to drop all their data.
    pub async fn review_guest(&self, guest: &UserId) -> Result<Option<u64>> {
        let request = GuestTtl { guest, ttl_ms: self.config.auth.guest_ttl_ms };
        REVIEW_GUEST.run(&self.redis, &self.redis.shard(guest), &request).await
    }
}

impl Export for Accounts {
    type Data = Vec<String>;

    /// The user's groups: those of their latest token, with what the backend has changed since.
    async fn export(&self, user: &UserId) -> Result<Vec<String>> {
        let StoredGroups { grants, identities } = GROUPS.run(&self.redis, &self.redis.shard(user), user).await?;
        let claims = identities.into_iter().map(|AsJson(identity)| identity.claims);
        let claims = claims.max_by_key(|claims| claims.issued_ms).unwrap_or_default();
        let grants: Vec<_> = grants.into_iter().map(|AsJson(grant)| grant).collect();
        let named: BTreeSet<_> = claims.groups.iter().chain(grants.iter().map(|grant| &grant.group)).collect();
        Ok(named.into_iter().filter(|group| is_in_group(&claims, &grants, group)).cloned().collect())
    }
}

impl Erase for Accounts {
    /// Deletes the groups that the backend has granted. [`Accounts::revoke`] deletes the sessions.
    async fn erase(&self, user: &UserId) -> Result<()> {
        ERASE.run(&self.redis, &self.redis.shard(user), user).await
    }
}

impl Transfer for Accounts {
    /// The name, and the groups that the backend has granted, as far as the account has room for them.
    async fn transfer(&self, link: &Link) -> Result<()> {
        let User { id: user, name } = &link.account;
        let request = NameAccount { user, name, stand_in: &User::new(user.clone(), "").name };
        NAME_ACCOUNT.run(&self.redis, &self.redis.shard(user), &request).await?;
        for group in self.export(&link.guest).await? {
            let (nonce, Ok(group)) = (link.nonce(&["group", &group]), group.parse()) else { continue };
            match self.set_group(&link.account.id, &group, true, nonce).await {
                Err(error) if error.code != Code::Conflict => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Call this before storing a user's data outside their shard. A guest is then kept for the whole of
/// `auth.guest_ttl_ms`, and has a [`ReviewGuest`] job that drops the data when they expire.
pub async fn mark_guest_as_owner(redis: &Redis, user: &UserId) -> Result<()> {
    if user.is_guest() { MARK_OWNER.run(redis, &redis.shard(user), user).await } else { Ok(()) }
}
