-- Leases to one node the bucket's results that are new, or that a node has failed to copy to their players.
-- Key: the bucket. Result: results, each as JSON; has_more, if others are due.
-- include: lib/clock, lib/request, rooms/lib/result_queue
-- flags: allow-oom

---@class Request
---@field count integer
---@field lease_ms integer

local results = {}
local due = redis.call('ZRANGEBYSCORE', ResultQueue.due, '-inf', Clock.ms, 'LIMIT', 0, Request.count + 1)
for index = 1, math.min(#due, Request.count) do
  local stored = redis.call('HGET', ResultQueue.bodies, due[index])
  if stored then
    results[#results + 1] = stored
    redis.call('ZADD', ResultQueue.due, Clock.ms + Request.lease_ms, due[index])
  else
    redis.call('ZREM', ResultQueue.due, due[index])
  end
end
return Reply.ok({ results = Reply.list(results), has_more = #due > Request.count })
