-- Seats a user in a room, as a player or a spectator.
-- Key: the bucket. Result: the room's snapshot, or a question about blocks. Publishes the room and its listing.
-- Emits room.joined for players who are new to a match in play.
-- include: lib/each_request, lib/request, seats/lib/admission, seats/lib/answer, seats/lib/block_check, seats/lib/group
-- include: seats/lib/invitation, rooms/lib/entrance, rooms/lib/guild_only, rooms/lib/late_join, rooms/lib/vacancy

---@class Request
---@field code? string
---@field password? string its digest

local NO_SUCH_ROOM = 'there is no such room'

--- A refusal if the host blocks any of those who would join, or the question whether that is so.
---@param room table
---@return table?
local function unless_welcome(room)
  local is_welcome, question = BlockCheck.host(room)
  return not is_welcome and (question or Reply.refuse('not_found', NO_SUCH_ROOM, 'no_such_room')) or nil
end

---@param room table
---@param is_invited boolean?
---@return table
local function admit(room, is_invited)
  if Request.is_rehearsal then
    return Answer.of(nil)
  elseif is_invited then
    redis.call('HDEL', Invitation.key(room), Request.joiner.id)
  end
  return Entrance.admit(room)
end

return Requests.each(function()
  local early_reply = Admission.precheck(Request.room)
  if early_reply then
    return early_reply
  end

  local room, user = Group.load(assert(Request.room)), Request.joiner.id
  local former, joined_late
  if room and (Request.code or room.code) == room.code then
    former, joined_late = LateJoin.former_player(room)
  end
  if room and former then
    -- They were let in once, perhaps by a queue or an invitation. A block does not keep out one who started the match,
    -- or a host could be rid of an opponent that way.
    return Admission.rejoin(room) or joined_late and unless_welcome(room) or GuildOnly.obstacle(room)
      or Vacancy.obstacle(room, user, Request.party_members, 'former_player') or admit(room)
  end
  local is_invited, question
  if room and (room.password or room.visibility ~= 'public') then
    is_invited, question = BlockCheck.invitation(room, user)
  end
  local reachable = room
    and (Request.code and Request.code == room.code
        or not Request.code and (room.visibility == 'public' or is_invited))
  if question or not (room and reachable) then
    return question or Reply.refuse('not_found', NO_SUCH_ROOM, 'no_such_room')
  end
  local rejoined = Admission.rejoin(room)
  if rejoined then
    return rejoined
  end
  -- Before every other refusal, so that to whoever is blocked the room seems to have ended or gone private.
  local obstacle = unless_welcome(room) or GuildOnly.obstacle(room)
    or Vacancy.obstacle(room, user, Request.party_members, Request.spectate and 'spectator' or nil)
  if obstacle then
    return obstacle
  elseif is_invited then
    return admit(room, true)
  elseif room.password and not Request.password then
    return Reply.refuse('wrong_password', 'password: this room needs one', 'password_needed')
  elseif room.password and room.password ~= Request.password then
    return Reply.refuse('wrong_password', 'password: is wrong', 'wrong_password')
  end
  return admit(room)
end)
