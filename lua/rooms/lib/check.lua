-- Checks that several ops on a room make.
-- include: lib/request, seats/lib/act, seats/lib/group

local Check = { DATA_RULE = "in a room of over 70 seats, a member's id and data may take 320 bytes together" }

--- A refusal, unless the room is between matches.
---@param room table
---@return table?
function Check.unless_waiting(room)
  return room.state ~= 'waiting' and Reply.refuse('conflict', 'the room is ' .. room.state, 'in_match') or nil
end

--- A refusal, if `user` is a spectator in the room.
---@param room table
---@param user string
---@return table?
function Check.unless_player(room, user)
  local member = Group.member(room, user)
  if not (member and member.spectator) then
    return nil
  end
  return user == Request.user and Reply.refuse('forbidden', 'a spectator may not do this', 'spectating')
    or Reply.refuse('not_found', 'user: is a spectator, and not a member', 'user_not_member')
end

--- The seats of players and spectators together.
---@param room table
---@return number
function Check.seats(room)
  return room.capacity + (room.spectator_seats or 0)
end

--- A room must fit one message, and 100 members do not if all have both the longest id and the most data.
---@param user string
---@param data string
---@param seats number
---@return boolean
function Check.data_fits(user, data, seats)
  return seats <= 70 or #user + #data <= 320
end
