-- Ends some matches whose servers have long stopped asking about them, and which the pool no longer knows.
-- Key: the bucket. Result: effects. Publishes the rooms and their listings; emits room.finished.
-- include: lib/clock, lib/eviction_grace, lib/request, seats/lib/answer, seats/lib/group, rooms/lib/match
-- include: rooms/lib/match_record, servers/lib/served
-- flags: allow-oom

---@class Request
---@field pool_woke integer when the pool's sweeps resumed after the last outage

local MAX_READ, MAX_ENDED = 50, 5

-- A server's call needs both slots. The bucket's sweep notes the outages of this one, and may not have run yet.
local last_sweep, bucket_woke = unpack(redis.call('HMGET', KEYS[1] .. ':pulse', 'last', 'woke'))
local is_swept = Clock.ms - (tonumber(last_sweep) or 0) <= EvictionGrace.MIN_RECOVERY_MS
local woke = is_swept and math.max(Request.pool_woke, tonumber(bucket_woke) or 0) or Clock.ms

local due, ended = redis.call('ZRANGEBYSCORE', Served.key, '-inf', Clock.ms, 'WITHSCORES', 'LIMIT', 0, MAX_READ), 0
for index = 1, #due, 2 do
  local record = MatchRecord.load(due[index])
  if not record or record.state ~= 'open' then
    Served.remove(due[index])
  elseif ended < MAX_ENDED and woke + record.server_ttl_ms <= Clock.ms then
    ended = ended + 1
    Served.remove(record.id)
    Match.lose_server(record, Group.load(record.room), due[index + 1] - Served.MARGIN_MS - record.server_ttl_ms)
  end
end
return Reply.ok({ effects = next(Answer.effects) and Answer.effects })
