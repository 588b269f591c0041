-- The backend ends a seat in any room, and bars the user from it. A queue's match that is starting is called off.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing.
-- include: lib/request, seats/lib/act, seats/lib/group, rooms/lib/act, rooms/lib/lifecycle, rooms/lib/match
-- include: matchmaking/lib/lifecycle
-- flags: allow-oom

---@class Request
---@field target string
---@field deserted boolean

return Act.run(false, function(room)
  local member = Group.member(room, Request.target)
  if not member then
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
