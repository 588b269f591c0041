-- Adds users to the distinct players of a bucket or an event.
-- Key: its shard.
-- include: lib/nonce, lib/request, activity/lib/reach

---@class Request
---@field name string
---@field day integer
---@field users string[]
---@field max_names integer
---@field may_evict boolean whether a new name may replace the name with the fewest players
---@field ttl_ms integer

if Nonce.recall() then
  return Reply.ok({})
end

local names, players = Reach.names(Request.day), Reach.players(Request.day, Request.name)
if not redis.call('ZSCORE', names, Request.name) and redis.call('ZCARD', names) >= Request.max_names then
  if not Request.may_evict then
    return Reply.refuse('conflict', 'event: too many events have been named today', 'too_many_events')
  end
  local least = redis.call('ZRANGE', names, 0, 0)[1]
  redis.call('ZREM', names, least)
  redis.call('UNLINK', Reach.players(Request.day, least))
end

redis.call('PFADD', players, unpack(Request.users))
redis.call('ZADD', names, redis.call('PFCOUNT', players), Request.name)
redis.call('PEXPIRE', players, Request.ttl_ms, 'NX')
redis.call('PEXPIRE', names, Request.ttl_ms, 'NX')
Nonce.record('')
return Reply.ok({})
