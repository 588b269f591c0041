//! Inviting a user to one's room, party or guild: that admits the user, and their inbox tells them.

use crate::{
    features::{
        guilds::{GuildActor, Guilds},
        parties::Parties,
        rooms::Rooms,
        seats::OwnRoomFields,
        social::{Invitation, Social, Target},
    },
    protocol::{Empty, Result},
    redis::IdempotencyKey,
    session::Session,
};

pub async fn invite_to_room(
    social: &Social,
    rooms: &Rooms,
    session: &Session,
    own: OwnRoomFields,
    target: Target,
    nonce: Option<IdempotencyKey>,
) -> Result<Empty> {
    let recipient = target.other_than(session)?;
    let admit = async {
        let room = rooms.invite(session, own, recipient).await?;
        Ok(Invitation::Room { id: room.id, name: room.name, named_by: room.named_by })
    };
    social.invitations.send(session, recipient, nonce, admit).await
}

pub async fn invite_to_party(
    social: &Social,
    parties: &Parties,
    session: &Session,
    own: OwnRoomFields,
    target: Target,
    nonce: Option<IdempotencyKey>,
) -> Result<Empty> {
    parties.check_enabled()?;
    let recipient = target.other_than(session)?;
    let admit = async { parties.invite(session, own, recipient).await.map(Invitation::Party) };
    social.invitations.send(session, recipient, nonce, admit).await
}

pub async fn invite_to_guild(
    social: &Social,
    guilds: &Guilds,
    session: &Session,
    target: Target,
    nonce: Option<IdempotencyKey>,
) -> Result<Empty> {
    guilds.check_on()?;
    let recipient = target.other_than(session)?;
    let admit = guilds.invite(GuildActor::Player(session), recipient, nonce.clone());
    social.invitations.send(session, recipient, nonce, admit).await
}
