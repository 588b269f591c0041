-- Keeps an event that used up its attempts.
-- Key: the failed events. Request: id, event, cause, most. Result: dropped, the ids of those that made room.

local last = redis.call('ZRANGE', Failed.order, -1, -1, 'WITHSCORES')[2] or 0
local position = math.max(last + 1, Clock.ms)
local record = { id = Request.id, event = Request.event, cause = Request.cause, position = position }
redis.call('HSET', Failed.records, record.id, cjson.encode(record))
redis.call('ZADD', Failed.order, record.position, record.id)

local excess = math.min(redis.call('ZCARD', Failed.order) - Request.most, 100)
local dropped = excess > 0 and redis.call('ZRANGE', Failed.order, 0, excess - 1) or {}
for _, id in ipairs(dropped) do
  Failed.remove(id)
end
return Reply.ok({ dropped = Reply.list(dropped) })
