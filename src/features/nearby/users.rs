//! Players' own locations, and the search for other players.

use futures::future::try_join_all;

use super::{
    entry::Entry,
    scripts::{CLEAR, CheckUser, CheckedUser, Replaced, SET, SetLocation},
    search::{Checked, Records},
    service::{Nearby, Service, within_one_message},
    types::{Circle, NearbyUser, NearbyUsers, NewLocation, Origin},
};
use crate::{
    protocol::{Empty, Error, Result, User, UserId},
    session::Session,
};

impl Nearby {
    /// It keeps no nonce. A client repeats the request after a reconnect, which may have ended the location.
    pub async fn set_location(&self, user: &UserId, NewLocation { location }: NewLocation) -> Result<Empty> {
        let Service { context, users, updates, .. } = self.service()?;
        let (redis, shard) = (&context.redis, context.redis.shard(user));
        let Some(location) = location else {
            // No limit applies, so that a player can always hide. If the removal fails, the sweeper does it.
            let old = CLEAR.run(redis, &shard, user).await?;
            users.remove(old.as_slice()).await.ok();
            return Ok(Empty {});
        };
        context.config.nearby.check(Some(&location))?;
        context.quotas.take(updates, user).await?;
        let text = Entry::unstamped(&location.snapped(), user);
        let Replaced { new, old } = SET.run(redis, &shard, &SetLocation { user, text: &text }).await?;
        // Redis has lost the user's lease, which the next heartbeat restores.
        let new = new.ok_or_else(Error::unavailable)?;
        users.replace(&new, old).await.map(|()| Empty {})
    }

    pub async fn users(&self, session: &Session, circle: Circle) -> Result<NearbyUsers> {
        let service = self.service()?;
        let origin = service.admit(&session.user.id, Origin { location: None }).await?;
        let found = service.search(&service.users, &origin, circle)?.run(&Viewer { service, session }).await?;
        let user = |(User { id, name }, distance)| NearbyUser { id, name, distance: origin.rounded(distance) };
        Ok(NearbyUsers { users: within_one_message(found.into_iter().map(user)) })
    }
}

struct Viewer<'a> {
    service: &'a Service,
    session: &'a Session,
}

impl Viewer<'_> {
    async fn check_one(&self, listed: &Entry) -> Result<Checked<User>> {
        let (viewer, shard) = (&self.session.user.id, self.service.context.redis.shard(&listed.id));
        let CheckedUser { entry, name } =
            self.service.checks.run(&shard, &CheckUser { user: &listed.id, viewer }).await?;
        let is_blocked = |user: &UserId| self.session.restrictions().is_some_and(|own| own.blocks.contains(user));
        let user = listed.id.parse::<UserId>().ok().filter(|user| user != viewer && !is_blocked(user));
        Ok(Checked { entry, found: user.zip(name).map(|(id, name)| User::new(id, &name)) })
    }
}

impl Records for Viewer<'_> {
    type Found = User;

    async fn check(&self, entries: &[Entry]) -> Result<Vec<Checked<User>>> {
        let checks: Vec<_> = entries.iter().map(|entry| self.check_one(entry)).collect();
        try_join_all(checks).await
    }
}
