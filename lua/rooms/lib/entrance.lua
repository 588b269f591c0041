-- Lets a user and their party into a room.
-- include: lib/request, seats/lib/admission, seats/lib/answer, seats/lib/kind, rooms/lib/event, rooms/lib/room
-- include: rooms/lib/late_join, rooms/lib/team, rooms/lib/vacancy

---@class Request
---@field room? string the room that a join asks for

local Entrance = {}

---@param group table? where the seat is
---@param party_member table? whose seat it is, if not the joiner's
---@return table
function Entrance.refuse_second_seat(group, party_member)
  if group and not Room.is_room(group) then
    return party_member and Reply.refuse_because_of(party_member, 'conflict', 'is in a queue', 'user_in_queue')
      or Reply.refuse('conflict', 'leave the queue that you are in first', 'in_queue')
  elseif group and group.id == Request.room and not party_member then
    local role = Request.spectate and 'player' or 'spectator'
    return Reply.refuse('already_in_room', 'spectate: you are a ' .. role .. ' in this room; leave it first', 'in_room')
  end
  return party_member and Reply.refuse_because_of(party_member, 'already_in_room', 'is in a room', 'user_in_room')
    or Reply.refuse('already_in_room', 'leave the room that you are in first', 'in_room')
end

Kind.refuse_second_seat = Entrance.refuse_second_seat

--- Ends the holds of all who are about to get seats in `group`.
---@param group table
function Entrance.release_holds(group)
  Vacancy.release_hold(Request.joiner.id, group)
  for _, other in ipairs(Request.party_members) do
    Vacancy.release_hold(other.id, group)
  end
end

--- Seats the joiner and their party on one team or as spectators, and commits.
---@param room table
---@return table reply
function Entrance.admit(room)
  local is_new = room.version == 0
  Entrance.release_holds(room)
  if Request.spectate then
    Admission.admit(room, nil)
  elseif room.state == 'playing' then
    LateJoin.admit(room)
  else
    Admission.admit(room, Team.emptiest(room, 1 + #Request.party_members))
  end
  if is_new then
    Event.emit('room.created', room)
  end
  return Answer.of(room)
end
