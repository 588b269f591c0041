-- Gives a starting match the server that was reserved for it, and says whether that match is the server's.
-- A refusal is final: the reservation can never be taken up later, so the node may release it.
-- Key: the bucket. Result: is_open; ended, if the match was the server's; is_assigned, if this call did that; match, if
-- it is open and wanted; effects. Publishes the room; emits room.started.
-- include: lib/request, seats/lib/answer, seats/lib/group, rooms/lib/match, rooms/lib/match_record, rooms/lib/room
-- include: rooms/lib/unassigned, servers/lib/served
-- flags: allow-oom

---@class Request
---@field server string
---@field address string
---@field ttl_ms integer
---@field room string
---@field match string
---@field reserved? integer when the server was reserved; none to only read
---@field wants_match boolean

local room = Group.load(Request.room)
room = room and room.match == Request.match and room or nil
local record = room and MatchRecord.of(room) or MatchRecord.load(Request.match)
local is_assigned = false

if room and record and room.state == 'starting' then
  is_assigned = room.pool ~= nil and (Request.reserved or 0) > (record.fenced or 0)
  if is_assigned then
    record.reserved, record.server_ttl_ms = Request.reserved, Request.ttl_ms
    MatchRecord.store(record, room.state_ends)
    Match.play(room, Request.address, Request.server)
    record = MatchRecord.of(room)
  end
elseif string.match(redis.call('HGET', Unassigned.key, Request.room) or '', '^%d+ (%S+)') == Request.match then
  -- Redis has lost the room. Left alone, this would reserve a server at every pass.
  redis.call('HDEL', Unassigned.key, Request.room)
end

if not record or record.room ~= Request.room or record.server ~= Request.server then
  return Reply.ok({ is_open = false })
elseif record.state ~= 'open' then
  Served.remove(record.id)
  return Reply.ok({ is_open = false, ended = record.state })
end
Served.renew(record.id, Request.ttl_ms)

---@return table
local function view_of_room()
  if room then
    return Room.view(room)
  end
  local version = record.last.version
  local view = Room.view(MatchRecord.last_room(record))
  -- The same at every call, or a server that waits for the next version would never wait.
  view.version = version + 1
  return view
end

return Reply.ok({
  is_open = true, is_assigned = is_assigned, effects = next(Answer.effects) and Answer.effects,
  match = Request.wants_match and {
    room = view_of_room(), match = record.id, roster = Reply.list(record.roster), started = record.started,
    queue = record.queue and record.queue.name,
  } or nil,
})
