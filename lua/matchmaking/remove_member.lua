-- The backend ends a seat in any room, and bars the user from it. A queue's match that is starting is called off.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing.
-- include: lib/request, seats/lib/act, seats/lib/group, rooms/lib/act, rooms/lib/lifecycle, rooms/lib/match
-- include: rooms/lib/match_record, matchmaking/lib/lifecycle
-- flags: allow-oom

---@class Request
---@field target string
---@field deserted boolean

--- Whether the user is in the match's roster, has no seat, and has not been blamed for that. A ban and a link do this.
---@param room table
---@return boolean
local function went_without_blame(room)
  local player = room.state == 'playing' and MatchRecord.roster_entry(MatchRecord.of(room), Request.target)
  return player and player.left and not player.deserted or false
end

return Act.run(false, function(room)
  local member = Group.member(room, Request.target)
  if not member and Request.deserted and went_without_blame(room) then
    Match.desert(room, Request.target)
    Lifecycle.bar(room, Request.target)
    return Lifecycle.commit(room)
  elseif not member then
    return Act.unless_member(room, Request.target)
  elseif Request.deserted and room.state ~= 'playing' then
    return Reply.refuse('conflict', 'deserted: the room has no match in play', 'no_such_match')
  elseif Request.deserted and not member.spectator then
    Match.desert(room, member.id)
  end
  Lifecycle.vacate(room, member.id, 'kicked')
  Lifecycle.bar(room, member.id)
  Lifecycle.commit(room)
end)
