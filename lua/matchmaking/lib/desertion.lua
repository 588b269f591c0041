-- Leaving a match that a queue made is an offence, where the player chose to. Other scripts end seats without this.
-- include: seats/lib/group, seats/lib/kind, rooms/lib/lifecycle, rooms/lib/match, rooms/lib/team
-- include: matchmaking/lib/lifecycle, matchmaking/lib/offence

---@param room table
---@param member table
---@return boolean
local function has_opponent(room, member)
  return room.players > (room.teams[2] and Team.count(room, member.team) or 1)
end

---@param room table
---@param user string
---@param reason 'left'
local function leave(room, user, reason)
  local member = assert(Group.member(room, user))
  if room.queue and not member.spectator then
    if room.state == 'starting' then
      Offence.dodge(room, user)
    elseif has_opponent(room, member) then
      Match.desert(room, user)
    end
  end
  Lifecycle.vacate(room, user, reason)
end

Kind.vacate = leave
