-- Ends the match of a server that has gone. A match that is still starting waits on for another.
-- Key: the bucket. Result: effects. Publishes the room and its listing; emits room.finished.
-- include: lib/request, seats/lib/answer, seats/lib/group, rooms/lib/match, rooms/lib/match_record
-- flags: allow-oom

---@class Request
---@field server string
---@field room string
---@field match string
---@field reserved integer when the server was reserved
---@field renewed integer when its last call came

local room = Group.load(Request.room)
room = room and room.match == Request.match and room or nil
local record = room and MatchRecord.of(room) or MatchRecord.load(Request.match)

if room and record and room.state == 'starting' then
  -- A slow node may be about to assign the server, which by then could have another match.
  record.fenced = math.max(record.fenced or 0, Request.reserved)
  MatchRecord.store(record, room.state_ends)
elseif record and record.room == Request.room and record.state == 'open' and record.server == Request.server
  -- A later reservation was that of a new process with the same id.
  and (record.reserved or 0) <= Request.reserved then
  Match.lose_server(record, room, Request.renewed)
end
return Reply.ok({ effects = next(Answer.effects) and Answer.effects })
