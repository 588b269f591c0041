-- The backend gives a starting match its server. Saying so again changes nothing.
-- Key: the bucket. Result: the room's snapshot. Publishes the room; emits room.started.
-- include: lib/request, seats/lib/act, rooms/lib/act, rooms/lib/match, rooms/lib/match_record

---@class Request
---@field match string
---@field address string

local record = MatchRecord.load(Request.match)
if record and record.room == Request.group and record.state == 'unassigned' then
  return Reply.refuse('conflict', 'match: was called off before it had a server', 'match_called_off')
end

return Act.run(false, function(room)
  if Request.match ~= (room.match or room.finished) then
    return Reply.refuse('conflict', 'match: the room is not in that match', 'no_such_match')
  elseif room.state == 'starting' then
    Match.play(room, Request.address)
  end
end)
