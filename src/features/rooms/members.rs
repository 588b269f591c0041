//! What members see and do in their own room.

use super::{
    fields::Changes,
    scripts::{
        INVITE, INVITE_OP, KICK, KICK_OP, LEAVE_OP, SET_MEMBER, SET_MEMBER_OP, SetMember, TRANSFER, TRANSFER_OP,
        UPDATE, UPDATE_OP,
    },
    service::Rooms,
    snapshot::RoomSnapshot,
    stored_fields::Update,
    types::{MemberChanges, Place, Target, no_such_room},
};
use crate::{
    features::seats::{OnMember, OwnRoomFields, Snapshot},
    protocol::{GuildId, Result, RoomId, UserId, input::Json},
    redis::embed,
    session::{Reply, Session},
};

/// The room that a user has been invited to.
pub struct InvitedRoom {
    pub id: RoomId,
    pub name: String,
    /// The player who wrote the name, and whose erasure must find it in the invited user's inbox.
    pub named_by: Option<UserId>,
}

impl Rooms {
    pub async fn get(&self, session: &Session, own: OwnRoomFields, reply: &mut Reply<'_>) -> Result<()> {
        let lock = self.seats.lock(&session.user.id).await?;
        let seat = self.seats.refresh_locked(&lock).await?;
        if own.room.is_some() && own.room.as_deref() != seat.as_ref().map(|seat| &**seat.id()) {
            return Err(LEAVE_OP.refuse(&own));
        }
        reply.ok(self.place(&session.user.id, seat.as_deref())?)
    }

    /// Empty unless the user's seat is in a room.
    pub fn place<'a>(&self, user: &UserId, seat: Option<&'a dyn Snapshot>) -> Result<Place<'a>> {
        let ticket = match seat.and_then(RoomSnapshot::match_of) {
            Some(current) => current.ticket(&self.context.config, user)?,
            None => None,
        };
        Ok(Place { room: seat.and_then(RoomSnapshot::room_of), ticket })
    }

    /// The connection's room, if anybody could join it, or anybody of the guild that comes with it.
    pub fn open_room_of(&self, session: &Session) -> Option<(RoomId, Option<GuildId>)> {
        let seat = self.seats.shown(session)?;
        RoomSnapshot::room_of(&*seat)
            .filter(|room| room.is_open())
            .map(|room| (room.listing.id.clone(), room.guild.clone()))
    }

    pub async fn leave(&self, session: &Session, own: OwnRoomFields, reply: &mut Reply<'_>) -> Result<()> {
        self.seats.leave(session, own, &LEAVE_OP, reply).await
    }

    pub async fn update(
        &self,
        session: &Session,
        mut own: OwnRoomFields,
        mut changes: Changes,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        if let Some(name) = &mut changes.name {
            session.check_not_muted(self.context.redis.now_ms())?;
            self.filter.screen("name", name)?;
        }
        self.context.config.nearby.check(changes.new_location())?;
        // The id salts the password and names the bucket whose rules limit the seats. So for such changes the
        // id must be certain, and the script must act on that room only.
        let depends_on_id = changes.password.is_some() || changes.may_break_rules();
        let room = match own.room.as_ref().map_or_else(|| session.room(), |room| room.parse().ok()) {
            Some(room) if own.room.is_some() || !depends_on_id => room,
            _ => self.seats.refresh(&session.user.id).await?.ok_or_else(|| UPDATE_OP.refuse(&own))?.id().clone(),
        };
        if depends_on_id {
            own.room.get_or_insert_with(|| room.to_string());
        }
        let update = Update::new(&room, &changes, &self.seats.buckets().rules())?;
        self.change(session, own, &UPDATE_OP, &UPDATE, &update, reply).await
    }

    pub async fn set_member(
        &self,
        session: &Session,
        own: OwnRoomFields,
        MemberChanges { ready, data, team, user }: MemberChanges,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let fields = SetMember { target: user, ready, data: data.map(|Json(data)| embed(data)), team };
        self.change(session, own, &SET_MEMBER_OP, &SET_MEMBER, &fields, reply).await
    }

    pub async fn kick(
        &self,
        session: &Session,
        own: OwnRoomFields,
        target: Target,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.change(session, own, &KICK_OP, &KICK, &OnMember { target: &target.user }, reply).await
    }

    pub async fn transfer(
        &self,
        session: &Session,
        own: OwnRoomFields,
        target: Target,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.change(session, own, &TRANSFER_OP, &TRANSFER, &OnMember { target: &target.user }, reply).await
    }

    /// Lets `target` into the caller's room until the invitation expires. Telling them is up to the caller.
    pub async fn invite(&self, session: &Session, own: OwnRoomFields, target: &UserId) -> Result<InvitedRoom> {
        if let Some(guild) = self.seats.shown(session).and_then(|seat| RoomSnapshot::room_of(&*seat)?.guild.clone()) {
            self.check_in_guild(target, &guild).await?;
        }
        let snapshot = self.seats.invite(session, own, &INVITE_OP, &INVITE, target).await?;
        let room = RoomSnapshot::room_of(&*snapshot).ok_or_else(no_such_room)?;
        Ok(InvitedRoom {
            id: room.listing.id.clone(),
            name: room.listing.name.clone(),
            named_by: room.authors.name.clone(),
        })
    }
}
