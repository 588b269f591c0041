//! The inbox's side of an invitation to a room, a party or a guild, and the same rules for other offers.

use std::sync::Arc;

use super::{
    contact::ContactLimit,
    scripts::{
        CHECK_INVITATION, CheckInvitation, DROP_INVITATIONS, DropInvitations, ItemBody, NOTE_RECIPIENT, NoteRecipient,
    },
    shards::Shards,
    types::{InvitedRoom, InvitingGuild},
};
use crate::{
    context::Context,
    protocol::{Empty, GuildId, Result, RoomId, UserId},
    redis::{IdempotencyKey, Redis},
    session::Session,
};

pub struct Invitations {
    /// How long an invitation works.
    ttl_ms: u64,
    shards: Shards,
    limit: Arc<ContactLimit>,
}

/// What has agreed to admit the invited user.
pub enum Invitation {
    /// `named_by` is the user who wrote the room's name.
    Room {
        id: RoomId,
        name: String,
        named_by: Option<UserId>,
    },
    Party(RoomId),
    Guild {
        id: GuildId,
        name: String,
        expires: u64,
    },
}

impl Invitations {
    pub(super) fn new(context: &Context, shards: &Shards, limit: &Arc<ContactLimit>) -> Self {
        Self { ttl_ms: context.config.rooms.invitation_ttl_ms, shards: shards.clone(), limit: limit.clone() }
    }

    /// `admit` opens the room, party or guild to the recipient.
    ///
    /// It runs after the checks, so that a refused invitation opens nothing. It runs before the item is added, so that
    /// no crash leaves the recipient an invitation that does not work.
    pub async fn send(
        &self,
        session: &Session,
        recipient: &UserId,
        nonce: Option<IdempotencyKey>,
        admit: impl Future<Output = Result<Invitation>>,
    ) -> Result<Empty> {
        let from = &session.user.current();
        self.check(session, recipient, CheckInvitation { sender: &from.id, adds_item: true, nonce: nonce.as_ref() })
            .await?;
        let send = async {
            let expires = self.shards.redis.now_ms() + self.ttl_ms;
            // The item shows the sender's name and the room's. An erasure of either author must find this inbox, so
            // both are noted first.
            let item = match admit.await? {
                Invitation::Room { id, name, named_by } => {
                    if let Some(author) = named_by.filter(|author| *author != from.id) {
                        self.shards.run(&NOTE_RECIPIENT, &author, NoteRecipient { recipient, room: Some(&id) }).await?;
                    }
                    ItemBody::RoomInvitation { from, room: InvitedRoom { id, name }, expires }
                }
                Invitation::Party(party) => ItemBody::PartyInvitation { from, party, expires },
                Invitation::Guild { id, name, expires } => {
                    ItemBody::GuildInvitation { from, guild: InvitingGuild { id, name }, expires }
                }
            };
            self.shards.run(&NOTE_RECIPIENT, &from.id, NoteRecipient { recipient, room: None }).await?;
            self.shards.add_item(recipient, item, nonce).await.map(|_| Empty {})
        };
        self.limit.spend(session, send).await
    }

    /// Runs `send` if the caller could invite the recipient, for an offer that does not go through the inbox.
    pub async fn approach<T>(
        &self,
        session: &Session,
        recipient: &UserId,
        send: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.check(session, recipient, CheckInvitation { sender: &session.user.id, adds_item: false, nonce: None })
            .await?;
        self.limit.spend(session, send).await
    }

    async fn check(&self, session: &Session, recipient: &UserId, check: CheckInvitation<'_>) -> Result<()> {
        session.restrictions().map_or(Ok(()), |restrictions| restrictions.check_not_blocked(recipient))?;
        self.shards.run(&CHECK_INVITATION, recipient, check).await.map(|Empty {}| ())
    }
}

/// Takes the invitations to the room, party or guild with this id out of the user's inbox.
pub async fn drop_invitations(redis: &Redis, user: &UserId, group: &str) -> Result<()> {
    DROP_INVITATIONS.run(redis, &redis.shard(user), &DropInvitations { user, group }).await
}
