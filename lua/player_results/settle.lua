-- Takes a result that all of its players have out of the bucket's queue.
-- Key: the bucket. Result: was_replaced, if a later result of the match has come meanwhile, and is now due.
-- include: lib/request, rooms/lib/result_queue
-- flags: allow-oom

---@class Request
---@field match string
---@field stamp string

local stored = redis.call('HGET', ResultQueue.bodies, Request.match)
local was_replaced = stored and cjson.decode(stored).result.stamp ~= Request.stamp
if was_replaced then
  redis.call('ZADD', ResultQueue.due, 0, Request.match)
else
  redis.call('HDEL', ResultQueue.bodies, Request.match)
  redis.call('ZREM', ResultQueue.due, Request.match)
end
return Reply.ok({ was_replaced = was_replaced })
