-- What a node needs in order to check a result's ranks and to rate the match.
-- Key: the bucket. Result: `Roster` of src/features/rooms/scripts.rs.
-- include: lib/request, seats/lib/group, rooms/lib/match_record, rooms/lib/result_queue
-- flags: allow-oom

---@class Request
---@field group string the room in which the match began
---@field match string

local room = Group.load(Request.group)
local record = room and room.match == Request.match and MatchRecord.of(room) or MatchRecord.load(Request.match)
if not (record and record.room == Request.group and record.roster) then
  local queued = cjson.decode(redis.call('HGET', ResultQueue.bodies, Request.match) or '{}')
  return Reply.ok({ rated = queued.rated, started = queued.result and queued.result.started })
end
return Reply.ok({
  roster = Reply.list(record.roster), stamp = MatchRecord.stamp(record), teams = record.last.teams,
  rating = record.queue and record.queue.rating,
})
